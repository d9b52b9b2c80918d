"""Deleting what has been left alone for longer than the operator keeps it."""

import time
from collections.abc import Callable
from datetime import UTC, datetime

import sqlalchemy as sa

from toolglass.storage.database import Database
from toolglass.storage.kinds import ConversationKind
from toolglass.storage.store import EVERYONE, Store
from toolglass.storage.tables import belongings, conversations, facts, forms, preferences, runs, spending

DAY_SECONDS = 24 * 3600
TIMES = (
    conversations.c.updated_at,
    facts.c.saved_at,
    *(each.c.changed_at for each in (belongings, forms, preferences)),
)


def delete_older_than(database: Database, days: float, delete_everything: Callable[[Store], None]) -> None:
    """Delete old conversations and extractions, and all data of visitors who have saved nothing for as long."""
    limit, anyone = time.time() - days * DAY_SECONDS, Store(database, "")
    latest = sa.union_all(*(sa.select(at.table.c.visitor, at.label("at")) for at in TIMES)).subquery()
    visitors = sa.select(latest.c.visitor).where(latest.c.visitor != EVERYONE).group_by(latest.c.visitor)
    for (visitor,) in anyone.read(visitors.having(sa.func.max(latest.c.at) < limit)):
        delete_everything(Store(database, visitor))
    is_running = sa.exists().where(runs.c.conversation == conversations.c.id, runs.c.heartbeat >= limit)
    is_old = sa.and_(
        conversations.c.updated_at < limit,
        conversations.c.kind.not_in([ConversationKind.RECORD, ConversationKind.ASIDE]),
        ~is_running,
    )
    for visitor, conversation in anyone.read(sa.select(conversations.c.visitor, conversations.c.id).where(is_old)):
        Store(database, visitor).delete(conversation)
    anyone.erase(spending.delete().where(spending.c.day < datetime.fromtimestamp(limit, UTC).date().isoformat()))
