"""The tokens that were used on the server's key each day. Deleting one's data doesn't give them back."""

from collections.abc import Callable

import sqlalchemy as sa

from toolglass.storage.store import EVERYONE, Store

ADD = sa.text(
    f"INSERT INTO spending (day, visitor, tokens) VALUES (:day, '{EVERYONE}', :tokens), (:day, :visitor, :tokens) "
    "ON CONFLICT (day, visitor) DO UPDATE SET tokens = spending.tokens + excluded.tokens RETURNING visitor, tokens"
)
USED = sa.text(f"SELECT visitor, tokens FROM spending WHERE day = :day AND visitor IN (:visitor, '{EVERYONE}')")


def tokens_used(store: Store, day: str) -> tuple[int, int]:
    """Return the tokens used on a day by the visitor, and by everyone."""
    used = dict(store.read(USED, {"day": day, "visitor": store.visitor}))
    return used.get(store.visitor, 0), used.get(EVERYONE, 0)


def add_tokens(store: Store, day: str, tokens: int, check: Callable[[int, int], None]) -> None:
    """Add to a day's tokens. `check` is given both new totals, and can raise to undo the addition."""
    with store.database.begin(is_bookkeeping=True) as connection:
        sums = connection.execute(ADD, {"day": day, "visitor": store.visitor, "tokens": tokens})
        used = {row.visitor: row.tokens for row in sums}
        check(used[store.visitor], used[EVERYONE])
