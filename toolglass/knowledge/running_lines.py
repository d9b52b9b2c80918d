"""Removing the headers and footers that a document repeats on its pages, which often interrupt a sentence."""

import re
from collections import defaultdict
from dataclasses import replace
from itertools import pairwise

from toolglass.documents.document import Document
from toolglass.knowledge.outline import CLAUSE, SENTENCE_ENDS, SHORTEST_WRAPPED_LINE, TextLine, text_lines

LINES_AT_AN_EDGE, FEWEST_PAGES = 2, 3


def without_running_lines(document: Document) -> Document:
    """Return a document with spaces in the place of its running lines. Every other character keeps its place.

    One copy of each is kept, at the document's start or end if it can be, so that its words can still be found.
    """
    if len(document.pages) < 2:
        return document
    characters, pages = list(document.text), _lines_by_page(document)
    running = _running_lines(document, pages)
    for line in running:
        characters[line.start : line.end] = " " * len(line.text)
    bodies = filter(None, ([line for line in page if line not in running] for page in pages))
    headings = {heading.end for heading in document.headings}
    for last, first in ((page[-1], following[0]) for page, following in pairwise(bodies)):
        if _runs_on(last, first) and headings.isdisjoint((last.end, first.end)):
            characters[last.end : first.start] = " " * (first.start - last.end)
    return document.model_copy(update={"text": "".join(characters)})


def _lines_by_page(document: Document) -> list[list[TextLine]]:
    starts = [*(page.start for page in document.pages), len(document.text)]
    return [
        [replace(line, start=start + line.start) for line in text_lines(document.text[start:end])]
        for start, end in pairwise(starts)
    ]


def _running_lines(document: Document, pages: list[list[TextLine]]) -> set[TextLine]:
    copies: defaultdict[tuple[bool, str], list[TextLine]] = defaultdict(list)
    headings = {heading.start for heading in document.headings}
    for page, lines in zip(document.pages, pages, strict=True):
        gaps = [place for place, line in enumerate(lines) if place and (line.follows_a_gap or line.start in headings)]
        # They stand apart from the page's text. A table's header is repeated too, but its rows follow at once.
        for is_header, edge in ((True, lines[: gaps[0]]), (False, lines[gaps[-1] :])) if gaps else ():
            for line in edge if len(edge) <= LINES_AT_AN_EDGE else ():
                if line.start not in headings:
                    copies[is_header, _without_page_number(line.text, page.number)].append(line)
    fewest = min(max(len(pages) / 3, FEWEST_PAGES), len(pages))
    repeated = ((is_header, lines) for (is_header, _), lines in copies.items() if len(lines) >= fewest)
    return {line for is_header, lines in repeated for line in (lines[1:] if is_header else lines[:-1])}


def _without_page_number(text: str, page: int) -> str:
    return " ".join(re.sub(rf"(?<!\d){page}(?!\d)", "", text, count=1).split())


def _runs_on(last: TextLine, first: TextLine) -> bool:
    """Say whether a page's first line goes on with the sentence that the page before left unfinished."""
    if last.is_table_row or first.is_table_row or first.is_list_item or CLAUSE.match(first.text):
        return False
    is_finished = last.text.endswith(SENTENCE_ENDS) and not last.text.endswith((",", ";"))
    return not is_finished and (first.text[0].islower() or len(last.text) >= SHORTEST_WRAPPED_LINE)
