"""Running a tool by hand."""

from concurrent.futures import Future, wait

import streamlit as st

from components.actions import attempt
from components.artifacts import exhibit_html, rows_html
from components.call_details import show_own_model_calls
from components.input_form import show_input_form
from components.services import engine, store, timezone
from components.steps import badges_html
from components.tools.bench import Bench
from components.untrusted import problem_html
from components.values import label_html, quote_html, show_label, show_raw_message
from toolglass.conversation.log import Log
from toolglass.conversation.messages import tool_message
from toolglass.conversation.timeline import CallEntry, timeline
from toolglass.exact_json import exact_json
from toolglass.tools.tool import Tool

QUICK_SECONDS = 1.0


def show_trying(bench: Bench, tool: Tool) -> None:
    with st.container(gap="xsmall", key="trying"):
        show_label("Its inputs" if tool.parameters["properties"] else "It takes no inputs")
        arguments = exact_json(show_input_form(tool.parameters, f"try-{tool.id}", {}))
        if bench.trial and not bench.trial.done():
            st.button("Stop", icon=":material/stop_circle:", on_click=bench.select, args=(tool.id,))
            _watch(bench.trial)
            return
        with st.container(horizontal=True, vertical_alignment="center"):
            is_pressed = st.button("Try it", f"once-try-{tool.id}", type="primary", icon=":material/play_arrow:")
            if tool.changes:
                st.caption("It runs at once, without asking.")
        if is_pressed:
            attempt(bench, lambda: _start(bench, tool, arguments))
            st.rerun()
        if bench.trial:
            _show_result(bench.trial.result())


def _start(bench: Bench, tool: Tool, arguments: str) -> None:
    bench.trial = engine().try_tool(store(), tool, arguments, timezone())
    wait([bench.trial], QUICK_SECONDS)


@st.fragment(run_every=0.3)
def _watch(trial: Future[Log]) -> None:
    if trial.done():
        st.rerun()
    st.caption(":material/more_horiz: The tool is running…")


def _show_result(log: Log) -> None:
    [entry] = [each for each in timeline(log, log.turns[0], is_live=False) if isinstance(each, CallEntry)]
    assert entry.result
    artifact = log.blob(entry.result.artifact) if entry.result.artifact else None
    problem = problem_html(entry.sentence) * (entry.status != "ok")
    shown = badges_html(entry) + problem + exhibit_html(artifact) + rows_html(artifact)
    told = label_html("What a model would be told") + quote_html(entry.result.content)
    st.html(f'<div class="tg-stack" data-reveal="{log.id}">{shown}{told}</div>')
    show_own_model_calls(log, entry)
    with st.expander("Raw message", type="compact"):
        show_raw_message(tool_message(entry.call, entry.result, artifact))
