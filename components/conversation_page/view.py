"""A conversation with an agent: the transcript, the inspector beside it, and the box to ask in."""

from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from components.agents.choice import show_agent_choice, show_drop
from components.conversation.changed_settings import keep_changed_settings
from components.conversation.live import View, watch
from components.conversation.model_notice import show_download_notice, warm_model
from components.conversation.state import MEMORY, TOOLS, OpenConversation
from components.conversation.timeline import shown_entry
from components.conversation.transcript import Unfinished, show_transcript
from components.conversation.turns import reply_html
from components.conversation_page.question_box import ask_question, show_question_box
from components.guests.publish import show_publish_dialog
from components.inspector.panel import live_html, show_inspector, show_step
from components.widgets.safe_text import literal
from toolglass.agent.agents import Agent
from toolglass.conversation.log import Log
from toolglass.conversation.turns import Turn


def show_conversation(conversation: OpenConversation, heading: str, introduction: str) -> None:
    keep_changed_settings(conversation)
    agent = conversation.agent
    assert agent
    stop = show_question_box(conversation, agent)
    log, entry = conversation.log, shown_entry(conversation, follows=not agent.is_chat)
    transcript, inspector = st.columns([3, 2] if agent.is_chat else [11, 9], gap="medium")
    unfinished = []
    with transcript:
        # The transcript and the welcome use different positions, so that neither shows the other's stale elements.
        if log and log.turns:
            st.empty()
            # The real height is in style.css.
            with st.container(height=500, border=False, gap=None, key=f"transcript-{log.id}"):
                unfinished = show_transcript(conversation, log, agent, entry.key if entry else None)
        else:
            with st.container(key="welcome"):
                _show_welcome(conversation, agent, heading, introduction)
    with inspector:
        following = show_inspector(conversation, agent, entry)
    if not agent.is_chat:
        show_publish_dialog(agent, conversation.kind)
    if not conversation.is_running:
        warm_model(agent)
    if log and unfinished:
        _watch(conversation, log, agent, unfinished, following, stop)


def _watch(
    conversation: OpenConversation,
    log: Log,
    agent: Agent,
    unfinished: Unfinished,
    following: DeltaGenerator | None,
    stop: DeltaGenerator | None,
) -> None:
    def reply(turn: Turn) -> str:
        entry = shown_entry(conversation, follows=not agent.is_chat)
        return reply_html(conversation, log, turn, agent, entry.key if entry else None)

    def finish(slots: list[DeltaGenerator]) -> bool:
        if not (following and stop and len(unfinished) == 1 and unfinished[0][0].status == "done"):
            return False
        conversation.is_running = False
        slots[0].html(reply(unfinished[0][0]))
        stop.empty()
        with slots[1].container(gap="xsmall"):
            show_step(conversation, agent, shown_entry(conversation, follows=True))
        return True

    logs = [each for _, _, running in unfinished for each in running]
    views: list[View] = [(place, partial(reply, turn)) for turn, place, _ in unfinished]
    views += [(following, partial(live_html, conversation))] if following else []
    # A step that was opened while it ran must get its result.
    watch(logs, views, ends_at_a_step=conversation.selected not in (None, MEMORY, TOOLS), finish=finish)


def _show_welcome(conversation: OpenConversation, agent: Agent, heading: str, introduction: str) -> None:
    with st.container(gap=None):
        st.title(heading, anchor=False)
        st.write(introduction)
    if not agent.is_chat:
        show_agent_choice(conversation, agent)
    _show_examples(conversation, agent)
    if not agent.is_chat:
        show_drop(conversation, agent)
    show_download_notice()
    if not (agent.is_chat or agent.added or agent.added_documents):
        st.page_link("pages/replay.py", label="Or watch a recording of a real run", icon=":material/play_circle:")


def _show_examples(conversation: OpenConversation, agent: Agent) -> None:
    def ask_example() -> None:
        example, st.session_state.example = st.session_state.example, None
        if example:
            ask_question(conversation, example, [])

    if examples := agent.offered_examples:
        st.pills("Try one", examples, format_func=literal, key="example", on_change=ask_example, wrap=True)
