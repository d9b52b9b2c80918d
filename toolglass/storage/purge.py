"""Deleting any amount of data without making other visitors wait.

SQLite has one writer at a time. So conversations are first taken from their owner in one quick transaction, and their
rows are then removed a slice at a time. If the process ends meanwhile, `finish_purges` removes the rest.
"""

import secrets
import time
from collections.abc import Iterator, Sequence
from typing import Any

import sqlalchemy as sa

from toolglass.storage.database import Database, checkpoint, scrub
from toolglass.storage.kinds import RECORD_KINDS
from toolglass.storage.tables import blobs, conversations, files, records, runs, shares, steps

# The start of the owner's name for conversations that are being removed. No visitor's name has a colon.
DELETED = "deleted:"
SLICE_ROWS, SLICE_BYTES = 100, 500_000
LARGE_COLUMNS = (steps.c.payload, blobs.c.content, records.c.text, files.c.content)


def delete_conversations(database: Database, chosen: sa.ColumnElement[bool]) -> None:
    """Delete the chosen conversations with their records' logs. Their runs lose their leases at once."""
    owner = f"{DELETED}{secrets.token_hex(8)}"
    with database.begin() as connection:
        for table in (runs, shares):
            connection.execute(
                table.delete().where(table.c.conversation.in_(sa.select(conversations.c.id).where(chosen)))
            )
        # A batch can have 50,000 logs. They are found through its records, and aren't listed anywhere.
        is_listed = conversations.c.kind.not_in(RECORD_KINDS)
        connection.execute(conversations.update().where(chosen, is_listed).values(visitor=owner))
    _purge(database, sa.or_(chosen, conversations.c.visitor == owner))


def finish_purges(database: Database) -> None:
    _purge(database, conversations.c.visitor.startswith(DELETED))


def delete_in_slices(database: Database, large: sa.Column[Any], chosen: sa.ColumnElement[bool]) -> None:
    """Delete the chosen rows of the table that has the column `large`, whose sizes decide how many go together."""
    key = list(large.table.primary_key)
    rows = database.read(sa.select(sa.func.coalesce(sa.func.length(large), 0), *key).where(chosen))
    deletion = large.table.delete().where(*(column == sa.bindparam(column.name) for column in key))
    for part in _slices(rows):
        _write(database, deletion, [{column.name: row._mapping[column] for column in key} for row in part])


def _purge(database: Database, chosen: sa.ColumnElement[bool]) -> None:
    deleted = sa.select(conversations.c.id).where(chosen)
    logs = sa.select(records.c.log).where(records.c.conversation.in_(deleted), records.c.log.is_not(None))
    # Logs go first, as nothing would lead to them once their records had gone.
    ids = list(dict.fromkeys(each for query in (logs, deleted) for (each,) in database.read(query)))
    for start in range(0, len(ids), SLICE_ROWS):
        some = ids[start : start + SLICE_ROWS]
        for column in LARGE_COLUMNS:
            delete_in_slices(database, column, column.table.c.conversation.in_(some))
        _write(database, conversations.delete().where(conversations.c.id.in_(some)))
    if ids:
        scrub(database)


def _slices(rows: Sequence[sa.Row[Any]]) -> Iterator[Sequence[sa.Row[Any]]]:
    start = size = 0
    for end, row in enumerate(rows, 1):
        size += row[0]
        if end == len(rows) or end - start == SLICE_ROWS or size + rows[end][0] > SLICE_BYTES:
            yield rows[start:end]
            start, size = end, 0


def _write(database: Database, deletion: sa.Delete, keys: list[dict[str, Any]] | None = None) -> None:
    with database.begin(is_bookkeeping=True) as connection:
        started = time.monotonic()
        connection.execute(deletion, keys)
    # The lock on writing keeps no queue, so without a pause this thread could take it again before any other.
    time.sleep(time.monotonic() - started)
    checkpoint(database)
