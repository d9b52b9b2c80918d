"""What can be done with a turn: copy, regenerate, edit, see what the model knew, and ask again without memory."""

from collections.abc import Callable
from urllib.parse import quote

import streamlit as st

from components.actions import attempting, start
from components.opened import OpenConversation
from components.review.addresses import run_id
from components.services import engine
from components.untrusted import literal
from toolglass.agent.agents import Agent
from toolglass.conversation.log import Log
from toolglass.conversation.steps import Attachment
from toolglass.conversation.turns import Turn

COPY_BUTTON = '<button class="tg-copy" data-text="{}"><i aria-hidden="true">content_copy</i><span>Copy</span></button>'


def show_turn_actions(conversation: OpenConversation, log: Log, turn: Turn, agent: Agent, has_aside: bool) -> None:
    def button(label: str, icon: str, action: Callable[[], None]) -> None:
        st.button(label, icon=f":material/{icon}:", type="tertiary", key=f"{icon}-{turn.seq}", on_click=action)

    with st.container(horizontal=True, vertical_alignment="center", key=f"actions-{turn.seq}"):
        if turn.answer:
            st.html(COPY_BUTTON.format(quote(turn.answer)), width="content")
        button("Regenerate", "refresh", lambda: ask_in_fork(conversation, log, turn, turn.question.text))
        button("Edit", "edit", lambda: conversation.edit(turn.seq))
        if replies := [seq for seq, step in turn.steps.items() if step in turn.model_calls[-1:]]:
            button("What it knew", "visibility", lambda: conversation.select(str(replies[-1])))
        if turn.calls:
            st.page_link(
                "pages/review.py",
                label="Review",
                icon=":material/fact_check:",
                query_params={"run": run_id(log.id, turn.seq)},
            )
        if turn.status == "done" and not has_aside and (_had_memory(log, turn) or agent.keeps_facts):
            ask_again = attempting(conversation, lambda: engine().ask_without_memory(log, turn, agent))
            button("Ask again without memory", "compare", ask_again)


def _had_memory(log: Log, turn: Turn) -> bool:
    keeps = log.blob(turn.question.definition).get("memory", {}).get("keeps")
    return turn.seq > 0 and keeps != "none"


def show_editing(conversation: OpenConversation, log: Log, turn: Turn) -> None:
    key = f"edited-{log.id}-{turn.seq}"

    def ask() -> None:
        kept = [each for place, each in enumerate(turn.question.attachments) if st.session_state[f"{key}-{place}"]]
        ask_in_fork(conversation, log, turn, st.session_state[key], kept)

    with st.form(f"editing-{turn.seq}", border=False):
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
        start(conversation, lambda: engine().ask_in_fork(log, turn, agent, text, attachments))
