"""Showing where a table's row has an empty cell. Without that, a statement's debit and credit read the same."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import chain, takewhile

from toolglass.documents.layout import Row, text_of
from toolglass.documents.right_to_left import RIGHT_TO_LEFT

MIN_COLUMNS = 3
SAMPLED_ROWS = 60
# A table goes on past this many lines that don't fit its columns, such as a wrapped description.
MAX_OTHER_LINES = 3


def texts_of(rows: list[Row]) -> list[str]:
    """Write rows as lines. Where a table has a gap among a row's cells, its cells are set between bars."""
    texts, place = list(map(text_of, rows)), 0
    while place < len(rows):
        table = _table_from(rows, place)
        if any("" in cells[: _last_filled(cells)] for cells in table.values()):
            for number, cells in table.items():
                texts[number] = f"| {' | '.join(cells)} |"
        place = max(table, default=place) + 1
    return texts


def _table_from(rows: list[Row], start: int) -> dict[int, list[str]]:
    """Return the cells of the table whose column names are in this row, by the rows' places."""
    names, table, last = rows[start], {}, start
    text = "".join(name.text for name in names)
    if len(names) < MIN_COLUMNS or any(map(str.isdigit, text)) or RIGHT_TO_LEFT.search(text):
        return {}
    table[start] = [name.text for name in names]
    # A centred name needn't be above its values, so their own columns are used if there is one for each name.
    below = _columns_of(takewhile(lambda row: len(row) >= MIN_COLUMNS, rows[start + 1 : start + SAMPLED_ROWS]))
    columns = below if len(below) == len(names) else names
    for place in range(start + 1, len(rows)):
        if place - last > MAX_OTHER_LINES + 1:
            break
        if len(rows[place]) >= MIN_COLUMNS and (cells := _cells_under(columns, rows[place])):
            table[place], last = cells, place
    return table


def _columns_of(rows: Iterable[Row]) -> Row:
    """Return a span for each stretch across the page that the rows have text in."""
    columns: Row = []
    for span in sorted(chain.from_iterable(rows), key=lambda span: span.left):
        if columns and span.left < columns[-1].right:
            columns[-1].right = max(columns[-1].right, span.right)
        else:
            columns.append(replace(span))
    return columns


def _cells_under(columns: Row, row: Row) -> list[str] | None:
    """Return a row's cells, or None unless each of its pieces is in one column of its own."""
    cells = [""] * len(columns)
    for span in row:
        places = [place for place, each in enumerate(columns) if span.left < each.right and each.left < span.right]
        if len(places) != 1 or cells[places[0]]:
            return None
        cells[places[0]] = span.text
    return cells


def _last_filled(cells: list[str]) -> int:
    return max(place for place, cell in enumerate(cells) if cell)
