"""A conversation with an agent: the transcript, the inspector beside it, and the box to ask in."""

from functools import partial

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from components.actions import attempt, show_refusal, show_stop_button, start
from components.agents.choice import add_sheet, show_agent_choice, show_sheet_drop
from components.inspector import show_inspector
from components.key_request import show_key_request
from components.model_notice import show_download_notice, show_model_notice, warm_model
from components.opened import MEMORY, TOOLS, OpenConversation
from components.services import engine, store, timezone
from components.transcript import show_transcript
from components.untrusted import literal
from toolglass.agent.agents import Agent
from toolglass.documents.document import MAX_FILE_MEGABYTES, SPREADSHEETS
from toolglass.text import shorten


def show_conversation(conversation: OpenConversation, heading: str, introduction: str) -> None:
    agent = conversation.agent
    assert agent
    # Drawn first, as the transcript of a running turn may start the script again.
    _show_question_box(conversation, agent)

    with st.container(key="panes"):
        transcript, inspector = st.columns([3, 2] if agent.is_chat else [11, 9], gap="medium")
    with transcript:
        if conversation.log and conversation.turns:
            # The real height is in style.css. A new key for each question scrolls back down to the newest.
            key = f"transcript-{conversation.log.id}-{len(conversation.turns)}"
            with st.container(height=500, border=False, autoscroll=True, key=key):
                show_transcript(conversation, conversation.log, agent)
        else:
            with st.container(key="welcome"):
                _show_welcome(conversation, agent, heading, introduction)
    with inspector:
        show_inspector(conversation, agent)
    warm_model(agent)


def _show_welcome(conversation: OpenConversation, agent: Agent, heading: str, introduction: str) -> None:
    with st.container(gap=None):
        st.title(heading, anchor=False)
        st.write(introduction)
    if not agent.is_chat:
        show_agent_choice(conversation, agent)
    _show_examples(conversation, agent)
    if not agent.is_chat:
        show_sheet_drop(conversation)
    show_download_notice()
    if not agent.is_chat:
        st.page_link("pages/replay.py", label="Or watch a recording of a real run", icon=":material/play_circle:")


def _show_examples(conversation: OpenConversation, agent: Agent) -> None:
    def ask_example() -> None:
        example, st.session_state.example = st.session_state.example, None
        if example:
            _ask(conversation, example, [])

    if examples := agent.examples or [each for tool in agent.tools if tool.made_id for each in tool.examples][:3]:
        st.pills("Try one", examples, format_func=literal, key="example", on_change=ask_example, wrap=True)


def _show_question_box(conversation: OpenConversation, agent: Agent) -> None:
    key = f"question_{agent.kind}"
    _return_question_that_was_too_long(conversation, key)
    with st.bottom, st.container(gap="xsmall", key="ask"):
        with st.container(gap="xsmall"):
            show_refusal(conversation)
            if conversation.notice:
                st.info(literal(conversation.notice), icon=":material/info:")
                conversation.notice = None
            _show_waiting_attachments(conversation)
            show_key_request(conversation, engine().models.choice(store(), agent.model))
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
            show_model_notice(agent.model)
            panels = [("Tools", "handyman", TOOLS)] * (not agent.is_chat) + [("Memory", "neurology", MEMORY)]
            for label, icon, panel in panels:
                name = f"{panel}-on-phone" if agent.is_chat else panel
                st.button(
                    label, name, icon=f":material/{icon}:", type="tertiary", on_click=conversation.select, args=(panel,)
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
    # Every file is tried, so that those which can be read stay attached.
    are_read = [attempt(conversation, partial(_attach, conversation, file)) for file in files]
    agent = conversation.agent
    assert agent
    if files and not (text.strip() or conversation.attachments):
        return
    ask = partial(engine().ask, store(), agent, text, conversation.log, timezone(), conversation.attachments)
    if all(are_read) and start(conversation, ask):
        conversation.attachments = []
    else:
        st.session_state[f"question_{agent.kind}"] = text


def _attach(conversation: OpenConversation, file: UploadedFile) -> None:
    if conversation.agent and not conversation.agent.is_chat and file.name.lower().endswith(SPREADSHEETS):
        add_sheet(conversation, file)
        return
    with st.spinner(f"Reading {literal(file.name)}…"):
        conversation.attachments.append(engine().attachment(file.name, file.getvalue()))
