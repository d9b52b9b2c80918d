"""Putting the pieces of text on a page into reading order, by where they are.

Pieces side by side form a row, so a label stays beside its value and a table keeps its rows. Only running text on
both sides of a gap is read as columns, one after the other.
"""

from collections import Counter
from dataclasses import dataclass
from itertools import groupby, pairwise

import regex

from toolglass.documents.right_to_left import RIGHT_TO_LEFT, is_right_to_left

UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]")
# Gaps, in heights of a line.
WORD_GAP = 0.7
PARAGRAPH_GAP = 0.7
TABLE_GAP = 0.5
SECTION_GAP = 1.8
MIN_COLUMN_LINES = 2
TRIED_GUTTERS = 8


@dataclass(slots=True)
class TextRun:
    """Words that follow each other on one line. Distances are from the page's top left corner."""

    text: str
    left: float
    top: float
    right: float
    bottom: float
    size: float = 0
    """The size of the font, or 0 if that is unknown."""
    is_bold: bool = False
    order: int | None = None
    """Its place in the order in which the file draws its text, if that is known."""

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def middle(self) -> float:
        return (self.top + self.bottom) / 2

    def is_level_with(self, other: "TextRun") -> bool:
        return abs(self.middle - other.middle) < min(self.height, other.height) / 2

    def overlaps(self, other: "TextRun") -> bool:
        return self.left < other.right and other.left < self.right and self.top < other.middle < self.bottom


Row = list[TextRun]


def in_reading_order(spans: list[TextRun]) -> list[Row]:
    return _by_columns(in_rows(spans))


def in_rows(spans: list[TextRun]) -> list[Row]:
    rows: list[Row] = []
    for span in sorted(spans, key=lambda span: span.middle):
        if rows and span.is_level_with(rows[-1][0]):
            rows[-1].append(span)
        else:
            rows.append([span])
    for row in rows:
        row.sort(key=lambda span: span.left)
    return rows


def starts_paragraph(above: Row, row: Row) -> bool:
    return _gap_between(above, row) > PARAGRAPH_GAP


def text_of(row: Row) -> str:
    """Write a row as a line. Two spaces separate a table's cells, and one separates a label from its value."""
    row = _in_script_order(row)
    parts = [row[0].text]
    for before, span in pairwise(row):
        gap = max(span.left - before.right, before.left - span.right)
        is_near = before.size and gap < WORD_GAP * min(span.height, before.height)
        # “1 High St” isn't a label for the “9 Dock Rd” beside it.
        is_label = not (before.text[0].isdigit() or before.text[-1].isdigit())
        is_value = before.text.endswith(":") or (is_label and span.text[0].isdigit())
        parts += [" " if is_near or is_value else "  ", span.text]
    return "".join(parts)


def _is_right_to_left(spans: list[TextRun]) -> bool:
    return is_right_to_left("".join(span.text for span in spans))


def _in_script_order(row: Row) -> Row:
    if _is_right_to_left(row):
        return row[::-1]
    ordered: Row = []
    for is_reversed, run in groupby(row, key=lambda span: bool(RIGHT_TO_LEFT.search(span.text))):
        spans = list(run)
        ordered += spans[::-1] if is_reversed else spans
    return ordered


def _gap_between(above: Row, row: Row) -> float:
    return (min(span.top for span in row) - max(span.bottom for span in above)) / max(row[0].height, 1)


def _by_columns(rows: list[Row]) -> list[Row]:
    """Find the longest stretch of rows that is set in columns, and reorder it and what is around it."""
    stretches = [(start, end, gutter) for gutter in _gutters(rows) for start, end in _clear_stretches(rows, gutter)]
    for start, end, gutter in sorted(stretches, key=lambda each: each[0] - each[1]):
        left = [span for row in rows[start:end] for span in row if span.left < gutter]
        right = [span for row in rows[start:end] for span in row if span.left >= gutter]
        first, second = (right, left) if _is_right_to_left(left + right) else (left, right)
        if _are_columns(first, second):
            columns = in_reading_order(first) + in_reading_order(second)
            return _by_columns(rows[:start]) + columns + _by_columns(rows[end:])
    return rows


def _gutters(rows: list[Row]) -> list[int]:
    """Return the places across the page where a gap between columns could be: beside the edges of long lines."""
    lines = [span for row in rows for span in row if _is_long(span)]
    if not lines:
        return []
    first_end, last_start = min(span.right for span in lines), max(span.left for span in lines)
    edges = Counter(
        round(edge) for span in lines for edge in (span.left - span.height / 3, span.right + span.height / 3)
    )
    return [edge for edge, _ in edges.most_common() if first_end < edge < last_start][:TRIED_GUTTERS]


def _clear_stretches(rows: list[Row], gutter: float) -> list[tuple[int, int]]:
    """Return the ranges of rows in which nothing crosses the gutter and no wide gap crosses the page."""
    stretches, start = [], 0
    for place, row in enumerate(rows):
        if any(span.left < gutter < span.right for span in row):
            stretches.append((start, place))
            start = place + 1
        elif place > start and _gap_between(rows[place - 1], row) > SECTION_GAP:
            stretches.append((start, place))
            start = place
    trimmed = (_without_tables(rows, start, end) for start, end in [*stretches, (start, len(rows))])
    return [(start, end) for start, end in trimmed if end - start >= MIN_COLUMN_LINES]


def _without_tables(rows: list[Row], start: int, end: int) -> tuple[int, int]:
    """Narrow a stretch to leave out rows of short cells that stand apart above or below its running text."""
    with_text = [place for place in range(start, end) if any(map(_is_long, rows[place]))]
    if not with_text:
        return start, start
    gaps = [place for place in range(start + 1, end) if _gap_between(rows[place - 1], rows[place]) > TABLE_GAP]
    # One row above may be the columns' own headings.
    above = (place for place in gaps if place <= with_text[0] and sum(len(row) > 1 for row in rows[start:place]) > 1)
    below = (place for place in gaps if place > with_text[-1] and len(rows[place]) > 1)
    return max(above, default=start), min(below, default=end)


def _are_columns(first: list[TextRun], second: list[TextRun]) -> bool:
    """Tell two columns of running text from the two halves of a table."""
    sides = [(side, [span for span in side if _is_long(span)]) for side in (first, second)]
    if any(len(lines) < MIN_COLUMN_LINES for _, lines in sides):
        return False
    long_share = min(len(lines) / len(side) for side, lines in sides)
    # A line that carries a sentence on starts with a small letter, or one from a script that has no capitals.
    carried_share = min(
        sum(line.text[0].isalpha() and not line.text[0].isupper() for line in lines) / len(lines) for _, lines in sides
    )
    # Programs nearly always draw a table row by row, and an article column by column.
    drawn = sorted((line.order, place) for place, (_, lines) in enumerate(sides) for line in lines if line.order)
    changes = sum(before[1] != after[1] for before, after in pairwise(drawn))
    if drawn and changes <= max(1, len(drawn) // 8):
        return long_share >= 0.7 or (long_share >= 0.3 and carried_share >= 0.3)
    return long_share >= 0.8 and carried_share >= 0.3


def _is_long(span: TextRun) -> bool:
    """Return whether a span could be a full line of running text."""
    text = span.text
    has_words = (text.count(" ") >= 3 and len(text) >= 20) or len(UNSPACED.findall(text)) >= 10
    return has_words and sum(map(str.isalpha, text)) > 0.55 * len(text)
