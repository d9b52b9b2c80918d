"""Cached summaries of conversations, so that they needn't be read again."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

import sqlalchemy as sa
from sqlalchemy.exc import IntegrityError

from toolglass.storage.kinds import ConversationKind
from toolglass.storage.store import Listing, Store
from toolglass.storage.tables import conversations, digests

READ_AT_ONCE = 100


@dataclass(frozen=True)
class Digest:
    """A conversation with its stored summary, if it has one."""

    listing: Listing
    created_at: float
    updated_at: float
    payload: str | None


def digests_of(store: Store, kinds: Sequence[ConversationKind], limit: int) -> Iterator[list[Digest]]:
    """Yield the latest conversations a page at a time. A page's summaries are fetched when it is asked for."""
    query = store.listings().add_columns(conversations.c.created_at, conversations.c.updated_at)
    rows = store.read(
        query.where(conversations.c.kind.in_(kinds)).order_by(conversations.c.updated_at.desc()).limit(limit)
    )
    for start in range(0, len(rows), READ_AT_ONCE):
        page = rows[start : start + READ_AT_ONCE]
        saved = dict(store.read(sa.select(digests).where(digests.c.conversation.in_([row.id for row in page]))))
        yield [Digest(Listing(*row[:-2]), row.created_at, row.updated_at, saved.get(row.id)) for row in page]


def save_digest(store: Store, conversation: str, payload: str) -> None:
    # Another tab may be saving the same, or may have deleted the conversation.
    with suppress(IntegrityError), store.database.begin(is_bookkeeping=True) as connection:
        connection.execute(digests.delete().where(store.owns(digests, conversation)))
        connection.execute(digests.insert().values(conversation=conversation, payload=payload))


def forget_digest(store: Store, conversation: str) -> None:
    """Have a conversation summarised again, after a change that adds no step to it."""
    with store.database.begin() as connection:
        connection.execute(digests.delete().where(store.owns(digests, conversation)))
