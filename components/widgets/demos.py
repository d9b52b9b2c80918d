"""Telling a visitor that a demo plays what they are about to delete."""

import streamlit as st

from components.widgets.safe_text import literal
from toolglass.conversation.log import Log
from toolglass.publishing.demos import Demos


def warn_of_demos(log: Log) -> None:
    if titles := [f"“{demo.title}”" for demo in Demos(log.store).playing(log.id)]:
        noun = "demos" if titles[1:] else "demo"
        st.warning(literal(f"Its runs will be gone from your {noun} {', '.join(titles)}."))
