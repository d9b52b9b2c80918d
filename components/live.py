"""Watching a run. Only this part of the page is redrawn until a step is added, and an idle page polls nothing."""

import time

import streamlit as st

from components.services import engine
from components.untrusted import literal, show_markdown
from toolglass.agent.run import Run
from toolglass.conversation.log import Log
from toolglass.models.builtin.process import Progress

POLL_SECONDS = 0.15
SLOW_READ_SECONDS = 6


@st.fragment(run_every=POLL_SECONDS)
def show_progress(log: Log, steps_drawn: int, *, with_text: bool) -> None:
    runner = engine().runner
    run = runner.find(log)
    # With no run here, it has ended, or it is in another process, whose steps arrive through the database.
    if len(run.log.steps) != steps_drawn if run else not runner.is_running(log) or log.refresh():
        st.rerun()
    show_activity(run, log, with_text=with_text)


def show_activity(run: Run | None, log: Log, *, with_text: bool) -> None:
    reply = run.reply if run else None
    builtin = engine().models.builtin
    if run and run.model is builtin and (progress := builtin.process.progress):
        _show_setup(progress)
    elif run and reply and run.is_summarising:
        st.caption(":material/more_horiz: The model is summarising the earlier exchanges…")
    elif reply and reply.text and with_text:
        show_markdown(reply.text)
    elif activity := _activity(run, log):
        st.caption(f":material/more_horiz: {activity}")


def _activity(run: Run | None, log: Log) -> str | None:
    if run is None or (reply := run.reply) is None:
        turn = log.turns[-1]
        return None if turn.unresolved_calls or turn.status == "done" else "Working…"
    if reply.is_queued:
        return "Waiting for the built-in model, which is busy with another request…"
    if reply.calls or reply.held_text:
        return "The model is asking for a tool…"
    if reply.text:
        return "The model is writing…"
    if reply.reasoning:
        return "The model is reasoning…"
    if reply.share_read and reply.share_read < 1 and time.time() - log.steps[-1].at > SLOW_READ_SECONDS:
        return f"The model is reading… {reply.share_read:.0%}"
    return "The model is reading…"


def _show_setup(progress: Progress) -> None:
    if progress.share is None:
        st.caption(f":material/hourglass_top: {literal(progress.sentence)}…")
        return
    st.progress(progress.share, literal(progress.sentence))
    if progress.stage == "downloading":
        st.caption("This happens once. It is safe to stop or quit: the download carries on where it left off.")
        st.page_link("pages/replay.py", label="Meanwhile, watch a recording", icon=":material/play_circle:")
