"""Questions as a list of buttons."""

import streamlit as st

from components.testing.state import TestsPageState
from components.widgets.clicks import button_html
from components.widgets.safe_text import escaped
from toolglass.text import shorten


def row_html(question: str, note: str, action: str, value: object, is_open: bool, badges: str = "") -> str:
    content = f'<span dir="auto">{escaped(shorten(question, 160))}{badges}</span>'
    content += f'<small dir="auto">{escaped(shorten(note, 160))}</small>' if note else ""
    return button_html(content, action, value, "tg-row tg-test", is_open)


def show_more_button(state: TestsPageState, count: int) -> None:
    if count > state.listed:
        st.button("Show more", on_click=setattr, args=(state, "listed", state.listed * 4))
