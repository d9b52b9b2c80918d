"""A turn's steps as a timeline, each a button that opens it in the inspector."""

import streamlit as st

from components.opened import MEMORY, TOOLS, OpenConversation
from components.untrusted import literal
from toolglass.conversation.timeline import CallEntry, Entry, ModelEntry, Status, timeline
from toolglass.text import shorten

# The word, the colour and the icon.
STATUSES: dict[Status, tuple[str, str, str]] = {
    "ok": ("Done", "green", "check_circle"),
    "running": ("Running", "blue", "hourglass_top"),
    "waiting": ("Waiting for you", "orange", "pan_tool"),
    "failed": ("Failed", "red", "error"),
    "invalid": ("Invalid", "orange", "block"),
    "declined": ("Declined", "gray", "block"),
    "stopped": ("Stopped", "gray", "stop_circle"),
    "unknown": ("May have run", "orange", "help"),
}


def show_timeline(conversation: OpenConversation, entries: list[Entry], selected: str | None) -> None:
    if not entries:
        return
    with st.container(gap=None, key=f"timeline-{entries[0].key}"):
        for entry in entries:
            st.button(
                f"{literal(shorten(entry.sentence, 160))} {_badges(entry)}".rstrip(),
                icon=f":material/{_icon(entry)}:",
                key=f"step-{entry.key}",
                type="secondary" if entry.key == selected else "tertiary",
                width="stretch",
                wrap=True,
                on_click=conversation.select,
                args=(entry.key,),
            )


def shown_entry(conversation: OpenConversation, *, follows: bool) -> Entry | None:
    """The step that was clicked. Until one is, the inspector may follow the last turn's latest tool call."""
    log = conversation.log
    if log is None or not log.turns or conversation.selected in (MEMORY, TOOLS):
        return None
    if conversation.selected:
        for turn in reversed(log.turns):
            for entry in timeline(log, turn, is_live=conversation.is_live(turn)):
                if entry.key == conversation.selected:
                    return entry
    entries = timeline(log, log.turns[-1], is_live=conversation.is_running) if follows else []
    calls: list[Entry] = [entry for entry in entries if isinstance(entry, CallEntry)]
    waiting = [entry for entry in calls if entry.status == "waiting"][:1]
    return (waiting or calls or entries)[-1] if entries else None


def status_badge(status: Status) -> str:
    word, colour, icon = STATUSES[status]
    return f":{colour}-badge[:material/{icon}: {word}]"


def label_badges(entry: Entry) -> list[str]:
    return [f":gray-badge[{label}]" for label in entry.labels] if isinstance(entry, CallEntry) else []


def duration(seconds: float) -> str:
    return f"{seconds:.1f} s" if seconds >= 1 else f"{max(seconds * 1000, 1):.0f} ms"


def _icon(entry: Entry) -> str:
    if isinstance(entry, ModelEntry):
        return "psychology"
    return "build" if isinstance(entry, CallEntry) else "rule"


def _badges(entry: Entry) -> str:
    return " ".join([status_badge(entry.status)] * (entry.status != "ok") + label_badges(entry))
