"""Results as the check sees them: sources that hold tables of records, whose cells hold values."""

import re
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from toolglass.knowledge.found import FoundPassage
from toolglass.review.check.result import Evidence, Place, Span
from toolglass.review.check.units import unit_of_field, with_unit
from toolglass.review.check.values import Value, When, values_in
from toolglass.review.check.words import key_words, stem, stems
from toolglass.text import shorten

Name = tuple[str, ...]
"""A short text of the data, as stems."""
Key = Name | When
"""Something that tells one record from another."""

MAX_NAME_CHARACTERS, MAX_NAME_WORDS = 70, 8
MAX_TITLE_WORDS = 24
NAMING_WORDS = frozenset(map(stem, ("name", "title", "label")))
NAMING_FIELDS = ("name", "Name", "title", "Title")
ID_WORDS = frozenset(map(stem, ("id", "number", "nr", "code", "sku", "ref", "reference", "key")))
YEAR_WORDS = frozenset(stems("year date period"))
YES, NO = ("yes", "true"), ("no", "false")
NOTHING = ("", "none", "null", "n/a", "-")
INPUTS, ALL = "(inputs)", "all"
OUT_OF = re.compile(r"\d(?: out of | of | ?/ ?)(?:5|10)$")
SUMMARY = re.compile(r"(?:grand |sub-?)?total|sum|average|mean|overall|highest|lowest", re.IGNORECASE)
LETTER = re.compile(r"[^\W\d_]{2}")


@dataclass(eq=False)
class Source:
    """One text that an answer may draw on, such as a step's result."""

    place: Place
    label: str
    text: str
    tables: list["Table"] = field(default_factory=list)
    about: str = ""
    """The tool's name and its inputs, which say what the result is about."""
    found_nothing: bool = False
    has_failed: bool = False
    echoes: set[float] = field(default_factory=set)
    """The numbers that the model gave the call."""
    is_calculation: bool = False
    """Whether the whole result is one number."""
    remarks: str = ""
    """Text of its own that isn't read as records, such as an error."""
    passages: list[tuple[int, FoundPassage]] = field(default_factory=list)
    """For a search of documents, each passage with where it starts in the text."""
    rows_covered: str = ""
    """For a figure over a sheet, its rows in words, such as “all 300 rows”."""

    @property
    def is_data(self) -> bool:
        return self.place.origin in ("result", "attachment")

    @property
    def is_evidence(self) -> bool:
        """Whether it can support a claim. A question can't."""
        return self.is_data or self.place.origin == "instructions"

    @property
    def gave_nothing(self) -> bool:
        return self.found_nothing or self.has_failed

    @property
    def is_prose(self) -> bool:
        return any(table.is_prose and len(table.records) > 1 for table in self.tables)

    def add_table(self, name: str = "", *, is_prose: bool = False, is_count: bool = False) -> "Table":
        self.tables.append(table := Table(self, name, is_prose, is_count))
        return table

    def evidence(self, role: Literal["match", "instead"] = "instead") -> Evidence:
        return Evidence(role=role, place=self.place, label=self.label)


@dataclass(eq=False)
class Table:
    """Records of one kind."""

    source: Source
    name: str
    is_prose: bool
    is_count: bool
    """Whether it only says how many rows a result covers."""
    records: list["Record"] = field(default_factory=list)
    is_series: bool = False
    """Whether its records are told apart by their dates alone."""
    is_partial: bool = False
    lacks_names: bool = False
    """Whether its records are told apart only by several fields together."""
    has_sections: bool = False
    """Whether its records are parts of one thing, and not several things."""

    def add_record(self, parent: "Record | None" = None, row: int | None = None) -> "Record":
        self.records.append(record := Record(self, parent, row))
        return record


@dataclass(eq=False, slots=True)
class Record:
    """One row, object or clause."""

    table: Table
    parent: "Record | None"
    row: int | None
    cells: list["Cell"] = field(default_factory=list)
    keys: set[Key] = field(default_factory=set)
    """Its names and dates, with those of its parents."""
    title: str = ""
    is_summary: bool = False
    heading: str = ""
    """For a clause of prose, the heading above it."""
    lead: str = ""
    """For a clause of prose, the words of its sentence that come before it."""

    def add(self, name: str, start: int, end: int, text: str | None = None) -> "Cell":
        """Add a cell from the source's text. `text` is given if the cell isn't written there as it is."""
        if text is None:
            whole = self.table.source.text
            cell = Cell(self, name, whole[start:end], start, values_in(whole, start, end))
        else:
            cell = Cell(self, name, text, None, values_in(text), (start, end) if end else None)
        if len(cell.values) > 1 and cell.values[-1].number in (5, 10) and OUT_OF.search(cell.text):
            cell.values.pop()
        if unit := unit_of_field(name):
            cell.give_unit(unit)
        self.cells.append(cell)
        return cell

    @property
    def parent_is_named(self) -> bool:
        """Whether it is a part of a named thing in the same result, as a line is of an order."""
        parent = self.parent
        return bool(parent and parent.table.name != INPUTS and any(cell.is_key for cell in parent.cells))


@dataclass(eq=False, slots=True)
class Cell:
    """One field of a record."""

    record: Record
    field: str
    text: str
    start: int | None
    """Where its text is in the source's. If None, its values' places count from the start of its own text."""
    values: list[Value]
    span: tuple[int, int] | None = None
    column: int | None = None
    name: Name = ()
    is_key: bool = False
    """Whether it says which thing its record is about."""
    is_field_guessed: bool = False
    """Whether `field` is only the words around its number."""

    @property
    def source(self) -> Source:
        return self.record.table.source

    @property
    def is_figure(self) -> bool:
        """Whether its numbers are amounts, and not part of a name or a code."""
        return not self.name and key_words(self.field)[-1:] != ("id",)

    @property
    def is_id(self) -> bool:
        return self.is_key and self.text.isdigit()

    @property
    def only_value(self) -> Value | None:
        """The value that is the whole of the cell, if there is one."""
        values = self.values
        return values[0] if len(values) == 1 and values[0].end - values[0].start == len(self.text) else None

    def give_unit(self, unit: str) -> None:
        for value in self.values:
            value.unit = value.unit or unit


class Fact(NamedTuple):
    """A value in a cell, or with no value, the cell's text."""

    cell: Cell
    value: Value

    @classmethod
    def of(cls, cell: Cell) -> "Fact":
        start = cell.start or 0
        return cls(cell, Value("code", start, start + len(cell.text)))

    @property
    def record(self) -> Record:
        return self.cell.record

    @property
    def source(self) -> Source:
        return self.cell.record.table.source

    @property
    def number(self) -> float:
        return self.value.number

    @property
    def is_echo(self) -> bool:
        """Whether it may only repeat an input of its call."""
        return self.value.number in self.source.echoes

    @property
    def slot(self) -> tuple[str, str]:
        """What it has in common with the same figure of other records."""
        return self.cell.field, self.value.unit

    @property
    def written(self) -> str:
        offset = self.cell.start or 0
        text = shorten(self.cell.text[self.value.start - offset : self.value.end - offset], 80)
        is_bare = self.value.kind == "number" and re.fullmatch(r"[-\d.,]+", text)
        return with_unit(text, self.value.unit) if is_bare else text

    def evidence(self, role: Literal["match", "instead", "elsewhere", "operand"] = "match") -> Evidence:
        cell = self.cell
        span = cell.span if cell.start is None else (self.value.start, self.value.end)
        return Evidence(
            role=role,
            place=self.source.place,
            label=self.source.label,
            span=Span(start=span[0], end=span[1]) if span else None,
            record=shorten(cell.record.title, 80),
            field=shorten(cell.field, 80),
            value=self.written,
            row=cell.record.row,
            column=cell.column,
        )


def identify(source: Source) -> None:
    """Work out what each of a source's records is about. A parent's table comes before its children's."""
    for table in source.tables:
        key_fields = set() if table.is_prose else _key_fields(table)
        table.has_sections = _are_sections(table)
        dated = 0
        for record in table.records:
            if record.parent:
                record.keys |= record.parent.keys
            if not table.is_prose:
                _identify_record(record, key_fields)
            if not record.title and record.parent:
                record.title = record.parent.title
            dated += any(isinstance(key, When) for key in record.keys)
        is_nested_in_series = any(each.parent and each.parent.table.is_series for each in table.records[:1])
        table.is_series = is_nested_in_series or (not key_fields and dated == len(table.records) > 2)
        titles = [record.title for record in table.records[:50]]
        table.lacks_names = not table.is_series and not table.is_prose and len(set(titles)) < len(titles)


def _are_sections(table: Table) -> bool:
    """Say whether a table's records are parts of one thing, as they share no field but their title."""
    fields = [
        {cell.field for cell in record.cells[1:]}
        for record in table.records[:3]
        if record.cells[1:] and not record.cells[0].is_key
    ]
    return len(fields) > 1 and not set.intersection(*fields) and not table.is_prose


def _identify_record(record: Record, key_fields: set[str]) -> None:
    date, cells = "", record.cells
    if len(cells) > 1 and SUMMARY.fullmatch(cells[0].text):
        # A row that sums up the others is no thing of their kind.
        cells[0].is_key, record.is_summary = False, True
        for cell in cells[1:]:
            cell.field = f"{cells[0].text} {cell.field}".strip()
        return
    if record.table.has_sections and cells and cells[0].field in key_fields:
        cells = cells[1:]
    for cell in cells:
        value = cell.only_value or _day_with_weekday(cell)
        if value and value.kind == "number" and _is_year(cell, value):
            value.kind, value.when = "date", When(year=int(value.number))
        if value and value.kind in ("date", "time"):
            record.keys.update(filter(None, (value.when, value.other_when)))
            cell.is_key, date = False, date or cell.text
            continue
        cell.is_key = cell.is_key or cell.field in key_fields
        if cell.is_key or _is_name(cell):
            cell.name = stems(cell.text)[:MAX_TITLE_WORDS]
            record.keys.add(cell.name)
        if cell.is_key and (not record.title or cell.field in NAMING_FIELDS):
            record.title = f"{cell.field} {cell.text}".strip() if cell.text.isdigit() else cell.text
    record.title = record.title or date


def _day_with_weekday(cell: Cell) -> Value | None:
    """Return the one date in a cell such as “Friday 8 May”."""
    if len(cell.values) != 2 or len(cell.text) > 32:
        return None
    weekday, day = cell.values
    if weekday.when.weekday is None or weekday.when.day or not day.when.day or day.end - weekday.start < len(cell.text):
        return None
    day.when = day.when._replace(weekday=weekday.when.weekday)
    return day


def _is_year(cell: Cell, value: Value) -> bool:
    return 1000 < value.number < 2200 and len(cell.text) == 4 and not YEAR_WORDS.isdisjoint(key_words(cell.field)[-1:])


def _is_name(cell: Cell) -> bool:
    text, value = cell.text, cell.only_value
    if value:
        return value.kind in ("code", "address")
    if (
        len(text) > MAX_NAME_CHARACTERS
        or text.casefold() in (*YES, *NO, *NOTHING)
        or not (LETTER.search(text) or text.isupper())
    ):
        return False
    return (
        text.count(" ") < MAX_NAME_WORDS
        and ", " not in text
        and (not cell.values or text[0].isupper() or text.istitle() or (" " not in text and text[0].isalpha()))
    )


def _are_names(cells: list[Cell]) -> bool:
    """Say whether a column is of names. Among plain ones, a few may be long or have a comma, as titles do."""
    others = [cell for cell in cells if not _is_name(cell)]
    return 2 * len(others) < len(cells) and all(
        LETTER.search(cell.text) and not cell.only_value and cell.text.casefold() not in (*YES, *NO, *NOTHING)
        for cell in others
    )


def _key_fields(table: Table) -> set[str]:
    """Return the fields that name a table's records: names, ids, and a first column that is text."""
    columns: dict[str, list[Cell]] = {}
    for record in table.records[:50]:
        for cell in record.cells:
            columns.setdefault(cell.field, []).append(cell)
    if table.records and table.records[0].parent and table.records[0].parent.table.is_series:
        return set()
    fields = set()
    for place, (name, cells) in enumerate(columns.items()):
        words = key_words(name)
        last = "number" if re.search(r"(?:^|[_ ])no\.?$", name, re.IGNORECASE) else words[-1] if words else ""
        is_text = _are_names(cells)
        is_distinct = len({cell.text for cell in cells}) == len(cells)
        is_numbered = (
            is_distinct
            and all(cell.text.isdigit() and not _is_year(cell, cell.values[0]) for cell in cells if cell.values)
            and all(cell.values and cell.text.isdigit() for cell in cells)
        )
        # Some of a column's codes may be all digits.
        is_text = is_text or (
            is_distinct and any(map(_is_name, cells)) and all(_is_name(cell) or cell.text.isdigit() for cell in cells)
        )
        is_first = place == 0 and len(columns) > 1
        is_named_for_table = is_first and last in key_words(f"{table.name} {table.source.about}")
        if (is_text and name and (last in NAMING_WORDS | ID_WORDS or is_first)) or (
            is_numbered
            and (
                last in ID_WORDS
                or is_named_for_table
                or (is_first and len(cells) > 1 and len(cells[0].text) > 2 and _is_counting(cells))
            )
        ):
            fields.add(name)
    return fields


def _is_counting(cells: list[Cell]) -> bool:
    """Say whether numbers lie as close together as serial numbers do."""
    numbers = [cell.values[0].number for cell in cells]
    return max(numbers) - min(numbers) < 5 * len(numbers)
