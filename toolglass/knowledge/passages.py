"""Cutting a document into short passages, at its own headings, clauses and pages."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from math import ceil

from toolglass.documents.document import Document
from toolglass.knowledge.outline import (
    CLAUSE,
    SENTENCE_ENDS,
    SHORTEST_WRAPPED_LINE,
    TextLine,
    heading_levels,
    heading_words,
    text_lines,
)
from toolglass.knowledge.words import UNSPACED_LETTER
from toolglass.text import shorten

# Sizes are in letters of English. The built-in model reads about 150 of them a second.
MAX_SIZE = 520
MIN_SIZE = 120
MAX_LEAD_CHARACTERS = 200
HEADING_SEPARATOR = " › "
# A full stop after one letter or a number is more often an initial, a date or a clause's number.
SENTENCE_END = re.compile(
    r"(?:(?<=[^\W\d]{2})|(?<=[\d]{4})|(?<=[)%\"”’]))[.!?]+[\"”’)]*\s+(?![a-z\d])|[。!?।؟]+[”」]?\s*"
)
LINE_END = re.compile(r"\n\s*")
RULE = re.compile(r"([-=_*~─═] ?){3,}")
SMALLER_CUTS = (re.compile(r"[;:,](?=\s)\s*|[;,、]"), re.compile(r"\s+"), re.compile(r"(?s)."))

Span = tuple[int, int]


@dataclass(frozen=True)
class Passage:
    start: int
    end: int
    """The passage is `text[start:end]` of its document."""
    heading: str
    page: int | None
    lead: str
    """The header of the table, or the opening of the list, that it continues."""


@dataclass
class _Block:
    """A paragraph, a clause, an item of a list or a row of a table."""

    start: int
    end: int
    heading: str
    lead: str = ""
    is_cut_before: bool = False
    """Whether a new section or page starts with it."""
    is_joined: bool = False
    """Whether it belongs with the block before it, as the items of a list do."""


def cut_into_passages(document: Document) -> list[Passage]:
    text, page_starts = document.text, [page.start for page in document.pages]
    passages: list[Passage] = []
    for block in _blocks(document):
        for number, (start, end) in enumerate(_pieces(text, block.start, block.end)):
            if passages and not (number or block.is_cut_before):
                last = passages[-1]
                is_wanted = block.is_joined or size_of(text[last.start : last.end]) < MIN_SIZE
                if is_wanted and size_of(text[last.start : end]) <= MAX_SIZE:
                    passages[-1] = Passage(last.start, end, last.heading, last.page, last.lead)
                    continue
            page = document.pages[max(bisect_right(page_starts, start) - 1, 0)].number if page_starts else None
            passages.append(Passage(start, end, block.heading, page, block.lead))
    return passages


def sentence_spans(text: str) -> list[Span]:
    """Return where each sentence, list item or table row of a passage is."""
    flowing = unwrapped(text)
    cuts = {0, len(text), *(each.end() for pattern in (SENTENCE_END, LINE_END) for each in pattern.finditer(flowing))}
    return [(start, start + len(text[start:end].rstrip())) for start, end in pairwise(sorted(cuts))]


def unwrapped(text: str) -> str:
    """Join the lines that only the width of a page broke. Every character keeps its place."""
    characters = list(text)
    for before, line in pairwise(text_lines(text)):
        if _continues(line, before, is_new_page=False) and not _may_be_complete(before, line):
            characters[before.end : line.start] = " " * (line.start - before.end)
    return "".join(characters)


def _may_be_complete(line: TextLine, following: TextLine) -> bool:
    """Say whether a line may have been ended on purpose, as those of an address or of opening hours are."""
    return len(line.text) < SHORTEST_WRAPPED_LINE and not following.text[0].islower()


def _blocks(document: Document) -> list[_Block]:
    lines = [line for line in text_lines(document.text) if not RULE.fullmatch(line.text)]
    levels, page_starts = heading_levels(document, lines), [page.start for page in document.pages]
    blocks: list[_Block] = []
    path: dict[int, str] = {}
    lead, is_new_section = "", True
    for place, line in enumerate(lines):
        before, following = lines[place - 1] if place else None, lines[place + 1 : place + 2]
        if level := levels.get(line.start):
            path, lead = {at: words for at, words in path.items() if at < level}, ""
            # A heading with nothing under it is kept as text, so that every word of a document can be found.
            if following and levels.get(following[0].start, level + 1) > level:
                path[level], is_new_section = shorten(heading_words(line.text), 120), True
                continue
            is_new_section = is_new_section or (before is not None and before.start not in levels)
        is_new_page = bisect_right(page_starts, line.start) > bisect_right(page_starts, before.start if before else 0)
        if before and not (is_new_section or level) and _continues(line, before, is_new_page):
            blocks[-1].end = line.end
            continue
        is_joined = line.is_list_item or (line.is_table_row and before is not None and before.is_table_row)
        if not is_joined:
            lead = ""
        heading = HEADING_SEPARATOR.join(list(path.values())[-2:])
        is_clause = bool(CLAUSE.match(line.text)) and not lead
        if is_joined and not lead and blocks and not is_new_section:
            lead = _lead(document.text[blocks[-1].start : blocks[-1].end], line)
        is_cut = is_new_section or is_new_page
        blocks.append(_Block(line.start, line.end, heading, lead, is_cut, is_joined and (bool(lead) or not is_clause)))
        is_new_section = False
    return blocks


def _continues(line: TextLine, before: TextLine, is_new_page: bool) -> bool:
    """Say whether a line goes on with the paragraph of the line before it."""
    if line.is_table_row or before.is_table_row or line.is_list_item:
        return False
    is_mid_sentence = not before.text.endswith(SENTENCE_ENDS)
    if is_new_page or line.follows_a_gap:
        return is_mid_sentence and line.text[0].islower()
    return not CLAUSE.match(line.text)


def _lead(before: str, line: TextLine) -> str:
    """Return what a table's later rows or a list's items need from the block before them."""
    if line.is_table_row:
        return shorten(before, MAX_LEAD_CHARACTERS)
    opening = SENTENCE_END.split(before)[-1]
    return shorten(opening, MAX_LEAD_CHARACTERS) if opening.rstrip("*").endswith((":", "\uff1a")) else ""


def _pieces(text: str, start: int, end: int) -> Iterator[Span]:
    """Cut a long block between sentences, into pieces of about the same size."""
    if (size := size_of(text[start:end])) <= MAX_SIZE:
        yield start, end
        return
    wanted, first, filled = size / ceil(size / MAX_SIZE), start, 0
    for part_start, part_end in _parts(text, start, end, (SENTENCE_END, LINE_END, *SMALLER_CUTS)):
        part = size_of(text[part_start:part_end])
        if filled and (filled + part > MAX_SIZE or filled + part / 2 > wanted):
            yield first, first + len(text[first:part_start].rstrip())
            first, filled = part_start, 0
        filled += part
    yield first, end


def _parts(text: str, start: int, end: int, cuts: tuple[re.Pattern[str], ...]) -> Iterator[Span]:
    """Split at the first kind of cut, and split what is still too long at the next."""
    for cut in [*(match.end() for match in cuts[0].finditer(text, start, end)), end]:
        if size_of(text[start:cut]) > MAX_SIZE:
            yield from _parts(text, start, cut, cuts[1:])
        elif cut > start:
            yield start, cut
        start = cut


def size_of(text: str) -> int:
    # A Chinese character says, and costs a model, about as much as three letters.
    return len(text) if text.isascii() else len(text) + 2 * len(UNSPACED_LETTER.findall(text))
