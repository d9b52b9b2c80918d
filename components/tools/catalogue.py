"""The sidebar's list of every tool, by toolkit."""

from collections.abc import Iterable
from itertools import groupby

import streamlit as st

from components.tools.state import ToolsPageState
from components.widgets.clicks import badge_html, button_html, when_pressed
from components.widgets.safe_text import escaped
from components.widgets.tool_details import in_order
from components.widgets.values import label_html
from toolglass.tools.tool import Tool


def show_catalogue(state: ToolsPageState, tools: Iterable[Tool]) -> None:
    when_pressed("tool", state.select)
    kits = groupby(in_order(tools), lambda tool: tool.toolkit)
    with st.sidebar, st.container(gap="xsmall", key="catalogue"):
        st.button("New tool", "start-new", icon=":material/add:", width="stretch", on_click=state.select, args=(None,))
        st.html("".join(label_html(name) + "".join(_entry_html(state, tool) for tool in kit) for name, kit in kits))
        st.caption("The tools and files that you add belong to this browser only.")


def _entry_html(state: ToolsPageState, tool: Tool) -> str:
    badges = badge_html(tool.label) if tool.label else ""
    if tool.changes:
        badges += badge_html("Changes things", "orange")
    return button_html(
        f"<span>{escaped(tool.title)}{badges}</span>", "tool", tool.id, "tg-row", tool.id == state.selected
    )
