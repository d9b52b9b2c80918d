"""Cached summaries of conversations, so that they needn't be read again."""

from collections.abc import Sequence
from contextlib import suppress

from sqlalchemy.exc import IntegrityError

from toolglass.storage.kinds import ConversationKind
from toolglass.storage.store import Listing, Store
from toolglass.storage.tables import conversations, digests


def digests_of(store: Store, kinds: Sequence[ConversationKind], limit: int) -> list[tuple[Listing, float, str | None]]:
    """Return the latest conversations, each with the time of its last step and any digest."""
    query = store.listings().add_columns(conversations.c.updated_at, digests.c.payload).outerjoin(digests)
    query = query.where(conversations.c.kind.in_(kinds)).order_by(conversations.c.updated_at.desc()).limit(limit)
    return [(Listing(*listing), at, payload) for *listing, at, payload in store.read(query)]


def save_digest(store: Store, conversation: str, payload: str) -> None:
    # Another tab may be saving the same, or may have deleted the conversation.
    with suppress(IntegrityError), store.database.begin() as connection:
        connection.execute(digests.delete().where(store.owns(digests, conversation)))
        connection.execute(digests.insert().values(conversation=conversation, payload=payload))


def forget_digest(store: Store, conversation: str) -> None:
    """Have a conversation summarised again, after a change that adds no step to it."""
    with store.database.begin() as connection:
        connection.execute(digests.delete().where(store.owns(digests, conversation)))
