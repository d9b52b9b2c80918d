"""Running a tool by hand."""

from concurrent.futures import Future, wait

import streamlit as st

from components.conversation.timeline import badges_html
from components.inspector.call_details import show_own_model_calls
from components.runtime.services import engine, store, timezone
from components.tools.state import ToolsPageState
from components.widgets.artifacts import artifact_html, rows_html
from components.widgets.input_form import show_input_form
from components.widgets.passages import passages_html
from components.widgets.problems import attempt
from components.widgets.safe_text import problem_html
from components.widgets.values import label_html, quote_html, show_label, show_raw_message
from toolglass.conversation.log import Log
from toolglass.conversation.messages import tool_message
from toolglass.conversation.timeline import CallEntry, timeline
from toolglass.exact_json import exact_json
from toolglass.knowledge.found import passages_of
from toolglass.tools.tool import Tool

QUICK_SECONDS = 1.0


def show_try_tool(state: ToolsPageState, tool: Tool, *, is_next_step: bool) -> None:
    with st.container(gap="xsmall", key="trying"):
        show_label("Its inputs" if tool.parameters["properties"] else "It takes no inputs")
        arguments = exact_json(show_input_form(tool.parameters, f"try-{tool.id}", {}))
        if state.trial and not state.trial.done():
            st.button("Stop", icon=":material/stop_circle:", on_click=state.select, args=(tool.id,))
            _watch(state.trial)
            return
        with st.container(horizontal=True, vertical_alignment="center"):
            is_pressed = st.button(
                "Try it",
                f"once-try-{tool.id}",
                type="primary" if is_next_step else "secondary",
                icon=":material/play_arrow:",
            )
            if tool.changes and tool.label != "Pretend":
                st.caption("It runs at once, without asking.")
        if is_pressed:
            attempt(state, lambda: _start(state, tool, arguments))
            st.rerun()
        if state.trial:
            _show_result(state.trial.result())


def _start(state: ToolsPageState, tool: Tool, arguments: str) -> None:
    state.trial = engine().turns.try_tool(store(), tool, arguments, timezone())
    wait([state.trial], QUICK_SECONDS)


@st.fragment(run_every=0.3)
def _watch(trial: Future[Log]) -> None:
    if trial.done():
        st.rerun()
    st.caption(":material/more_horiz: The tool is running…")


def _show_result(log: Log) -> None:
    [entry] = [each for each in timeline(log, log.turns[0], is_live=False) if isinstance(each, CallEntry)]
    assert entry.result
    artifact = log.blob(entry.result.artifact) if entry.result.artifact else None
    problem = problem_html(entry.sentence) if entry.status != "ok" else ""
    shown = badges_html(entry) + problem + artifact_html(artifact) + rows_html(artifact)
    shown += passages_html(found) if (found := passages_of(artifact)) else ""
    told = label_html("What a model would be told") + quote_html(entry.result.content)
    st.html(f'<div class="tg-stack" data-reveal="{log.id}">{shown}{told}</div>')
    show_own_model_calls(log, entry)
    with st.expander("Raw message", type="compact"):
        show_raw_message(tool_message(entry.call, entry.result, artifact))
