"""A sheet's data rows with typed cells and without its totals, for turning rows into records."""

from dataclasses import dataclass
from datetime import date
from decimal import Decimal

from toolglass.documents.cells import Kind, read_column, shown_habit
from toolglass.documents.sheet import Sheet
from toolglass.sheets.dataset import Layout


@dataclass(frozen=True)
class Cell:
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
    rows: dict[int, dict[str, Cell]]
    """By the number that a spreadsheet shows, and then by column."""
    totals: list[int]
    """The numbers of the rows that were left out as totals."""


def data_rows(sheet: Sheet, header: int) -> DataRows:
    """Return the rows below row `header`, as `Sheet.table` does, but with typed cells and without total rows."""
    from toolglass.sheets.tabulate import tabulate

    table = sheet.table(header)
    rows: dict[int, dict[str, Cell]] = {number: {} for number in table.rows}
    for name in table.columns:
        kind, readings = read_column([cells[name] for cells in table.rows.values()])
        habit = shown_habit(list(readings.values()))
        for number, cells in table.rows.items():
            reading = readings.get(text := cells[name])
            if reading and (habit or not reading.is_doubtful):
                rows[number][name] = Cell(text, kind, reading.meaning(habit or ""), reading.unit)
            else:
                rows[number][name] = Cell(text)
    with_numbers = {number for number, cells in rows.items() if any(each.kind == "number" for each in cells.values())}
    left_out = tabulate(sheet, Layout(header=header), lambda: None).left_out if with_numbers else {}
    totals = with_numbers & left_out.keys()
    return DataRows(table.columns, {at: cells for at, cells in rows.items() if at not in totals}, sorted(totals))
