"""CSV, TSV and workbooks."""

import csv
import datetime
import io
import re
from collections import Counter
from collections.abc import Iterable
from decimal import Decimal
from itertools import dropwhile, islice
from typing import Any
from zipfile import ZipFile

from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from toolglass.documents.cell_formats import CellFormats
from toolglass.documents.cells import read_number
from toolglass.documents.document import MAX_FILE_BYTES, Document
from toolglass.documents.sheet import SAMPLED_ROWS, Sheet
from toolglass.refusal import Refusal

# In order of preference: a comma is the likeliest to be only part of a cell.
SEPARATORS = "\t;|,"
MAX_SPAN = 1_000
NO_SEPARATOR = "\x1f"
EXCEL_HINT = re.compile(r'"?sep=(.)"?\n', re.IGNORECASE)


def read_delimited(text: str) -> Document:
    csv.field_size_limit(MAX_FILE_BYTES)
    hint = EXCEL_HINT.match(text)
    text = text[hint.end() :] if hint else text
    separator = hint[1] if hint else _separator(text)
    # Read leniently, a quotation mark that is never closed would swallow every row after it.
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
    rows = []
    try:
        for row in reader:
            rows.append(row)
    except csv.Error:
        raise Refusal(
            f"Row {len(rows) + 1:,} has a quotation mark in the wrong place, or one that is never closed. "
            "Fix it, or save the file again from a spreadsheet."
        ) from None
    return Document(sheets=[Sheet(name="", rows=_numbered(rows))])


def read_exported_text(text: str) -> Document:
    """Read what many programs export under the name .xls: a web page's tables, Excel's 2003 XML, or delimited text."""
    if not re.search(r"<(\w+:)?table\b", text, re.IGNORECASE):
        return read_delimited(text)
    from bs4 import BeautifulSoup

    rows: list[list[str]] = []
    for table in BeautifulSoup(text, "html.parser").find_all(["table", "ss:table"]):
        if not table.find("table"):
            rows += [*_table_rows(table), []]
    return Document(sheets=[Sheet(name="", rows=_numbered(rows))])


def _table_rows(table: Any) -> list[list[str]]:
    """Return the cells of a table in markup, each in its own column whatever spans the cells before it."""

    def count(cell: Any, name: str, usual: int) -> int:
        return min(int(cell[name]), MAX_SPAN) if cell.get(name, "").isdecimal() else usual

    rows: list[list[str]] = []
    spanned: dict[tuple[int, int], str] = {}
    for at, row in enumerate(table.find_all(["tr", "row", "ss:row"])):
        cells: list[str] = []
        rows.append(cells)
        for cell in row.find_all(["td", "th", "cell", "ss:cell"]):
            while (at, len(cells)) in spanned or len(cells) < count(cell, "ss:index", 1) - 1:
                cells.append(spanned.pop((at, len(cells)), ""))
            text = " ".join(cell.get_text(" ").split())
            width = count(cell, "colspan", 1) + count(cell, "ss:mergeacross", 0)
            for below in range(1, count(cell, "rowspan", 1)):
                spanned |= {(at + below, len(cells) + across): "" for across in range(width)}
                spanned[at + below, len(cells)] = "" if read_number(text) else text
            cells += [text, *[""] * (width - 1)]
    return rows


def read_workbook(data: bytes) -> Document:
    names = ZipFile(io.BytesIO(data)).namelist() if data.startswith(b"PK") else []
    is_xlsx = "xl/workbook.xml" in names
    workbook, formats = CalamineWorkbook.from_filelike(io.BytesIO(data)), CellFormats(data) if is_xlsx else None
    sheets = []
    for about in workbook.sheets_metadata:
        if about.typ == SheetTypeEnum.WorkSheet and about.visible == SheetVisibleEnum.Visible:
            sheet = workbook.get_sheet_by_name(about.name)
            cells = sheet.to_python(skip_empty_area=False)
            has_fractions = any(isinstance(cell, float) and cell % 1 for row in cells for cell in row)
            units, usual = formats.of_sheet(about.name, cells) if formats else ({}, {})
            for merged in () if "content.xml" in names else sheet.merged_cell_ranges:
                _repeat_label(cells, *merged)
            written = (
                (_cell_text(cell, units.get((row, column), usual.get(column, ""))) for column, cell in enumerate(each))
                for row, each in enumerate(cells)
            )
            if rows := _numbered(written):
                sheets.append(Sheet(name=about.name, rows=rows, decimal_mark="." if has_fractions else None))
    return Document(sheets=sheets)


def _repeat_label(cells: list[list[Any]], first: tuple[int, int], last: tuple[int, int]) -> None:
    """Copy a label that is merged over several rows into each row.

    Amounts aren't copied, as they would be counted twice, and nor are titles that span columns.
    """
    (top, column), (bottom, right) = first, last
    rows = cells[top : bottom + 1]
    if rows and column == right < len(rows[0]) and isinstance(label := rows[0][column], str | datetime.date):
        for row in rows[1:]:
            row[column] = label if any(cell != "" for cell in row) else ""


def _separator(text: str) -> str:
    """Return the separator that gives most rows the same width. csv.Sniffer is misled by title rows and prose."""
    best, best_count = NO_SEPARATOR, 0
    for separator in SEPARATORS:
        rows = list(islice(filter(None, csv.reader(io.StringIO(text), delimiter=separator)), SAMPLED_ROWS))
        table = list(dropwhile(lambda row: len(row) == 1, rows))
        if not table:
            continue
        [(_, count)] = Counter(len(row) for row in table if len(row) > 1).most_common(1)
        # Below a line with no separator, this is either a table under its title, or one column of sentences.
        is_prose = table[0][1].startswith(" ") and any(len(cell.split()) > 2 for cell in table[0])
        is_table = len(table) == len(rows) or (not is_prose and count > 1 and count >= len(table) * 0.6)
        if is_table and count > best_count:
            best, best_count = separator, count
    return best


def _numbered(rows: Iterable[Iterable[str]]) -> dict[int, list[str]]:
    trimmed = ([cell.strip() for cell in row] for row in rows)
    return {number: cells for number, cells in enumerate(trimmed, 1) if any(cells)}


def _cell_text(cell: object, unit: str) -> str:
    if isinstance(cell, float):
        # A spreadsheet shows 15 digits, which hides the noise of its own arithmetic.
        number = Decimal(f"{cell:.15g}")
        return f"{number.scaleb(2):f}%" if unit == "%" else f"{number:f} {unit}"
    if isinstance(cell, datetime.datetime):
        return cell.isoformat(" ", "seconds").removesuffix(" 00:00:00")
    return str(cell)
