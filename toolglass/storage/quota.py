"""How much a hosted app stores for each visitor, and for all of them."""

import sqlite3
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any

import sqlalchemy as sa

from toolglass.refusal import Refusal
from toolglass.storage.tables import conversations, metadata

# How long a measurement is used for. Runs that are under way, and other processes, add to it unseen meanwhile.
FRESH_SECONDS = 20
# A slow measurement is used for longer, so that measuring takes at most this share of the time.
MEASURING_SHARE = 0.005
MEGABYTE = 10**6


class StorageFull(Refusal):
    """Nothing was saved, because it would go over a quota."""


@dataclass
class _Usage:
    size: int
    fresh_until: float


class Quota:
    """Refuses new data that wouldn't fit. Most checks add to a recent measurement, and run no query."""

    def __init__(self, connect: Callable[[], sa.Connection], visitor_megabytes: int, total_megabytes: int) -> None:
        self._connect = connect
        self._visitor_megabytes, self._total_megabytes = visitor_megabytes, total_megabytes
        self._usages: dict[str | None, _Usage] = {}

    def reserve(self, visitor: str, size: int) -> None:
        """Count `size` bytes as stored by the visitor, or refuse them."""
        own = self._usage_with_room(visitor, size, self._visitor_megabytes * MEGABYTE)
        if own is None:
            raise StorageFull(
                f"This wasn't saved, as it would take you over the {self._visitor_megabytes:,} MB that each visitor "
                "can keep here. Delete some conversations, imports, extractions or files, then try again."
            )
        total = self._usage_with_room(None, size, self._total_megabytes * MEGABYTE)
        if total is None:
            raise StorageFull(
                "This wasn't saved, as this Toolglass has no storage left. Delete something of yours, or tell whoever "
                "runs it."
            )
        own.size += size
        total.size += size

    def _usage_with_room(self, visitor: str | None, size: int, limit: int) -> _Usage | None:
        now, usage = time.monotonic(), self._usages.get(visitor)
        # Only a new measurement can refuse, so deleting makes room at once.
        if usage is None or now > usage.fresh_until or usage.size + size > limit:
            with self._connect() as connection:
                used = _size_of_visitor(connection, visitor) if visitor else _size_of_all(connection, limit - size)
            usage = _Usage(used, now + max(FRESH_SECONDS, (time.monotonic() - now) / MEASURING_SHARE))
            fresh = {key: each for key, each in self._usages.copy().items() if now <= each.fresh_until}
            self._usages = fresh | {visitor: usage}
        return usage if usage.size + size <= limit else None


def _size_of_visitor(connection: sa.Connection, visitor: str) -> int:
    return int(sum(connection.scalars(_sizes_of_a_visitor(connection.dialect.name), {"owner": visitor})))


@cache
def _sizes_of_a_visitor(dialect: str) -> sa.Executable:
    """Build the query for a visitor's texts and files. Every table is included, so a new one needs no change here."""
    sizes, visitor = [], sa.bindparam("owner", type_=sa.String)
    for table in metadata.tables.values():
        if "visitor" in table.c:
            sizes.append(_size_of_rows(dialect, table).where(table.c.visitor == visitor))
        elif "conversation" in table.c:
            owned = sa.select(conversations.c.id).where(conversations.c.visitor == visitor)
            sizes.append(_size_of_rows(dialect, table).where(table.c.conversation.in_(owned)))
    return sa.union_all(*sizes)


def _size_of_all(connection: sa.Connection, limit: int) -> int:
    if connection.dialect.name == "sqlite":
        in_use = (
            "SELECT (page_count - freelist_count) * page_size "
            "FROM pragma_page_count, pragma_freelist_count, pragma_page_size"
        )
        return int(connection.exec_driver_sql(in_use).scalar_one())
    on_disk = int(connection.scalar(sa.select(sa.func.pg_database_size(sa.func.current_database()))) or 0)
    if on_disk <= limit:
        return on_disk
    # PostgreSQL's files don't shrink after a deletion, though their space is used again.
    sizes = (_size_of_rows(connection.dialect.name, table) for table in metadata.tables.values())
    return int(sum(connection.scalars(sa.union_all(*sizes))))


def _size_of_rows(dialect: str, table: sa.Table) -> sa.Select[Any]:
    # octet_length needn't read a value. SQLite has had it since 3.43.
    is_old = dialect == "sqlite" and sqlite3.sqlite_version_info < (3, 43)
    length = sa.func.length if is_old else sa.func.octet_length
    columns = (column for column in table.c if isinstance(column.type, sa.String | sa.LargeBinary))
    row = sum((sa.func.coalesce(length(column), 0) for column in columns), sa.literal(0))
    return sa.select(sa.func.coalesce(sa.func.sum(row), 0)).select_from(table)
