"""A table with typed columns, ready to be queried. It is made in the worker: see `tabulate.py`."""

from collections.abc import Iterator
from typing import Any, ClassVar, Literal, Self

from pydantic import BaseModel, ConfigDict

from toolglass.documents.cells import Kind

MAX_DATASET_ROWS = 250_000
MAX_COLUMNS = 100
MAX_SHEETS = 10
# Raise this when sheets are read differently. One that was stored with a lower number is read again from its file.
READER_VERSION = 1

DateOrder = Literal["DMY", "MDY", "YMD"]
ORDER_WORDS = {"DMY": "day", "MDY": "month", "YMD": "year"}
Role = Literal["data", "total", "balance", "breakdown", "ratio", "heading", "note", "continuation", "hidden", "chosen"]
"""What a row below the column names is. Only data is counted. A “chosen” row was left out by a person."""
ROLE_NOUNS: dict[str, str] = {
    "total": "total row",
    "balance": "balance row",
    "breakdown": "breakdown row",
    "ratio": "percentage row",
    "heading": "heading",
    "note": "note",
    "continuation": "continuation line",
    "hidden": "hidden row",
    "chosen": "hand-picked row",
}


class StableRepr(BaseModel):
    """A model whose repr omits the fields in `added` while they have their defaults.

    A tool's version is a hash of its repr, and must not change when a later release adds a field.
    """

    added: ClassVar[tuple[str, ...]] = ()

    def __repr_args__(self) -> Iterator[tuple[str | None, Any]]:
        for name, value in super().__repr_args__():
            if name not in self.added or value != type(self).model_fields[name].default:
                yield name, value


class Layout(StableRepr):
    """What a person can put right. None leaves it to the guess."""

    model_config = ConfigDict(frozen=True)
    added = ("filled", "unfilled", "counts_hidden", "is_all_data")

    header: int | None = None
    date_order: DateOrder | None = None
    decimal_mark: Literal[".", ","] | None = None
    fills_down: bool = True
    left_out: tuple[int, ...] = ()
    kept: tuple[int, ...] = ()
    """Rows to leave out, and to keep, whatever they look like."""
    filled: tuple[str, ...] = ()
    unfilled: tuple[str, ...] = ()
    """The columns whose empty cells do, and don't, stand for the one above."""
    counts_hidden: bool | None = None
    is_all_data: bool = False
    """The rows were sorted out before the sheet was exported, so none is taken for a total or a note."""

    def changed(self, change: dict[str, Any]) -> Self:
        """Return this layout with a doubt's change. Rows and columns join their list, and leave the opposite one."""
        parts = self.model_dump() | change
        for pair in (("left_out", "kept"), ("filled", "unfilled")):
            for name, opposite in (pair, pair[::-1]):
                if moved := set(change.get(name, ())):
                    parts[name] = sorted(moved.union(getattr(self, name)))
                    parts[opposite] = sorted(set(parts[opposite]) - moved)
        return self.model_validate(parts)


class Doubt(BaseModel):
    """Another way to read the table, which nothing in the sheet rules out."""

    taken: str
    """A sentence about the reading that was taken."""
    action: str
    """What a button that takes the other reading says."""
    change: dict[str, Any]
    """How the other reading's `Layout` differs."""
    columns: list[str] = []
    """The Parquet columns that it changes. Doubt 2's version of c0 is stored as c0_2."""


class Mismatch(BaseModel):
    """One of the sheet's own totals that its rows don't add up to."""

    row: int
    stated: str
    added: str


class Column(StableRepr):
    added = ("mismatches", "agreeing_totals", "negative_mark")

    name: str
    kind: Kind
    values: list[str] = []
    """A text column's most common values, or another column's lowest and highest."""
    distinct: int = 0
    units: list[str] = []
    """Currencies or "%". Among percentages, "" stands for plain numbers."""
    unreadable: list[int] = []
    """The rows whose cell isn't of the column's kind, and so counts as empty."""
    is_written_once: bool = False
    """Each of its values was taken to stand for the empty cells below it."""
    cautions: list[str] = []
    """Only sheets stored by release 0.1.0 have these. They count towards such a tool's version."""
    mismatches: list[Mismatch] = []
    agreeing_totals: int = 0
    negative_mark: str | None = None
    """CR or DR, if amounts with that mark were read as negative."""

    @property
    def has_whole_numbers(self) -> bool:
        """Whether its lowest and highest values are whole numbers with no unit, as ids are."""
        return self.kind == "number" and not self.units and "." not in "".join(self.values)


class Dataset(StableRepr):
    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")
    added = ("reader_version", "table", "tables", "title", "roles", "doubts", "sections", "not_read")

    sheet: str
    columns: list[Column]
    rows: int
    """How many rows are data."""
    preview: list[list[str]]
    header: int
    left_out: dict[int, str]
    """How each of the other rows begins, by its number."""
    guessed_date_order: DateOrder | None = None
    """Set if nothing in the sheet shows whether the day or the month comes first."""
    guessed_decimal_mark: Literal[".", ","] | None = None
    parquet: bytes = b""
    """Every row below the column names. Columns go by their places: c0 has the values of the first, x0 its cells that
    couldn't be read, and u0 its units if they vary. `used` says whether a row is data, and `hidden` whether the
    spreadsheet hides it."""
    reader_version: int = 0
    table: int = 0
    tables: int = 1
    """Which of its sheet's tables this is, from 0, and how many there are."""
    title: str = ""
    roles: dict[int, Role] = {}
    """Why each row of `left_out` isn't data."""
    doubts: list[Doubt] = []
    sections: str | None = None
    """The column that tells apart tables with the same column names, if several were read as this one."""
    not_read: list[str] = []
    """A sentence for each part of the workbook that gave no table."""

    @property
    def key(self) -> str:
        return table_key(self.sheet, self.table)


def table_key(sheet: str, table: int) -> str:
    """Return a name for a table that is unique in its workbook. No sheet's name has a slash."""
    return f"{sheet}/{table}" if table else sheet
