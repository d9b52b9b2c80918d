"""The tokens that were used on the server's key each day. Deleting one's data doesn't give them back."""

from collections.abc import Callable

import sqlalchemy as sa
from sqlalchemy.dialects import postgresql, sqlite

from toolglass.storage.store import Store
from toolglass.storage.tables import spending

EVERYONE = "*"


def tokens_used(store: Store, day: str) -> tuple[int, int]:
    """By the visitor, and by everyone."""
    query = sa.select(spending.c.visitor, spending.c.tokens).where(spending.c.day == day)
    used = dict(store.read(query.where(spending.c.visitor.in_([store.visitor, EVERYONE]))))
    return used.get(store.visitor, 0), used.get(EVERYONE, 0)


def add_tokens(store: Store, day: str, tokens: int, check: Callable[[int, int], None]) -> None:
    """`check` is given both new sums, and undoes it by raising."""
    insert = (sqlite if store.database.name == "sqlite" else postgresql).insert(spending)
    added = {"tokens": spending.c.tokens + insert.excluded.tokens}
    upsert = insert.on_conflict_do_update(index_elements=["day", "visitor"], set_=added).returning(spending.c.tokens)
    with store.database.begin() as connection:
        everyones, own = (
            connection.execute(upsert, {"day": day, "visitor": visitor, "tokens": tokens}).scalar_one()
            for visitor in (EVERYONE, store.visitor)
        )
        check(own, everyones)
