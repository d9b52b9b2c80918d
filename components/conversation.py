"""A conversation with an agent: the transcript, the inspector beside it, and the box to ask in."""

from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator
from streamlit.runtime.uploaded_file_manager import UploadedFile

from components.actions import attempt, show_refusal, show_stop_button, start
from components.agents.choice import add_sheet, show_agent_choice, show_sheet_drop
from components.clicks import button_html, icon_html, when_pressed
from components.inspector import live_html, show_inspector, show_step
from components.key_request import show_key_request
from components.live import View, watch
from components.model_notice import model_notice_html, show_download_notice, warm_model
from components.opened import MEMORY, TOOLS, OpenConversation
from components.services import engine, store, timezone
from components.steps import shown_entry
from components.transcript import Unfinished, show_transcript
from components.turns import reply_html
from components.untrusted import literal
from toolglass.agent.agents import Agent
from toolglass.conversation.log import Log
from toolglass.conversation.turns import Turn
from toolglass.documents.document import MAX_FILE_MEGABYTES, SPREADSHEETS
from toolglass.text import shorten


def show_conversation(conversation: OpenConversation, heading: str, introduction: str) -> None:
    agent = conversation.agent
    assert agent
    stop = _show_question_box(conversation, agent)
    log, entry = conversation.log, shown_entry(conversation, follows=not agent.is_chat)
    transcript, inspector = st.columns([3, 2] if agent.is_chat else [11, 9], gap="medium")
    unfinished = []
    with transcript:
        # Each has a place of its own, so that nothing of the one lingers in the other.
        if log and log.turns:
            st.empty()
            # The real height is in style.css. A new key for each question scrolls back down to the newest.
            with st.container(height=500, border=False, gap=None, key=f"transcript-{log.id}-{len(log.turns)}"):
                unfinished = show_transcript(conversation, log, agent, entry.key if entry else None)
        else:
            with st.container(key="welcome"):
                _show_welcome(conversation, agent, heading, introduction)
    with inspector:
        following = show_inspector(conversation, agent, entry)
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

    logs = [log if conversation.is_live(turn) else conversation.asides[turn.seq] for turn, _ in unfinished]
    views: list[View] = [(place, partial(reply, turn)) for turn, place in unfinished]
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
        show_sheet_drop(conversation)
    show_download_notice()
    if not (agent.is_chat or agent.added):
        st.page_link("pages/replay.py", label="Or watch a recording of a real run", icon=":material/play_circle:")


def _show_examples(conversation: OpenConversation, agent: Agent) -> None:
    def ask_example() -> None:
        example, st.session_state.example = st.session_state.example, None
        if example:
            _ask(conversation, example, [])

    if examples := agent.examples or [each for tool in agent.tools if tool.made_id for each in tool.examples[:2]][:4]:
        st.pills("Try one", examples, format_func=literal, key="example", on_change=ask_example, wrap=True)


def _show_question_box(conversation: OpenConversation, agent: Agent) -> DeltaGenerator | None:
    """It gives the place of the Stop button, if there is one."""
    key, choice = f"question_{agent.kind}", engine().models.choice(store(), agent.model)
    _return_refused_question(conversation, key)
    with st.bottom, st.container(gap="xsmall", key="ask"):
        with st.container(gap="xsmall"):
            show_refusal(conversation)
            if conversation.notice:
                st.info(literal(conversation.notice), icon=":material/info:")
                conversation.notice = None
            _show_waiting_attachments(conversation)
            show_key_request(conversation, choice)
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            st.chat_input(
                "Ask a question",
                key=key,
                accept_file="multiple",
                max_upload_size=MAX_FILE_MEGABYTES,
                on_submit=lambda: _ask(conversation, st.session_state[key].text, st.session_state[key].files),
            )
            stop = show_stop_button(conversation)
        panels = [("Tools", "handyman", TOOLS)] * (not agent.is_chat) + [("Memory", "neurology", MEMORY)]
        buttons = (
            button_html(icon_html(icon) + label, "select", panel, "tg-on-phone" * agent.is_chat)
            for label, icon, panel in panels
        )
        st.html(f'<div class="tg-under">{model_notice_html(choice, agent.model)}<span>{"".join(buttons)}</span></div>')
        when_pressed("select", conversation.select)
        when_pressed("settings", lambda _: conversation.leave_for("pages/settings.py"))
    return stop


def _return_refused_question(conversation: OpenConversation, key: str) -> None:
    if conversation.refused:
        st.session_state[key], conversation.refused = conversation.refused, ""
    # Where a model's limit is unknown, only the provider can refuse a question, after it has left the box.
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
    with conversation.asking:
        if not (attempt(conversation, conversation.catch_up) and _attach_and_ask(conversation, text, files)):
            conversation.refused = text


def _attach_and_ask(conversation: OpenConversation, text: str, files: list[UploadedFile]) -> bool:
    # Every file is tried, so that those which can be read stay attached.
    are_read = [attempt(conversation, partial(_attach, conversation, file)) for file in files]
    agent = conversation.agent
    assert agent
    if not all(are_read) or (files and not (text.strip() or conversation.attachments)):
        return False
    ask = partial(engine().ask, store(), agent, text, conversation.log, timezone(), conversation.attachments)
    if is_asked := start(conversation, ask):
        conversation.attachments = []
    return is_asked


def _attach(conversation: OpenConversation, file: UploadedFile) -> None:
    if conversation.agent and not conversation.agent.is_chat and file.name.lower().endswith(SPREADSHEETS):
        add_sheet(conversation, file)
        return
    with st.spinner(f"Reading {literal(file.name)}…"):
        conversation.attachments.append(engine().attachment(file.name, file.getvalue()))
