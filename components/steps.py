"""A turn's steps as a timeline, each a button that opens it in the inspector."""

import streamlit as st

from components.opened import MEMORY, TOOLS, OpenConversation
from components.untrusted import literal
from toolglass.conversation.timeline import STATUS_WORDS, CallEntry, Entry, ModelEntry, Status, timeline
from toolglass.text import shorten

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


def show_timeline(conversation: OpenConversation, entries: list[Entry], selected: str | None) -> None:
    if not entries:
        return
    with st.container(gap=None, key=f"timeline-{entries[0].key}"):
        for number, entry in enumerate(entries, 1):
            st.button(
                f"{number}\\. {literal(shorten(entry.sentence, 160))} {_badges(entry)}".rstrip(),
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
    colour, icon = STATUSES[status]
    return f":{colour}-badge[:material/{icon}: {STATUS_WORDS[status]}]"


def label_badges(entry: Entry) -> list[str]:
    return [f":gray-badge[{label}]" for label in entry.labels] if isinstance(entry, CallEntry) else []


def _icon(entry: Entry) -> str:
    if isinstance(entry, ModelEntry):
        return "psychology"
    return "build" if isinstance(entry, CallEntry) else "rule"


def _badges(entry: Entry) -> str:
    return " ".join([status_badge(entry.status)] * (entry.status != "ok") + label_badges(entry))
