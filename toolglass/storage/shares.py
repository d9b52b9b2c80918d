"""Share links. Without the owner's cookie, a link's token is the only way to reach a run."""

from contextlib import suppress
from dataclasses import dataclass

import sqlalchemy as sa
from sqlalchemy.exc import IntegrityError

from toolglass.storage.database import Database
from toolglass.storage.link_tokens import TOKEN, new_token
from toolglass.storage.store import Gone, Store
from toolglass.storage.tables import conversations, shares

SHARED_RUNS = sa.select(shares.c.conversation, shares.c.seq).join(conversations)
SHARED_RUNS = SHARED_RUNS.where(conversations.c.visitor == sa.bindparam("owner"))


@dataclass(frozen=True)
class Share:
    store: Store
    """The owner's store."""
    conversation: str
    seq: int
    steps: int
    """How many of the conversation's steps there were, up to this run's last. Any later one stays private."""
    token: str


def share(store: Store, conversation: str, seq: int, steps: int) -> None:
    """Create a share link for a run, unless it already has one."""
    if store.find(conversation) is None:
        raise Gone
    row = {"conversation": conversation, "seq": seq, "steps": steps, "token": new_token()}
    with suppress(IntegrityError), store.database.begin() as connection:
        connection.execute(shares.insert().values(row))


def share_of(store: Store, conversation: str, seq: int) -> Share | None:
    rows = store.read(sa.select(shares).where(store.owns(shares, conversation), shares.c.seq == seq))
    return Share(store, *rows[0]) if rows else None


def shared_runs(store: Store) -> set[tuple[str, int]]:
    """Return the conversation and the seq of each of a visitor's runs that has a link."""
    return {(row.conversation, row.seq) for row in store.read(SHARED_RUNS, {"owner": store.visitor})}


def revoke(store: Store, conversation: str, seq: int) -> None:
    store.erase(shares.delete().where(store.owns(shares, conversation), shares.c.seq == seq))


def find_share(database: Database, token: str) -> Share | None:
    if not TOKEN.fullmatch(token):
        return None
    query = sa.select(conversations.c.visitor, shares).join_from(shares, conversations).where(shares.c.token == token)
    rows = database.read(query)
    return Share(Store(database, rows[0].visitor), *rows[0][1:]) if rows else None
