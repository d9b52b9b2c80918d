"""A document's lines, with its headings. Plain text has no typed headings, so they are recognised by their form."""

import re
from dataclasses import dataclass
from itertools import pairwise

from toolglass.documents.document import Document

MAX_HEADING_CHARACTERS = 80
MAX_HEADING_WORDS = 10
SHORTEST_WRAPPED_LINE = 50
CLAUSE = re.compile(
    r"\W{0,2}(?:(?P<number>\d{1,3}(?:\.\d{1,3})+\.?|\d{1,3}[.)])[*\s]"
    r"|(?:§|Art\.|(?i:article|artikel|artículo|section|clause|chapter|part|статья))\s*(?:\d+|[IVX]+\b)"
    r"|第[\d一二三四五六七八九十百]+[条條章节節]|[一二三四五六七八九十]+、)"
)
LIST_ITEM = re.compile(r"\s*(?:[-*+•·▪–]|\(?(?:[a-z]|[ivx]+|\d{1,2})[.)])\s")
HASHES = re.compile(r"#{1,6}(?= )")
SENTENCE_ENDS = tuple('.!?;,:。\uff01\uff1f\uff1b\uff0c\uff1a।؟"”')


@dataclass(frozen=True)
class TextLine:
    start: int
    text: str
    follows_a_gap: bool
    """Whether an empty line stands before it."""

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def is_table_row(self) -> bool:
        return " | " in self.text or ("\t" in self.text and not (self.is_list_item or CLAUSE.match(self.text)))

    @property
    def is_list_item(self) -> bool:
        return bool(LIST_ITEM.match(self.text))


def text_lines(text: str) -> list[TextLine]:
    """Return the lines that aren't empty, without the space around them."""
    lines, end = [], 0
    for match in re.finditer(r"\S[^\n]*", text):
        lines.append(TextLine(match.start(), match[0].rstrip(), not end or text.count("\n", end, match.start()) > 1))
        end = match.end()
    return lines


def heading_levels(document: Document, lines: list[TextLine]) -> dict[int, int]:
    """Return each heading's level by where its line starts."""
    ends = {heading.end: heading.level for heading in document.headings}
    typed = {line.start: ends[line.end] for line in lines if line.end in ends}
    # One typed heading is only a title. The sections under it may be marked by nothing but their form.
    if len(typed) > 1:
        return typed
    levels = ((line, _level_by_form(line, following)) for line, following in pairwise(lines))
    return {line.start: level + len(typed) for line, level in levels if level} | typed


def heading_words(line: str) -> str:
    return " ".join(line.strip("#*_= ").split())


def _level_by_form(line: TextLine, following: TextLine) -> int:
    if hashes := HASHES.match(line.text):
        return len(hashes[0])
    words = heading_words(line.text)
    is_short = len(words) <= MAX_HEADING_CHARACTERS and len(words.split()) <= MAX_HEADING_WORDS
    is_wrapped = following.text[0].islower() and not following.is_list_item
    if not is_short or is_wrapped or line.is_table_row or words.endswith(SENTENCE_ENDS) or ": " in words:
        return 0
    if not any(map(str.isalpha, words)):
        return 0
    if clause := CLAUSE.match(words):
        return (clause["number"] or "").rstrip(".)").count(".") + 2
    if line.is_list_item or not (line.follows_a_gap or words.isupper()):
        return 0
    is_title = (
        line.start == 0
        and following.follows_a_gap
        and len(following.text) <= MAX_HEADING_CHARACTERS
        and not following.text.endswith(SENTENCE_ENDS)
    )
    return 1 if is_title else 2
