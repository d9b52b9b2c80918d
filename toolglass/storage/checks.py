"""The stored answer checks of finished turns."""

from contextlib import suppress

import sqlalchemy as sa
from sqlalchemy.exc import IntegrityError

from toolglass.storage.store import Store
from toolglass.storage.tables import checks


def checks_of(store: Store, conversation: str, version: int) -> dict[tuple[int, int], str]:
    """Return a conversation's checks of one version, by their turn's seq and its number of steps."""
    query = sa.select(checks.c.seq, checks.c.steps, checks.c.payload)
    query = query.where(store.owns(checks, conversation), checks.c.version == version)
    return {(seq, steps): payload for seq, steps, payload in store.read(query)}


def save_check(store: Store, conversation: str, seq: int, steps: int, version: int, payload: str) -> None:
    # Another tab may be saving the same, or may have deleted the conversation.
    with suppress(IntegrityError), store.database.begin(is_bookkeeping=True) as connection:
        connection.execute(checks.delete().where(store.owns(checks, conversation), checks.c.seq == seq))
        row = {"conversation": conversation, "seq": seq, "steps": steps, "version": version, "payload": payload}
        connection.execute(checks.insert().values(row))
