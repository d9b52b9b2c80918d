"""A conversation's steps, read from the database and appended to it."""

import hashlib
import json
import threading
from bisect import bisect_left
from dataclasses import dataclass
from typing import Any, Self

from toolglass.conversation import steps
from toolglass.conversation.definition import AgentDefinition
from toolglass.conversation.steps import DirectAnswer, ModelCall, Question, Step
from toolglass.conversation.turns import Turn
from toolglass.storage.kinds import ConversationKind
from toolglass.storage.leases import Lease, NewSteps
from toolglass.storage.store import Listing, Store
from toolglass.text import distinct_words

SEARCHED_KINDS = (ConversationKind.CHAT, ConversationKind.PLAYGROUND)
# The id of a conversation that is only in memory.
UNSAVED = "unsaved"


@dataclass(frozen=True)
class Earlier:
    """What came before a turn, without any of its content."""

    questions: int
    is_edited: bool
    """Whether a what-if changed one of its steps."""


class Log:
    """One reader's copy. It belongs to one thread, and `refresh` fetches only what is new."""

    def __init__(self, store: Store, listing: Listing) -> None:
        self.store = store
        self.listing = listing
        self.steps: list[Step] = []
        self.turns: list[Turn] = []
        self._blobs: dict[str, Any] = {}
        self._agents: dict[str, AgentDefinition] = {}
        self._first_edit: int | None = None

    @classmethod
    def open(cls, store: Store, conversation: str) -> Self | None:
        if (listing := store.find(conversation)) is None:
            return None
        log = cls(store, listing)
        log.refresh()
        return log

    @property
    def id(self) -> str:
        return self.listing.id

    @property
    def is_stored(self) -> bool:
        return self.id != UNSAVED

    def refresh(self) -> bool:
        """Catch up with the database, and say whether anything was new."""
        start = len(self.steps)
        payloads = self.store.payloads(self.id, start)
        for seq, payload in enumerate(payloads, start):
            # A page's interrupted script may still be refreshing when the next one starts.
            if seq == len(self.steps):
                self._add(steps.load(payload))
        return bool(payloads)

    def follow(self, writer: "Log") -> None:
        """Catch up with a run in this process, whose steps are all committed."""
        self._blobs |= writer._blobs
        for seq, step in enumerate(writer.steps[len(self.steps) :], len(self.steps)):
            if seq == len(self.steps):
                self._add(step)

    def until(self, steps: int) -> "Log":
        """Return a copy that has only the first steps."""
        copy = Log(self.store, self.listing)
        copy._blobs, copy._agents = self._blobs, self._agents
        for step in self.steps[:steps]:
            copy._add(step)
        return copy

    def turn_at(self, seq: int) -> Turn | None:
        place = self.turns_before(seq)
        return next((turn for turn in self.turns[place : place + 1] if turn.seq == seq), None)

    def turns_before(self, seq: int) -> int:
        return bisect_left(self.turns, seq, key=lambda turn: turn.seq)

    def earlier_than(self, turn: Turn) -> Earlier:
        return Earlier(self.turns_before(turn.seq), self._first_edit is not None and self._first_edit < turn.seq)

    @property
    def is_about_a_form(self) -> bool:
        """Whether its turn fills a form. Any other turn is an agent's."""
        return self.listing.kind in (ConversationKind.RECORD, ConversationKind.SUGGESTION)

    def agent_of(self, turn: Turn) -> AgentDefinition:
        """Return the agent that a turn ran under."""
        digest = turn.question.definition
        if digest not in self._agents:
            self._agents[digest] = AgentDefinition.load(self.blob(digest))
        return self._agents[digest]

    def blob(self, digest: str) -> Any:
        """Return a stored value by its digest. The value is shared, so callers must not change it."""
        if digest not in self._blobs:
            self._blobs[digest] = json.loads(self.store.blob(self.id, digest))
        return self._blobs[digest]

    def _add(self, step: Step) -> None:
        if step.kind == "what_if" and self._first_edit is None:
            self._first_edit = len(self.steps)
        if isinstance(step, Question):
            self.turns.append(Turn(step, {len(self.steps): step}))
        else:
            self.turns[-1].add(len(self.steps), step)
        self.steps.append(step)


class Writer(Log):
    """A copy that may be appended to. What is appended stays in `unsaved` until someone saves it."""

    def __init__(self, log: Log) -> None:
        super().__init__(log.store, log.listing)
        # Only the last turn can still change, so the others, and what has been worked out about them, are shared.
        turns = list(log.turns)
        self.turns, last = turns[:-1], turns[-1] if turns else None
        self.steps, self._blobs = log.steps[: last.seq] if last else [], dict(log._blobs)
        for step in list(last.steps.values()) if last else ():
            self._add(step)
        self._agents, self._first_edit = log._agents, log._first_edit
        self.unsaved = NewSteps(log.id)
        self.changed = threading.Event()

    @property
    def turn(self) -> Turn:
        return self.turns[-1]

    def attach(self, value: Any) -> str:
        """Return the digest of `value`, which is stored as a blob with the next step."""
        content = steps.to_json(value)
        digest = hashlib.sha256(content.encode()).hexdigest()
        if digest not in self._blobs:
            self.unsaved.blobs[digest], self._blobs[digest] = content, json.loads(content)
        return digest

    def append(self, step: Step) -> None:
        self._stage(step, self.unsaved)
        self._add(step)

    def _stage(self, step: Step, new: NewSteps) -> None:
        new.steps.append((len(self.steps), step.kind, steps.dump(step)))
        if self.listing.kind in SEARCHED_KINDS and (words := distinct_words(_searched_text(step))):
            new.words[len(self.steps)] = words


class LeasedWriter(Writer):
    """The copy held by the one run that may append to a conversation. It commits each step at once."""

    def __init__(self, log: Log) -> None:
        super().__init__(log)
        self.lease: Lease = log.store.lease(log.id)
        self.refresh()

    def append(self, step: Step) -> None:
        new = NewSteps(self.id, blobs=self.unsaved.blobs)
        self._stage(step, new)
        self.lease.append(new)
        self.unsaved.blobs.clear()
        self._add(step)
        self.changed.set()


def _searched_text(step: Step) -> str:
    if isinstance(step, Question):
        return " ".join([step.text, *(each.name for each in step.attachments)])
    is_reply = isinstance(step, ModelCall) and step.summarises is None and step.within is None
    return (
        step.text if isinstance(step, ModelCall | DirectAnswer) and (is_reply or step.kind == "direct_answer") else ""
    )
