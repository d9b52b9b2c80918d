"""The right to append to a conversation, and what is appended."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

import sqlalchemy as sa
from sqlalchemy.exc import IntegrityError, OperationalError

from toolglass.storage.database import Database, upsert_into
from toolglass.storage.tables import blobs, conversations, runs, steps, words

_IS_HELD = sa.and_(runs.c.conversation == sa.bindparam("of"), runs.c.owner == sa.bindparam("by"))
RENEW = runs.update().where(_IS_HELD).values(heartbeat=sa.bindparam("now")).returning(runs.c.stop)
RELEASE = runs.delete().where(_IS_HELD)
TOUCH = conversations.update().where(conversations.c.id == sa.bindparam("of")).values(updated_at=sa.bindparam("now"))


class LeaseLost(Exception):
    """Another run took the conversation over, so this one must write nothing more."""


@dataclass(frozen=True)
class NewSteps:
    """Steps as (seq, kind, payload), with the blobs that they name, by digest."""

    conversation: str
    steps: list[tuple[int, str, str]] = field(default_factory=list)
    blobs: dict[str, str] = field(default_factory=dict)
    words: dict[int, str] = field(default_factory=dict)
    """The words to index for search, by seq."""

    @property
    def size(self) -> int:
        payloads = (payload for _, _, payload in self.steps)
        return sum(map(len, (*payloads, *self.blobs.values(), *self.words.values())))

    def insert(self, connection: sa.Connection) -> None:
        key = {"conversation": self.conversation}
        if self.steps:
            connection.execute(
                steps.insert(),
                [{**key, "seq": seq, "kind": kind, "payload": payload} for seq, kind, payload in self.steps],
            )
        if self.words:
            connection.execute(words.insert(), [{**key, "seq": seq, "words": each} for seq, each in self.words.items()])
        if self.blobs:
            insert = upsert_into(blobs, connection.dialect.name)
            rows = [{**key, "digest": digest, "content": content} for digest, content in self.blobs.items()]
            connection.execute(insert.on_conflict_do_nothing(), rows)


@dataclass(frozen=True)
class Lease:
    """The right to append to one conversation."""

    database: Database
    conversation: str
    owner: str

    def append(self, new: NewSteps) -> None:
        try:
            self._append(new)
        except OperationalError as error:
            if not error.connection_invalidated:
                raise
            # Perhaps only the answer to the commit was lost: while the lease is held, nobody else writes these steps.
            with suppress(IntegrityError):
                self._append(new)

    def _append(self, new: NewSteps) -> None:
        with self.transaction() as connection:
            new.insert(connection)
            connection.execute(TOUCH, {"of": self.conversation, "now": time.time()})

    @contextmanager
    def transaction(self) -> Iterator[sa.Connection]:
        """Open a transaction that commits only while the lease is held."""
        with self.database.begin() as connection:
            self._renew(connection)
            yield connection

    def beat(self) -> bool:
        """Record that the run is alive, and return whether anyone has asked it to stop."""
        with self.database.begin(is_bookkeeping=True) as connection:
            return self._renew(connection)

    def release(self) -> None:
        with self.database.begin(is_bookkeeping=True) as connection:
            connection.execute(RELEASE, {"of": self.conversation, "by": self.owner})

    def _renew(self, connection: sa.Connection) -> bool:
        stop = connection.scalar(RENEW, {"of": self.conversation, "by": self.owner, "now": time.time()})
        if stop is None:
            raise LeaseLost
        return bool(stop)
