"""One step, in plain words first and as raw data a click away."""

from functools import partial

import streamlit as st

from components.agents.equipment import show_equipment
from components.answer_check import show_source
from components.call_details import show_call
from components.check_details import show_check
from components.diagram import show_diagram
from components.memory_panel import show_memory
from components.model_details import show_model_call
from components.opened import MEMORY, SOURCE, TOOLS, OpenConversation
from components.steps import label_badges, shown_entry, status_badge
from components.untrusted import show_text
from components.what_if import show_what_if
from toolglass.agent.agents import Agent
from toolglass.conversation.log import Log
from toolglass.conversation.timeline import CallEntry, CheckEntry, Entry, ModelEntry
from toolglass.text import duration


def show_inspector(conversation: OpenConversation, agent: Agent) -> None:
    """Until something is chosen, it follows an agent's steps, and shows a chat's memory."""
    is_memory = conversation.selected == MEMORY or (agent.is_chat and not conversation.selected)
    entry = None if is_memory else shown_entry(conversation, follows=not agent.is_chat)
    # On a phone it stays out of the way until something is tapped: see style.css.
    state = "opened" if conversation.selected else "following"
    with st.container(border=True, key=f"inspector-{state}", gap="xsmall" if is_memory else "small"):
        if conversation.selected:
            is_usual = is_memory == agent.is_chat and (conversation.selected != TOOLS or not conversation.turns)
            with st.container(key="close-on-phone" if is_usual else "close", horizontal_alignment="right"):
                st.button("Close", icon=":material/close:", type="tertiary", on_click=conversation.select, args=(None,))
        if is_memory:
            show_memory(conversation, agent)
            return
        trace = conversation.trace
        if trace and trace.source and conversation.selected == (trace.source.key or SOURCE):
            show_source(trace)
        elif not (agent.is_chat or conversation.selected == TOOLS):
            show_diagram(conversation)
        if conversation.selected == SOURCE:
            return
        if entry and conversation.log:
            show_entry(conversation.log, entry, None if conversation.is_running else conversation)
        elif conversation.turns and conversation.selected != TOOLS:
            st.caption("Each step will appear here as it happens.")
        else:
            show_equipment(conversation, agent)


def show_entry(log: Log, entry: Entry, to_fork: OpenConversation | None = None) -> None:
    with st.container(gap="xsmall", key=f"entry-{entry.key}"):
        show_text(entry.sentence, "tg-sentence")
        facts = [status_badge(entry.status)]
        facts += [f":gray-badge[:material/timer: {duration(entry.seconds)}]"] if entry.seconds is not None else []
        facts += label_badges(entry)
        st.markdown(" ".join(facts))
        if isinstance(entry, CallEntry):
            show_call(log, entry, partial(show_what_if, to_fork, log, entry) if to_fork else None)
        elif isinstance(entry, ModelEntry):
            show_model_call(log, entry.step)
        elif isinstance(entry, CheckEntry):
            show_check(log, entry)
