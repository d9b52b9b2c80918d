"""The box to ask in, with its attachments."""

from functools import partial
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator
from streamlit.runtime.uploaded_file_manager import UploadedFile

from components.agents.choice import add_files
from components.conversation.actions import show_stop_button, start
from components.conversation.model_notice import model_notice_html
from components.conversation.state import OpenConversation
from components.conversation_page.agent_actions import agent_actions_html
from components.runtime.services import engine, store, timezone
from components.widgets.clicks import when_pressed
from components.widgets.files import Dropped, replacement_notice, show_indexing, start_reading
from components.widgets.key_request import show_key_request
from components.widgets.problems import attempt, show_notice, show_refusal
from components.widgets.reading import PendingFiles, finish_when_read, show_pending_files
from components.widgets.removing import remove_once
from components.widgets.safe_text import literal
from toolglass.agent.agents import Agent
from toolglass.conversation.pictures import with_pictures_loaded
from toolglass.conversation.steps import Attachment
from toolglass.documents.document import MAX_FILE_MEGABYTES
from toolglass.files import Reading, becomes_a_tool
from toolglass.text import shorten


def show_question_box(conversation: OpenConversation, agent: Agent) -> DeltaGenerator | None:
    """Show the question box, and return the Stop button's slot if there is one."""
    key, choice = f"question_{agent.kind}", engine().models.choice(store(), agent.model)
    _return_refused_question(conversation, key)
    with st.bottom, st.container(gap="xsmall", key="ask"):
        with st.container(gap="xsmall"):
            show_refusal(conversation)
            show_notice(conversation)
            _show_waiting_attachments(conversation)
            show_pending_files(conversation)
            show_indexing(() if conversation.is_running else agent.documents)
            show_key_request(conversation, choice)
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            st.chat_input(
                "Ask a question",
                key=key,
                disabled=conversation.pending is not None,
                accept_file="multiple",
                max_upload_size=MAX_FILE_MEGABYTES,
                on_submit=lambda: ask_question(conversation, st.session_state[key].text, st.session_state[key].files),
            )
            stop = show_stop_button(conversation)
        actions = agent_actions_html(conversation, agent)
        st.html(f'<div class="tg-under">{model_notice_html(choice, agent.model)}<div>{actions}</div></div>')
        when_pressed("settings", lambda _: conversation.leave_for("pages/settings.py"))
    return stop


def _return_refused_question(conversation: OpenConversation, key: str) -> None:
    if conversation.refused:
        st.session_state[key], conversation.refused = conversation.refused, ""
    # Where a model's limit is unknown, only the provider can refuse a question, after it has left the box.
    turn = conversation.turns[-1] if conversation.turns else None
    if conversation.log and turn and turn.was_too_long and st.session_state.get("returned_at") != turn.last.at:
        st.session_state[key], st.session_state.returned_at = turn.question.text, turn.last.at
        conversation.attachments = list(with_pictures_loaded(conversation.log, turn.question.attachments))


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
                    on_click=remove_once,
                    args=(attachment, conversation.attachments),
                )


def ask_question(conversation: OpenConversation, text: str, files: list[UploadedFile]) -> None:
    """Ask a question once its files have been read. If that is stopped, the question goes back into the box."""

    def keep_what_was_read() -> None:
        conversation.refused = text
        _attach_all(conversation, [each for each in readings if not each.future.cancelled()])

    if conversation.pending:
        conversation.problem, conversation.refused = "A file is still being read. Wait for it, or press Stop.", text
        return
    readings = [_start_reading(conversation, file) for file in files]
    ask = partial(_ask, conversation, text, readings)
    if readings:
        finish_when_read(conversation, PendingFiles(readings, ask, keep_what_was_read))
    else:
        ask()


def _ask(conversation: OpenConversation, text: str, readings: list[Reading[Any]]) -> None:
    with conversation.asking:
        if not (attempt(conversation, conversation.catch_up) and _attach_and_ask(conversation, text, readings)):
            conversation.refused = text


def _attach_and_ask(conversation: OpenConversation, text: str, readings: list[Reading[Any]]) -> bool:
    if not _attach_all(conversation, readings) or (readings and not (text.strip() or conversation.attachments)):
        return False
    agent = conversation.agent
    assert agent
    ask = partial(engine().turns.ask, store(), agent, text, conversation.log, timezone(), conversation.attachments)
    if is_asked := start(conversation, ask):
        conversation.attachments = []
    return is_asked


def _start_reading(conversation: OpenConversation, file: UploadedFile) -> Reading[Any]:
    if conversation.agent and becomes_a_tool(file.name, is_chat=conversation.agent.is_chat):
        return start_reading(file, conversation.agent.name)
    return engine().files.read_attachment(file.name, file.getvalue(), store().visitor)


def _attach_all(conversation: OpenConversation, readings: list[Reading[Any]]) -> bool:
    # Every file is tried, so that those which can be read stay attached.
    problems = []
    for reading in readings:
        if not attempt(conversation, partial(_attach, conversation, reading)):
            problems.append(conversation.problem or "")
    if problems:
        conversation.problem = " ".join(dict.fromkeys(problems))
    return not problems


def _attach(conversation: OpenConversation, reading: Reading[Any]) -> None:
    if isinstance(result := reading.result(), Attachment):
        conversation.attachments.append(result)
    else:
        add_files(conversation, Dropped(result.tool_ids))
        if result.is_replacement:
            conversation.notice = replacement_notice(reading.name)
