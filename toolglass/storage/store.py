"""Every query, each scoped to one visitor."""

import json
import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import sqlalchemy as sa
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.exc import IntegrityError

from toolglass.refusal import Refusal
from toolglass.storage.tables import blobs, conversations, forms, preferences, records, runs, steps

# A run whose heartbeat is older than this died with its process.
STALE_SECONDS = 10.0


class Busy(Refusal):
    def __init__(self) -> None:
        super().__init__("The last question is still being answered. Wait for it, or press Stop.")


class LeaseLost(Exception):
    """Another run took the conversation over, so this one must write nothing more."""


@dataclass(frozen=True)
class Listing:
    id: str
    kind: str
    title: str


@dataclass(frozen=True)
class NewSteps:
    """Steps as (seq, kind, payload), with the blobs that they name, by digest."""

    conversation: str
    steps: list[tuple[int, str, str]] = field(default_factory=list)
    blobs: dict[str, str] = field(default_factory=dict)

    def insert(self, connection: sa.Connection) -> None:
        key = {"conversation": self.conversation}
        if self.steps:
            connection.execute(
                steps.insert(),
                [{**key, "seq": seq, "kind": kind, "payload": payload} for seq, kind, payload in self.steps],
            )
        if self.blobs:
            insert = (sqlite if connection.dialect.name == "sqlite" else postgresql).insert(blobs)
            rows = [{**key, "digest": digest, "content": content} for digest, content in self.blobs.items()]
            connection.execute(insert.on_conflict_do_nothing(), rows)


@dataclass(frozen=True)
class Store:
    database: sa.Engine
    visitor: str

    def create(self, kind: str, title: str) -> Listing:
        listing, now = Listing(secrets.token_hex(8), kind, title), time.time()
        row = {"id": listing.id, "visitor": self.visitor, "kind": kind, "title": title}
        with self.database.begin() as connection:
            connection.execute(conversations.insert().values(**row, created_at=now, updated_at=now))
        return listing

    def find(self, conversation: str) -> Listing | None:
        if not (conversation.isascii() and conversation.isalnum()):
            return None
        rows = self.read(self._listings().where(conversations.c.id == conversation))
        return Listing(*rows[0]) if rows else None

    def recent(self, kind: str, limit: int) -> list[Listing]:
        query = self._listings().where(conversations.c.kind == kind).order_by(conversations.c.updated_at.desc())
        return [Listing(*row) for row in self.read(query.limit(limit))]

    def delete(self, conversation: str) -> None:
        """With all that belongs to it. A run that is still writing to it loses its lease."""
        logs = sa.select(records.c.log).where(self.owns(records, conversation))
        with self.database.begin() as connection:
            connection.execute(runs.delete().where(self.owns(runs, conversation)))
            for is_it in (conversations.c.id.in_(logs), conversations.c.id == conversation):
                connection.execute(conversations.delete().where(is_it, conversations.c.visitor == self.visitor))

    def payloads(self, conversation: str, start: int) -> list[str]:
        query = sa.select(steps.c.payload).where(self.owns(steps, conversation), steps.c.seq >= start)
        return [payload for (payload,) in self.read(query.order_by(steps.c.seq))]

    def blob(self, conversation: str, digest: str) -> str:
        query = sa.select(blobs.c.content).where(self.owns(blobs, conversation), blobs.c.digest == digest)
        return str(self.read(query)[0].content)

    def is_running(self, conversation: str) -> bool:
        is_alive = runs.c.heartbeat > time.time() - STALE_SECONDS
        return bool(self.read(sa.select(runs.c.owner).where(self.owns(runs, conversation), is_alive)))

    def request_stop(self, conversation: str) -> None:
        with self.database.begin() as connection:
            connection.execute(runs.update().where(self.owns(runs, conversation)).values(stop=True))

    def lease(self, conversation: str) -> "Lease":
        """Become the conversation's one writer, or raise Busy."""
        if self.find(conversation) is None:
            raise Refusal("This conversation no longer exists. Start a new one.")
        lease, now = Lease(self.database, conversation, secrets.token_hex(8)), time.time()
        is_stale = runs.c.heartbeat <= now - STALE_SECONDS
        row = {"conversation": conversation, "owner": lease.owner, "heartbeat": now, "stop": False}
        try:
            with self.database.begin() as connection:
                connection.execute(runs.delete().where(runs.c.conversation == conversation, is_stale))
                connection.execute(runs.insert().values(row))
        except IntegrityError:
            raise Busy from None
        return lease

    def preference(self, name: str) -> Any:
        rows = self.read(sa.select(preferences.c.payload).where(self._is_preference(name)))
        return json.loads(rows[0].payload) if rows else None

    def set_preference(self, name: str, value: Any) -> None:
        with self.database.begin() as connection:
            connection.execute(preferences.delete().where(self._is_preference(name)))
            connection.execute(preferences.insert().values(visitor=self.visitor, name=name, payload=json.dumps(value)))

    def forms(self) -> dict[str, str]:
        return dict(self.read(sa.select(forms.c.id, forms.c.payload).where(forms.c.visitor == self.visitor)))

    def set_form(self, form_id: str, payload: str | None) -> None:
        with self.database.begin() as connection:
            connection.execute(forms.delete().where(forms.c.visitor == self.visitor, forms.c.id == form_id))
            if payload is not None:
                connection.execute(forms.insert().values(visitor=self.visitor, id=form_id, payload=payload))

    def _is_preference(self, name: str) -> sa.ColumnElement[bool]:
        return sa.and_(preferences.c.visitor == self.visitor, preferences.c.name == name)

    def _listings(self) -> sa.Select[str, str, str]:
        columns = conversations.c
        return sa.select(columns.id, columns.kind, columns.title).where(columns.visitor == self.visitor)

    def owns(self, table: sa.Table, conversation: str) -> sa.ColumnElement[bool]:
        is_owner = sa.exists().where(conversations.c.id == conversation, conversations.c.visitor == self.visitor)
        return sa.and_(table.c.conversation == conversation, is_owner)

    def read(self, query: sa.Executable) -> list[Any]:
        with self.database.connect() as connection:
            return list(connection.execute(query))


@dataclass(frozen=True)
class Lease:
    """The right to append to one conversation."""

    database: sa.Engine
    conversation: str
    owner: str

    def append(self, new: NewSteps) -> None:
        with self.transaction() as connection:
            new.insert(connection)
            touch = conversations.update().where(conversations.c.id == self.conversation)
            connection.execute(touch.values(updated_at=time.time()))

    @contextmanager
    def transaction(self) -> Iterator[sa.Connection]:
        """One that commits only while the lease is still held."""
        with self.database.begin() as connection:
            self._renew(connection)
            yield connection

    def beat(self) -> bool:
        """Show that the run is alive, and learn whether anyone has asked it to stop."""
        with self.database.begin() as connection:
            return self._renew(connection)

    def release(self) -> None:
        with self.database.begin() as connection:
            connection.execute(runs.delete().where(self._is_mine()))

    def _renew(self, connection: sa.Connection) -> bool:
        stop = connection.scalar(
            runs.update().where(self._is_mine()).values(heartbeat=time.time()).returning(runs.c.stop)
        )
        if stop is None:
            raise LeaseLost
        return bool(stop)

    def _is_mine(self) -> sa.ColumnElement[bool]:
        return sa.and_(runs.c.conversation == self.conversation, runs.c.owner == self.owner)
