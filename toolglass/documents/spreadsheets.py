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

from python_calamine import CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from toolglass.documents.cell_formats import PLAIN, NumberStyle, SheetFormats, formats_of
from toolglass.documents.cells import read_number
from toolglass.documents.document import MAX_FILE_BYTES, Document
from toolglass.documents.sheet import SAMPLED_ROWS, Sheet
from toolglass.refusal import Refusal

# In order of preference: a comma is the likeliest to be only part of a cell.
SEPARATORS = "\t;|,"
NO_SAVED_VALUE = "(a formula with no saved value)"
THREE_DECIMALS = re.compile(r"-?\d{1,3}\.\d{3}(?!\d)")
MAX_SPAN = 1_000
NO_SEPARATOR = "\x1f"
EXCEL_HINT = re.compile(r'"?sep=(.)"?\n', re.IGNORECASE)


def read_delimited(text: str) -> Document:
    csv.field_size_limit(MAX_FILE_BYTES)
    hint = EXCEL_HINT.match(text)
    text = text[hint.end() :] if hint else text
    separator = hint[1] if hint else _separator(text)
    # Read leniently, a quotation mark that is never closed would swallow every row after it.
    lines = io.StringIO(text).readlines()
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    rows: list[list[str]] = []
    while (first := reader.line_num) < len(lines):
        try:
            rows.append(next(reader))
        except csv.Error:
            line = lines[first]
            if reader.line_num > first + 1 or line.count('"') % 2:
                raise Refusal(
                    f"Row {len(rows) + 1:,} has a quotation mark in the wrong place, or one that is never closed. "
                    "Fix it, or save the file again from a spreadsheet."
                ) from None
            # Marks that pair up within the line are part of a text, as in: "Salt" and other tales.
            rows.append(next(csv.reader([line], delimiter=separator, skipinitialspace=True)))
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
    workbook, formats = CalamineWorkbook.from_filelike(io.BytesIO(data)), formats_of(data)
    names = [
        about.name
        for about in workbook.sheets_metadata
        if about.typ == SheetTypeEnum.WorkSheet and about.visible == SheetVisibleEnum.Visible
    ]
    sheets = (_as_shown(workbook, name, formats(name)) for name in names)
    return Document(sheets=[sheet for sheet in sheets if sheet.rows])


def _as_shown(workbook: CalamineWorkbook, name: str, formats: SheetFormats) -> Sheet:
    sheet = workbook.get_sheet_by_name(name, load_merged_cells=formats.merged is None)
    cells: list[list[Any]] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    for (row, column), text in (dict.fromkeys(formats.formulas, NO_SAVED_VALUE) | formats.errors).items():
        if row < len(cells) and column < len(cells[row]) and cells[row][column] == "":
            cells[row][column] = text
    for first, last in sheet.merged_cell_ranges if formats.merged is None else formats.merged:
        _repeat_label(cells, first, last)
    stored_numbers, has_fractions = set(), False
    for at, row_cells in enumerate(cells):
        for column, cell in enumerate(row_cells):
            if isinstance(cell, float | int) and not isinstance(cell, bool):
                row_cells[column] = text = _number_text(cell, formats.styles[column].get(at, PLAIN))
                has_fractions = has_fractions or "." in text
                if THREE_DECIMALS.match(text):
                    stored_numbers.add(text)
            elif not isinstance(cell, str):
                row_cells[column] = _other_text(cell)
    return Sheet(
        name=sheet.name,
        rows=_numbered(cells),
        decimal_mark="." if has_fractions else None,
        stored_numbers=sorted(stored_numbers),
        hidden_rows=sorted(row + 1 for row in formats.hidden_rows if row < len(cells)),
        summing_rows=sorted(row + 1 for row in formats.summing_rows),
    )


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
        is_mostly_split = sum(len(row) > 1 for row in table) >= len(table) * 0.6
        is_table = len(table) == len(rows) or (not is_prose and count > 1 and is_mostly_split)
        if is_table and count > best_count:
            best, best_count = separator, count
    return best


def _numbered(rows: Iterable[Iterable[str]]) -> dict[int, list[str]]:
    trimmed = ([cell.strip() for cell in row] for row in rows)
    return {number: cells for number, cells in enumerate(trimmed, 1) if any(cells)}


def _number_text(value: float, style: NumberStyle) -> str:
    # A spreadsheet shows 15 digits, which hides the noise of its own arithmetic.
    number = Decimal(f"{value:.15g}")
    if style.pattern and value >= 0 and value == int(value):
        digits = f"{number:f}".zfill(style.pattern.count("0"))
        return style.pattern.replace("0", "{}").format(*digits) if len(digits) == style.pattern.count("0") else digits
    return f"{number.scaleb(2):f}%" if style.unit == "%" else f"{number:f} {style.unit}".rstrip()


def _other_text(cell: object) -> str:
    if isinstance(cell, CellError):
        return cell.value
    if isinstance(cell, datetime.timedelta):
        minutes, seconds = divmod(round(abs(cell.total_seconds())), 60)
        return f"{'-' if cell.days < 0 else ''}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    if isinstance(cell, datetime.datetime):
        return cell.isoformat(" ", "seconds").removesuffix(" 00:00:00")
    return str(cell)
