"""The card on which a waiting call is approved, edited or declined."""

from collections.abc import Callable

import streamlit as st

from components.conversation.state import OpenConversation
from components.runtime.services import engine
from components.widgets.input_form import show_input_form
from components.widgets.problems import attempt
from components.widgets.safe_text import literal, show_text
from components.widgets.values import inputs_html
from toolglass.agent.agents import Agent
from toolglass.agent.approval import MAX_REASON_CHARACTERS
from toolglass.conversation.log import Log
from toolglass.conversation.steps import ApprovalAsked, Decision
from toolglass.conversation.timeline import CallEntry
from toolglass.conversation.turns import Turn
from toolglass.exact_json import exact_json, parse_arguments
from toolglass.storage.store import Busy
from toolglass.text import counted


def show_approval(conversation: OpenConversation, log: Log, turn: Turn, entry: CallEntry, agent: Agent) -> None:
    call, asked, tool = entry.call, turn.step_for(entry.call, ApprovalAsked), entry.tool
    assert asked and tool

    def decide(is_approved: bool, arguments: str | None = None, reason: str = "") -> None:
        decision = Decision(call=call.id, is_approved=is_approved, arguments=arguments, reason=reason)
        if attempt(conversation, lambda: _decide(log, agent, decision)):
            conversation.selected = None
        st.rerun()

    others = len(turn.waiting_calls) - 1
    mode_key = f"deciding-{call.id}"
    with st.container(border=True, gap="xsmall", key=f"approval-{call.id}"):
        st.markdown(
            " ".join(
                [
                    ":orange-badge[:material/pan_tool: May it do this?]",
                    *(f":gray-badge[{each}]" for each in entry.labels),
                ]
            )
        )
        show_text(asked.sentence, "tg-sentence")
        st.caption(literal(asked.reason + (f" It sends the inputs to {tool.sends_to}." if tool.sends_to else "")))
        mode, given = st.session_state.get(mode_key), parse_arguments(entry.arguments)
        if mode == "edit":
            edited = show_input_form(tool.parameters, f"edit-{call.id}", given)
        elif given:
            st.html(inputs_html(entry.arguments))
        if mode == "decline":
            _show_declining(call.id, mode_key, lambda reason: decide(False, reason=reason))
        else:
            with st.container(horizontal=True, gap="xsmall", key=f"once-{call.id}"):
                if st.button("Approve with these inputs" if mode else "Approve", f"approve-{call.id}", type="primary"):
                    decide(True, exact_json(edited) if mode and edited != given else None)
                for label, other in ({"Back": None} if mode else {"Edit first": "edit", "Decline…": "decline"}).items():
                    if other != "edit" or tool.inputs:
                        change = {mode_key: other}
                        st.button(label, f"{label}-{call.id}", on_click=st.session_state.update, args=(change,))
        if others:
            st.caption(f"After this one, you decide on {counted(others, 'more call')}.")


def _show_declining(call_id: str, mode_key: str, decline: Callable[[str], None]) -> None:
    """Ask for the reason for declining. It is a form, so that Enter in the box submits it."""
    with st.form(f"declining-{call_id}", border=False):
        why = "Why? The model will be told (optional)"
        reason = st.text_input(why, key=f"why-{call_id}", max_chars=MAX_REASON_CHARACTERS)
        with st.container(horizontal=True, gap="xsmall", key=f"once-{call_id}"):
            if st.form_submit_button("Decline", type="primary"):
                decline(reason)
            st.form_submit_button("Back", on_click=st.session_state.update, args=({mode_key: None},))


def _decide(log: Log, agent: Agent, decision: Decision) -> None:
    try:
        engine().turns.decide(log, agent, decision)
    except Busy:
        log.refresh()
        if any(call.id == decision.call for call in log.turns[-1].waiting_calls):
            raise
