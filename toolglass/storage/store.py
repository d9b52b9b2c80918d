"""One visitor's conversations, preferences and forms. Every query is scoped to that visitor."""

import json
import secrets
import time
from dataclasses import asdict, dataclass
from typing import Any

import sqlalchemy as sa
from sqlalchemy.exc import IntegrityError

from toolglass.refusal import Refusal
from toolglass.storage.database import Database, scrub
from toolglass.storage.kinds import ATTACHED_KINDS, ConversationKind
from toolglass.storage.leases import Lease
from toolglass.storage.purge import delete_conversations, delete_in_slices
from toolglass.storage.tables import (
    belongings,
    blobs,
    conversations,
    facts,
    forms,
    preferences,
    runs,
    steps,
    words,
)
from toolglass.text import distinct_words

# A run whose heartbeat is older than this died with its process.
STALE_SECONDS = 10.0
COMMAND_LINE_VISITOR = "command-line"
# In a visitor's place, for what belongs to the whole server.
EVERYONE = "*"
TITLE_SEQ = -1
MAX_SEARCH_WORDS = 10


def _listings(visitor: Any) -> sa.Select[*tuple[Any, ...]]:
    names = ("id", "kind", "title", "parent", "parent_seq", "fork_number", "asker")
    return sa.select(*(conversations.c[name] for name in names)).where(conversations.c.visitor == visitor)


def _owns(visitor: Any, table: sa.Table, conversation: Any) -> sa.ColumnElement[bool]:
    is_owner = sa.exists().where(conversations.c.id == conversation, conversations.c.visitor == visitor)
    return sa.and_(table.c.conversation == conversation, is_owner)


# Every page asks these each time that it is drawn, and building a query takes longer than running it.
_VISITOR, _CONVERSATION = sa.bindparam("visitor", type_=sa.String), sa.bindparam("conversation", type_=sa.String)
FIND = _listings(_VISITOR).where(conversations.c.id == _CONVERSATION)
ATTACHED = _listings(_VISITOR).where(
    conversations.c.parent == _CONVERSATION, conversations.c.kind == sa.bindparam("kind")
)
RECENT = _listings(_VISITOR).where(conversations.c.kind == sa.bindparam("kind"))
RECENT = RECENT.order_by(conversations.c.updated_at.desc()).limit(sa.bindparam("limit"))
PAYLOADS = sa.select(steps.c.payload).where(_owns(_VISITOR, steps, _CONVERSATION), steps.c.seq >= sa.bindparam("start"))
PAYLOADS = PAYLOADS.order_by(steps.c.seq)
LIVING_RUN = sa.select(runs.c.owner).where(
    _owns(_VISITOR, runs, _CONVERSATION), runs.c.heartbeat > sa.bindparam("since")
)
END_STALE_RUN = runs.delete().where(runs.c.conversation == _CONVERSATION, runs.c.heartbeat <= sa.bindparam("since"))
PREFERENCE = sa.select(preferences.c.payload).filter_by(visitor=_VISITOR, name=sa.bindparam("name"))


class Busy(Refusal):
    def __init__(self) -> None:
        super().__init__("The last question is still being answered. Wait for it, or press Stop.")


class Gone(Refusal):
    def __init__(self) -> None:
        super().__init__("This conversation no longer exists. Start a new one.")


@dataclass(frozen=True)
class Listing:
    """A conversation's entry in a list."""

    id: str
    kind: ConversationKind
    plain_title: str
    """The title without a fork's number."""
    parent: str | None = None
    """The conversation that it was forked from, which may since have been deleted."""
    parent_seq: int | None = None
    fork_number: int | None = None
    """The number that tells apart forks that have the same title. A fork with a title of its own has none."""
    asker: str | None = None
    """The guest who asks in it. None if the owner does."""

    @property
    def title(self) -> str:
        # The number comes first, as the list shows only the start of a title.
        return f"Fork {self.fork_number}: {self.plain_title}" if self.fork_number else self.plain_title


@dataclass(frozen=True)
class Store:
    database: Database
    visitor: str

    def reserve(self, size: int) -> None:
        """Count `size` bytes against a hosted app's storage quotas, or refuse them. Call it before saving."""
        if self.database.quota and self.visitor not in (EVERYONE, COMMAND_LINE_VISITOR):
            self.database.quota.reserve(self.visitor, size)

    def create(
        self, kind: ConversationKind, title: str, parent: tuple[str, int] | None = None, fork_number: int | None = None
    ) -> Listing:
        if parent and self.find(parent[0]) is None:
            raise Gone
        self.reserve(len(title))
        parent_id, parent_seq = parent or (None, None)
        listing = Listing(secrets.token_hex(8), kind, title, parent_id, parent_seq, fork_number)
        with self.database.begin() as connection:
            self.insert(connection, listing)
        return listing

    def insert(self, connection: sa.Connection, listing: Listing) -> None:
        times = dict.fromkeys(("created_at", "updated_at"), time.time())
        row = asdict(listing) | {"visitor": self.visitor, **times}
        row["title"] = row.pop("plain_title")
        connection.execute(conversations.insert(), row)
        if listing.title:
            connection.execute(
                words.insert(), {"conversation": listing.id, "seq": TITLE_SEQ, "words": distinct_words(listing.title)}
            )

    def rename(self, conversation: str, title: str) -> None:
        with self.database.begin() as connection:
            is_it = (conversations.c.id == conversation, conversations.c.visitor == self.visitor)
            if connection.execute(conversations.update().where(*is_it).values(title=title, fork_number=None)).rowcount:
                connection.execute(words.delete().where(words.c.conversation == conversation, words.c.seq == TITLE_SEQ))
                connection.execute(
                    words.insert().values(conversation=conversation, seq=TITLE_SEQ, words=distinct_words(title))
                )

    def find(self, conversation: str) -> Listing | None:
        if not (conversation.isascii() and conversation.isalnum()):
            return None
        rows = self._read_own(FIND, conversation=conversation)
        return Listing(*rows[0]) if rows else None

    def recent(self, kind: ConversationKind, limit: int, search: str = "") -> list[Listing]:
        """List the latest conversations. With a search, each word must be in the title, a question or an answer."""
        query = RECENT
        for word in distinct_words(search).split()[:MAX_SEARCH_WORDS]:
            has_word = words.c.words.contains(word[:100], autoescape=True)
            query = query.where(sa.exists().where(words.c.conversation == conversations.c.id, has_word))
        return [Listing(*row) for row in self._read_own(query, kind=kind, limit=limit)]

    def fork_numbers(self, kind: ConversationKind, title: str) -> set[int]:
        """Return the numbers that forks with this title already have."""
        query = sa.select(conversations.c.fork_number).filter_by(visitor=self.visitor, kind=kind, title=title)
        return {number for (number,) in self.read(query) if number}

    def children(self, parent: str, kind: ConversationKind, limit: int) -> list[Listing]:
        """List what has this parent, the last to be created first."""
        query = self.listings().where(conversations.c.kind == kind, conversations.c.parent == parent)
        return [Listing(*row) for row in self.read(query.order_by(conversations.c.created_at.desc()).limit(limit))]

    def asides(self, conversation: str) -> list[Listing]:
        return [
            Listing(*row) for row in self._read_own(ATTACHED, conversation=conversation, kind=ConversationKind.ASIDE)
        ]

    def opinions(self, conversation: str) -> list[Listing]:
        return [
            Listing(*row) for row in self._read_own(ATTACHED, conversation=conversation, kind=ConversationKind.OPINION)
        ]

    def delete(self, conversation: str) -> None:
        """Delete a conversation and all that belongs to it, but not its forks.

        A run that is still writing to it loses its lease.
        """
        columns = conversations.c
        is_attached = sa.and_(columns.parent == conversation, columns.kind.in_(ATTACHED_KINDS))
        is_part = sa.or_(columns.id == conversation, is_attached)
        delete_conversations(self.database, sa.and_(columns.visitor == self.visitor, is_part))

    def delete_everything(self) -> None:
        delete_conversations(self.database, conversations.c.visitor == self.visitor)
        delete_in_slices(self.database, belongings.c.content, belongings.c.visitor == self.visitor)
        self.erase(*(table.delete().where(table.c.visitor == self.visitor) for table in (forms, facts, preferences)))

    def erase(self, *deletions: sa.Delete) -> None:
        """Run deletions, then remove their traces from the database's files."""
        with self.database.begin() as connection:
            for deletion in deletions:
                connection.execute(deletion)
        scrub(self.database)

    def payloads(self, conversation: str, start: int) -> list[str]:
        return [payload for (payload,) in self._read_own(PAYLOADS, conversation=conversation, start=start)]

    def blob(self, conversation: str, digest: str) -> str:
        query = sa.select(blobs.c.content).where(self.owns(blobs, conversation), blobs.c.digest == digest)
        if not (rows := self.read(query)):
            raise Gone
        return str(rows[0].content)

    def is_running(self, conversation: str) -> bool:
        return bool(self._read_own(LIVING_RUN, conversation=conversation, since=time.time() - STALE_SECONDS))

    def request_stop(self, conversation: str) -> None:
        with self.database.begin() as connection:
            connection.execute(runs.update().where(self.owns(runs, conversation)).values(stop=True))

    def lease(self, conversation: str) -> Lease:
        """Become the conversation's one writer, or raise Busy."""
        if self.find(conversation) is None:
            raise Gone
        lease, now = Lease(self.database, conversation, secrets.token_hex(8)), time.time()
        row = {"conversation": conversation, "owner": lease.owner, "heartbeat": now, "stop": False}
        try:
            with self.database.begin(is_bookkeeping=True) as connection:
                connection.execute(END_STALE_RUN, {"conversation": conversation, "since": now - STALE_SECONDS})
                connection.execute(runs.insert(), row)
        except IntegrityError:
            raise Busy from None
        return lease

    def preference(self, name: str) -> Any:
        rows = self._read_own(PREFERENCE, name=name)
        return json.loads(rows[0].payload) if rows else None

    def set_preference(self, name: str, value: Any) -> None:
        with self.database.begin() as connection:
            connection.execute(preferences.delete().where(self._is_preference(name)))
            row = {"visitor": self.visitor, "name": name, "payload": json.dumps(value), "changed_at": time.time()}
            connection.execute(preferences.insert(), row)

    def forms(self) -> dict[str, str]:
        return dict(self.read(sa.select(forms.c.id, forms.c.payload).where(forms.c.visitor == self.visitor)))

    def set_form(self, form_id: str, payload: str | None) -> None:
        deletion = forms.delete().where(forms.c.visitor == self.visitor, forms.c.id == form_id)
        if payload is None:
            self.erase(deletion)
            return
        self.reserve(len(payload))
        with self.database.begin() as connection:
            connection.execute(deletion)
            connection.execute(
                forms.insert().values(visitor=self.visitor, id=form_id, payload=payload, changed_at=time.time())
            )

    def _is_preference(self, name: str) -> sa.ColumnElement[bool]:
        return sa.and_(preferences.c.visitor == self.visitor, preferences.c.name == name)

    def listings(self) -> sa.Select[*tuple[Any, ...]]:
        return _listings(self.visitor)

    def owns(self, table: sa.Table, conversation: str) -> sa.ColumnElement[bool]:
        """Match a table's rows for a conversation, but only if that conversation is this visitor's."""
        return _owns(self.visitor, table, conversation)

    def read(self, query: sa.Executable, given: dict[str, Any] | None = None) -> list[Any]:
        return self.database.read(query, given)

    def _read_own(self, query: sa.Executable, **given: Any) -> list[Any]:
        """Run one of the prepared queries for this visitor."""
        return self.read(query, {"visitor": self.visitor, **given})
