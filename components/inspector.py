"""One step, in plain words first and as raw data a click away."""

import streamlit as st

from components.agents.equipment import show_equipment
from components.call_details import show_call
from components.check_details import show_check
from components.diagram import show_diagram
from components.memory_panel import show_memory
from components.model_details import show_model_call
from components.opened import MEMORY, TOOLS, OpenConversation
from components.steps import duration, label_badges, shown_entry, status_badge
from components.untrusted import show_text
from toolglass.agent.agents import Agent
from toolglass.conversation.log import Log
from toolglass.conversation.timeline import CallEntry, CheckEntry, Entry, ModelEntry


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
        if not (agent.is_chat or conversation.selected == TOOLS):
            show_diagram(conversation)
        if entry and conversation.log:
            show_entry(conversation.log, entry)
        elif conversation.turns and conversation.selected != TOOLS:
            st.caption("Each step will appear here as it happens.")
        else:
            show_equipment(conversation, agent)


def show_entry(log: Log, entry: Entry) -> None:
    with st.container(gap="xsmall", key=f"entry-{entry.key}"):
        show_text(entry.sentence, "tg-sentence")
        facts = [status_badge(entry.status)]
        facts += [f":gray-badge[:material/timer: {duration(entry.seconds)}]"] if entry.seconds is not None else []
        facts += label_badges(entry)
        st.markdown(" ".join(facts))
        if isinstance(entry, CallEntry):
            show_call(log, entry)
        elif isinstance(entry, ModelEntry):
            show_model_call(log, entry.step)
        elif isinstance(entry, CheckEntry):
            show_check(log, entry)
