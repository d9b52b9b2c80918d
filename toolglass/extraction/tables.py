"""A batch as plain tables, for the page and for every download."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import Any

from toolglass.extraction.batch import Batch
from toolglass.extraction.records import Record
from toolglass.fields.field import Field
from toolglass.fields.values import rows_of, typed, written


class Role(Enum):
    """What a column holds. Its title can't tell, as a field or a sheet's own column may have any name."""

    NUMBER = auto()
    FILE = auto()
    STANDING = auto()
    FIELD = auto()
    FLAGS = auto()
    CORRECTIONS = auto()
    SHEET_COLUMN = auto()


@dataclass(frozen=True)
class RecordColumn:
    title: str
    field: Field | None = None
    role: Role = Role.FIELD


@dataclass(frozen=True)
class RecordTable:
    title: str
    columns: list[RecordColumn]
    rows: list[list[Any]]
    """Cells are texts, Decimals, quantities, whole numbers, dates, booleans and None."""


def records_table(batch: Batch, records: Iterable[Record]) -> RecordTable:
    given = list(dict.fromkeys(name for record in batch.records.values() for name in record.origin.cells))
    columns = [
        RecordColumn("Record", role=Role.NUMBER),
        RecordColumn("File", role=Role.FILE),
        RecordColumn("Status", role=Role.STANDING),
    ]
    columns += [
        RecordColumn(f"{field.label} (rows)") if field.fields else RecordColumn(field.label, field)
        for field in batch.form.fields
    ]
    columns += [RecordColumn("Flags", role=Role.FLAGS), RecordColumn("Corrections", role=Role.CORRECTIONS)]
    columns += [RecordColumn(name, role=Role.SHEET_COLUMN) for name in given]
    rows = [
        [
            *(record.number, record.origin.source, batch.standing(record)),
            *(_cell(field, record) for field in batch.form.fields),
            record.error or " ".join(batch.flags(record)) or None,
            " ".join(
                f"{label}: was “{was}”." if was else f"{label}: was empty."
                for label, was, _ in _corrections(batch, record)
            )
            or None,
            *map(record.origin.typed_cell, given),
        ]
        for record in records
    ]
    return RecordTable("Records", _with_unique_titles(columns), rows)


def rows_table(batch: Batch, field: Field) -> RecordTable:
    """Return all the rows of one table field, such as every invoice's line items."""
    columns = [
        RecordColumn("Record"),
        RecordColumn("File"),
        *(RecordColumn(column.label, column) for column in field.fields),
    ]
    rows = [
        [record.number, record.origin.source, *row.values()]
        for record in batch.records.values()
        for row in typed(field, record.values.get(field.name))
    ]
    return RecordTable(field.label, _with_unique_titles(columns), rows)


def corrections_table(batch: Batch) -> RecordTable:
    rows: list[list[Any]] = [
        [record.number, record.origin.source, *correction]
        for record in batch.records.values()
        for correction in _corrections(batch, record)
    ]
    return RecordTable(
        "Corrections", list(map(RecordColumn, ["Record", "File", "Field", "Original", "Corrected"])), rows
    )


def _corrections(batch: Batch, record: Record) -> list[tuple[str, str, str]]:
    corrected = [field for field in batch.form.fields if field.name in record.review.corrections]
    corrections = [
        (
            field.label,
            written(field, record.outcome.findings[field.name].value),
            written(field, record.values[field.name]),
        )
        for field in corrected
    ]
    if corrected:
        record.release_outcome()
    return corrections


def _cell(field: Field, record: Record) -> Any:
    if (value := record.values.get(field.name)) is None:
        return None
    if field.is_plural:
        return len(rows_of(value)) if field.fields else written(field, value) or None
    return typed(field, value)


def _with_unique_titles(columns: list[RecordColumn]) -> list[RecordColumn]:
    """Number repeated titles, so that a sheet's own “Status” isn't confused with ours or with a field's."""
    taken, distinct = set(), []
    for column in columns:
        title, count = column.title, 1
        while title.casefold() in taken:
            count += 1
            title = f"{column.title} ({count})"
        taken.add(title.casefold())
        distinct.append(replace(column, title=title))
    return distinct
