"""Exporting a batch as XLSX, CSV or JSON. No cell becomes a formula."""

import csv
import io
import re
from collections.abc import Callable
from datetime import date, datetime
from decimal import Decimal
from functools import cache
from typing import Any

from toolglass.exact_json import exact_json
from toolglass.extraction.batch import Batch
from toolglass.extraction.records import NumberWithUnit, Record
from toolglass.extraction.tables import RecordTable, corrections_table, records_table, rows_table
from toolglass.fields.values import typed

FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")
MONEY = "#,##0.00##"
JSON_RECORDS_AT_ONCE = 500
CELL_CHARACTERS = 32_767
CUT_NOTICE = " [Cut at a cell's limit. The JSON download has all of it.]"
# A spreadsheet would round a longer number, and has no earlier date.
EXACT_DIGITS = 15
FIRST_DAY = date(1900, 3, 1)


def tables_of(batch: Batch) -> list[RecordTable]:
    rows = (rows_table(batch, field) for field in batch.form.fields if field.fields)
    return [records_table(batch, batch.records.values()), *rows]


def as_xlsx(batch: Batch) -> bytes:
    corrections = corrections_table(batch)
    return workbook_of([*tables_of(batch), *([corrections] if corrections.rows else [])])


def workbook_of(tables: list[RecordTable]) -> bytes:
    import xlsxwriter

    file = io.BytesIO()
    # Each row is written out as soon as it is finished, so rows must be filled from the top.
    with xlsxwriter.Workbook(file, {"constant_memory": True}) as workbook:
        style = cache(lambda number_format: workbook.add_format({"num_format": number_format}))
        title_style = workbook.add_format({"bold": True, "bottom": 1})
        for number, table in enumerate(tables, 1):
            name = re.sub(r"[\[\]:*?/\\']", " ", table.title)[:27].strip()
            is_taken = any(sheet.name.casefold() == name.casefold() for sheet in workbook.worksheets())
            _fill_sheet(workbook.add_worksheet(f"{name} {number}" if is_taken else name), table, title_style, style)
    return file.getvalue()


def as_csv(table: RecordTable) -> bytes:
    file = io.StringIO()
    rows = [[column.title for column in table.columns], *table.rows]
    csv.writer(file).writerows(map(_csv_cell, row) for row in rows)
    # Without a byte order mark, Excel reads UTF-8 as Windows-1252.
    return file.getvalue().encode("utf-8-sig")


def as_json(batch: Batch) -> bytes:
    """Write the form and every record in full. The records go a part at a time, which takes far less memory."""
    file, records = io.BytesIO(), list(batch.records.values())
    file.write(f'{{\n  "form": {_nested(batch.form.definition())},\n  "records": ['.encode())
    for start in range(0, len(records), JSON_RECORDS_AT_ONCE):
        part = _nested([_in_full(batch, record) for record in records[start : start + JSON_RECORDS_AT_ONCE]])
        file.write(f"{',' if start else ''}{part[1:-1].rstrip()}".encode())
    file.write(b"\n  ]\n}")
    return file.getvalue()


def typed_values(batch: Batch, record: Record) -> dict[str, Any] | None:
    if record.status != "done":
        return None
    return {field.name: typed(field, record.values[field.name]) for field in batch.form.fields}


def _nested(value: Any) -> str:
    """Write JSON that is indented to stand inside an object."""
    return exact_json(value, indent=2).replace("\n", "\n  ")


def _in_full(batch: Batch, record: Record) -> dict[str, Any]:
    findings = record.outcome.findings
    record.release_outcome()
    return {
        "record": record.number,
        "source": record.origin.source,
        "status": batch.standing(record).lower(),
        "values": typed_values(batch, record),
        "evidence": {name: finding.standing for name, finding in findings.items()}
        | dict.fromkeys(record.review.corrections, "corrected"),
        "flags": batch.flags(record),
        "originals": {name: typed(batch.form.field(name), findings[name].value) for name in record.review.corrections},
        "row": record.origin.cells or None,
        "error": record.error,
    }


def _fill_sheet(sheet: Any, table: RecordTable, title_style: Any, style: Callable[[str], Any]) -> None:
    for place, column in enumerate(table.columns):
        sheet.write_string(0, place, _safe_from_markup(column.title), title_style)
        widest = max((len(str(row[place] or "")) for row in table.rows[:200]), default=0)
        sheet.set_column(place, place, min(max(widest + 3, len(column.title) + 4), 50))
    number_styles = [style(MONEY) if each.field and each.field.type == "money" else None for each in table.columns]
    for number, row in enumerate(table.rows, 1):
        for place, cell in enumerate(row):
            match cell:
                case None:
                    pass
                case bool():
                    sheet.write_boolean(number, place, cell)
                case int() | Decimal() if len(f"{Decimal(cell):f}".strip("-0.").replace(".", "")) <= EXACT_DIGITS:
                    sheet.write_number(number, place, cell, number_styles[place])
                case NumberWithUnit(value, "%"):
                    sheet.write_number(number, place, value / 100, style("0%" if value == int(value) else "0.0###%"))
                case NumberWithUnit(value, unit) if len(value.as_tuple().digits) <= EXACT_DIGITS:
                    sheet.write_number(number, place, value, style(f'{MONEY} "{unit}"'))
                case date() if cell.toordinal() >= FIRST_DAY.toordinal():
                    shown = "yyyy-mm-dd hh:mm" if isinstance(cell, datetime) else "yyyy-mm-dd"
                    sheet.write_datetime(number, place, cell, style(shown))
                case _:
                    text = str(cell)
                    text = (
                        text if len(text) <= CELL_CHARACTERS else text[: CELL_CHARACTERS - len(CUT_NOTICE)] + CUT_NOTICE
                    )
                    sheet.write_string(number, place, _safe_from_markup(text), style("@"))
    sheet.freeze_panes(1, 2)
    sheet.autofilter(0, 0, len(table.rows), len(table.columns) - 1)


def _safe_from_markup(text: str) -> str:
    """Pad text that looks like <r>…</r>, which XlsxWriter would write as unescaped markup."""
    return f"{text} " if text.startswith("<r>") and text.endswith("</r>") else text


def _csv_cell(cell: Any) -> Any:
    if isinstance(cell, str | NumberWithUnit):
        return f"'{cell}" if FORMULA.match(str(cell)) else str(cell)
    if isinstance(cell, bool):
        return "TRUE" if cell else "FALSE"
    return f"{cell:f}" if isinstance(cell, Decimal) else cell
