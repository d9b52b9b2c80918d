"""A LangGraph store in our own database, for facts that outlast a conversation."""

import json
import time
from collections.abc import Iterable
from datetime import UTC, datetime

import sqlalchemy as sa
from langgraph.store.base import BaseStore, GetOp, Op, PutOp, Result, SearchItem, SearchOp

from toolglass.storage.database import Database, scrub
from toolglass.storage.tables import facts


class FactStore(BaseStore):
    """Stores facts in one namespace for each visitor. A search lists the namespace, newest first."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def batch(self, ops: Iterable[Op]) -> list[Result]:
        ops = list(ops)
        with self._database.begin() as connection:
            results = [_do(connection, op) for op in ops]
        if any(isinstance(op, PutOp) and op.value is None for op in ops):
            scrub(self._database)
        return results

    async def abatch(self, ops: Iterable[Op]) -> list[Result]:
        return self.batch(ops)


def _do(connection: sa.Connection, op: Op) -> Result:
    match op:
        case PutOp(namespace=(visitor,), key=key, value=value):
            connection.execute(facts.delete().where(facts.c.visitor == visitor, facts.c.key == key))
            if value is not None:
                connection.execute(
                    facts.insert().values(visitor=visitor, key=key, payload=json.dumps(value), saved_at=time.time())
                )
            return None
        case GetOp(namespace=(visitor,), key=key):
            return next((item for item in _items(connection, visitor) if item.key == key), None)
        case SearchOp(namespace_prefix=(visitor,), filter=None, query=None, offset=offset, limit=limit):
            return _items(connection, visitor)[offset : offset + limit]
    raise NotImplementedError(f"The store of facts can't do {type(op).__name__} in this way")


def _items(connection: sa.Connection, visitor: str) -> list[SearchItem]:
    rows = connection.execute(sa.select(facts).where(facts.c.visitor == visitor).order_by(facts.c.saved_at.desc()))
    return [
        SearchItem(
            (visitor,),
            row.key,
            json.loads(row.payload),
            saved := datetime.fromtimestamp(row.saved_at, UTC),
            saved,
        )
        for row in rows
    ]
