"""Comments and verdicts on one visitor's runs."""

import json
import secrets
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from typing import Any

import sqlalchemy as sa
from sqlalchemy.exc import IntegrityError

from toolglass.storage.store import Gone, Store
from toolglass.storage.tables import conversations, remarks

VERDICTS = {"right": "Looks right", "wrong": "Wrong", "unsure": "Unsure"}


@dataclass(frozen=True)
class Remark:
    text: str
    verdict: str | None = None
    step: str | None = None
    name: str | None = None
    """The name that a guest typed. None for the owner."""
    link: str | None = None
    """The token of the share link through which it came."""
    is_imported: bool = False
    """Whether it came in an imported file. Then `name` is whatever the file said, and never None."""
    at: float = field(default_factory=time.time)
    id: str = field(default_factory=lambda: secrets.token_hex(8))

    @property
    def size(self) -> int:
        return len(self.dump())

    def dump(self) -> str:
        return json.dumps(asdict(self))


@dataclass(frozen=True)
class Remarks:
    store: Store

    def add(self, conversation: str, seq: int, remark: Remark) -> None:
        """Save a remark, unless one with its id is already there."""
        if self.store.find(conversation) is None:
            raise Gone
        self.store.reserve(remark.size)
        with suppress(IntegrityError):
            self.add_reserved(conversation, [(seq, remark)])

    def add_reserved(self, conversation: str, said: Sequence[tuple[int, Remark]]) -> None:
        """Save remarks, each with its run's seq, for which the caller has reserved the room."""
        rows = [{"conversation": conversation, "id": each.id, "seq": seq, "payload": each.dump()} for seq, each in said]
        if rows:
            with self.store.database.begin() as connection:
                connection.execute(remarks.insert(), rows)

    def in_conversation(self, conversation: str) -> list[tuple[int, Remark]]:
        """Return a conversation's remarks in order, each with its run's seq."""
        rows = self.store.read(
            sa.select(remarks.c.seq, remarks.c.payload).where(self.store.owns(remarks, conversation))
        )
        return sorted(((seq, Remark(**json.loads(payload))) for seq, payload in rows), key=lambda each: each[1].at)

    def about(self, conversation: str, seq: int) -> list[Remark]:
        query = sa.select(remarks.c.payload).where(self.store.owns(remarks, conversation), remarks.c.seq == seq)
        return sorted(
            (Remark(**json.loads(payload)) for (payload,) in self.store.read(query)), key=lambda each: each.at
        )

    def delete(self, conversation: str, *ids: str) -> None:
        if ids:
            self.store.erase(remarks.delete().where(self.store.owns(remarks, conversation), remarks.c.id.in_(ids)))

    def standings(self, among: Sequence[str]) -> dict[tuple[str, int], dict[str, Any]]:
        """Return the number of comments on each run of these conversations, and its verdict.

        The verdict is the owner's, or else the latest guest's.
        """
        query = sa.select(remarks.c.conversation, remarks.c.seq, remarks.c.payload).join(conversations)
        rows = self.store.read(
            query.where(conversations.c.visitor == self.store.visitor, conversations.c.id.in_(among))
        )
        found = [((conversation, seq), Remark(**json.loads(payload))) for conversation, seq, payload in rows]
        standings: dict[tuple[str, int], dict[str, Any]] = {}
        for run, remark in sorted(found, key=lambda each: (each[1].name is None, each[1].at)):
            before = standings.get(run, {"verdict": None, "comments": 0})
            standings[run] = {
                "verdict": remark.verdict or before["verdict"],
                "comments": before["comments"] + bool(remark.text),
            }
        return standings
