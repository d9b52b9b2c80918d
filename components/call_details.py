"""A tool call in the inspector."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from components.artifacts import show_exhibit, show_rows
from components.model_details import show_model_call
from components.untrusted import literal, show_table, show_text
from components.values import show_inputs, show_label, show_raw, show_raw_message
from toolglass.conversation.log import Log
from toolglass.conversation.messages import ai_message, tool_message
from toolglass.conversation.steps import Decision
from toolglass.conversation.timeline import CallEntry
from toolglass.text import exact_json
from toolglass.tools.arguments import expected


def show_call(log: Log, entry: CallEntry, show_what_if: Callable[[], None] | None) -> None:
    result = entry.result
    artifact = log.blob(result.artifact) if result and result.artifact else None
    happened, what_if, tool, raw = st.tabs(
        ["What happened", "What if", "The tool", "Raw messages"], key=f"tabs-{log.id}-{entry.key}", on_change="rerun"
    )
    with what_if, st.container(gap="xsmall"):
        if what_if.open and show_what_if:
            show_what_if()
        elif what_if.open:
            st.caption("You can change this step once the run has ended.")
    with happened, st.container(gap="xsmall"):
        show_label(f"The model asked for {entry.tool['title'] if entry.tool else 'a tool'}, with")
        show_inputs(entry.call.arguments)
        if entry.what_if and entry.what_if.arguments:
            show_label("In this what-if, the inputs are instead")
            show_inputs(entry.what_if.arguments)
        if decision := entry.decision:
            _show_decision(decision)
        if result:
            is_written = entry.what_if and entry.what_if.change != "inputs"
            ran = "The app ran it, and got" if result.status == "ok" else "The app told the model"
            show_label("The tool didn't run. You had the model told" if is_written else ran)
            if show_rows(artifact) or show_exhibit(artifact):
                with st.expander("The text that went back to the model", type="compact"):
                    show_text(result.content, "tg-quote")
            else:
                show_text(result.content, "tg-quote")
            if result.shortened_from:
                st.caption(f"The result had {result.shortened_from:,} characters, so only its start was passed on.")
        show_own_model_calls(log, entry)
    with tool, st.container(gap="xsmall"):
        _show_tool(entry.tool)
    with raw, st.container(gap="xsmall"):
        st.markdown(f"The request and its result share the id **{literal(entry.call.wire_id)}**.")
        show_raw_message(ai_message(entry.asked_in))
        if result:
            show_raw_message(tool_message(entry.call, result, artifact))


def show_own_model_calls(log: Log, entry: CallEntry) -> None:
    for step in entry.model_calls:
        show_label("To do that, the tool made a model call of its own")
        with st.container(border=True, gap="xsmall"):
            show_model_call(log, step)


def _show_decision(decision: Decision) -> None:
    if decision.arguments is not None:
        show_label("You approved it, with these inputs instead")
        show_inputs(decision.arguments)
    else:
        show_label("You approved it" if decision.is_approved else "You declined it")


def _show_tool(tool: dict[str, Any] | None) -> None:
    if tool is None:
        st.caption("There is no such tool. The model made the name up.")
        return
    show_label(f"The model was told that {tool['name']} does this")
    show_text(tool["description"], "tg-quote")
    show_label("And that it takes these inputs")
    parameters = tool["parameters"]
    required = parameters.get("required", [])
    rows = [
        (name if name in required else f"{name} (optional)", expected(rule) or "anything", rule.get("description", ""))
        for name, rule in parameters.get("properties", {}).items()
        if isinstance(rule, dict)
    ]
    show_table(["Input", "Must be", "Description"], rows)
    with st.expander("The rules as JSON Schema", type="compact"):
        show_raw(exact_json(parameters, indent=2))
