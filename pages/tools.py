"""Every tool, trying one by hand, and making your own."""

import streamlit as st

from components.runtime.drafts import keep_draft
from components.tools.catalogue import show_catalogue
from components.tools.editor import show_tool_editor
from components.tools.state import tools_page_state

state = tools_page_state()
keep_draft(state, "tool")
st.sidebar.caption("The tools and files that you add belong to this browser only.")
if state.draft:
    show_tool_editor(state, state.draft)
else:
    show_catalogue(state)
