"""A turn's steps as a timeline, each a button that opens it in the inspector."""

from components.conversation.state import MEMORY, TOOLS, OpenConversation
from components.widgets.clicks import badge_html, button_html, icon_html
from components.widgets.safe_text import escaped, note_html
from toolglass.conversation.timeline import STATUS_WORDS, CallEntry, Entry, ModelEntry, Status, timeline
from toolglass.text import duration, shorten

# The colour and the icon.
STATUSES: dict[Status, tuple[str, str]] = {
    "ok": ("green", "check_circle"),
    "running": ("blue", "hourglass_top"),
    "waiting": ("orange", "pan_tool"),
    "failed": ("red", "error"),
    "invalid": ("orange", "block"),
    "declined": ("gray", "block"),
    "stopped": ("gray", "stop_circle"),
    "unknown": ("orange", "help"),
}


def timeline_html(entries: list[Entry], selected: str | None) -> str:
    """Render the steps as a numbered list of buttons, which send the action “select”."""
    buttons = []
    for number, entry in enumerate(entries, 1):
        badges = (_status_html(entry) if entry.status != "ok" else "") + _labels_html(entry)
        content = f"{icon_html(_icon(entry))}<span>{number}. {escaped(shorten(entry.sentence, 160))}{badges}</span>"
        buttons.append(button_html(content, "select", entry.key, "tg-row tg-step", entry.key == selected))
    return f'<div class="tg-timeline">{"".join(buttons)}</div>' if entries else ""


def badges_html(entry: Entry) -> str:
    time = "" if entry.seconds is None else badge_html(duration(entry.seconds), icon="timer")
    return f'<div class="tg-badges">{_status_html(entry)}{time}{_labels_html(entry)}</div>'


def heading_html(entry: Entry) -> str:
    problem = note_html(entry.problem, "error") if isinstance(entry, ModelEntry) and entry.problem else ""
    return f'<div class="tg-text tg-sentence" dir="auto">{escaped(entry.sentence)}</div>{badges_html(entry)}{problem}'


def shown_entry(conversation: OpenConversation, *, follows: bool) -> Entry | None:
    """Return the step that was clicked.

    If none was and `follows` is set, return the last turn's waiting or latest tool call, or else its last step.
    """
    log, selected = conversation.log, conversation.selected
    if log is None or not log.turns or selected in (MEMORY, TOOLS):
        return None
    for turn in reversed(log.turns) if selected else ():
        if selected in (*map(str, turn.steps), *(call.id for call in turn.calls)):
            entries = timeline(log, turn, is_live=conversation.is_live(turn))
            return next((entry for entry in entries if entry.key == selected), None)
    entries = timeline(log, log.turns[-1], is_live=conversation.is_running) if follows and not selected else []
    calls: list[Entry] = [entry for entry in entries if isinstance(entry, CallEntry)]
    waiting = [entry for entry in calls if entry.status == "waiting"][:1]
    return (waiting or calls or entries)[-1] if entries else None


def _status_html(entry: Entry) -> str:
    return badge_html(STATUS_WORDS[entry.status], *STATUSES[entry.status])


def _labels_html(entry: Entry) -> str:
    return "".join(map(badge_html, entry.labels)) if isinstance(entry, CallEntry) else ""


def _icon(entry: Entry) -> str:
    if isinstance(entry, ModelEntry):
        return "psychology"
    return "build" if isinstance(entry, CallEntry) else "rule"
