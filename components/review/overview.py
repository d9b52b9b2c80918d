"""The Review page with no run open."""

import streamlit as st

from components.guests.links import GUESTS_VIEW, show_links
from components.guests.waiting import show_waiting_call
from components.review.compare import OFFERED_RUNS, show_compare_start
from components.review.importing import show_import, show_import_outcome
from components.review.runs import (
    COUNTED_AT_FIRST,
    read_briefs,
    run_list,
    show_charts,
    show_counts,
    show_filters,
    show_runs,
    show_runs_beside,
)
from components.runtime.services import engine, roster, store
from components.widgets.problems import Problems, show_refusal
from toolglass.agent.presets import CHAT
from toolglass.review.recorded import recordings
from toolglass.review.rendering import part
from toolglass.review.story import story_of

VIEWS = ("Runs", "Charts", "Compare")
EXAMPLE = "3-mistake"
HOW_IT_WORKS = """
1. **Ask an agent something.** Each question, with the steps behind its answer, is listed here as a run.
2. **See what to check.** Numbers, names and dates are compared with what the agent's tools found.
3. **Give your verdict.** Then send the run to a colleague as a report.
"""


def show_overview(page: Problems) -> None:
    is_hosted = engine().settings.is_hosted
    with st.container(horizontal=True, vertical_alignment="center", key="review-heading"):
        st.title("Review", anchor=False)
        view = st.segmented_control(
            "View",
            (VIEWS[0], GUESTS_VIEW, *VIEWS[1:]) if is_hosted else VIEWS,
            default="Runs",
            key="review-view",
            required=True,
            label_visibility="collapsed",
            persist_state="session",
        )
        show_import(page)
    with st.container():
        show_import_outcome()
        show_refusal(page)
        if is_hosted:
            show_waiting_call()
    with st.container(key=f"review-{view}"):
        if view == "Compare":
            briefs = read_briefs(OFFERED_RUNS)
            show_compare_start(page, briefs)
            if briefs:
                show_runs_beside([])
        elif view == GUESTS_VIEW:
            show_links(page)
            if read_briefs(1):
                show_runs_beside([])
        else:
            _show_list(as_charts=view == "Charts")


def _show_list(as_charts: bool) -> None:
    chosen = run_list()
    chosen.reads_all |= as_charts
    wanted = None if chosen.reads_all else max(chosen.listed, COUNTED_AT_FIRST)
    briefs = read_briefs(wanted and wanted + 1)
    if not briefs:
        if as_charts:
            st.info("There is nothing to chart until you have asked a question.", icon=":material/bar_chart:")
        _show_welcome()
        return
    has_older, briefs = len(briefs) > len(briefs[:wanted]), briefs[:wanted]
    agents = {each.agent for each in briefs}
    with st.sidebar:
        show_filters(chosen, agents | {*roster().titles().values(), CHAT.title} if has_older else agents)
    show_counts(chosen, list(filter(chosen.passes_filters, briefs)), has_older)
    if not (shown := list(filter(chosen.holds, briefs))):
        st.caption("No runs match this filter.")
    elif as_charts:
        show_charts(shown)
    else:
        show_runs(chosen, shown, has_older)


def _show_welcome() -> None:
    words, example = st.columns(2, gap="large")
    with words:
        st.subheader("Find out whether an answer can be trusted", anchor=False)
        st.markdown(HOW_IT_WORKS)
        if st.button("Ask a question in the Playground", type="primary", icon=":material/arrow_forward:"):
            st.switch_page("pages/playground.py")
    with example, st.container(border=True, gap="xsmall"):
        log = recordings(store())[EXAMPLE]
        st.caption("An example: a recorded run in which the built-in model made a mistake")
        st.html(part("exchange", story_of(log, log.turns[-1])))
        st.page_link(
            "pages/replay.py",
            label="Watch it step by step",
            icon=":material/play_circle:",
            query_params={"recording": EXAMPLE},
        )
