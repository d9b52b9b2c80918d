"""The links under which agents are published, and the conversations that guests have through them.

A guest's conversation is stored as the owner's, with the link as its parent and the guest as its asker. What the
guest's tools save, such as sample orders and facts, is stored under the asker's name, like any visitor's.
"""

import secrets
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass

import sqlalchemy as sa

from toolglass.storage.database import Database
from toolglass.storage.kinds import ConversationKind
from toolglass.storage.link_tokens import TOKEN, new_token
from toolglass.storage.purge import delete_conversations
from toolglass.storage.store import Gone, Listing, Store
from toolglass.storage.tables import agent_links, belongings, conversations, facts, steps

# Every page of a hosted app asks this, and building a query takes longer than running it.
LIVE_IDS = sa.select(agent_links.c.id).where(
    agent_links.c.visitor == sa.bindparam("owner"),
    agent_links.c.token.is_not(None),
    agent_links.c.ends_at > sa.bindparam("now"),
)


@dataclass(frozen=True)
class LinkLimits:
    token_budget: int
    questions_a_minute: int
    ends_at: float


@dataclass(frozen=True)
class AgentLink:
    """A link as it was when it was read."""

    store: Store
    """The owner's store."""
    id: str
    token: str | None
    """None once it is revoked."""
    payload: str
    limits: LinkLimits
    tokens_used: int
    created_at: float

    @property
    def is_live(self) -> bool:
        return self.token is not None and time.time() < self.limits.ends_at

    def asker(self, guest: str) -> str:
        """Return the name under which a guest is known through this link, and through no other."""
        return f"guest-{self.id}-{guest[:32]}"

    def conversations(self, asker: str | None = None) -> list[Listing]:
        """List all guests' conversations, or one guest's, the latest first."""
        query = self.store.listings().where(self._is_its_conversation).order_by(conversations.c.created_at.desc())
        return [Listing(*row) for row in self.store.read(query.filter_by(asker=asker) if asker else query)]

    def start_conversation(self, asker: str, title: str) -> Listing:
        listing = Listing(secrets.token_hex(8), ConversationKind.GUEST, title, parent=self.id, asker=asker)
        with self.store.database.begin() as connection:
            # This locks the link, so that nothing is added for an owner who is deleting it.
            if not connection.execute(self._update_if_unrevoked.values(id=self.id)).rowcount:
                raise Gone
            self.store.insert(connection, listing)
        return listing

    def add_tokens(self, tokens: int, check: Callable[[int, int], None] | None = None) -> None:
        """Add to the tokens used. `check` is given the new total and the budget, and can raise to undo the addition."""
        update = self._update_if_unrevoked if check else self._update
        update = update.values(tokens_used=agent_links.c.tokens_used + tokens)
        with self.store.database.begin(is_bookkeeping=True) as connection:
            row = connection.execute(update.returning(agent_links.c.tokens_used, agent_links.c.token_budget)).first()
            if check:
                check(*(row or (tokens, 0)))

    def set_limits(self, limits: LinkLimits) -> None:
        with self.store.database.begin() as connection:
            connection.execute(self._update.values(asdict(limits)))

    def revoke(self) -> None:
        """End the link for good, and delete its guests' sample data and facts. Their conversations stay."""
        with self.store.database.begin() as connection:
            connection.execute(self._update.values(token=None))
        guests = self.asker("")
        self.store.erase(*(each.delete().where(each.c.visitor.startswith(guests)) for each in (belongings, facts)))

    def delete(self) -> None:
        """Delete the link with its guests' conversations."""
        self.revoke()
        listed = sa.select(conversations.c.id).where(self._is_its_conversation).scalar_subquery().correlate(None)
        is_part = sa.or_(conversations.c.parent == self.id, conversations.c.parent.in_(listed))
        delete_conversations(self.store.database, sa.and_(conversations.c.visitor == self.store.visitor, is_part))
        self.store.erase(agent_links.delete().where(agent_links.c.id == self.id))

    @property
    def _is_its_conversation(self) -> sa.ColumnElement[bool]:
        return sa.and_(conversations.c.parent == self.id, conversations.c.kind == ConversationKind.GUEST)

    @property
    def _update(self) -> sa.Update:
        return agent_links.update().where(agent_links.c.id == self.id)

    @property
    def _update_if_unrevoked(self) -> sa.Update:
        return self._update.where(agent_links.c.token.is_not(None))


def add_link(store: Store, payload: str, limits: LinkLimits) -> AgentLink:
    store.reserve(len(payload))
    link = AgentLink(store, secrets.token_hex(8), new_token(), payload, limits, 0, time.time())
    row = {"id": link.id, "visitor": store.visitor, "token": link.token, "payload": payload, **asdict(limits)}
    with store.database.begin() as connection:
        connection.execute(agent_links.insert().values(**row, tokens_used=0, created_at=link.created_at))
    return link


def links_of(store: Store) -> list[AgentLink]:
    """Return a visitor's links, the newest first."""
    return _links(store.database, agent_links.c.visitor == store.visitor)


def link_with_id(store: Store, link_id: str) -> AgentLink | None:
    return next(iter(_links(store.database, agent_links.c.visitor == store.visitor, agent_links.c.id == link_id)), None)


def find_link(database: Database, token: str) -> AgentLink | None:
    return next(iter(_links(database, agent_links.c.token == token)), None) if TOKEN.fullmatch(token) else None


def has_live_link(store: Store) -> bool:
    return bool(store.read(LIVE_IDS, _live_now(store)))


def conversations_with_undecided_calls(store: Store) -> list[Listing]:
    """List the conversations of a visitor's live links that have more approvals than decisions, the oldest first."""

    def count(kind: str) -> sa.ScalarSelect[int]:
        counting = sa.select(sa.func.count()).where(steps.c.conversation == conversations.c.id, steps.c.kind == kind)
        return counting.scalar_subquery()

    query = store.listings().where(
        conversations.c.kind == ConversationKind.GUEST,
        conversations.c.parent.in_(LIVE_IDS),
        count("approval_asked") > count("decision"),
    )
    return [Listing(*row) for row in store.read(query.order_by(conversations.c.updated_at), _live_now(store))]


def _live_now(store: Store) -> dict[str, object]:
    return {"owner": store.visitor, "now": time.time()}


def _links(database: Database, *chosen: sa.ColumnElement[bool]) -> list[AgentLink]:
    rows = database.read(sa.select(agent_links).where(*chosen).order_by(agent_links.c.created_at.desc()))
    return [
        AgentLink(
            Store(database, row.visitor),
            row.id,
            row.token,
            row.payload,
            LinkLimits(row.token_budget, row.questions_a_minute, row.ends_at),
            row.tokens_used,
            row.created_at,
        )
        for row in rows
    ]
