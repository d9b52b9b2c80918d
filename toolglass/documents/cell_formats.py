"""What a workbook shows beyond its values: units, leading zeros, hidden rows, and which cells add up others.

The library that reads values knows none of this. openpyxl does, but takes minutes over a large sheet and refuses a
file for one odd style, so the XML is streamed here.
"""

import io
import posixpath
import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from typing import IO
from xml.parsers import expat
from zipfile import ZipFile

from toolglass.documents.cells import read_number
from toolglass.fields.numbers import CURRENCY_SIGNS

# The formats that Excel knows by number, and so doesn't write out. Its currency ones follow the computer's locale.
BUILT_IN = {"9": "0%", "10": "0.00%"}
SUM_OF_COLUMN = re.compile(r"(?:SUM\(|SUBTOTAL\(\d+,)\$?([A-Z]+)\$?\d+:\$?\1\$?\d+\)")
MAX_REPEATS = 1_000

Place = tuple[int, int]
Attributes = dict[str, str]


@dataclass(frozen=True)
class NumberStyle:
    unit: str = ""
    pattern: str = ""
    """How a code is written, such as 00000 or 000-0000."""


PLAIN = NumberStyle()


@dataclass
class SheetFormats:
    """One sheet's formats. Rows and columns count from 0."""

    styles: defaultdict[int, dict[int, NumberStyle]] = field(default_factory=lambda: defaultdict(dict))
    """By column and then by row, for the cells that aren't plain."""
    hidden_rows: set[int] = field(default_factory=set)
    summing_rows: set[int] = field(default_factory=set)
    """The rows with a formula that adds up a range of its own column."""
    formulas: list[Place] = field(default_factory=list)
    """The formulas whose result isn't text."""
    errors: dict[Place, str] = field(default_factory=dict)
    merged: list[tuple[Place, Place]] | None = None
    """Only ODS needs these last two, as the other formats' come with their values."""


def formats_of(data: bytes) -> Callable[[str], SheetFormats]:
    """Return a function that gives the formats of a workbook's sheet, by its name."""
    if not data.startswith(b"PK"):
        return _xls_formats(data)
    archive = ZipFile(io.BytesIO(data))
    if "content.xml" in archive.namelist():
        return _OdsScan(archive.open("content.xml")).sheets.__getitem__
    paths = {
        each["Id"]: posixpath.join("/xl", each["Target"]).lstrip("/")
        for tag, each in _elements(archive, "xl/_rels/workbook.xml.rels")
        if tag == "Relationship"
    }
    sheets = {each["name"]: paths[each["id"]] for tag, each in _elements(archive, "xl/workbook.xml") if tag == "sheet"}
    styles = _xlsx_styles(archive)
    return lambda name: _XlsxScan(archive.open(sheets[name]), styles).formats if sheets else SheetFormats()


def _elements(archive: ZipFile, path: str) -> list[tuple[str, Attributes]]:
    """Return the elements of a small XML file in order, with no prefixes in their names or their attributes' names."""
    elements: list[tuple[str, Attributes]] = []
    parser = expat.ParserCreate()
    parser.StartElementHandler = lambda tag, given: elements.append(
        (_local(tag), {_local(name): value for name, value in given.items()})
    )
    if path in archive.namelist():
        parser.ParseFile(archive.open(path))
    return elements


def _local(name: str) -> str:
    return name.rpartition(":")[2]


def _xlsx_styles(archive: ZipFile) -> dict[str, NumberStyle]:
    codes, styles, section = dict(BUILT_IN), [], ""
    for tag, given in _elements(archive, "xl/styles.xml"):
        if tag in ("numFmts", "cellStyleXfs", "cellXfs", "dxfs"):
            section = tag
        elif (section, tag) == ("numFmts", "numFmt"):
            codes[given.get("numFmtId", "")] = given.get("formatCode", "")
        elif (section, tag) == ("cellXfs", "xf"):
            styles.append(_style(codes.get(given.get("numFmtId", ""), "")))
    return {str(index): style for index, style in enumerate(styles) if style != PLAIN}


class _XlsxScan:
    def __init__(self, file: IO[bytes], styles: dict[str, NumberStyle]) -> None:
        self.formats, self._styles = SheetFormats(), styles
        self._row = self._column = -1
        self._is_text, self._formula = False, list[str]()
        self._parser = expat.ParserCreate()
        self._parser.StartElementHandler = self._start
        self._parser.ParseFile(file)

    def _start(self, tag: str, given: Attributes) -> None:
        tag = _local(tag) if ":" in tag else tag
        if tag == "c":
            self._column = _column_of(given["r"].rstrip("0123456789")) if "r" in given else self._column + 1
            self._is_text = given.get("t") == "str"
            if style := self._styles.get(given.get("s", "0")):
                self.formats.styles[self._column][self._row] = style
        elif tag == "row":
            self._row, self._column = int(given["r"]) - 1 if "r" in given else self._row + 1, -1
            if given.get("hidden") in ("1", "true"):
                self.formats.hidden_rows.add(self._row)
        elif tag == "f" and not self._is_text:
            self.formats.formulas.append((self._row, self._column))
            self._parser.CharacterDataHandler, self._parser.EndElementHandler = self._formula.append, self._end_formula

    def _end_formula(self, _tag: str) -> None:
        found = SUM_OF_COLUMN.fullmatch("".join(self._formula).lstrip("=+"))
        if found and _column_of(found[1]) == self._column:
            self.formats.summing_rows.add(self._row)
        self._formula.clear()
        self._parser.CharacterDataHandler = self._parser.EndElementHandler = None


class _OdsScan:
    def __init__(self, file: IO[bytes]) -> None:
        self.sheets: defaultdict[str, SheetFormats] = defaultdict(lambda: SheetFormats(merged=[]))
        self._formats, self._rows, self._columns = SheetFormats(), range(0), range(0)
        self._cell: Attributes = {}
        self._shown: list[str] = []
        parser = expat.ParserCreate()
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        parser.CharacterDataHandler = self._shown.append
        parser.ParseFile(file)

    def _start(self, tag: str, given: Attributes) -> None:
        if tag == "table:table":
            self._formats, self._rows = self.sheets[given.get("table:name", "")], range(0)
        elif tag == "table:table-row":
            self._rows, self._columns = _next(self._rows, given.get("table:number-rows-repeated")), range(0)
            if given.get("table:visibility", "visible") != "visible":
                self._formats.hidden_rows.update(self._rows[:MAX_REPEATS])
        elif tag in ("table:table-cell", "table:covered-table-cell"):
            self._columns, self._cell = _next(self._columns, given.get("table:number-columns-repeated")), given
            self._shown.clear()

    def _end(self, tag: str) -> None:
        if tag != "table:table-cell" or not (shown := "".join(self._shown).strip()):
            return
        cell, top, left = self._cell, self._rows.start, self._columns.start
        if self._formats.merged is not None and (height := int(cell.get("table:number-rows-spanned", 1))) > 1:
            right = left + int(cell.get("table:number-columns-spanned", 1)) - 1
            self._formats.merged.append(((top, left), (top + height - 1, right)))
        style = PLAIN
        if cell.get("office:value-type") == "percentage":
            style = NumberStyle("%")
        elif cell.get("office:value-type") == "currency":
            style = NumberStyle(cell.get("office:currency") or _style(shown).unit)
        elif re.fullmatch(r"0\d+", shown):
            style = NumberStyle(pattern="0" * len(shown))
        for column in self._columns[:MAX_REPEATS]:
            if cell.get("calcext:value-type") == "error":
                self._formats.errors |= {(row, column): shown for row in self._rows[:MAX_REPEATS]}
            elif style != PLAIN:
                self._formats.styles[column] |= dict.fromkeys(self._rows, style)


def _next(previous: range, repeats: str | None) -> range:
    return range(previous.stop, previous.stop + int(repeats or 1))


def _xls_formats(data: bytes) -> Callable[[str], SheetFormats]:
    import xlrd

    book = xlrd.open_workbook(
        file_contents=data,
        formatting_info=True,
        ragged_rows=True,
        logfile=io.StringIO(),
        ignore_workbook_corruption=True,
    )
    codes = {key: each.format_str or "" for key, each in book.format_map.items()}
    styles = [_style(codes.get(each.format_key, "")) for each in book.xf_list]

    def of_sheet(name: str) -> SheetFormats:
        sheet = book.sheet_by_name(name)
        formats = SheetFormats(hidden_rows={row for row, about in sheet.rowinfo_map.items() if about.hidden})
        for row in range(sheet.nrows):
            for column, cell in enumerate(sheet.row(row)):
                if cell.ctype == xlrd.XL_CELL_NUMBER and styles[cell.xf_index] != PLAIN:
                    formats.styles[column][row] = styles[cell.xf_index]
        return formats

    return of_sheet


@cache
def _column_of(letters: str) -> int:
    return sum((ord(letter) - ord("A") + 1) * 26**power for power, letter in enumerate(reversed(letters.upper()))) - 1


def _style(number_format: str) -> NumberStyle:
    if "%" in re.sub(r'"[^"]*"|[\\_*].', "", number_format):
        return NumberStyle("%")
    if re.fullmatch(r"0(?:[- ]?0)+", pattern := re.sub(r'[\\"]', "", number_format.partition(";")[0])):
        return NumberStyle(pattern=pattern)
    # [$€-407] is a currency and a locale, and [$-409] only a locale.
    shown = re.sub(r"\[\$([^\]-]*)[^\]]*\]|\[[^\]]*\]|[_*].", lambda found: found[1] or "", number_format)
    unit = re.search(rf"[A-Z]{{0,2}}[{CURRENCY_SIGNS}]|\b[A-Z]{{3}}\b|\b(kr|zł|Kč|Ft)\b", shown)
    return NumberStyle(unit[0]) if unit and read_number(f"1 {unit[0]}") else PLAIN
