"""A sheet as a table with typed columns, ready to be queried. It is made in the worker: see `tabulate.py`."""

from typing import Literal

from pydantic import BaseModel, ConfigDict

from toolglass.documents.cells import Kind

MAX_DATASET_ROWS = 250_000
MAX_COLUMNS = 100
MAX_SHEETS = 10

DateOrder = Literal["DMY", "MDY"]


class Layout(BaseModel):
    """What a person can put right. None leaves it to the guess."""

    model_config = ConfigDict(frozen=True)

    header: int | None = None
    date_order: DateOrder | None = None
    decimal_mark: Literal[".", ","] | None = None
    fills_down: bool = True
    left_out: tuple[int, ...] = ()
    kept: tuple[int, ...] = ()
    """Rows to leave out, and to keep, whatever they look like."""


class Column(BaseModel):
    name: str
    kind: Kind
    values: list[str] = []
    """A text column's most common values, or another column's lowest and highest."""
    distinct: int = 0
    units: list[str] = []
    unreadable: list[int] = []
    """The rows whose cell isn't of the column's kind, and so counts as empty."""
    is_written_once: bool = False
    """Each of its values seems to stand for the empty cells below it."""
    cautions: list[str] = []


class Dataset(BaseModel):
    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    sheet: str
    columns: list[Column]
    rows: int
    preview: list[list[str]]
    header: int
    left_out: dict[int, str]
    """Totals and notes, by the number of their row."""
    guessed_date_order: DateOrder | None = None
    """Set if nothing in the sheet shows whether the day or the month comes first."""
    guessed_decimal_mark: Literal[".", ","] | None = None
    parquet: bytes = b""
    """Its columns are named by their places: c0, c1, and so on."""
