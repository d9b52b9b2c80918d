"""A batch's progress, and the buttons that stop and continue it."""

import time

import streamlit as st

from components.conversation.activity import activity_html
from components.extract.forecast import destination, forecast
from components.extract.state import ExtractPageState
from components.runtime.outage import rerunning_on_outage
from components.runtime.services import engine, store
from components.widgets.frame import show_problem
from components.widgets.problems import attempting
from components.widgets.safe_text import literal
from toolglass.extraction.batch import Batch
from toolglass.extraction.estimate import Estimator
from toolglass.refusal import Refusal
from toolglass.storage.job_store import Status
from toolglass.text import counted, rough_time

POLL_SECONDS = 0.5
# Redrawing a long table takes time from the batch, so it is done less often the longer it is.
REDRAW_SECONDS, REDRAW_SECONDS_A_RECORD = 2, 0.002


def show_batch_progress(state: ExtractPageState, batch: Batch) -> None:
    counts = batch.counts
    if counts["queued"]:
        with st.container(horizontal=True, vertical_alignment="center", key="batch-progress"):
            with st.container():
                is_watching = state.view != "Record" or batch.records[state.record_number].status == "queued"
                _show_bar(batch, counts["queued"], time.monotonic(), is_watching)
            st.button(
                "Stop",
                icon=":material/stop_circle:",
                on_click=attempting(state.extraction, lambda: engine().batches.stop(batch)),
            )
        return
    if batch.problem and counts["waiting"]:
        show_problem(batch.problem)
    if counts["waiting"]:
        with st.container(horizontal=True, vertical_alignment="center"):
            label = "Try again" if len(batch.records) == 1 else f"Continue with the other {counts['waiting']:,}"
            show_continue_button(state, batch, label, "waiting", is_primary=True)
            if state.trial == batch.id:
                st.button("Back to the form", on_click=state.extraction.switch_to, args=(None,))
            st.caption(literal(_what_is_left(batch)))


def show_continue_button(
    state: ExtractPageState,
    batch: Batch,
    label: str,
    status: Status,
    number: int | None = None,
    *,
    is_primary: bool = False,
) -> None:
    """Show a button that queues the records with this status, or only record `number`."""
    st.button(
        label,
        icon=":material/refresh:" if status == "failed" else ":material/play_arrow:",
        type="primary" if is_primary else "secondary",
        on_click=attempting(
            state.extraction, lambda: engine().batches.go_on(batch, status, [number] if number else None)
        ),
    )


@st.fragment(run_every=POLL_SECONDS)
@rerunning_on_outage()
def _show_bar(batch: Batch, queued_when_drawn: int, drawn_at: float, is_watching: bool) -> None:
    batch.refresh()
    sizes = [record.origin.tokens for record in batch.records.values() if record.status == "queued"]
    is_stale = time.monotonic() - drawn_at > REDRAW_SECONDS + REDRAW_SECONDS_A_RECORD * len(batch.records)
    if not sizes or (is_watching and is_stale and len(sizes) != queued_when_drawn):
        st.rerun()
    finished, run = batch.counts["done"] + batch.counts["failed"], engine().batches.find(batch)
    words = f"{finished:,} of {counted(finished + len(sizes), 'record')} finished"
    words += f" · about {rough_time(run.seconds_left(sizes))} left" if run else ""
    st.progress(finished / (finished + len(sizes)), words)
    if run is None:
        st.caption("Resuming…")
    elif run.throttle.is_slowed:
        st.caption("The provider asked for fewer requests, so Toolglass has slowed down.")
    elif run.throttle.most == 1 and (current := list(run.current.values())):
        st.html(f"<div>{activity_html(current[0].log, with_text=False, run=current[0])}</div>")
    else:
        st.caption("You can close this tab. The work goes on, and is saved as it goes.")


def _what_is_left(batch: Batch) -> str:
    sizes = [record.origin.tokens for record in batch.records.values() if record.status == "waiting"]
    try:
        model = engine().models.model(store())
        estimate = Estimator(store(), model, batch.form).estimate(sizes)
    except Refusal:
        return ""
    return f"{forecast(estimate).capitalize()}. {destination(model)}"
