"""What the buttons of a turn do."""

from collections.abc import Callable
from contextlib import suppress

import streamlit as st

from components.conversation.actions import start
from components.conversation.state import OpenConversation
from components.runtime.services import engine, roster
from components.widgets.clicks import when_pressed
from components.widgets.problems import attempt
from components.widgets.safe_text import literal
from components.widgets.sheets import take_other_reading
from toolglass.agent.agents import Agent
from toolglass.conversation.log import Log
from toolglass.conversation.steps import Attachment, ToolResult
from toolglass.conversation.turns import Turn
from toolglass.review.index import run_id
from toolglass.storage.store import Busy


def handle_turn_actions(conversation: OpenConversation, log: Log, agent: Agent) -> None:
    """Register the handlers of the buttons under each turn."""

    def on(action: str, act: Callable[[Turn, str], object]) -> None:
        def handle(value: str) -> None:
            seq, _, rest = value.partition(" ")
            # A button of a conversation that has since been left does nothing.
            if conversation.log is not log:
                return
            turn = next((each for each in log.turns if str(each.seq) == seq), None)
            if turn:
                attempt(conversation, lambda: act(turn, rest))

        when_pressed(action, handle)

    def remove_aside(turn: Turn, _: str) -> None:
        if aside := conversation.asides.get(turn.seq):
            log.store.delete(aside.id)

    def remove_opinion(turn: Turn, _: str) -> None:
        engine().opinions.remove(log, turn)
        if conversation.selected == f"opinion-{turn.seq}":
            conversation.select(None)

    def ask_with_other_reading(turn: Turn, value: str) -> None:
        digest, _, index = value.partition(" ")
        if any(isinstance(step, ToolResult) and step.artifact == digest for step in turn.steps.values()):
            take_other_reading(log.blob(digest), index)
            conversation.agent = roster().up_to_date(conversation.agent or agent)
            ask_in_fork(conversation, log, turn, turn.question.text)

    def retry() -> None:
        conversation.select(None)
        # A second click, or another tab, has already done it.
        with suppress(Busy):
            engine().turns.retry(log, agent)

    when_pressed("select", conversation.select)
    when_pressed("retry", lambda _: attempt(conversation, retry))
    when_pressed("recording", lambda _: conversation.leave_for("pages/replay.py"))
    on("other-reading", ask_with_other_reading)
    on("edit", lambda turn, _: conversation.edit(turn.seq))
    on("regenerate", lambda turn, _: ask_in_fork(conversation, log, turn, turn.question.text))
    on("review", lambda turn, _: conversation.leave_for("pages/review.py", run=run_id(log.id, turn.seq)))
    on("save-test", lambda turn, _: conversation.leave_for("pages/tests.py", save=run_id(log.id, turn.seq)))
    on("without-memory", lambda turn, _: engine().turns.ask_without_memory(log, turn, agent))
    on("remove-aside", remove_aside)
    on("opinion", lambda turn, _: engine().opinions.start(log, turn))
    on("stop-opinion", lambda turn, _: engine().opinions.stop(log, turn))
    on("remove-opinion", remove_opinion)


def show_editing(conversation: OpenConversation, log: Log, turn: Turn) -> None:
    key = f"edited-{log.id}-{turn.seq}"

    def ask() -> None:
        kept = [each for place, each in enumerate(turn.question.attachments) if st.session_state[f"{key}-{place}"]]
        ask_in_fork(conversation, log, turn, st.session_state[key], kept)

    with st.form(f"editing-{turn.seq}"):
        st.text_area("Your question", turn.question.text, key=key, height="content", label_visibility="collapsed")
        for place, attachment in enumerate(turn.question.attachments):
            st.checkbox(f"Keep {literal(attachment.name)}", True, key=f"{key}-{place}")
        with st.container(horizontal=True, vertical_alignment="center"):
            st.form_submit_button("Ask", type="primary", on_click=ask)
            st.form_submit_button("Cancel", on_click=conversation.edit, args=(None,))
            st.caption("This makes a fork. The original stays.")


def ask_in_fork(
    conversation: OpenConversation, log: Log, turn: Turn, text: str, attachments: list[Attachment] | None = None
) -> None:
    # A double click must not make two forks.
    if (agent := conversation.agent) and conversation.log is log:
        start(conversation, lambda: engine().turns.ask_in_fork(log, turn, agent, text, attachments))
