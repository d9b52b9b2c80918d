"""Buttons inside our own markup. A list of Streamlit's own costs the server and the browser time for each one."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import quote

import streamlit as st

from components.widgets.safe_text import escaped

SCRIPTS = ("clicks.js", "keeping_place.js", "focus.js", "names.js", "downloads.js", "math.js")


def listen_for_clicks() -> None:
    _bridge()(key="clicks", on_pressed_change=_dispatch, on_browsing_change=lambda: None)


def when_pressed(action: str, handle: Callable[[str], object]) -> None:
    """Register the handler of an action. `handle` is given the button's value, which a browser could have changed."""
    st.session_state.setdefault("click_handlers", {})[action] = handle


def is_browsing() -> bool:
    """Return whether a table's selection was moved by the keyboard, and so shouldn't open a record yet."""
    return bool(st.session_state.clicks.get("browsing"))


def button_html(content: str, action: str, value: object = "", style: str = "", is_current: bool = False) -> str:
    """Render a button that sends `action` and `value` to the handler registered with `when_pressed`."""
    data = f'data-action="{action}" data-value="{escaped(str(value))}"'
    if is_current:
        data += ' aria-current="true"'
    return f'<button class="tg-button {style}" {data}>{content}</button>'


def copy_html(text: str, style: str = "") -> str:
    label = f"{icon_html('content_copy')}<span>Copy</span>"
    return f'<button class="tg-button {style}" data-copy="{quote(text)}">{label}</button>'


def icon_html(name: str) -> str:
    return f'<i class="tg-icon" aria-hidden="true" data-icon="{name}"></i>'


def badge_html(words: str, colour: str = "gray", icon: str | None = None) -> str:
    return f' <span class="tg-badge tg-{colour}">{icon_html(icon) if icon else ""}{escaped(words)}</span>'


def _dispatch() -> None:
    match st.session_state.clicks.pressed:
        case {"action": str(action), "value": str(value)} if action in st.session_state.get("click_handlers", {}):
            st.session_state.click_handlers[action](value)


@cache
def _bridge() -> Any:
    scripts = ((Path(__file__).with_name("static") / name).read_text("utf-8") for name in SCRIPTS)
    return st.components.v2.component("toolglass_clicks", js="\n".join(scripts))
