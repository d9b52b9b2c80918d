"""A sheet without the columns that are hidden from an agent. Prompts, queries and links all start from this."""

import io
import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from toolglass.refusal import Refusal
from toolglass.sheets.dataset import Dataset, Doubt

STORED_NAME = re.compile(r"([cxu])(\d+)(_\d+)?")
UNSAID_DOUBT = "The sheet can be read in two ways, which its preview shows."


@dataclass(frozen=True, eq=False)
class VisibleSheet:
    id: str
    name: str
    """What its columns are prefixed with in a linked sheet."""
    dataset: Dataset
    places: dict[int, int]
    """The new place of each stored column that is left."""

    @cached_property
    def stored(self) -> Any:
        """Every row, as an Arrow table. A hidden column isn't even read."""
        from pyarrow.parquet import ParquetFile

        file = ParquetFile(io.BytesIO(self.dataset.parquet))
        names = {name: new for name in file.schema_arrow.names if (new := _renamed(name, self.places))}
        return file.read(list(names)).rename_columns(list(names.values()))

    def rows(self, doubt: int | None = None) -> Any:
        """Return the rows of data, as the sheet was read or as one of its doubts reads it."""
        stored = self.stored
        for name in () if doubt is None else self.dataset.doubts[doubt].columns:
            stored = stored.set_column(stored.column_names.index(name), name, stored[f"{name}_{doubt}"])
        return stored.filter(stored["used"])

    def detached(self) -> "VisibleSheet":
        """Return a copy that holds no trace of the hidden columns, to be sent to another process."""
        from pyarrow import parquet

        parquet.write_table(self.stored, file := io.BytesIO())
        return visible_sheet(self.dataset.model_copy(update={"parquet": file.getvalue()}), (), self.id, self.name)


def visible_sheet(dataset: Dataset, hidden: Collection[str] = (), sheet_id: str = "", name: str = "") -> VisibleSheet:
    names = [column.name for column in dataset.columns]
    # A hidden column that has lost its name may now stand under another.
    if not set(hidden) <= set(names):
        raise Refusal("The sheet's columns have changed. Change the agent, and choose again which to hide.")
    if not (kept := [place for place, each in enumerate(names) if each not in hidden]):
        raise Refusal("Every column of the sheet is hidden from this agent.")
    places = {place: new for new, place in enumerate(kept)}
    if hidden:
        changes: dict[str, Any] = {
            "columns": [dataset.columns[place] for place in kept],
            "preview": [],
            "left_out": {},
            "doubts": [_without_quotes(doubt, places) for doubt in dataset.doubts],
            "sections": None if dataset.sections in hidden else dataset.sections,
        }
        dataset = dataset.model_copy(update=changes)
    return VisibleSheet(sheet_id, name, dataset, places)


def _without_quotes(doubt: Doubt, places: dict[int, int]) -> Doubt:
    """Return a doubt in general words, as its own may quote a cell of any column."""
    columns = [new for name in doubt.columns if (new := _renamed(name, places))]
    return Doubt(taken=UNSAID_DOUBT, action="Read it the other way", change=doubt.change, columns=columns)


def _renamed(name: str, places: dict[int, int]) -> str | None:
    if not (parts := STORED_NAME.fullmatch(name)):
        return name
    return f"{parts[1]}{places[int(parts[2])]}{parts[3] or ''}" if int(parts[2]) in places else None
