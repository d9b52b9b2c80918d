"""Results as the check sees them: sources that hold tables of records, whose cells hold values."""

import re
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from toolglass.knowledge.found import FoundPassage
from toolglass.review.check.result import Evidence, Place, Span
from toolglass.review.check.units import unit_of_field, with_unit
from toolglass.review.check.values import Value, When, values_in
from toolglass.review.check.words import key_words, stem
from toolglass.text import shorten

Name = tuple[str, ...]
"""A short text of the data, as stems."""
Key = Name | When
"""Something that tells one record from another."""
MAX_TITLE_WORDS = 24
NAMING_WORDS = frozenset(map(stem, ("name", "title", "label")))
ID_WORDS = frozenset(map(stem, ("id", "number", "nr", "code", "sku", "ref", "reference", "key")))
YES, NO = ("yes", "true"), ("no", "false")
INPUTS, ALL = "(inputs)", "all"
OUT_OF = re.compile(r"\d(?: out of | of | ?/ ?)(?:5|10)$")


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
