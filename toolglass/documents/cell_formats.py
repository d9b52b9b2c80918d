"""What an XLSX cell shows beyond its value: a percentage, a currency, or a formula that was never calculated."""

import io
import re
from functools import cache
from typing import Any

from toolglass.documents.cells import read_number
from toolglass.fields.numbers import CURRENCY_SIGNS

# The library that reads formats is slow, so later rows take their column's unit, if it has only one.
FORMATTED_ROWS = 2_000
NO_SAVED_VALUE = "(a formula with no saved value)"
Place = tuple[int, int]


class CellFormats:
    def __init__(self, data: bytes) -> None:
        self._data = data
        self._workbook = self._open(data_only=False)

    def of_sheet(self, name: str, values: list[list[Any]]) -> tuple[dict[Place, str], dict[int, str]]:
        """Return the units of cells and of whole columns. Formulas with no saved value are marked in `values`."""
        units: dict[Place, str] = {}
        empty_formulas = []
        for (row, column), cell in _cells(self._workbook, name).items():
            value = values[row][column] if row < len(values) and column < len(values[row]) else None
            if isinstance(value, int | float) and not isinstance(value, bool):
                units[row, column] = _unit(cell.number_format or "")
            elif cell.data_type == "f" and value == "":
                empty_formulas.append((row, column))
        # A formula whose result is empty text is saved as text.
        saved = _cells(self._open(data_only=True), name) if empty_formulas else {}
        for row, column in empty_formulas:
            if saved[row, column].data_type == "n":
                values[row][column] = NO_SAVED_VALUE
        seen: dict[int, set[str]] = {}
        for (_, column), unit in units.items():
            seen.setdefault(column, set()).update(filter(None, [unit]))
        return units, {column: each.pop() for column, each in seen.items() if len(each) == 1}

    def _open(self, *, data_only: bool) -> Any:
        from openpyxl import load_workbook

        return load_workbook(io.BytesIO(self._data), read_only=True, data_only=data_only, keep_links=False)


def _cells(workbook: Any, name: str) -> dict[Place, Any]:
    if name not in workbook.sheetnames:
        return {}
    workbook[name].reset_dimensions()
    rows = workbook[name].iter_rows(max_row=FORMATTED_ROWS)
    return {(row, column): cell for row, cells in enumerate(rows) for column, cell in enumerate(cells)}


@cache
def _unit(number_format: str) -> str:
    if "%" in re.sub(r'"[^"]*"|[\\_*].', "", number_format):
        return "%"
    # [$€-407] is a currency and a locale, and [$-409] only a locale.
    shown = re.sub(r"\[\$([^\]-]*)[^\]]*\]|\[[^\]]*\]|[_*].", lambda found: found[1] or "", number_format)
    unit = re.search(rf"[A-Z]{{0,2}}[{CURRENCY_SIGNS}]|\b[A-Z]{{3}}\b", shown)
    return unit[0] if unit and read_number(f"1 {unit[0]}") else ""
