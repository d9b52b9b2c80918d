"""Showing how far a file has been read, with a button to stop."""

from collections.abc import Callable, Sequence
from concurrent.futures import wait
from dataclasses import dataclass
from typing import Any, Protocol

import streamlit as st

from components.runtime.outage import rerunning_on_outage
from components.runtime.page_queue import page_queue
from components.widgets.safe_text import literal
from toolglass.files import Reading
from toolglass.reading.progress import Progress
from toolglass.text import shorten

# Most files are read in this time, and need no progress bar.
QUICK_SECONDS = 1.0
REDRAW_SECONDS = 0.3


@dataclass
class PendingFiles:
    """Files that are being read, and what a page will do with them."""

    readings: Sequence[Reading[Any]]
    finish: Callable[[], object]
    on_stop: Callable[[], object] = lambda: None


class HasPendingFiles(Protocol):
    pending: PendingFiles | None


def finish_when_read(page: HasPendingFiles, pending: PendingFiles) -> None:
    """Finish now if the files are read quickly. Otherwise `show_pending_files` does it later."""
    stop_reading(page)
    page.pending = pending
    page_queue.give_way()
    wait([each.future for each in pending.readings], QUICK_SECONDS)
    _finish_if_read(page)


def stop_reading(page: HasPendingFiles) -> None:
    pending, page.pending = page.pending, None
    if pending:
        for reading in pending.readings:
            reading.future.cancel()
        pending.on_stop()


def show_pending_files(page: HasPendingFiles) -> None:
    if page.pending:
        _follow(page)


def show_progress_bar(name: str, progress: Progress, place: int, count: int, stop: Callable[[], None]) -> None:
    """Show the progress of one file of `count`, of which `place` have been read."""
    details = [f"file {place + 1:,} of {count:,}" if count > 1 else "", progress.in_words]
    words = " · ".join(filter(None, [f"Reading {shorten(name, 40)}", *details]))
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        st.progress((place + progress.share) / count, literal(words))
        st.button("Stop", key="stop-reading", icon=":material/stop_circle:", on_click=stop)


@st.fragment(run_every=REDRAW_SECONDS)
@rerunning_on_outage()
def _follow(page: HasPendingFiles) -> None:
    _finish_if_read(page)
    if (pending := page.pending) is None:
        st.rerun()
    unread = [each for each in pending.readings if not each.future.done()] or pending.readings[-1:]
    count = len(pending.readings)
    show_progress_bar(unread[0].name, unread[0].progress, count - len(unread), count, lambda: stop_reading(page))


def _finish_if_read(page: HasPendingFiles) -> None:
    if (pending := page.pending) and all(each.future.done() for each in pending.readings):
        page.pending = None
        pending.finish()
