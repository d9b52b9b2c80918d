"""The tokens that were used on the server's key each day. Deleting one's data doesn't give them back."""

from collections.abc import Callable

import sqlalchemy as sa

from toolglass.storage.store import Store
from toolglass.storage.tables import spending

EVERYONE = "*"
ADD = sa.text(
    "INSERT INTO spending (day, visitor, tokens) VALUES (:day, :visitor, :tokens) "
    "ON CONFLICT (day, visitor) DO UPDATE SET tokens = spending.tokens + excluded.tokens RETURNING tokens"
)


def tokens_used(store: Store, day: str) -> tuple[int, int]:
    """By the visitor, and by everyone."""
    query = sa.select(spending.c.visitor, spending.c.tokens).where(spending.c.day == day)
    used = dict(store.read(query.where(spending.c.visitor.in_([store.visitor, EVERYONE]))))
    return used.get(store.visitor, 0), used.get(EVERYONE, 0)


def add_tokens(store: Store, day: str, tokens: int, check: Callable[[int, int], None]) -> None:
    """`check` is given both new sums, and undoes it by raising."""
    with store.database.begin() as connection:
        everyones, own = (
            connection.execute(ADD, {"day": day, "visitor": visitor, "tokens": tokens}).scalar_one()
            for visitor in (EVERYONE, store.visitor)
        )
        check(own, everyones)
