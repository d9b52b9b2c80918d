"""One tool: what it does, trying it, and what can be done with it."""

import streamlit as st

from components.conversation.state import TOOLS, OpenConversation
from components.runtime.services import roster, store, toolbox
from components.tools.api_settings import show_connection
from components.tools.editor import edit_tool
from components.tools.state import ToolsPageState
from components.tools.toolkit_data import show_toolkit_data
from components.tools.try_tool import show_try_tool
from components.widgets.files import show_workbook
from components.widgets.problems import attempt, show_notice, show_refusal
from components.widgets.reading import show_pending_files
from components.widgets.sheets import show_preview
from components.widgets.tool_details import show_about
from toolglass.agent.agents import Agent, usual_use
from toolglass.agent.draft import AgentDraft
from toolglass.agent.presets import FILES, SHEET
from toolglass.knowledge.library import Library
from toolglass.tools.custom.custom_tools import AnyDesign
from toolglass.tools.custom.openapi.design import OperationDesign
from toolglass.tools.custom.saved_operations import operations_of
from toolglass.tools.custom.sheet import SheetDesign
from toolglass.tools.kits.documents import SEARCH_DOCUMENTS
from toolglass.tools.tool import Tool

WIDTH = 800


def show_chosen_tool(state: ToolsPageState, tool: Tool) -> None:
    design = toolbox().custom_tools.designs().get(tool.id) if tool.custom_id else None
    with (
        st.container(horizontal_alignment="center", key="tools-page"),
        st.container(width=WIDTH, border=True, key="inspector-opened"),
    ):
        with st.container(key="close-on-phone", horizontal_alignment="right"):
            st.button("Close", icon=":material/close:", type="tertiary", on_click=state.select, args=(None,))
        with st.container(gap="xsmall"):
            show_notice(state)
            show_about(tool)
            show_refusal(state)
            show_pending_files(state)
        with st.container(gap="small", key=f"about-{tool.id}"):
            if design:
                _show_actions(state, tool, design)
            if isinstance(design, SheetDesign):
                show_workbook(state, list(toolbox().custom_tools.sheets_of(design.workbook).values()))
                show_preview(state, tool.id, design)
            if isinstance(design, OperationDesign):
                show_connection(state, tool.id, design)
            documents = list(Library(store()).all().values()) if tool is SEARCH_DOCUMENTS else []
            may_ask = documents and not _agent_being_built()
            if may_ask and st.button("Ask about your documents", type="primary", icon=":material/chat_bubble:"):
                _open(FILES.with_documents(documents))
            # A sheet's many inputs are meant for a model to fill in.
            is_folded = isinstance(design, SheetDesign)
            with st.expander("Try it without a model", type="compact") if is_folded else st.container():
                show_try_tool(state, tool, is_next_step=not (design or documents))
            show_toolkit_data(state, tool)


def _show_actions(state: ToolsPageState, tool: Tool, design: AnyDesign) -> None:
    custom_tools = toolbox().custom_tools
    is_operation = isinstance(design, OperationDesign)
    name = design.api if isinstance(design, OperationDesign) else design.name
    together = list(operations_of(custom_tools, name)) if is_operation else [tool.id]
    with st.container(horizontal=True, gap="xsmall"):
        if draft := _agent_being_built():
            if st.button("Add to the agent that you are building", type="primary", icon=":material/add:"):
                draft.uses |= {each.id: draft.uses.get(each.id) or usual_use(each) for each in toolbox().find(together)}
                st.switch_page("pages/playground.py")
        elif isinstance(design, SheetDesign):
            if st.button("Ask about it", type="primary", icon=":material/chat_bubble:"):
                _open(SHEET.with_tools([tool]), TOOLS)
        elif st.button("Use in an agent", type="primary", icon=":material/chat_bubble:"):
            attempt(state, lambda: _open(roster().made_for(name, together), TOOLS))
            st.rerun()
        st.button("Change", icon=":material/edit:", on_click=edit_tool, args=(state, design.kind, tool.id, design))
        with st.popover("Delete", icon=":material/delete:"):
            st.caption("Agents that use it will lose it. Past conversations keep its results.")
            st.button("Delete for good", on_click=custom_tools.delete, args=(tool.id,))
            if len(together) > 1:
                st.button(f"Delete all {len(together)} tools of this API", on_click=custom_tools.delete, args=together)


def _agent_being_built() -> AgentDraft | None:
    """Return the Playground's unsaved agent, which opening another one would lose."""
    playground: OpenConversation | None = st.session_state.get(f"open_{FILES.kind}")
    return playground.draft if playground else None


def _open(agent: Agent, panel: str | None = None) -> None:
    st.session_state[f"open_{agent.kind}"] = OpenConversation(agent.kind, agent, selected=panel)
    st.switch_page("pages/playground.py")
