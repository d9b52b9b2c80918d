"""Every tool by toolkit, and the chosen one beside the list."""

from itertools import groupby

import streamlit as st

from components.conversation.state import TOOLS, OpenConversation
from components.runtime.services import engine, toolbox
from components.tools.editor import edit_tool
from components.tools.state import ToolsPageState
from components.tools.toolkit_data import show_toolkit_data
from components.tools.try_tool import show_try_tool
from components.widgets.clicks import badge_html, button_html, when_pressed
from components.widgets.files import show_workbook
from components.widgets.frame import show_problem
from components.widgets.problems import attempting, show_notice, show_refusal
from components.widgets.reading import PendingFiles, finish_when_read, show_pending_files
from components.widgets.safe_text import escaped
from components.widgets.sheets import show_preview
from components.widgets.tool_details import in_order, show_about
from components.widgets.values import label_html
from toolglass.agent.presets import SHEET
from toolglass.documents.document import MAX_FILE_MEGABYTES
from toolglass.tools.custom.sheet import SheetDesign
from toolglass.tools.tool import Tool


def show_catalogue(state: ToolsPageState) -> None:
    tools = toolbox().all()
    chosen = tools.get(state.selected or "")
    with st.container(key="tools-page"):
        listing, details = st.columns([2, 3], gap="medium")
    with listing, st.container(gap="xsmall", key="catalogue"):
        st.title("Tools", anchor=False)
        _show_new_tool_controls(state)
        if chosen is None:
            show_pending_files(state)
            show_refusal(state)
        for problem in engine().catalogue.problems:
            show_problem(problem)
        kits = groupby(in_order(tools.values()), lambda tool: tool.toolkit)
        st.html(
            "".join(label_html(toolkit) + "".join(_entry_html(state, tool) for tool in kit) for toolkit, kit in kits)
        )
        when_pressed("tool", state.select)
    with details, st.container(border=True, key=f"inspector-{'opened' if chosen else 'following'}"):
        if chosen:
            _show_tool(state, chosen)
        else:
            st.subheader("Choose a tool to see it and try it", anchor=False)
            st.write(
                "A tool is something that a model can ask the app to do. Here you run one yourself, with no model."
            )
            st.page_link(
                "pages/playground.py", label="Give tools to an agent in the Playground", icon=":material/arrow_forward:"
            )


def _show_new_tool_controls(state: ToolsPageState) -> None:
    key = f"sheet-{state.uploads}"

    def take() -> None:
        state.uploads += 1
        state.select(None)
        if file := st.session_state[key]:
            reading = engine().files.read_sheets(toolbox(), file.name, file.getvalue())
            finish_when_read(
                state, PendingFiles([reading], attempting(state, lambda: state.select(reading.result()[0])))
            )

    st.file_uploader("Make a tool from a spreadsheet", key=key, max_upload_size=MAX_FILE_MEGABYTES, on_change=take)
    with st.container(horizontal=True, gap="xsmall"):
        st.button("Pretend tool", icon=":material/add:", on_click=edit_tool, args=(state, "pretend"))
        st.button("Web API", icon=":material/add:", on_click=edit_tool, args=(state, "web_api"))


def _entry_html(state: ToolsPageState, tool: Tool) -> str:
    badges = badge_html(tool.label) if tool.label else ""
    if tool.changes:
        badges += badge_html("Changes things", "orange")
    return button_html(
        f"<span>{escaped(tool.title)}{badges}</span>", "tool", tool.id, "tg-row", tool.id == state.selected
    )


def _show_tool(state: ToolsPageState, tool: Tool) -> None:
    with st.container(key="close-on-phone", horizontal_alignment="right"):
        st.button("Close", icon=":material/close:", type="tertiary", on_click=state.select, args=(None,))
    with st.container(gap="xsmall"):
        show_about(tool)
        show_refusal(state)
        show_notice(state)
        show_pending_files(state)
    design = toolbox().custom_tools.designs().get(tool.id) if tool.custom_id else None
    with st.container(gap="small", key=f"about-{tool.id}"):
        if design:
            with st.container(horizontal=True, gap="xsmall"):
                if isinstance(design, SheetDesign) and st.button(
                    "Ask about it", type="primary", icon=":material/chat_bubble:"
                ):
                    _ask_about(tool)
                st.button(
                    "Change", icon=":material/edit:", on_click=edit_tool, args=(state, design.kind, tool.id, design)
                )
                with st.popover("Delete", icon=":material/delete:"):
                    st.caption("Agents that use it will be without it. Past conversations keep its results.")
                    st.button("Delete for good", on_click=toolbox().custom_tools.delete, args=(tool.id,))
        if isinstance(design, SheetDesign):
            show_workbook(state, list(toolbox().custom_tools.sheets_of(design.workbook).values()))
            show_preview(state, tool.id, design)
        show_try_tool(state, tool)
        show_toolkit_data(state, tool)


def _ask_about(tool: Tool) -> None:
    agent = SHEET.with_tools([tool])
    st.session_state[f"open_{agent.kind}"] = OpenConversation(agent.kind, agent, selected=TOOLS)
    st.switch_page("pages/playground.py")
