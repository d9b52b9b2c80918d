"""One visitor's items of one kind, each a JSON payload that may have bytes beside it."""

import copy
import json
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, TypeVar

import sqlalchemy as sa

from toolglass.storage.database import upsert_into
from toolglass.storage.store import Store
from toolglass.storage.tables import belongings

T = TypeVar("T")


@dataclass(frozen=True)
class VisitorItems:
    store: Store
    kind: Literal[
        "agent",
        "tool",
        "workbook",
        "file",
        "document",
        "vectors",
        "orders",
        "email",
        "versions",
        "tests",
        "overrules",
        "demo",
    ]

    def all(self) -> dict[str, Any]:
        """Return the payloads by id, oldest first."""
        query = sa.select(belongings.c.id, belongings.c.payload).where(self._matches()).order_by(belongings.c.saved_at)
        return {key: json.loads(payload) for key, payload in self.store.read(query)}

    def get(self, key: str) -> Any:
        rows = self.store.read(sa.select(belongings.c.payload).where(self._matches(key)))
        return json.loads(rows[0].payload) if rows else None

    def changed_at(self, key: str) -> float:
        rows = self.store.read(sa.select(belongings.c.changed_at).where(self._matches(key)))
        return float(rows[0].changed_at) if rows else 0.0

    def content(self, key: str) -> bytes | None:
        rows = self.store.read(sa.select(belongings.c.content).where(self._matches(key)))
        return rows[0].content if rows else None

    def put(self, key: str, payload: Any, content: bytes | None = None) -> None:
        """Save an item. Without `content`, it keeps any content that it had."""
        values = {"payload": json.dumps(payload)} | ({} if content is None else {"content": content})
        self.store.reserve(sum(map(len, values.values())))
        with self.store.database.begin() as connection:
            connection.execute(self._upsert(key, values, values))

    def change(self, key: str, first: Any, change: Callable[[Any], T]) -> T:
        """Have `change` alter the payload in place, while nobody else can. A missing one starts as `first`."""
        lock = self._upsert(key, {"payload": json.dumps(first)}, {}).returning(belongings.c.payload)
        with self.store.database.begin() as connection:
            payload = json.loads(connection.execute(lock).scalar_one())
            result = change(payload)
            connection.execute(belongings.update().where(self._matches(key)).values(payload=json.dumps(payload)))
        return result

    def delete(self, *keys: str) -> None:
        if keys:
            self.store.erase(belongings.delete().where(self._matches(), belongings.c.id.in_(keys)))

    def _upsert(self, key: str, new: dict[str, Any], changed: dict[str, Any]) -> Any:
        insert = upsert_into(belongings, self.store.database.name)
        now = time.time()
        row = {"visitor": self.store.visitor, "kind": self.kind, "id": key, "saved_at": now, "changed_at": now, **new}
        changed = changed | {"changed_at": now}
        return insert.values(row).on_conflict_do_update(index_elements=["visitor", "kind", "id"], set_=changed)

    def _matches(self, key: str | None = None) -> sa.ColumnElement[bool]:
        columns = belongings.c
        is_mine = sa.and_(columns.visitor == self.store.visitor, columns.kind == self.kind)
        return is_mine if key is None else sa.and_(is_mine, columns.id == key)


@dataclass(frozen=True)
class ScratchItems:
    """A visitor's items as a test sees them. Changes go to `changed`, and never to the database."""

    real: VisitorItems
    changed: dict[tuple[str, str], Any]

    def get(self, key: str) -> Any:
        return self.changed[self.real.kind, key] if (self.real.kind, key) in self.changed else self.real.get(key)

    def change(self, key: str, first: Any, change: Callable[[Any], T]) -> T:
        payload = copy.deepcopy(self.get(key) or first)
        result = change(payload)
        self.changed[self.real.kind, key] = payload
        return result

    def delete(self, key: str) -> None:
        self.changed[self.real.kind, key] = None
