"""Changing a call's inputs or its result, and running on from there."""

import streamlit as st

from components.conversation.actions import start
from components.conversation.state import OpenConversation
from components.runtime.services import engine
from components.widgets.input_form import show_input_form
from toolglass.agent.what_if import Change
from toolglass.conversation.log import Log
from toolglass.conversation.timeline import CallEntry
from toolglass.exact_json import exact_json, parse_arguments

CHANGES: dict[Change, str] = {"result": "The result differed", "inputs": "The inputs differed", "failure": "It failed"}


def show_what_if(conversation: OpenConversation, log: Log, entry: CallEntry) -> None:
    key, agent = f"what-if-{log.id}-{entry.key}", conversation.agent
    told = entry.result.content if entry.result else ""
    offered = [each for each in CHANGES if each != "inputs" or (entry.tool and entry.tool.inputs)]
    change = st.segmented_control(
        "What if",
        offered,
        default="result",
        format_func=CHANGES.__getitem__,
        key=key,
        required=True,
        wrap=True,
        label_visibility="collapsed",
    )
    if change == "inputs" and entry.tool:
        try:
            given = parse_arguments(entry.arguments)
        except ValueError:
            given = {}
        text = exact_json(show_input_form(entry.tool.parameters, key, given))
    elif change == "result":
        text = st.text_area("The tool's result", told, key=f"result-{key}")
    else:
        text = st.text_input("The error", "The service is unavailable.", key=f"error-{key}")
    with st.container(horizontal=True, vertical_alignment="center"):
        is_pressed = st.button("Continue from here", f"once-{key}", type="primary", icon=":material/fork_right:")
        st.caption("It makes a fork. The original stays.")
    if is_pressed and change == "result" and entry.status == "ok" and text.strip() == told.strip():
        st.warning("Change the result first. To run again as it was, use Regenerate, under More.")
    elif is_pressed and agent and change:
        turn = next(turn for turn in log.turns if entry.call in turn.calls)
        start(conversation, lambda: engine().turns.what_if(log, turn, agent, entry.call, change, text))
        st.rerun()
