"""A sheet with the columns of its linked sheets beside its own, so that one query can use them all.

A row is linked to at most one row of another sheet, so the view has exactly the sheet's own rows.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from toolglass.sheets.dataset import Column, Doubt
from toolglass.sheets.links import Link, as_keys
from toolglass.sheets.visible import VisibleSheet

MAX_LINKED_COLUMNS = 40
Reading = tuple[VisibleSheet, int]
"""A sheet, and which of its doubts to read it by."""


@dataclass(frozen=True)
class Join:
    sheet: VisibleSheet
    through: int
    """The place in the view of the column that is looked up."""
    key: int
    places: dict[int, int]
    """The place in the view of each column that is taken from the sheet."""


class SheetView:
    def __init__(self, own: VisibleSheet, others: list[VisibleSheet] | None = None, links: tuple[Link, ...] = ()):
        self.own = own
        self.joins: list[Join] = []
        self._columns = list(own.dataset.columns)
        unjoined = {each.id: each for each in others or []}
        # A linked sheet's own links are followed too, as from order lines to orders to customers.
        reached = [(own, {place: place for place in range(len(self._columns))})]
        for sheet, places in reached:
            outgoing = [link for link in links if link.sheet == sheet.id and link.target in unjoined]
            ways = Counter(link.target for link in outgoing)
            for link in outgoing:
                target = unjoined[link.target]
                through, key = places.get(_place(sheet, link.column)), _place(target, link.key)
                if through is not None and key >= 0:
                    taken = self._add_columns(target, key, link.column if ways[link.target] > 1 else target.name)
                    self.joins.append(Join(target, through, key, taken))
                    reached.append((target, taken))
            unjoined = {key: each for key, each in unjoined.items() if key not in ways}
        self.dataset = own.dataset.model_copy(update={"columns": self._columns})

    def rows(self, reading: Reading | None = None) -> Any:
        """Return the rows of data as an Arrow table. `j0` says whether the first join found a row."""
        from pyarrow import compute

        rows = rows_of(self.own, reading)
        for number, join in enumerate(self.joins):
            linked = rows_of(join.sheet, reading)
            keys = as_keys(linked[f"c{join.key}"])
            # A key that two rows share names neither.
            counts = compute.value_counts(keys)
            is_single = compute.is_in(keys, counts.field("values").filter(compute.equal(counts.field("counts"), 1)))
            wanted, single = as_keys(rows[f"c{join.through}"]), keys.filter(is_single).combine_chunks()
            found = compute.index_in(wanted, single, skip_nulls=True)
            linked = linked.filter(is_single)
            rows = rows.append_column(f"j{number}", found.is_valid())
            for place, new in join.places.items():
                for kind in (each for each in "cxu" if f"{each}{place}" in linked.column_names):
                    rows = rows.append_column(f"{kind}{new}", linked[f"{kind}{place}"].take(found))
        return rows

    def columns_from(self, join: Join) -> list[Column]:
        return [self._columns[place] for place in join.places.values()]

    @property
    def sheets(self) -> list[VisibleSheet]:
        return list(dict.fromkeys([self.own, *(join.sheet for join in self.joins)]))

    def _add_columns(self, sheet: VisibleSheet, key: int, prefix: str) -> dict[int, int]:
        places = {}
        for place, column in enumerate(sheet.dataset.columns):
            name = f"{prefix}.{column.name}"
            has_room = len(self._columns) < len(self.own.dataset.columns) + MAX_LINKED_COLUMNS
            if place != key and has_room and all(each.name != name for each in self._columns):
                places[place] = len(self._columns)
                self._columns.append(column.model_copy(update={"name": name, "mismatches": [], "agreeing_totals": 0}))
        return places


def rows_of(sheet: VisibleSheet, reading: Reading | None) -> Any:
    return sheet.rows(reading[1] if reading and reading[0] is sheet else None)


def other_readings(sheets: list[VisibleSheet]) -> Iterator[tuple[Reading, Doubt]]:
    for sheet in sheets:
        yield from (((sheet, index), doubt) for index, doubt in enumerate(sheet.dataset.doubts) if doubt.columns)


def _place(sheet: VisibleSheet, name: str) -> int:
    """Return a column's place, or -1 if a correction has renamed it."""
    return next((place for place, column in enumerate(sheet.dataset.columns) if column.name == name), -1)
