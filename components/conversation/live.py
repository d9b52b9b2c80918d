"""Live updates of runs in progress. Only what changes is redrawn, and nothing polls once a run has ended."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from components.conversation.activity import activity_html
from components.runtime.outage import rerunning_on_outage
from components.runtime.page_queue import page_queue
from components.runtime.services import engine
from toolglass.conversation.log import Log
from toolglass.runs.run import Run

# Until a script ends, the browser keeps what the last one drew. So the page's own script watches only this long,
# and a fragment then takes over.
FIRST_WATCH_SECONDS, HANDOVER_SECONDS = 0.2, 0.3
CLOCK_SECONDS, FRAME_SECONDS = 0.5, 0.04
# Drawing takes at most this share of the time, however long the answer or busy the server.
DRAWING_SHARE = 0.2
# With this many runs at once, steps are drawn less often, so that everybody's answer comes sooner.
CROWD, CROWDED_WATCH_SECONDS, CROWDED_FRAME_SECONDS = 8, 6.0, 3.0

View = tuple[DeltaGenerator, Callable[[], str]]


@dataclass
class _Watch:
    logs: Sequence[Log]
    views: Sequence[View]
    ends_at_a_step: bool
    steps: list[int]
    has_begun: bool = False


def watch(
    logs: Sequence[Log],
    views: Sequence[View],
    *,
    ends_at_a_step: bool,
    finish: Callable[[list[DeltaGenerator]], bool],
) -> None:
    """Keep each view's markup up to date until one of the runs ends. Call it last on a page.

    `finish` may draw the final state into the views' slots, and returns True if the page needs no rerun.
    """
    watched, slots = _Watch(logs, views, ends_at_a_step, [len(log.steps) for log in logs]), _slots(views)
    if not _push(watched, slots, CROWDED_WATCH_SECONDS if _is_crowded() else FIRST_WATCH_SECONDS):
        # The slots are reused, so that the browser never shows a reply twice.
        watched.views = [(slot.container(), make) for slot, (_, make) in zip(slots, views, strict=True)]
        _follow(watched)
    elif not finish(slots):
        st.rerun()


def show_progress(log: Log, *, ends_at_a_step: bool = False) -> None:
    """Show what a run is doing, on a page where the run is only one part."""
    _poll(log, len(log.steps) if ends_at_a_step else None)


@st.fragment(run_every=CLOCK_SECONDS)
@rerunning_on_outage()
def _poll(log: Log, steps_drawn: int | None) -> None:
    is_running = engine().runner.is_running(log)
    log.refresh()
    if not is_running or steps_drawn not in (None, len(log.steps)):
        st.rerun()
    st.html(f"<div>{activity_html(log, with_text=False)}</div>")


@st.fragment(run_every=HANDOVER_SECONDS)
@rerunning_on_outage()
def _follow(watched: _Watch) -> None:
    seconds, watched.has_begun = None if watched.has_begun else HANDOVER_SECONDS, True
    if _push(watched, _slots(watched.views), seconds):
        st.rerun()


def _is_crowded() -> bool:
    return engine().runner.count >= CROWD


def _slots(views: Sequence[View]) -> list[DeltaGenerator]:
    return [place.empty() for place, _ in views]


def _push(watched: _Watch, slots: list[DeltaGenerator], seconds: float | None) -> bool:
    """Redraw the views as they change, and return whether the watch ended before the time was up."""
    deadline, drawn = seconds and time.monotonic() + seconds, [""] * len(slots)
    runs: list[Run | None] = [None] * len(watched.logs)
    while True:
        runs = [engine().runner.find(log) or ended for log, ended in zip(watched.logs, runs, strict=True)]
        has_ended = not all([_catch_up(log, run) for log, run in zip(watched.logs, runs, strict=True)])  # noqa: C419
        if has_ended or (watched.ends_at_a_step and watched.steps != [len(log.steps) for log in watched.logs]):
            return True
        started = time.monotonic()
        for place, (_, make) in enumerate(watched.views):
            if (html := make()) != drawn[place]:
                drawn[place] = html
                slots[place].html(html)
        if deadline and time.monotonic() > deadline:
            return False
        frame_seconds = CROWDED_FRAME_SECONDS if _is_crowded() else FRAME_SECONDS
        _wait(runs[0], max((time.monotonic() - started) / DRAWING_SHARE, frame_seconds), deadline)
        # Reading the session's state is where Streamlit ends a script whose page has been clicked, or closed.
        st.session_state.get("clicks")


def _catch_up(log: Log, run: Run | None) -> bool:
    """Update the log, and return whether its run is still going.

    A run in another process is followed through the database.
    """
    if run is None:
        is_running = engine().runner.is_running(log)
        log.refresh()
        return is_running
    run.changed.clear()
    # Asked before the log is read, so that a run which ends in between isn't left without its last step.
    is_running = not run.ended.is_set()
    log.follow(run.log)
    return is_running


def _wait(run: Run | None, at_least: float, deadline: float | None) -> None:
    page_queue.give_way()
    at_most = max(deadline - time.monotonic(), 0) if deadline else max(CLOCK_SECONDS, at_least)
    if run is None:
        time.sleep(min(at_most, CLOCK_SECONDS))
    elif not run.ended.wait(min(at_least, at_most)):
        run.changed.wait(max(min(at_most, CLOCK_SECONDS) - at_least, 0))
