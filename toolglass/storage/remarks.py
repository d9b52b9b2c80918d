"""Comments and verdicts on one visitor's runs."""

import json
import secrets
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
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
    """The token of the share link, or the id of the agent's link, through which it came."""
    is_imported: bool = False
    """Whether it came in an imported file. Then `name` is whatever the file said, and never None."""
    at: float = field(default_factory=time.time)
    id: str = field(default_factory=lambda: secrets.token_hex(8))
    guest: str | None = None
    """The guest's browser, if it keeps cookies."""

    def has_same_author_as(self, other: "Remark") -> bool:
        """Say whether two remarks are one person's: the owner's, or from one browser or under one name."""
        if self.name is None or other.name is None:
            return self.name == other.name
        if (self.link, self.is_imported, self.guest) != (other.link, other.is_imported, other.guest):
            return False
        # Two names in one browser are two people who share it.
        return self.name.casefold() == other.name.casefold() if self.name and other.name else bool(self.guest)

    @property
    def size(self) -> int:
        return len(self.dump())

    @classmethod
    def load(cls, payload: str) -> "Remark":
        return cls(**json.loads(payload))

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
        return sorted(((seq, Remark.load(payload)) for seq, payload in rows), key=lambda each: each[1].at)

    def about(self, conversation: str, seq: int) -> list[Remark]:
        query = sa.select(remarks.c.payload).where(self.store.owns(remarks, conversation), remarks.c.seq == seq)
        return sorted((Remark.load(payload) for (payload,) in self.store.read(query)), key=lambda each: each.at)

    def delete(self, conversation: str, *ids: str) -> None:
        if ids:
            self.store.erase(remarks.delete().where(self.store.owns(remarks, conversation), remarks.c.id.in_(ids)))

    def under(self, parent: str) -> dict[tuple[str, int], list[Remark]]:
        """Return the remarks on each run of the conversations that have this parent."""
        return self._by_run(conversations.c.parent == parent)

    def standings(self, among: Sequence[str]) -> dict[tuple[str, int], dict[str, Any]]:
        """Return, for each run of these conversations, its number of comments, the owner's verdict and others'."""
        runs = self._by_run(conversations.c.id.in_(among))
        return {run: _standing(with_latest_verdicts(said)) for run, said in runs.items()}

    def _by_run(self, chosen: sa.ColumnElement[bool]) -> dict[tuple[str, int], list[Remark]]:
        query = sa.select(remarks.c.conversation, remarks.c.seq, remarks.c.payload).join(conversations)
        query = query.where(conversations.c.visitor == self.store.visitor, chosen)
        runs: dict[tuple[str, int], list[Remark]] = {}
        for conversation, seq, payload in self.store.read(query):
            runs.setdefault((conversation, seq), []).append(Remark.load(payload))
        return {run: sorted(said, key=lambda each: each.at) for run, said in runs.items()}


def with_latest_verdicts(said: Sequence[Remark]) -> list[Remark]:
    """Return a run's remarks without the verdicts that their authors have since changed or repeated."""
    kept: list[Remark] = []
    for remark in reversed(said):
        if remark.verdict and any(later.verdict and later.has_same_author_as(remark) for later in kept):
            kept += [replace(remark, verdict=None)] if remark.text else []
        else:
            kept.append(remark)
    return kept[::-1]


def _standing(said: list[Remark]) -> dict[str, Any]:
    judged = [each for each in said if each.verdict]
    return {
        "verdict": next((each.verdict for each in judged if each.name is None), None),
        "guests_verdicts": tuple(each.verdict for each in judged if each.name is not None),
        "comments": sum(bool(each.text) for each in said),
    }
