"""Telling a visitor that a demo plays what they are about to delete."""

import streamlit as st

from components.runtime.services import store
from components.widgets.safe_text import literal
from toolglass.publishing.demos import Demos


def warn_of_demos(*conversations: str) -> None:
    if titles := [f"“{demo.title}”" for demo in Demos(store()).playing(*conversations)]:
        noun = "demos" if titles[1:] else "demo"
        st.warning(literal(f"Its runs will be gone from your {noun} {', '.join(titles)}."))
