"""Turning a table as people keep it into a dataset. This runs in the worker only."""

import io
from collections import Counter
from decimal import Decimal
from itertools import compress, islice
from typing import Any

import pyarrow
from pyarrow import parquet

from toolglass.documents.cells import PLACES, WHOLE_DIGITS, is_blank
from toolglass.documents.document import OnPage
from toolglass.documents.sheet import Sheet
from toolglass.refusal import Refusal
from toolglass.sheets.columns import NEARBY, Cells, tidy
from toolglass.sheets.dataset import READER_VERSION, Column, Dataset, Doubt, Layout
from toolglass.sheets.reading import TableReading, TableValues
from toolglass.sheets.reconcile import OwnTotals
from toolglass.sheets.total_words import IS_STATISTIC
from toolglass.text import shorten, well_formed

PREVIEWED_ROWS = 5
LISTED_VALUES = 12
SMALLEST = Decimal(1).scaleb(-PLACES)
TYPES = {
    "text": pyarrow.string(),
    "number": pyarrow.decimal128(WHOLE_DIGITS + PLACES, PLACES),
    "date": pyarrow.date32(),
}


def tabulate(sheet: Sheet, layout: Layout, on_page: OnPage) -> Dataset:
    header = sheet.guess_header() if layout.header is None else layout.header
    reading = TableReading(sheet, header, on_page, is_header_guessed=layout.header is None)
    table = reading.values(layout)
    if not any(table.used):
        raise Refusal("It has only totals and notes below its column names.")
    arrays = {"used": pyarrow.array(table.used), "hidden": pyarrow.array(reading.hidden)}
    columns = []
    for place, (cells, values) in enumerate(zip(reading.columns, table.columns, strict=True)):
        unread = _unread_cells(cells)
        column = _described(cells, list(compress(values, table.used)))
        column.unreadable = [
            number for number, cell, used in zip(reading.numbers, unread, table.used, strict=False) if cell and used
        ]
        column.is_written_once = cells.name in table.filled
        columns.append(column)
        arrays[f"c{place}"] = _array(cells, values)
        if unread:
            arrays[f"x{place}"] = pyarrow.array(unread, pyarrow.string())
        if len(column.units) > 1:
            units = {cell: each.unit for cell, each in cells.readings.items() if each.unit in column.units}
            arrays[f"u{place}"] = pyarrow.array(map(units.get, cells.written), pyarrow.string())
        on_page()
    _reconcile(reading, table, columns)
    doubts = _with_other_readings(reading, layout, table, arrays)
    parquet.write_table(pyarrow.table(arrays), file := io.BytesIO(), compression="zstd")
    previewed = islice(compress(range(len(table.used)), table.used), PREVIEWED_ROWS)
    # An order number or a year must not look like an amount.
    groupings = ["" if all(map(str.isdecimal, cells.readings)) else "," for cells in reading.columns]
    return Dataset(
        sheet=well_formed(sheet.name),
        columns=columns,
        rows=sum(table.used),
        preview=[
            [_shown(values[at], grouping) for values, grouping in zip(table.columns, groupings, strict=True)]
            for at in previewed
        ],
        header=header,
        left_out={
            reading.numbers[at]: shorten(tidy(" ".join(sheet.rows[reading.numbers[at]])), 60)
            for at in sorted(table.roles)
        },
        guessed_date_order=_guess(reading, "date", layout.date_order),
        guessed_decimal_mark=_guess(reading, "number", layout.decimal_mark),
        parquet=file.getvalue(),
        reader_version=READER_VERSION,
        title=shorten(reading.title, 80),
        roles={reading.numbers[at]: role for at, role in sorted(table.roles.items())},
        doubts=doubts,
        sections=reading.sections,
    )


def _with_other_readings(
    reading: TableReading, layout: Layout, table: TableValues, arrays: dict[str, Any]
) -> list[Doubt]:
    """Return the doubts that change something, and add each one's versions of what it changes to `arrays`."""
    doubts: list[Doubt] = []
    for doubt in reading.doubts(layout):
        other = reading.values(layout.changed(doubt.change))
        changed = {"used": pyarrow.array(other.used)} if other.used != table.used else {}
        for place, cells in enumerate(reading.columns):
            if other.columns[place] != table.columns[place]:
                changed[f"c{place}"] = _array(cells, other.columns[place])
        if changed:
            arrays |= {f"{name}_{len(doubts)}": array for name, array in changed.items()}
            doubts.append(doubt.model_copy(update={"columns": list(changed)}))
    return doubts


def _reconcile(reading: TableReading, table: TableValues, columns: list[Column]) -> None:
    """Record in each column of numbers how the sheet's own totals compare with its rows."""
    words = reading.rows.words
    totals = [
        at
        for at, role in sorted(table.roles.items())
        if role == "total" and not any(map(IS_STATISTIC.fullmatch, words[at]))
    ]
    breaks = sorted({*totals, *reading.rows.breaks})
    own = OwnTotals(reading.numbers, totals, breaks, table.used, reading.hidden, words)
    amounts = [
        (column, values) for column, values in zip(columns, table.columns, strict=True) if column.kind == "number"
    ]
    for column, values in amounts:
        column.agreeing_totals, column.mismatches = own.compare(values)
    if not any(column.agreeing_totals for column in columns):
        return
    for column, values in amounts:
        # Beside a real sum, a total row often holds an average price or an overall percentage.
        data = [value for value in compress(values, table.used) if value is not None]
        stated = [value for at in totals if (value := values[at]) is not None]
        if column.mismatches and min(data) <= min(stated) and max(stated) <= max(data):
            column.agreeing_totals, column.mismatches = 0, []


def _guess(reading: TableReading, kind: str, chosen: str | None) -> Any:
    habits = (cells.habit for cells in reading.columns if cells.kind == kind and cells.other_habits)
    habit = next(habits, None)
    return habit and (chosen or (None if habit == NEARBY else habit))


def _unread_cells(cells: Cells) -> list[str | None]:
    """Return each cell that isn't of the column's kind, with None for the others, or nothing if there are none."""
    odd = set() if cells.kind == "text" else set(cells.written) - cells.readings.keys()
    texts = {cell: shorten(tidy(cell), 80) for cell in odd if not is_blank(cell)}
    return list(map(texts.get, cells.written)) if texts else []


def _described(cells: Cells, values: list[Any]) -> Column:
    counts = Counter(values)
    counts.pop(None, None)
    listed = [value for value, _ in counts.most_common(LISTED_VALUES)]
    if cells.kind != "text" and counts:
        listed = [min(counts), max(counts)]
    units = {each.unit for each in cells.readings.values() if each.unit or each.meaning("")}
    if units == {""} and cells.kind == "number" and "%" in cells.name and max(map(abs, listed), default=0) > 1:
        units = {"%"}
    return Column(
        name=cells.name,
        kind=cells.kind,
        values=[shorten(_shown(value), 40) for value in listed],
        distinct=len(counts),
        negative_mark=cells.negative_mark,
        units=sorted(units if "%" in units and "%" not in cells.name else units - {""}),
    )


def _array(cells: Cells, values: list[Any]) -> Any:
    exact = [value and value.quantize(SMALLEST) for value in values] if cells.kind == "number" else values
    return pyarrow.array(exact, TYPES[cells.kind])


def _shown(value: Any, grouping: str = ",") -> str:
    return "" if value is None else f"{value:{grouping}f}" if isinstance(value, Decimal) else shorten(str(value), 80)
