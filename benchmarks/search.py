"""How often a search finds the passage with the answer, and how indexing and searching grow with a document.

python -m benchmarks.search quality XQUAD_FOLDER [--half tuning] [--words-only]
python -m benchmarks.search growth XQUAD_FOLDER

XQuAD is by Mikel Artetxe, Sebastian Ruder and Dani Yogatama (CC BY-SA 4.0). Each language's articles make one document.
The questions about every second article were used for tuning, and the others are reported.
"""

import argparse
import json
import random
import statistics
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from toolglass.documents.document import Line, document_of
from toolglass.engine import Engine
from toolglass.knowledge.library import Library
from toolglass.knowledge.search import SearchedDocument
from toolglass.settings import Settings

PAGE_CHARACTERS = 2_000
QUESTIONS_TIMED = 200


def xquad(file, half):
    """Return a language's document, and one half's questions, each with where its answer stands in the document."""
    articles = json.loads(file.read_text(encoding="utf-8"))["data"]
    parts = []
    for article in articles:
        parts.append([Line(article["title"].replace("_", " "), 1)])
        parts += [[Line(paragraph["context"])] for paragraph in article["paragraphs"]]
    document, questions = document_of(parts), []
    for article in articles[half == "reported" :: 2]:
        for paragraph in article["paragraphs"]:
            context = paragraph["context"]
            offset = document.text.index(context.strip()) - (len(context) - len(context.lstrip()))
            for asked in paragraph["qas"]:
                answer = asked["answers"][0]
                start = offset + answer["answer_start"]
                questions.append((asked["question"], start, start + len(answer["text"].strip())))
    return document, questions


@contextmanager
def started(by_meaning=True):
    with tempfile.TemporaryDirectory() as home:
        engine = Engine(Settings(home=home, search_by_meaning=by_meaning))
        try:
            assert engine.search.model.encoder().result() or not by_meaning
            yield engine, engine.store("benchmark")
        finally:
            engine.close()


def indexed(engine, store, document):
    """Save and index a document. Return a function that searches it, and the CPU seconds until each kind of search."""
    clock = time.process_time()
    sources = [SearchedDocument.saved(store, Library(store).save("document", document))]
    engine.runner.submit(engine.search.prepare(store, sources)).result()
    by_words = time.process_time() - clock
    engine.runner.submit(engine.search.finish(store, sources)).result()

    def search(question):
        return engine.runner.submit(engine.search.search(store, sources, question, 5)).result().passages

    return search, by_words, time.process_time() - clock


def quality(folder, half, by_meaning):
    with started(by_meaning) as (engine, store):
        for file in sorted(folder.glob("*.json")):
            document, questions = xquad(file, half)
            search, *_ = indexed(engine, store, document)
            # A passage counts only if it holds the whole answer, at the place where it was marked.
            hits = [
                [each.start <= start and end <= each.end for each in search(text)] for text, start, end in questions
            ]
            shares = (
                f"first {count}: {statistics.mean(any(each[:count]) for each in hits):.1%}" for count in (1, 3, 5)
            )
            print(f"{file.stem}, {len(questions)} questions.", ", ".join(shares), flush=True)


def growth(folder):
    document, questions = xquad(folder / "en.json", "reported")
    sentences, chance = document.text.replace("\n", " ").split(". "), random.Random(0)

    def page():
        paragraphs = []
        while sum(map(len, paragraphs)) < PAGE_CHARACTERS:
            paragraphs.append(". ".join(chance.sample(sentences, 3)) + ".\n")
        return [Line(line) for paragraph in paragraphs for line in paragraph.split("\n")]

    with started() as (engine, store):
        indexed(engine, store, document_of([page()]))[0]("Warm up")
        searches, indexing = {}, {}
        for pages in (100, 1_000):
            long = document_of([page() for _ in range(pages)], are_pages=True)
            searches[pages], by_words, indexing[pages] = indexed(engine, store, long)
            print(
                f"{pages} pages: by words after {by_words:.2f} s, by meaning after {indexing[pages]:.1f} s", flush=True
            )
        seconds = dict.fromkeys(searches, 0.0)
        for text, *_ in questions[:QUESTIONS_TIMED]:
            for pages, search in searches.items():
                clock = time.process_time()
                search(text)
                seconds[pages] += (time.process_time() - clock) / QUESTIONS_TIMED
    print(f"Indexing: {indexing[1_000] / indexing[100]:.1f} times as long")
    short, long = (each * 1000 for each in seconds.values())
    print(f"A search: {short:.1f} and {long:.1f} ms, {long / short:.2f} times as long")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=["quality", "growth"])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--half", choices=["tuning", "reported"], default="reported")
    parser.add_argument("--words-only", action="store_true")
    given = parser.parse_args()
    growth(given.folder) if given.measure == "growth" else quality(given.folder, given.half, not given.words_only)
