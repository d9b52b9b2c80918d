"""Which conversation a page has open."""

import threading
from dataclasses import dataclass, field

import streamlit as st

from components.runtime.services import engine, roster, store, toolbox
from components.runtime.streamlit_patches import came_by_back_or_forward
from components.widgets.reading import PendingFiles, stop_reading
from toolglass.agent.agents import Agent
from toolglass.agent.draft import AgentDraft
from toolglass.agent.presets import FILES, SHEET, SHOP
from toolglass.conversation.log import Log
from toolglass.conversation.steps import Attachment
from toolglass.conversation.turns import Turn
from toolglass.review.check.checker import Checker
from toolglass.storage.kinds import ConversationKind

PARAMETER, AGENT, SHEETS, DOCUMENTS = "c", "agent", "sheets", "documents"
LISTED_AT_FIRST = 30
TURNS_AT_FIRST = 4
MEMORY, TOOLS = "memory", "tools"
SAMPLE_DATABASE, OUTBOX = "sample-database", "outbox"


@dataclass
class OpenConversation:
    """What a browser tab remembers of one page. It lives in `st.session_state`."""

    kind: ConversationKind
    agent: Agent | None = None
    """The agent, with the settings for the next question."""
    log: Log | None = None
    is_running: bool = False
    selected: str | None = None
    """What the inspector shows: a step's key, or the name of a panel such as MEMORY."""
    editing: int | None = None
    refused: str = ""
    """The text of a refused question, until it is put back in the question box."""
    attachments: list[Attachment] = field(default_factory=list)
    """The attachments of a refused question. They wait here because the box can't be refilled with files."""
    pending: PendingFiles | None = None
    """Files that are still being read. Their question is asked when they are done."""
    turns_shown: int = TURNS_AT_FIRST
    listed: int = LISTED_AT_FIRST
    problem: str | None = None
    notice: str | None = None
    draft: AgentDraft | None = None
    visit: int = 0
    """A counter in widget keys. It goes up when `agent` is replaced, which resets the controls for its settings."""

    definition: str | None = None
    """The last turn's agent definition, if `agent` was taken from that turn."""
    unsent: dict[str, tuple[Agent, str | None]] = field(default_factory=dict)
    """The `agent` and `definition` of each conversation when it was left, by its id."""
    asides: dict[int, Log] = field(default_factory=dict)
    """The questions that were asked again without memory, by their turn's seq."""
    opinions: dict[int, Log] = field(default_factory=dict)
    """The logs of second opinions, by their turn's seq. Each is read only when it is shown."""
    drawn: dict[int, tuple[str | None, str]] = field(default_factory=dict)
    """A cache of each answered turn's selected step and markup, by the turn's seq."""
    leaving_for: tuple[str, dict[str, str]] | None = None
    asking: threading.Lock = field(default_factory=threading.Lock)
    """Held while a question starts, so that a quick second submit finds the first one's conversation."""
    _checker: Checker | None = None

    @property
    def turns(self) -> list[Turn]:
        return self.log.turns if self.log else []

    def is_live(self, turn: Turn) -> bool:
        return self.is_running and turn is self.turns[-1]

    def runs_beside(self, turn: Turn) -> list[Log]:
        """Return the logs of a finished turn's aside and second opinion, if they are still running."""
        beside = (logs[turn.seq] for logs in (self.asides, self.opinions) if turn.seq in logs)
        return [each for each in beside if engine().runner.is_running(each)]

    def select(self, key: str | None) -> None:
        self.selected = key

    @property
    def checker(self) -> Checker:
        assert self.log
        if self._checker is None or self._checker.log is not self.log:
            self._checker = Checker(self.log)
        return self._checker

    def leave_for(self, page: str, **query: str) -> None:
        """Switch to another page on the next rerun. A callback can't switch pages itself."""
        self.leaving_for = page, query

    def edit(self, seq: int | None) -> None:
        self.editing = seq

    def use(self, agent: Agent) -> None:
        """Replace the agent, and reset the controls for its settings."""
        self.agent, self.visit = agent, self.visit + 1

    def open(self, conversation_id: str) -> None:
        log = Log.open(store(), conversation_id)
        is_found = log is not None and log.listing.kind == self.kind
        self.switch_to(log if is_found else None)
        if not is_found:
            self.problem = "That conversation isn't here. It was deleted, or the link is from another browser."

    def switch_to(self, log: Log | None) -> None:
        stop_reading(self)
        if self.log and self.agent:
            self.unsent[self.log.id] = self.agent, self.definition
        self.log, self.selected, self.editing, self.problem, self.turns_shown = log, None, None, None, TURNS_AT_FIRST
        self.attachments, self.definition, self.asides, self.opinions, self.drawn = [], None, {}, {}, {}
        if log and log.id in self.unsent:
            agent, self.definition = self.unsent.pop(log.id)
            self.use(agent)
        elif self.agent and log is None:
            usual = roster().find(self.agent.name) or SHOP
            if usual.name in (SHEET.name, FILES.name):
                usual = usual.with_documents(self.agent.documents).with_tools(self.agent.tools)
            self.use(usual)
        self.write_address()

    def catch_up(self) -> None:
        """Read any steps that another tab has added."""
        if self.log and self.log.refresh():
            self.follow_settings()

    def follow_settings(self) -> None:
        """Take the agent's settings from the last turn if they have changed. Another tab may have added that turn."""
        if self.log and self.agent and self.turns and self.turns[-1].question.definition != self.definition:
            self.definition = self.turns[-1].question.definition
            if (agent := roster().last_in(self.log)) != self.agent:
                self.use(agent)

    @property
    def address(self) -> dict[str, str]:
        """The query parameters that reopen this conversation.

        Before the first question they name the agent, so that a reload keeps it.
        """
        if self.log:
            return {PARAMETER: self.log.id}
        if self.agent is None or self.agent.is_chat or (self.agent.name == SHOP.name and not self.agent.added):
            return {}
        files = {SHEETS: self.agent.added, DOCUMENTS: self.agent.added_documents}
        return {AGENT: self.agent.name} | {name: " ".join(ids) for name, ids in files.items() if ids}

    def write_address(self) -> None:
        written = st.query_params.to_dict()
        others = {name: value for name, value in written.items() if name not in (PARAMETER, AGENT, SHEETS, DOCUMENTS)}
        if (wanted := others | self.address) != written:
            st.query_params.from_dict(wanted)


def _in_a_new_tab(kind: ConversationKind, usual: Agent | None) -> OpenConversation:
    agent = roster().find(st.query_params[AGENT]) if AGENT in st.query_params else None
    if agent is None or agent.kind != kind:
        return OpenConversation(kind, usual)
    agent = agent.with_documents(roster().documents(st.query_params.get(DOCUMENTS, "").split()))
    sheets = [each for each in toolbox().custom_tools.tools() if each.id in st.query_params.get(SHEETS, "").split()]
    return OpenConversation(kind, agent.with_tools(sheets), selected=TOOLS if sheets else None)


def _return_to_start(conversation: OpenConversation, usual: Agent | None) -> None:
    """Show the empty page, with the agent that the address names."""
    fresh = _in_a_new_tab(conversation.kind, usual)
    if fresh.address != conversation.address:
        conversation.switch_to(None)
        conversation.select(fresh.selected)
        if fresh.agent:
            conversation.use(fresh.agent)


def open_conversation(kind: ConversationKind, agent: Agent | None = None) -> OpenConversation:
    """Return the conversation that the address names, or else the one that was open here, brought up to date."""
    if (key := f"open_{kind}") not in st.session_state:
        st.session_state[key] = _in_a_new_tab(kind, agent)
    conversation: OpenConversation = st.session_state[key]
    if leaving_for := conversation.leaving_for:
        conversation.leaving_for = None
        st.switch_page(leaving_for[0], query_params=leaving_for[1])
    named = st.query_params.get(PARAMETER)
    if named and (conversation.log is None or conversation.log.id != named):
        conversation.open(named)
    elif not named and came_by_back_or_forward():
        _return_to_start(conversation, agent)
    conversation.write_address()
    if log := conversation.log:
        # Another tab may have renamed or deleted it.
        if listing := log.store.find(log.id):
            log.listing = listing
        else:
            conversation.open(log.id)
    log = conversation.log
    # Asked before the log is read, so that a run which ends in between is not taken for an interrupted one.
    conversation.is_running = log is not None and engine().runner.is_running(log)
    if log:
        if run := engine().runner.find(log):
            log.follow(run.log)
        else:
            log.refresh()
        conversation.follow_settings()
        conversation.asides = {each.parent_seq or 0: Log(log.store, each) for each in log.store.asides(log.id)}
        conversation.opinions = {each.parent_seq or 0: Log(log.store, each) for each in log.store.opinions(log.id)}
        for aside in conversation.asides.values():
            aside.refresh()
    if conversation.agent:
        conversation.agent = roster().up_to_date(conversation.agent)
    return conversation
