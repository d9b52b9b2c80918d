"""The built-in model on WikiTableQuestions: other people's tables and questions, each in a new conversation.

The data is by Panupong Pasupat and Percy Liang (CC BY-SA 4.0), and is read from `$TOOLGLASS_TEST_DATA/wikitables`.
With the tables' file names sorted, those in even places, counting from 0, are for tuning. The others are held out.
"""

import argparse
import csv
import json
import os
import re
import time
import unicodedata
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from statistics import median

from benchmarks.harness import builtin_engine
from tests.support import finish, results, sheet_agent
from toolglass.refusal import Refusal

HALVES = {"tuning": slice(0, None, 2), "held-out": slice(1, None, 2)}
NUMBER_WORDS = "zero one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
SYNONYMS = {word: str(number) for number, word in enumerate(NUMBER_WORDS)}
SYNONYMS |= {"none": "0", "once": "1", "twice": "2", "fewer": "less", "earlier": "before", "later": "after"}
OPPOSITES = [{"yes", "no"}, {"more", "less"}, {"before", "after"}, {"higher", "lower"}, {"above", "below"}]
WORD = re.compile(r"\d+(?:,\d{3})*(?:\.\d+)?|[^\W\d_]+")
MOST_OTHER_NUMBERS = 2


@dataclass(frozen=True)
class Question:
    table: Path
    text: str
    answers: list[str]


def questions_of(folder: Path, half: str) -> list[Question]:
    tables = {each.name: each for each in sorted((folder / "tables").iterdir())[HALVES[half]]}
    with (folder / "questions.tsv").open(encoding="utf-8", newline="") as file:
        rows = [row for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE) if row["table"] in tables]
    return [Question(tables[row["table"]], row["question"], row["answer"].split("|")) for row in rows]


def words(text: str) -> str:
    """Return a text's words and numbers in one spelling, each with a space on both sides."""
    letters = "".join(each for each in unicodedata.normalize("NFKD", text) if not unicodedata.combining(each))
    found = (SYNONYMS.get(word, word) for word in WORD.findall(letters.casefold()))
    plain = (f"{Decimal(word.replace(',', '')).normalize():f}" if word[0].isdecimal() else word for word in found)
    return f" {' '.join(plain)} "


def is_right(answer: str, question: Question) -> bool:
    """Say whether an answer gives every expected value, and doesn't hedge by giving its rivals too.

    A rival is another cell of the expected value's column, or the opposite word. One that the question names may be
    repeated, though where the question offers a choice, the expected value has to come first.
    """
    said, asked = words(answer), words(question.text)
    wanted = [_spelling_in(said, each) for each in question.answers]
    if not all(wanted):
        return False
    rest = said
    for each in wanted:
        rest = rest.replace(each, " ")
    if all(re.fullmatch(r"[\d. ]+", each) for each in wanted):
        others = {word for word in rest.split() if word[0].isdecimal() and f" {word} " not in asked}
        # A difference may be given with the two numbers that it is between.
        return len(others) <= MOST_OTHER_NUMBERS and not (others and _is_only_echoed(wanted, said, asked))
    rivals = [each for each in _rivals(question, wanted) if each in rest]
    is_choice = len(wanted) == 1 and wanted[0] in asked
    return all(each in asked and not (is_choice and said.find(each) < said.find(wanted[0])) for each in rivals)


def _spelling_in(said: str, expected: str) -> str:
    """Return the expected value as the answer has it, whole or without its part in brackets, or "" if it hasn't."""
    spellings = (words(expected), words(expected.partition(" (")[0]))
    return next((each for each in spellings if each.strip() and each in said), "")


def _is_only_echoed(wanted: list[str], said: str, asked: str) -> bool:
    return all(0 < said.count(each) <= asked.count(each) for each in wanted)


def _rivals(question: Question, wanted: list[str]) -> set[str]:
    with question.table.open(encoding="utf-8", newline="") as file:
        _, *rows = ([words(cell.partition(" (")[0]) for cell in row] for row in csv.reader(file))
    places = {at for row in rows for at, cell in enumerate(row) if cell.strip() and any(cell in w for w in wanted)}
    cells = {row[at] for row in rows for at in places if at < len(row) and len(row[at].strip()) > 1}
    return cells | {f" {word} " for pair in OPPOSITES if wanted[0].strip() in pair for word in pair}


def ask(engine, store, question: Question) -> dict:
    """Return what happened: the calls with their results, the answer and the time."""
    record = {"table": question.table.name, "question": question.text, "expected": question.answers}
    try:
        agent = sheet_agent(engine, store, "table.csv", question.table.read_bytes())
    except Refusal as refusal:
        return record | {"right": False, "calls": [], "answer": f"The table was refused. {refusal}", "seconds": 0}
    started = time.perf_counter()
    turn = finish(engine.turns.ask(store, agent, question.text), 900).turns[0]
    seconds = round(time.perf_counter() - started, 1)
    calls = [
        {"inputs": call.arguments, "result": result and result.content}
        for call, result in zip(turn.calls, results(turn), strict=True)
    ]
    answer = turn.answer or ""
    return record | {"right": is_right(answer, question), "calls": calls, "answer": answer, "seconds": seconds}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--half", choices=HALVES, default="tuning")
    parser.add_argument("--questions", type=int, help="ask only this many")
    parser.add_argument("--skip", type=int, default=0, help="begin after this many")
    parser.add_argument("--log", type=Path, default=os.devnull, help="a file for a line of JSON about each question")
    options = parser.parse_args()
    questions = questions_of(Path(os.environ["TOOLGLASS_TEST_DATA"]) / "wikitables", options.half)
    questions = sorted(questions, key=lambda each: each.table)[options.skip :][: options.questions]
    records = []
    with builtin_engine() as (engine, store), options.log.open("w", encoding="utf-8") as log:
        for question in questions:
            if records and records[-1]["table"] != question.table.name:
                # Every table's tool then has the same name.
                custom_tools = engine.toolbox(store).custom_tools
                for custom_id in custom_tools.designs():
                    custom_tools.delete(custom_id)
            records.append(record := ask(engine, store, question))
            print(json.dumps(record, ensure_ascii=False), file=log, flush=True)
            verdict, inputs = "right" if record["right"] else "WRONG", [each["inputs"] for each in record["calls"]]
            parts = [
                verdict,
                f"{record['seconds']} s",
                question.text,
                question.answers,
                *inputs,
                repr(record["answer"]),
            ]
            print(*parts, sep=" | ", flush=True)
    right, seconds = sum(each["right"] for each in records), median(each["seconds"] for each in records)
    print(f"\n{right} of {len(records)} right ({right / len(records):.0%}), at a median of {seconds:.0f} s a question")


if __name__ == "__main__":
    main()
