"""Starting a run with its estimate, and watching its progress."""

import time
from collections.abc import Callable

import streamlit as st

from components.agents.builder import offered_models
from components.extract.forecast import forecast
from components.runtime.outage import rerunning_on_outage
from components.runtime.services import engine, store
from components.testing.state import TestsPageState
from components.widgets.problems import attempting
from components.widgets.safe_text import literal
from toolglass.agent.agents import Agent
from toolglass.encoders.entailment import DOWNLOAD_MEGABYTES
from toolglass.refusal import Refusal
from toolglass.testing.scorecard import Scorecard
from toolglass.testing.scoring import MAX_REPEATS, Options
from toolglass.testing.sets import QuestionSet
from toolglass.text import counted, rough_time

POLL_SECONDS = 0.7
# Redrawing takes time from the run, so a long one is redrawn less often.
REDRAW_SECONDS, REDRAW_SECONDS_A_QUESTION = 3, 0.01


def show_run_button(state: TestsPageState, agent: Agent, questions: QuestionSet, *, is_primary: bool) -> None:
    with st.popover("Options", type="tertiary"):
        _show_options(state)
    st.caption(literal(estimate_of(agent, questions, state.options())), width="content")
    st.button(
        f"Run {counted(len(questions.tests), 'question')}" + (f" × {state.repeats}" if state.repeats > 1 else ""),
        key="once-run-tests",
        type="primary" if is_primary else "secondary",
        icon=":material/play_arrow:",
        on_click=attempting(state, lambda: state.run(agent, questions)),
    )


def estimate_of(agent: Agent, questions: QuestionSet, options: Options) -> str:
    try:
        model = engine().models.model(store(), options.model or agent.model)
        words = f"{model.name} · {forecast(engine().scoring.estimate(store(), agent, questions.tests, options))}"
    except Refusal:
        return ""
    needs_download = model.address is None and engine().opinions.entailment.needs_download
    return f"{words} · marking may download {DOWNLOAD_MEGABYTES} MB" if needs_download else words


def show_progress(state: TestsPageState, scorecard: Scorecard) -> None:
    def has_ended(drawn_at: float) -> bool:
        scorecard.refresh()
        counts, run = scorecard.counts, engine().scoring.find(scorecard)
        if not counts["queued"]:
            return True
        seconds = run.seconds_left(counts["queued"]) if run else None
        words = f"{counts['done'] + counts['failed']:,} of {counted(len(scorecard.attempts), 'question')} asked"
        words += f" · about {rough_time(seconds)} left" if seconds else "" if run else " · resuming"
        st.progress(1 - counts["queued"] / len(scorecard.attempts), f"{words}. You can close this tab.")
        return time.monotonic() - drawn_at > REDRAW_SECONDS + REDRAW_SECONDS_A_QUESTION * len(scorecard.attempts)

    show_until(state, has_ended, lambda: engine().scoring.stop(scorecard))


def show_until(state: TestsPageState, show_bar: Callable[[float], bool], stop: Callable[[], None]) -> None:
    """Keep drawing a bar, beside Stop. `show_bar` is told when the page was drawn, and says whether to redraw it."""
    with st.container(horizontal=True, vertical_alignment="center"):
        with st.container():
            _poll(show_bar, time.monotonic())
        st.button("Stop", key="stop-tests", icon=":material/stop_circle:", on_click=attempting(state, stop))


@st.fragment(run_every=POLL_SECONDS)
@rerunning_on_outage()
def _poll(show_bar: Callable[[float], bool], drawn_at: float) -> None:
    if show_bar(drawn_at):
        st.rerun()


def _show_options(state: TestsPageState) -> None:
    models = offered_models() | {"": "The agent's own"}
    st.session_state.setdefault("tests-repeats", state.repeats)
    st.session_state.setdefault("tests-source", state.model.partition(":")[0])
    st.session_state.setdefault("tests-model", state.model.partition(":")[2])
    state.repeats = st.number_input("Ask each several times", 1, MAX_REPEATS, key="tests-repeats")
    state.model = st.selectbox("Model", list(models), format_func=models.__getitem__, key="tests-source")
    if state.model == "own":
        usual = engine().models.choice(store()).model
        state.model += f":{st.text_input('Model name', key='tests-model', placeholder=usual, max_chars=200).strip()}"
    st.caption("To compare two models, run the questions with each.")
