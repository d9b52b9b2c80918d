"""A tool call in the inspector."""

from collections.abc import Callable

import streamlit as st

from components.inspector.model_details import show_model_call
from components.widgets.artifacts import artifact_html, rows_html
from components.widgets.passages import passages_html
from components.widgets.safe_text import folded_html, literal, note_html, show_table, show_text
from components.widgets.values import inputs_html, label_html, quote_html, show_label, show_raw, show_raw_message
from toolglass.conversation.definition import ToolDefinition
from toolglass.conversation.log import Log
from toolglass.conversation.messages import ai_message, tool_message
from toolglass.conversation.steps import AppCall
from toolglass.conversation.timeline import CallEntry
from toolglass.exact_json import exact_json
from toolglass.knowledge.found import passages_of
from toolglass.storage.kinds import ConversationKind
from toolglass.tools.arguments import expected


def show_call(log: Log, entry: CallEntry, show_what_if: Callable[[], None] | None) -> None:
    # An imported run runs nothing, so it has no what-ifs.
    is_imported = log.listing.kind == ConversationKind.IMPORTED
    names = ["What happened", *([] if is_imported else ["What if"]), "The tool", "Raw messages"]
    happened, *what_if, tool, raw = st.tabs(names, key=f"tabs-{log.id}-{entry.key}", on_change="rerun")
    if happened.open:
        with happened:
            st.html(happened_html(log, entry, can_open_passages=show_what_if is not None))
            show_own_model_calls(log, entry)
    elif what_if and what_if[0].open:
        with what_if[0], st.container(gap="xsmall"):
            show_what_if() if show_what_if else st.caption("You can change this step once the run has ended.")
    elif tool.open:
        with tool, st.container(gap="xsmall"):
            _show_tool(entry.tool)
    else:
        with raw, st.container(gap="xsmall"):
            st.markdown(f"The request and its result share the id **{literal(entry.call.wire_id)}**.")
            show_raw_message(ai_message(entry.asked_in))
            if result := entry.result:
                show_raw_message(tool_message(entry.call, result, result.artifact and log.blob(result.artifact)))


def happened_html(log: Log, entry: CallEntry, *, can_open_passages: bool = False) -> str:
    """Render a call's inputs, any decision on it, and its result."""
    what_if, decision, result = entry.what_if, entry.decision, entry.result
    tool_name = f"the tool “{entry.tool.title}”" if entry.tool else "a tool"
    asker = "Before asking the model, the app used" if isinstance(entry.asked_in, AppCall) else "The model asked to use"
    if isinstance(entry.asked_in, AppCall) and log.listing.kind == ConversationKind.IMPORTED:
        asker = "The program used"
    parts = [
        label_html(f"{asker} {tool_name}, with"),
        inputs_html(entry.call.arguments),
    ]
    if what_if and what_if.arguments:
        parts += [label_html("In this what-if, the inputs are instead"), inputs_html(what_if.arguments)]
    if decision and decision.arguments is not None:
        parts += [label_html("You approved it, with these inputs instead"), inputs_html(decision.arguments)]
    elif decision:
        parts.append(label_html("You approved it" if decision.is_approved else "You declined it"))
    if result:
        ran = "The app ran it, and got" if result.status == "ok" else "The app told the model"
        parts.append(
            label_html(
                "The tool didn't run. The model got your text" if what_if and what_if.change != "inputs" else ran
            )
        )
        artifact, text = result.artifact and log.blob(result.artifact), quote_html(result.content)
        shown = rows_html(artifact) or artifact_html(artifact, f"downloads/media/{log.id}/{result.artifact}")
        if found := passages_of(artifact):
            shown = passages_html(found, entry.key if can_open_passages else None)
        if shown:
            text = shown + folded_html("The text that went back to the model", text)
        shortened = f"The result had {result.shortened_from or 0:,} characters, so only its start was passed on."
        parts += [text, note_html(shortened) if result.shortened_from else ""]
    return f'<div class="tg-stack">{"".join(parts)}</div>'


def show_own_model_calls(log: Log, entry: CallEntry) -> None:
    """Show the model calls that the tool itself made."""
    for step in entry.model_calls:
        show_label("To do that, the tool made a model call of its own")
        with st.container(border=True, gap="xsmall"):
            show_model_call(log, step)


def _show_tool(tool: ToolDefinition | None) -> None:
    if tool is None:
        st.caption("There is no such tool. The model made the name up.")
        return
    if not tool.description and not tool.parameters:
        st.caption("The imported file doesn't describe this tool.")
        return
    show_label(f"The model was told that {tool.name} does this")
    show_text(tool.description, "tg-quote")
    show_label("And that it takes these inputs")
    parameters = tool.parameters
    required = parameters.get("required", [])
    rows = [
        (name if name in required else f"{name} (optional)", expected(rule) or "anything", rule.get("description", ""))
        for name, rule in parameters.get("properties", {}).items()
        if isinstance(rule, dict)
    ]
    show_table(["Input", "Must be", "Description"], rows)
    with st.expander("The rules as JSON Schema", type="compact"):
        show_raw(exact_json(parameters, indent=2))
