"""A sheet's data rows with typed cells and without its totals, for turning rows into records."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from decimal import Decimal

from toolglass.documents.cells import Kind
from toolglass.documents.sheet import Sheet
from toolglass.sheets.columns import Cells, choose_habits, typed_cells
from toolglass.sheets.row_roles import RowRoles
from toolglass.sheets.total_words import HAS_TOTAL


@dataclass(frozen=True)
class SheetCell:
    text: str
    """As the sheet shows it."""
    kind: Kind = "text"
    value: Decimal | date | None = None
    """The number or date. It is None for text, which includes a cell that could be read in two ways."""
    unit: str = ""
    """A number's currency, or "%". The value of 5% is 5."""


@dataclass(frozen=True)
class DataRows:
    columns: list[str]
    rows: dict[int, dict[str, SheetCell]]
    """By the number that a spreadsheet shows, and then by column."""
    totals: list[int]
    """The numbers of the rows that are totals. They aren't in `rows`, unless that was asked for."""


def data_rows(sheet: Sheet, header: int, *, keeps_totals: bool = False) -> DataRows:
    """Return the rows below row `header`, as `Sheet.table` does, but with typed cells and without total rows."""
    grid = sheet.grid(header)
    columns = [typed_cells(name, written, sheet) for name, written in grid.columns.items()]
    choose_habits(columns)
    roles = RowRoles(columns, grid.numbers, sheet, grid.repeated_headers)
    # A row that may be data stays, unless it is called a total.
    totals = {
        at
        for at, role in roles.roles.items()
        if role == "total" and (at not in roles.doubtful or any(map(HAS_TOTAL.search, roles.words[at])))
    }
    rows = {
        number: dict(zip(grid.columns, cells, strict=True))
        for at, (number, *cells) in enumerate(zip(grid.numbers, *map(_cells, columns), strict=True))
        if keeps_totals or at not in totals
    }
    return DataRows(list(grid.columns), rows, [grid.numbers[at] for at in sorted(totals)])


def _cells(column: Cells) -> Iterator[SheetCell]:
    for text, value in zip(column.written, column.values(), strict=True):
        reading = column.readings.get(text)
        is_typed = reading is not None and not (column.negative_mark or (column.other_habits and reading.is_doubtful))
        yield SheetCell(text, column.kind, value, reading.unit) if reading and is_typed else SheetCell(text)
