"""Deleting what has been left alone for longer than the operator keeps it."""

import json
import time
from collections.abc import Callable
from datetime import UTC, datetime

import sqlalchemy as sa

from toolglass.storage.database import Database
from toolglass.storage.kinds import ATTACHED_KINDS, RECORD_KINDS
from toolglass.storage.store import EVERYONE, Store
from toolglass.storage.tables import (
    agent_links,
    belongings,
    conversations,
    facts,
    forms,
    preferences,
    remarks,
    runs,
    spending,
)

DAY_SECONDS = 24 * 3600
TIMES = (
    conversations.c.updated_at,
    facts.c.saved_at,
    agent_links.c.created_at,
    *(each.c.changed_at for each in (belongings, forms, preferences)),
)


def delete_older_than(database: Database, days: float, delete_everything: Callable[[Store], None]) -> None:
    """Delete old conversations and extractions, and all data of visitors who have saved nothing for as long."""
    limit = time.time() - days * DAY_SECONDS
    discussed = _discussed_since(database, limit)
    discussing = set(discussed.values())
    latest = sa.union_all(*(sa.select(at.table.c.visitor, at.label("at")) for at in TIMES)).subquery()
    visitors = sa.select(latest.c.visitor).where(latest.c.visitor != EVERYONE).group_by(latest.c.visitor)
    for (visitor,) in database.read(visitors.having(sa.func.max(latest.c.at) < limit)):
        if visitor not in discussing:
            delete_everything(Store(database, visitor))
    is_running = sa.exists().where(runs.c.conversation == conversations.c.id, runs.c.heartbeat >= limit)
    is_old = sa.and_(
        conversations.c.updated_at < limit,
        conversations.c.kind.not_in([*RECORD_KINDS, *ATTACHED_KINDS]),
        ~is_running,
    )
    in_demos = _in_demos_changed_since(database, limit)
    for visitor, conversation in database.read(sa.select(conversations.c.visitor, conversations.c.id).where(is_old)):
        if conversation not in discussed and conversation not in in_demos:
            Store(database, visitor).delete(conversation)
    first_day = datetime.fromtimestamp(limit, UTC).date().isoformat()
    Store(database, EVERYONE).erase(spending.delete().where(spending.c.day < first_day))


def _in_demos_changed_since(database: Database, limit: float) -> set[str]:
    """Return the conversations that recent demos play, so that a demo made today doesn't lose its runs tonight."""
    query = sa.select(belongings.c.payload).where(belongings.c.kind == "demo", belongings.c.changed_at >= limit)
    return {run["conversation"] for (payload,) in database.read(query) for run in json.loads(payload)["runs"]}


def _discussed_since(database: Database, limit: float) -> dict[str, str]:
    """Return the owner of each old conversation that has a newer comment or verdict, by the conversation's id."""
    query = sa.select(conversations.c.id, conversations.c.visitor, remarks.c.payload).join_from(remarks, conversations)
    rows = database.read(query.where(conversations.c.updated_at < limit))
    return {conversation: visitor for conversation, visitor, payload in rows if json.loads(payload)["at"] >= limit}
