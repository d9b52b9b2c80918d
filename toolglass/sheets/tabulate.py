"""Turning a sheet as people keep it into a dataset. This runs in the worker only."""

import io
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from itertools import accumulate
from statistics import mean
from typing import Any

import pyarrow
from pyarrow import parquet

from toolglass.documents.cells import PLACES, WHOLE_DIGITS, Kind, Reading, is_blank, read_column, shown_habit
from toolglass.documents.document import OnPage
from toolglass.documents.sheet import SAMPLED_ROWS, Sheet
from toolglass.refusal import Refusal
from toolglass.sheets.dataset import MAX_COLUMNS, Column, Dataset, Layout
from toolglass.sheets.totals import HAS_TOTAL, SheetRow, disagreements, not_data
from toolglass.text import shorten, well_formed

PREVIEWED_ROWS = 5
LISTED_VALUES = 12
USUAL_SHARE = 0.6
WRITTEN_ONCE_SHARE = 0.7
SMALLEST = Decimal(1).scaleb(-PLACES)
TYPES = {
    "text": pyarrow.string(),
    "number": pyarrow.decimal128(WHOLE_DIGITS + PLACES, PLACES),
    "date": pyarrow.date32(),
}


@dataclass
class _Cells:
    name: str
    written: list[str]
    kind: Kind
    readings: dict[str, Reading]

    def values(self, habit: str) -> list[Any]:
        if self.kind != "text":
            meanings = {cell: reading.meaning(habit) for cell, reading in self.readings.items()}
            return [meanings.get(cell) for cell in self.written]
        # “north” and “North ” are one region, under its commonest spelling.
        spellings: dict[str, str] = {}
        for cell, _ in (counts := Counter(self.written)).most_common():
            spellings.setdefault(_folded(cell), " ".join(well_formed(cell).split()))
        same = {cell: None if is_blank(cell) else spellings[_folded(cell)] for cell in counts}
        return [same[cell] for cell in self.written]


def tabulate(sheet: Sheet, layout: Layout, on_page: OnPage) -> Dataset:
    header = sheet.guess_header() if layout.header is None else layout.header
    table = sheet.table(header)
    if not table.rows:
        raise Refusal("It has no rows below its column names.")
    if len(table.columns) > MAX_COLUMNS:
        raise Refusal(f"It has {len(table.columns):,} columns, and the limit is {MAX_COLUMNS}. Remove some.")
    columns = []
    for name in table.columns:
        written = [cells[name] for cells in table.rows.values()]
        columns.append(_Cells(well_formed(name), written, *read_column(written)))
        on_page()

    habits, guessed = _habits(columns, layout, sheet.decimal_mark)
    values = [column.values(habit) for column, habit in zip(columns, habits, strict=True)]
    (rows, usual_labels), numbers = _as_rows(columns, values), list(table.rows)
    left_out = not_data(rows, usual_labels) | {at for at, number in enumerate(numbers) if number in layout.left_out}
    left_out -= {at for at, number in enumerate(numbers) if number in layout.kept}
    kept = [place for place in range(len(numbers)) if place not in left_out]
    if not kept:
        raise Refusal("It has only totals and notes below its column names.")
    values = [[column[place] for place in kept] for column in values]
    described = []
    for column, its_values in zip(columns, values, strict=True):
        lost = (at for at, value in zip(kept, its_values, strict=True) if value is None)
        unreadable = [numbers[at] for at in lost if not is_blank(column.written[at])]
        described.append(_described(column, its_values, unreadable))
    amounts = [each for each in described if each.kind == "number"]
    for place, (stated, added) in disagreements(rows, left_out).items():
        amounts[place].cautions.append(
            f"The sheet's own total for {amounts[place].name} is {stated:,f}, but its rows add up to {added:,f}."
        )
    if len(columns) > 1 and _is_written_once(described[0], values[0]):
        described[0].is_written_once = True
        if layout.fills_down:
            values[0] = list(accumulate(values[0], lambda above, value: value or above))
            described[0].cautions.append(f"Each empty cell of {described[0].name} was read as the one above it.")
    return Dataset(
        sheet=well_formed(sheet.name),
        columns=described,
        rows=len(kept),
        preview=[[_shown(column[at]) for column in values] for at in range(min(len(kept), PREVIEWED_ROWS))],
        header=header,
        left_out={
            numbers[at]: shorten(well_formed(" ".join(column.written[at] for column in columns)), 60)
            for at in sorted(left_out)
        },
        guessed_date_order=guessed.get("date"),
        guessed_decimal_mark=guessed.get("number"),
        parquet=_as_parquet(columns, values),
    )


def _habits(columns: list[_Cells], layout: Layout, stored_mark: str | None) -> tuple[list[str], dict[Kind, Any]]:
    """Choose each column's decimal mark or date order: its own, else the sheet's, else the person's, else a guess."""
    habits = []
    guessed: dict[Kind, Any] = {}
    for column in columns:
        readings = list(column.readings.values())
        habit = shown_habit(readings)
        if habit is None and any(each.is_doubtful for each in readings):
            of_the_kind = [each for other in columns if other.kind == column.kind for each in other.readings.values()]
            habit = shown_habit(of_the_kind) or (stored_mark if column.kind == "number" else None)
            if habit is None:
                chosen = layout.decimal_mark or "." if column.kind == "number" else layout.date_order
                habit = guessed.setdefault(column.kind, chosen or _likelier_order(column))
        habits.append(habit or "")
    return habits, guessed


def _likelier_order(column: _Cells) -> str:
    """Guess the order of day and month.

    Dates that all fall on the first of a month are likelier than a run of days in January.
    """
    days = [each.meaning("MDY") for each in column.readings.values()]
    return "MDY" if all(isinstance(day, date) and day.day == 1 for day in days) else "DMY"


def _as_rows(columns: list[_Cells], values: list[list[Any]]) -> tuple[list[SheetRow], int]:
    """Return the rows for finding totals, and how many text and date columns are usually filled."""

    def words_in(row: int, places: Iterable[int]) -> list[str]:
        cells = ((columns[place].written[row], columns[place].readings) for place in places)
        return [cell for cell, readings in cells if cell not in readings and not is_blank(cell)]

    count, everywhere = len(values[0]), range(len(columns))
    numbers, dates = ([at for at in everywhere if columns[at].kind == kind] for kind in ("number", "date"))
    labels = [at for at in everywhere if at not in numbers]
    plain = [
        row
        for row in range(min(count, SAMPLED_ROWS))
        if any(values[at][row] for at in labels) and not any(map(HAS_TOTAL.search, words_in(row, everywhere)))
    ]
    usual = [at for at in labels if mean(values[at][row] is not None for row in plain or [0]) >= USUAL_SHARE]
    rows = []
    for row in range(count):
        filled = sum(values[at][row] is not None for at in usual)
        # Beside a whole row, the word “total” is in a note or in a little table of its own.
        words = words_in(row, usual if usual and filled == len(usual) else everywhere)
        rows.append(SheetRow(words, [values[at][row] for at in numbers], filled, any(values[at][row] for at in dates)))
    return rows, len(usual)


def _is_written_once(column: Column, values: list[Any]) -> bool:
    """Say whether a column is laid out as in a pivot table: many empty cells, and no value written twice."""
    filled = [value for value in values if value is not None]
    is_label = column.kind != "number" and not column.unreadable and values[0] is not None
    return is_label and 1 < len(set(filled)) == len(filled) <= len(values) * WRITTEN_ONCE_SHARE


def _described(column: _Cells, values: list[Any], unreadable: list[int]) -> Column:
    counts = Counter(value for value in values if value is not None)
    listed = [value for value, _ in counts.most_common(LISTED_VALUES)]
    if column.kind != "text" and counts:
        listed = [min(counts), max(counts)]
    return Column(
        name=column.name,
        kind=column.kind,
        values=[shorten(_shown(value), 40) for value in listed],
        distinct=len(counts),
        units=sorted({each.unit for each in column.readings.values()} - {""}),
        unreadable=unreadable,
    )


def _as_parquet(columns: list[_Cells], values: list[list[Any]]) -> bytes:
    arrays = {}
    for place, (column, each) in enumerate(zip(columns, values, strict=True)):
        exact = [value and value.quantize(SMALLEST) for value in each] if column.kind == "number" else each
        arrays[f"c{place}"] = pyarrow.array(exact, TYPES[column.kind])
    file = io.BytesIO()
    parquet.write_table(pyarrow.table(arrays), file, compression="zstd")
    return file.getvalue()


def _shown(value: Any) -> str:
    return "" if value is None else f"{value:,f}" if isinstance(value, Decimal) else shorten(str(value), 80)


def _folded(cell: str) -> str:
    return " ".join(cell.casefold().split())
