"""A conversation with an agent: the transcript, the inspector beside it, and the box to ask in."""

from functools import partial

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from components.actions import attempt, show_refusal, show_stop_button, start
from components.history import show_history
from components.inspector import show_inspector
from components.model_notice import show_download_notice, show_model_notice, warm_model
from components.opened import MEMORY, OpenConversation, open_conversation
from components.services import engine, store
from components.transcript import show_transcript
from components.untrusted import literal
from toolglass.agent.agents import Agent
from toolglass.documents.document import MAX_FILE_MEGABYTES
from toolglass.text import shorten


def show_conversation(agents: list[Agent], heading: str, introduction: str) -> None:
    conversation = open_conversation(agents[0].kind, agents[0])
    agent = conversation.agent or agents[0]
    show_history(conversation, "conversation")
    # Drawn first, as the transcript of a running turn may start the script again.
    _show_question_box(conversation, agent)

    with st.container(key="panes"):
        transcript, inspector = st.columns([11, 9] if agent.tools else [3, 2], gap="medium")
    with transcript:
        if conversation.log and conversation.turns:
            # The real height is in style.css. A new key for each question scrolls back down to the newest.
            key = f"transcript-{conversation.log.id}-{len(conversation.turns)}"
            with st.container(height=500, border=False, autoscroll=True, key=key):
                show_transcript(conversation, conversation.log, agent)
        else:
            st.title(heading, anchor=False)
            st.write(introduction)
            if len(agents) > 1:
                _show_agents(conversation, agent, agents)
            _show_examples(conversation, agent)
            show_download_notice()
    with inspector:
        show_inspector(conversation, agent)
    warm_model(agent)


def _show_agents(conversation: OpenConversation, agent: Agent, agents: list[Agent]) -> None:
    by_title = {each.title: each for each in agents}
    st.session_state.agent = agent.title
    st.segmented_control(
        "Agent",
        list(by_title),
        key="agent",
        required=True,
        on_change=lambda: conversation.use(by_title[st.session_state.agent]),
    )


def _show_examples(conversation: OpenConversation, agent: Agent) -> None:
    def ask_example() -> None:
        example, st.session_state.example = st.session_state.example, None
        if example:
            _ask(conversation, example, [])

    st.pills("Try one", agent.examples, format_func=literal, key="example", on_change=ask_example, wrap=True)


def _show_question_box(conversation: OpenConversation, agent: Agent) -> None:
    key = f"question_{agent.kind}"
    _return_question_that_was_too_long(conversation, key)
    with st.bottom, st.container(gap="xsmall", key="ask"):
        with st.container(gap="xsmall"):
            show_refusal(conversation)
            _show_waiting_attachments(conversation)
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            st.chat_input(
                "Ask a question",
                key=key,
                accept_file="multiple",
                max_upload_size=MAX_FILE_MEGABYTES,
                on_submit=lambda: _ask(conversation, st.session_state[key].text, st.session_state[key].files),
            )
            show_stop_button(conversation)
        with st.container(horizontal=True, vertical_alignment="center", wrap=False, key="under-the-box"):
            show_model_notice()
            st.button(
                "Memory",
                icon=":material/neurology:",
                type="tertiary",
                key="memory" if agent.tools else "memory-on-phone",
                on_click=conversation.select,
                args=(MEMORY,),
            )


def _return_question_that_was_too_long(conversation: OpenConversation, key: str) -> None:
    """Where a model's limit is unknown, only the provider can refuse a question, after it has left the box."""
    turn = conversation.turns[-1] if conversation.turns else None
    if turn and turn.was_too_long and st.session_state.get("returned_at") != turn.last.at:
        st.session_state[key], st.session_state.returned_at = turn.question.text, turn.last.at
        conversation.attachments = list(turn.question.attachments)


def _show_waiting_attachments(conversation: OpenConversation) -> None:
    if conversation.attachments:
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            st.caption("Still attached:", width="content")
            for place, attachment in enumerate(conversation.attachments):
                label = f"Remove {literal(shorten(attachment.name, 40))}"
                st.button(
                    label,
                    icon=":material/close:",
                    key=f"attached-{place}",
                    on_click=conversation.attachments.remove,
                    args=(attachment,),
                )


def _ask(conversation: OpenConversation, text: str, files: list[UploadedFile]) -> None:
    if conversation.log and conversation.log.refresh():
        conversation.follow_settings()
    agent, timezone = conversation.agent, st.context.timezone or "UTC"
    assert agent
    # Every file is tried, so that those which can be read stay attached.
    are_read = [attempt(conversation, partial(_attach, conversation, file)) for file in files]
    ask = partial(engine().ask, store(), agent, text, conversation.log, timezone, conversation.attachments)
    if all(are_read) and start(conversation, ask):
        conversation.attachments = []
    else:
        st.session_state[f"question_{agent.kind}"] = text


def _attach(conversation: OpenConversation, file: UploadedFile) -> None:
    with st.spinner(f"Reading {literal(file.name)}…"):
        conversation.attachments.append(engine().attachment(file.name, file.getvalue()))
