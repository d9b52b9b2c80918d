"""The inspector, which shows one step in plain words, with its raw data a click away."""

from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from components.conversation.state import MEMORY, OUTBOX, SAMPLE_DATABASE, TOOLS, OpenConversation
from components.conversation.timeline import heading_html, shown_entry
from components.inspector.agent_tools import show_agent_tools
from components.inspector.call_details import happened_html, show_call
from components.inspector.check_details import show_check
from components.inspector.diagram import diagram_html
from components.inspector.memory import show_memory
from components.inspector.model_details import show_model_call
from components.inspector.opinion_details import show_opinion
from components.inspector.passage import is_passage, show_passage
from components.inspector.what_if import show_what_if
from components.widgets.safe_text import note_html
from components.widgets.sample_data import show_outbox, show_sample_database
from toolglass.agent.agents import Agent
from toolglass.conversation.log import Log
from toolglass.conversation.timeline import CallEntry, CheckEntry, Entry, ModelEntry


def show_inspector(conversation: OpenConversation, agent: Agent, entry: Entry | None) -> DeltaGenerator | None:
    """Show what is selected, or by default a chat's memory or an agent's latest step.

    While it follows a run, return the container for the live updates.
    """
    selected = conversation.selected
    is_memory = selected == MEMORY or (agent.is_chat and not selected)
    # On a phone it stays out of the way until something is tapped: see style.css.
    key = f"inspector-{'opened' if selected else 'following'}"
    with st.container(border=True, key=key, gap="xsmall"):
        if selected:
            is_usual = is_memory == agent.is_chat and (selected != TOOLS or not conversation.turns)
            with st.container(key="close-on-phone" if is_usual else "close", horizontal_alignment="right"):
                is_preview = selected == TOOLS and (agent.added or agent.added_documents) and not conversation.turns
                label, icon = ("Ask about it", "chat_bubble") if is_preview else ("Close", "close")
                st.button(label, icon=f":material/{icon}:", type="tertiary", on_click=conversation.select, args=(None,))
        if is_memory:
            show_memory(conversation, agent)
        elif conversation.is_running and not selected:
            return st.container()
        elif is_passage(selected):
            show_passage(conversation)
        elif entry:
            show_step(conversation, agent, entry)
        elif selected == SAMPLE_DATABASE:
            show_sample_database()
        elif selected == OUTBOX:
            show_outbox()
        elif opinion := _selected(conversation, "opinion", conversation.opinions):
            st.subheader("A model's opinion", anchor=False)
            show_opinion(opinion)
        elif aside := _selected(conversation, "aside", conversation.asides):
            st.subheader("Without memory", anchor=False)
            show_model_call(aside, aside.turns[0].model_calls[-1])
        else:
            if selected != TOOLS:
                st.html(diagram_html(conversation))
            show_agent_tools(conversation, agent)
    return None


def show_step(conversation: OpenConversation, agent: Agent, entry: Entry | None) -> None:
    if entry and conversation.log:
        show_entry(conversation.log, entry, conversation, above="" if agent.is_chat else diagram_html(conversation))


def live_html(conversation: OpenConversation) -> str:
    """Render the diagram and the current step of a run in progress."""
    entry, details = shown_entry(conversation, follows=True), note_html("Each step will appear here as it happens.")
    if entry and conversation.log:
        details = heading_html(entry) + (happened_html(conversation.log, entry) if isinstance(entry, CallEntry) else "")
    return diagram_html(conversation) + details


def show_entry(log: Log, entry: Entry, conversation: OpenConversation | None = None, above: str = "") -> None:
    st.html(above + heading_html(entry))
    if isinstance(entry, CallEntry):
        can_fork = conversation and not conversation.is_running
        show_call(log, entry, partial(show_what_if, conversation, log, entry) if conversation and can_fork else None)
    elif isinstance(entry, ModelEntry):
        show_model_call(log, entry.step)
    elif isinstance(entry, CheckEntry):
        show_check(log, entry)


def _selected(conversation: OpenConversation, name: str, logs: dict[int, Log]) -> Log | None:
    return next((each for seq, each in logs.items() if conversation.selected == f"{name}-{seq}"), None)
