"""The card on which a waiting call is approved, edited or declined."""

from collections.abc import Callable

import streamlit as st

from components.conversation.answer_check import origins_html
from components.conversation.state import OpenConversation
from components.runtime.services import engine
from components.widgets.clicks import button_html
from components.widgets.input_form import show_input_form
from components.widgets.passages import passage_key
from components.widgets.problems import attempt
from components.widgets.safe_text import escaped, literal, show_text, table_html
from toolglass.agent.agents import Agent
from toolglass.agent.approval import MAX_REASON_CHARACTERS, defaults_used
from toolglass.conversation.log import Log
from toolglass.conversation.results import ASKED_INSTEAD
from toolglass.conversation.steps import ApprovalAsked, Decision
from toolglass.conversation.timeline import CallEntry
from toolglass.conversation.turns import Turn
from toolglass.exact_json import exact_json, parse_arguments
from toolglass.knowledge.found import passages_of
from toolglass.storage.store import Busy
from toolglass.text import counted, shorten
from toolglass.tools.artifacts import input_rows
from toolglass.tools.function import Arguments

ALLOW = "Allow this tool for this conversation"
RULE_CHARACTERS = 240


def show_approval(conversation: OpenConversation, log: Log, turn: Turn, entry: CallEntry, agent: Agent) -> None:
    call, asked, tool = entry.call, turn.step_for(entry.call, ApprovalAsked), entry.tool
    assert asked and tool

    def decide(is_approved: bool, arguments: str | None = None, reason: str = "", allows_tool: bool = False) -> None:
        decision = Decision(
            call=call.id, is_approved=is_approved, arguments=arguments, reason=reason, allows_tool=allows_tool
        )

        def pass_on() -> None:
            if _decide(log, agent, decision):
                st.session_state.pop(mode_key, None)

        if attempt(conversation, pass_on):
            conversation.selected = None
        st.rerun()

    live = agent.tool(call.name)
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
        mode, given = st.session_state.get(mode_key), parse_arguments(entry.arguments)
        show_text(f"Before your edit: {asked.sentence}" if mode == "edit" else asked.sentence, "tg-sentence")
        destination = ", ".join(asked.sites) if live and live.address_input and asked.sites else tool.sends_to
        st.caption(literal(f"{asked.reason} It sends the inputs to {destination}." if destination else asked.reason))
        if mode == "edit":
            edited = show_input_form(tool.parameters, f"edit-{call.id}", given)
            if defaults := defaults_used(asked, edited):
                st.html(_inputs_html(asked, {}, defaults))
        elif given or defaults_used(asked, given):
            st.html(_inputs_html(asked, given, defaults_used(asked, given)))
        if mode != "edit" and (origins := origins_html(conversation, log, turn, call.id)):
            st.html(origins)
        if not mode and tool.changes and (rule := _closest_rule_html(log, turn)):
            st.html(rule)
        if mode == "decline":
            _show_declining(call.id, mode_key, lambda reason: decide(False, reason=reason))
        else:
            with st.container(horizontal=True, gap="xsmall", key=f"once-{call.id}"):
                if st.button("Approve with these inputs" if mode else "Approve", f"approve-{call.id}", type="primary"):
                    decide(True, exact_json(edited) if mode and edited != given else None)
                can_allow = not (mode or tool.changes)
                if can_allow and st.button(ALLOW, f"allow-{call.id}"):
                    decide(True, allows_tool=True)
                for label, other in ({"Back": None} if mode else {"Edit first": "edit", "Decline…": "decline"}).items():
                    if other != "edit" or tool.inputs:
                        change = {mode_key: other}
                        st.button(label, f"{label}-{call.id}", on_click=st.session_state.update, args=(change,))
            if can_allow and asked.sites:
                st.caption(literal(f"Allowing it covers only {', '.join(asked.sites)}. Any other site asks again."))
        if others:
            st.caption(f"After this one, you decide on {counted(others, 'more call')}.")


def show_overtaken_decisions(turn: Turn) -> None:
    """Say so if a call was decided elsewhere while this tab was editing or declining it."""
    for call in turn.calls:
        decision, mode = turn.step_for(call, Decision), st.session_state.get(f"deciding-{call.id}")
        if decision and mode and decision.reason != ASKED_INSTEAD:
            outcome = "approved" if decision.is_approved else "declined"
            lost = "edit" if mode == "edit" else "choice"
            st.warning(f"This call was already {outcome}, in another tab. Your {lost} wasn't used.")


def _inputs_html(asked: ApprovalAsked, given: Arguments, defaults: Arguments) -> str:
    """Render what a call will run with, marking the defaults and what the visitor didn't type."""
    notes = dict.fromkeys(asked.untyped, "not typed by you") | dict.fromkeys(defaults, "default")
    rows = [
        (f"{label} ({notes[name]})" if name in notes else label, shown)
        for name, value in (given | defaults).items()
        for label, shown in input_rows(exact_json({name: value}))
    ]
    return table_html(["Input", "Value"], rows)


def _closest_rule_html(log: Log, turn: Turn) -> str:
    """Render the best passage of the turn's last search. A model may ask for a change that its documents forbid."""
    for call in reversed(turn.calls):
        result = turn.result_of(call)
        found = passages_of(log.blob(result.artifact)) if result and result.artifact else None
        if found and found.passages:
            best = found.passages[0]
            source = button_html(escaped(best.place), "select", passage_key(call.id, 0), "tg-link")
            text = escaped(shorten(best.flowing_text, RULE_CHARACTERS))
            heading = '<div class="tg-label">Do the documents allow it? That hasn\'t been checked.</div>'
            return f'<div>{heading}<div class="tg-text" dir="auto">“{text}”</div>{source}</div>'
    return ""


def _show_declining(call_id: str, mode_key: str, decline: Callable[[str], None]) -> None:
    """Ask for the reason for declining. It is a form, so that Enter in the box submits it."""
    with st.form(f"declining-{call_id}", border=False):
        why = "Why? The model will be told (optional)"
        reason = st.text_input(why, key=f"why-{call_id}", max_chars=MAX_REASON_CHARACTERS)
        with st.container(horizontal=True, gap="xsmall", key=f"once-{call_id}"):
            if st.form_submit_button("Decline", type="primary"):
                decline(reason)
            st.form_submit_button("Back", on_click=st.session_state.update, args=({mode_key: None},))


def _decide(log: Log, agent: Agent, decision: Decision) -> bool:
    """Pass a decision on, and return whether it counted. Only the first on a call does."""
    try:
        if log.listing.asker:
            return engine().links.resume(log, decision) is not None
        return engine().turns.decide(log, agent, decision) is not None
    except Busy:
        log.refresh()
        if any(call.id == decision.call for call in log.turns[-1].waiting_calls):
            raise
        return False
