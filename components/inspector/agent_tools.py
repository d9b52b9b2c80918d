"""An agent's tools, beside its conversation."""

from functools import partial

import streamlit as st

from components.conversation.state import OpenConversation
from components.runtime.services import toolbox
from components.widgets.files import show_document, show_workbook
from components.widgets.safe_text import literal, show_table
from components.widgets.sample_data import show_outbox, show_sample_database, show_support_samples
from components.widgets.sheets import show_preview
from components.widgets.tool_details import needs_of
from toolglass.agent.agents import Agent
from toolglass.tools.custom.sheet import SheetDesign
from toolglass.tools.custom.sheet_tool import SAMPLE_TOOLKIT
from toolglass.tools.kits.orders import QUERY_ORDERS
from toolglass.tools.kits.outbox import SEND_EMAIL
from toolglass.tools.tool import Tool


def show_agent_tools(conversation: OpenConversation, agent: Agent) -> None:
    _show_files(conversation, agent)
    designs = toolbox().custom_tools.designs() if any(tool.custom_id for tool in agent.tools) else {}
    sheets = {tool.id: design for tool in agent.tools if isinstance(design := designs.get(tool.id), SheetDesign)}
    for tool in agent.tools:
        if tool.id in sheets:
            show_preview(conversation, tool.id, sheets[tool.id], tool)
    if others := [tool for tool in agent.tools if tool.id not in sheets]:
        st.markdown("The model can't run anything itself. It can only **ask** the app to run one of these tools.")
        show_table(["Tool", "What it does"], [(tool.title, _purpose(agent, tool)) for tool in others])
    elif not sheets:
        st.caption("This agent has no tools.")
    if any(tool.toolkit == QUERY_ORDERS.toolkit and tool is not SEND_EMAIL for tool in others):
        show_sample_database()
    if any(tool.toolkit == SAMPLE_TOOLKIT for tool in others):
        show_support_samples()
    if SEND_EMAIL in others:
        show_outbox()
    for tool in others:
        if needs := needs_of(tool):
            st.warning(f"{literal(tool.title)}: {needs}")


def _show_files(conversation: OpenConversation, agent: Agent) -> None:
    for document in agent.documents:
        remove = partial(conversation.use, agent.without_documents([document.id]))
        show_document(conversation, document, remove if document.id in agent.added_documents else None)
    if sheet_ids := [tool.id for tool in agent.tools if tool.file]:
        for sheets in toolbox().custom_tools.by_workbook(sheet_ids):
            show_workbook(conversation, list(sheets.values()))


def _purpose(agent: Agent, tool: Tool) -> str:
    use = agent.use_of(tool)
    notes = [tool.label, "asks first" if use.asks_first else "", "gives the final answer" if use.is_answer else ""]
    note = ", ".join(filter(None, notes)).lower()
    first_sentence = tool.purpose.partition(". ")[0].rstrip(".")
    return f"{first_sentence} ({note})" if note else first_sentence
