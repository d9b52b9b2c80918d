"""The latest turns of a conversation. Older ones are a click away."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from components.conversation.approval import show_approval, show_overtaken_decisions
from components.conversation.state import OpenConversation
from components.conversation.turn_actions import handle_turn_actions, show_editing
from components.conversation.turns import question_html, reply_html
from toolglass.agent.agents import Agent
from toolglass.conversation.log import Log
from toolglass.conversation.timeline import CallEntry, timeline
from toolglass.conversation.turns import Turn
from toolglass.review.index import run_id

# When the oldest turn leaves, the others move up and the browser builds them all again. So they leave together.
HIDDEN_AT_ONCE = 5

Unfinished = list[tuple[Turn, DeltaGenerator, list[Log]]]
"""Each reply that is still being written, with its slot and the logs of its runs."""


def show_transcript(conversation: OpenConversation, log: Log, agent: Agent, selected: str | None) -> Unfinished:
    """Show the latest turns, and return an empty slot for each reply that is still being written."""
    handle_turn_actions(conversation, log, agent)
    hidden, unfinished = max(len(log.turns) - conversation.turns_shown, 0) // HIDDEN_AT_ONCE * HIDDEN_AT_ONCE, []
    if hidden:
        label = f"Show earlier questions ({hidden:,} more)"
        st.button(
            label, "earlier", type="tertiary", icon=":material/history:", on_click=_show_more, args=(conversation,)
        )
    for turn in log.turns[hidden:]:
        if turn.seq == log.listing.parent_seq:
            _show_fork_point(conversation, log)
        # A turn has the same two elements while it streams and afterwards, so the browser never builds it twice.
        if conversation.editing == turn.seq:
            show_editing(conversation, log, turn)
        else:
            st.html(question_html(log, turn))
        if running := [log] if conversation.is_live(turn) else conversation.runs_beside(turn):
            unfinished.append((turn, st.empty(), running))
            continue
        st.html(_reply(conversation, log, turn, agent, selected))
        show_overtaken_decisions(turn)
        if turn.status == "waiting":
            calls = (each for each in timeline(log, turn, is_live=False) if isinstance(each, CallEntry))
            show_approval(conversation, log, turn, next(each for each in calls if each.status == "waiting"), agent)
    return unfinished


def _reply(conversation: OpenConversation, log: Log, turn: Turn, agent: Agent, selected: str | None) -> str:
    """Return a reply's markup. An answered turn's is cached until its selected step changes."""
    own = selected if selected in (*map(str, turn.steps), *(call.id for call in turn.calls)) else None
    if turn.status != "done" or turn.seq in conversation.asides or turn.seq in conversation.opinions:
        conversation.drawn.pop(turn.seq, None)
        return reply_html(conversation, log, turn, agent, own)
    if conversation.drawn.get(turn.seq, (False, ""))[0] != own:
        conversation.drawn[turn.seq] = own, reply_html(conversation, log, turn, agent, own)
    return conversation.drawn[turn.seq][1]


def _show_fork_point(conversation: OpenConversation, log: Log) -> None:
    with st.container(horizontal=True, vertical_alignment="center", key="actions-fork"):
        st.caption(":material/fork_right: This is a fork. From here on it differs from the original.", width="content")
        if (parent := log.listing.parent) and log.store.find(parent):
            st.button("Open the original", type="tertiary", on_click=conversation.open, args=(parent,))
            seq = log.listing.parent_seq or 0
            both = {"run": run_id(parent, seq), "with": run_id(log.id, seq)}
            st.page_link("pages/review.py", label="Compare them", query_params=both)


def _show_more(conversation: OpenConversation) -> None:
    conversation.turns_shown *= 4
