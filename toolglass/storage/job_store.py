"""The queries for one visitor's job, such as a batch, and its records."""

import json
import secrets
import time
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from typing import Any, Literal, Self

import sqlalchemy as sa

from toolglass.refusal import Refusal
from toolglass.storage.database import Database
from toolglass.storage.kinds import ConversationKind
from toolglass.storage.leases import Lease, NewSteps
from toolglass.storage.purge import DELETED
from toolglass.storage.store import STALE_SECONDS, Listing, Store
from toolglass.storage.tables import batches, conversations, files, records, runs

Status = Literal["queued", "waiting", "done", "failed", "unreadable"]
"""A queued record will be done with nobody's help, even after a restart. A waiting one needs a click."""

GONE = "This extraction or run of tests no longer exists."


@dataclass(frozen=True)
class JobStore:
    store: Store
    id: str
    kind: ConversationKind

    @classmethod
    def create(
        cls,
        store: Store,
        kind: ConversationKind,
        title: str,
        definition: str,
        rows: list[dict[str, Any]],
        originals: Mapping[str, bytes],
        parent: str | None = None,
    ) -> Self:
        texts = (value for row in rows for value in row.values() if isinstance(value, str))
        store.reserve(len(definition) + sum(map(len, texts)) + sum(map(len, originals.values())))
        job = secrets.token_hex(8)
        key = {"conversation": job}
        with store.database.begin() as connection:
            store.insert(connection, Listing(job, kind, title, parent))
            connection.execute(batches.insert().values(**key, definition=definition, model="", revision=0))
            connection.execute(records.insert(), [key | {"revision": 0} | row for row in rows])
            for digest, content in originals.items():
                connection.execute(files.insert().values(**key, digest=digest, content=content))
        return cls(store, job, kind)

    @property
    def record_kind(self) -> ConversationKind:
        return ConversationKind.TEST_RECORD if self.kind == ConversationKind.TEST else ConversationKind.RECORD

    def wanted_model(self) -> str:
        """Return the model that the job's definition asks for, or "" for the one chosen in Settings."""
        return str(json.loads(self.header().definition).get("wanted_model", ""))

    def header(self) -> Any:
        if not (rows := self.store.read(sa.select(batches).where(self.store.owns(batches, self.id)))):
            raise Refusal(GONE)
        return rows[0]

    def changed_records(self, after_revision: int) -> list[Any]:
        """Return the records that changed after a revision, without their texts."""
        query = sa.select(*(column for column in records.c if column.name != "text"))
        return self.store.read(query.where(self._records(), records.c.revision > after_revision))

    def queued(self, limit: int, but: Collection[int]) -> list[Any]:
        query = sa.select(records).where(self._records(), records.c.status == "queued", records.c.number.not_in(but))
        return self.store.read(query.order_by(records.c.number).limit(limit))

    def has_reviews(self) -> bool:
        query = sa.select(records.c.number).where(self._records(), records.c.review.is_not(None))
        return bool(self.store.read(query.limit(1)))

    def text(self, number: int) -> str:
        rows = self.store.read(sa.select(records.c.text).where(self._records(), records.c.number == number))
        return str(json.loads(rows[0].text)) if rows else ""

    def origin(self, number: int) -> str | None:
        rows = self.store.read(sa.select(records.c.origin).where(self._records(), records.c.number == number))
        return str(rows[0].origin) if rows else None

    def original(self, digest: str) -> bytes | None:
        rows = self.store.read(
            sa.select(files.c.content).where(self.store.owns(files, self.id), files.c.digest == digest)
        )
        return bytes(rows[0].content) if rows else None

    def queue(self, model: str, status: Status, numbers: Collection[int] | None = None) -> None:
        """Queue the records that have `status`, or some of them, for the model that the visitor was shown."""
        self.store.reserve(0)
        chosen = [] if numbers is None else [records.c.number.in_(numbers)]
        with self.store.database.begin() as connection:
            revision = self._revise(connection, model=model, problem=None)
            update = records.update().where(self._records(), records.c.status == status, *chosen)
            connection.execute(update.values(status="queued", outcome=None, revision=revision))

    def hold(self, problem: str | None) -> None:
        """Move the queued records back to waiting, and save the problem that stopped them, if any."""
        with self.store.database.begin() as connection:
            revision = self._revise(connection, problem=problem)
            update = records.update().where(self._records(), records.c.status == "queued")
            connection.execute(update.values(status="waiting", revision=revision))

    def save(self, lease: Lease, number: int, new: NewSteps, ending: tuple[Status, str] | None) -> None:
        """Commit a record's new steps together with its outcome, so that no finished work is ever done again."""
        with lease.transaction() as connection:
            if new.steps and new.steps[0][0] == 0:
                self.store.insert(connection, Listing(new.conversation, self.record_kind, ""))
            new.insert(connection)
            changes = {"status": ending[0], "outcome": ending[1]} if ending else {}
            update = records.update().where(records.c.conversation == self.id, records.c.number == number)
            connection.execute(update.values(**changes, log=new.conversation, revision=self._revise(connection)))

    def review(self, changes: Mapping[int, Callable[[str | None], str]]) -> None:
        """Apply changes to records' reviews.

        Each is applied to the stored review, so two tabs don't undo each other.
        """
        with self.store.database.begin() as connection:
            revision = self._revise(connection)
            connection.execute(
                conversations.update().where(conversations.c.id == self.id).values(updated_at=time.time())
            )
            for number, change in changes.items():
                is_it = sa.and_(records.c.conversation == self.id, records.c.number == number)
                review = change(connection.scalar(sa.select(records.c.review).where(is_it)))
                connection.execute(records.update().where(is_it).values(review=review, revision=revision))

    def _revise(self, connection: sa.Connection, **changes: str | None) -> int:
        """Count a change. The job's row stays locked until the commit, so revisions are committed in order."""
        update = batches.update().where(self.store.owns(batches, self.id))
        revision = connection.scalar(
            update.values(**changes, revision=batches.c.revision + 1).returning(batches.c.revision)
        )
        if revision is None:
            raise Refusal(GONE)
        return int(revision)

    def _records(self) -> sa.ColumnElement[bool]:
        return self.store.owns(records, self.id)


def abandoned_jobs(database: Database) -> list[JobStore]:
    """List every visitor's jobs that have queued records and no living run to do them."""
    queued = sa.select(records.c.conversation).where(records.c.status == "queued")
    alive = sa.select(runs.c.conversation).where(runs.c.heartbeat > time.time() - STALE_SECONDS)
    ids = conversations.c.id
    is_deleted = conversations.c.visitor.startswith(DELETED)
    query = sa.select(conversations.c.visitor, ids, conversations.c.kind)
    rows = database.read(query.where(ids.in_(queued), ids.not_in(alive), ~is_deleted))
    return [JobStore(Store(database, visitor), job, kind) for visitor, job, kind in rows]
