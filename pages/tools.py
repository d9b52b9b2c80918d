"""Every tool, trying one by hand, and making your own."""

import streamlit as st

from components.reloading import keep_draft
from components.tools.bench import open_bench
from components.tools.catalogue import show_catalogue
from components.tools.editor import show_tool_editor

bench = open_bench()
keep_draft(bench, "tool")
st.sidebar.caption("The tools and files that you add belong to this browser only.")
if bench.draft:
    show_tool_editor(bench, bench.draft)
else:
    show_catalogue(bench)
