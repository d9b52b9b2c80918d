"""What a run is doing at this moment, in words."""

import math
import time

from components.runtime.services import engine
from components.widgets.clicks import button_html, icon_html
from components.widgets.safe_text import escaped, note_html, prose_html
from toolglass.conversation.log import Log
from toolglass.models.builtin.process import Progress
from toolglass.runs.run import Run

SLOW_READ_SECONDS = 6


def activity_html(log: Log, *, with_text: bool, run: Run | None = None) -> str:
    """Render what the run is doing now, or with `with_text` the answer so far."""
    run, builtin = run or engine().runner.find(log), engine().models.builtin
    reply = run.reply if run else None
    if run and run.model is builtin and (progress := builtin.process.progress):
        return _setup_html(progress, offers_a_recording=with_text)
    if run and reply and reply.text and with_text and not run.is_summarising:
        return prose_html(reply.text)
    return note_html(_activity(run, log), "more_horiz")


def _activity(run: Run | None, log: Log) -> str:
    if run and (wait := run.backing_off):
        why = "is getting too many requests" if wait.is_rate_limit else "had a problem"
        seconds = max(math.ceil(wait.until - time.monotonic()), 1)
        return f"The provider {why}. Trying again in {seconds} s ({wait.attempt} of {wait.attempts})…"
    if run is None or (reply := run.reply) is None:
        return "" if log.turns[-1].unresolved_calls else "Working…"
    if run.is_summarising:
        return "The model is summarising the earlier exchanges…"
    if reply.is_queued:
        return "Waiting for the built-in model, which is busy with another request…"
    if reply.calls or reply.held_text:
        return "The model is asking for a tool…"
    if reply.text or reply.reasoning:
        return f"The model is {'writing' if reply.text else 'reasoning'}…"
    if reply.share_read and reply.share_read < 1 and time.time() - log.steps[-1].at > SLOW_READ_SECONDS:
        return f"The model is reading… {reply.share_read:.0%}"
    return "The model is reading…"


def _setup_html(progress: Progress, *, offers_a_recording: bool) -> str:
    if progress.share is None:
        return note_html(f"{progress.sentence}…", "hourglass_top")
    bar = f'<progress value="{progress.share:.3f}"></progress>'
    html = f'<label class="tg-progress">{escaped(progress.sentence)}{bar}</label>'
    if progress.stage != "downloading":
        return html
    label = f"{icon_html('play_circle')}Meanwhile, watch a recording"
    recording = button_html(label, "recording", style="tg-framed") if offers_a_recording else ""
    note = note_html("This happens once. It is safe to stop or quit: the download carries on where it left off.")
    return f"{html}{note}<div>{recording}</div>"
