"""Messages as a model is sent them, and how much of its context they fill."""

from collections.abc import Sequence
from typing import TypeVar

import streamlit as st
from langchain_core.messages import BaseMessage

from components.widgets.safe_text import escaped
from toolglass.conversation.messages import described, turn_messages
from toolglass.conversation.turns import Turn
from toolglass.text import counted, shorten

KINDS = {"system": "System", "human": "Human", "ai": "AI", "tool": "Tool"}
# For each kind of message: its label, which also picks its colour, and what it is.
LABELS = {
    "System": ("System", "the instructions"),
    "Human": ("Human", "you"),
    "AI": ("AI", "the model, earlier"),
    "Tool": ("Tool", "a tool's result"),
    "Reasoning": ("AI", "its earlier reasoning, sent back encrypted"),
    "Summary": ("Summary", "the model's notes on what is no longer sent"),
    "Acknowledgement": ("AI", "written by the app"),
}
LONG_MESSAGE = 300
FORGOTTEN_SHOWN = 3
MESSAGES_AT_FIRST = 20

T = TypeVar("T")


def message_html(kind: str, text: str, is_forgotten: bool = False, pictures: str = "") -> str:
    """Draw one message. `kind` is a key of LABELS, and `pictures` is markup."""
    label, meaning = LABELS[kind]
    if is_forgotten:
        meaning = "not sent"
    text = shorten(text, LONG_MESSAGE) if is_forgotten else text
    body = f'<div class="tg-text" dir="auto">{escaped(text)}</div>'
    if len(text) > LONG_MESSAGE:
        opening = f'<span class="tg-opening">{escaped(text[: LONG_MESSAGE // 2].rsplit(" ", 1)[0])} … </span>'
        body = f'<details><summary dir="auto">{opening}<u>All {len(text):,} characters</u></summary>{body}</details>'
    style = "tg-forgotten" if is_forgotten else f"tg-message tg-{label.lower()}"
    return f'<div class="{style}"><b>{label}</b> <small>{meaning}</small>{pictures}{body}</div>'


def messages_html(messages: Sequence[BaseMessage], is_forgotten: bool = False) -> str:
    return "".join(message_html(KINDS[message.type], described(message), is_forgotten) for message in messages)


def forgotten_html(turns: Sequence[Turn]) -> str:
    earlier = len(turns) - FORGOTTEN_SHOWN
    count = f'<div class="tg-forgotten"><small>{counted(earlier, "earlier exchange")}, not sent</small></div>'
    latest = (messages_html(turn_messages(turn, is_past=True), is_forgotten=True) for turn in turns[-FORGOTTEN_SHOWN:])
    return (count if earlier > 0 else "") + "".join(latest)


def latest(messages: Sequence[T], key: str) -> Sequence[T]:
    """Return the latest messages, and show a switch for the rest if there are many."""
    folded = len(messages) - MESSAGES_AT_FIRST
    if folded > 0 and not st.toggle(f"Show {counted(folded, 'earlier message')}, also sent", key=key):
        return messages[folded:]
    return messages


def show_meter(tokens: int, context: int | None) -> None:
    if context is None:
        st.caption(f"Context used: about {counted(tokens, 'token')}. This model's limit is unknown.")
    else:
        st.progress(min(tokens / context, 1.0), f"Context used: about {tokens:,} of {context:,} tokens")
