"""Writing a workbook of only what an agent can see: its sheets' rows of data, in the columns that aren't hidden."""

import io
from collections.abc import Iterator, Sequence
from datetime import datetime
from decimal import Decimal

from toolglass.sheets.dataset import Layout
from toolglass.sheets.visible import VisibleSheet

# The first row is for the title.
PLAIN_LAYOUT = Layout(header=3, decimal_mark=".", fills_down=False, is_all_data=True)


def plain_workbook(sheets: Sequence[VisibleSheet]) -> tuple[bytes, list[str]]:
    """Return an Excel file to be read with `PLAIN_LAYOUT`, and the name that each sheet has in it."""
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import XlsxInputError

    file, names = io.BytesIO(), []
    with Workbook(file, {"in_memory": True}) as workbook:
        # The same rows give the same file, so that importing them twice makes one tool.
        workbook.set_properties({"created": datetime.fromisoformat("2000-01-01")})
        for place, sheet in enumerate(sheets, 1):
            try:
                page = workbook.add_worksheet(sheet.dataset.key)
            except XlsxInputError:
                page = workbook.add_worksheet(f"Exported table {place}")
            names.append(page.name)
            for row, cells in enumerate([[sheet.dataset.title], [], *_rows(sheet)]):
                for column, cell in enumerate(cells):
                    if cell:
                        page.write_string(row, column, cell)
    return file.getvalue(), names


def _rows(sheet: VisibleSheet) -> Iterator[list[str]]:
    columns = sheet.dataset.columns
    yield [column.name for column in columns]
    for row in sheet.rows().to_pylist():
        cells = []
        for place, column in enumerate(columns):
            value = row[f"c{place}"]
            unit = column.units[0] if len(column.units) == 1 else row.get(f"u{place}")
            if isinstance(value, Decimal):
                digits = f"{value:f}".rstrip("0").removesuffix(".")
                cells.append(f"{digits} {unit}" if unit else digits)
            else:
                cells.append(str(value or row.get(f"x{place}") or ""))
        yield cells
