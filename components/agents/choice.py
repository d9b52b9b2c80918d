"""The empty Playground's choice of agent, and the place to drop a spreadsheet."""

from typing import Literal

import streamlit as st

from components.conversation.state import TOOLS, OpenConversation
from components.runtime.services import engine, roster, toolbox
from components.widgets.problems import attempting
from components.widgets.reading import PendingFiles, finish_when_read
from components.widgets.safe_text import literal
from toolglass.agent.agent_files import import_agent
from toolglass.agent.agents import Agent
from toolglass.agent.blueprint import Blueprint
from toolglass.agent.draft import AgentDraft
from toolglass.agent.presets import AGENTS, OFFERED, SHEET, SHOP
from toolglass.documents.document import MAX_FILE_MEGABYTES
from toolglass.tools.custom.sheet import SheetDesign
from toolglass.tools.tool import Tool


def show_agent_choice(conversation: OpenConversation, agent: Agent) -> None:
    titles = roster().titles() | ({SHEET.name: SHEET.title} if _latest_sheets() else {}) | {agent.name: agent.title}
    st.session_state.agent = agent.name
    with st.container(gap="xsmall"):
        st.segmented_control(
            "Agent",
            list(titles),
            format_func=lambda name: literal(titles[name]),
            key="agent",
            required=True,
            wrap=True,
            on_change=lambda: _choose(conversation, st.session_state.agent),
        )
        with st.container(horizontal=True, key="actions-agent"):
            _show_buttons(conversation, agent)


def show_sheet_drop(conversation: OpenConversation) -> None:
    key = f"sheet-{conversation.visit}"

    def take() -> None:
        if file := st.session_state[key]:
            reading = engine().files.read_sheets(toolbox(), file.name, file.getvalue())
            add = attempting(conversation, lambda: add_sheets(conversation, reading.result()))
            finish_when_read(conversation, PendingFiles([reading], add, empty_box))

    def empty_box() -> None:
        conversation.visit += 1

    has_one = conversation.agent and conversation.agent.added
    label = "Add another spreadsheet" if has_one else "Or drop your own spreadsheet (Excel or CSV)"
    st.file_uploader(label, key=key, max_upload_size=MAX_FILE_MEGABYTES, on_change=attempting(conversation, take))


def add_sheets(conversation: OpenConversation, tool_ids: list[str]) -> None:
    """Give the agent a spreadsheet. In a new conversation, a preset agent is replaced by the sheet agent."""
    agent = conversation.agent
    assert agent
    is_replaced = not conversation.turns and agent.name in (each.name for each in OFFERED)
    conversation.use((SHEET if is_replaced else agent).with_tools(toolbox().find(tool_ids)))
    conversation.select(TOOLS)


def _show_buttons(conversation: OpenConversation, agent: Agent) -> None:
    def edit(label: str, icon: str, draft: AgentDraft, kind: Literal["secondary", "tertiary"] = "tertiary") -> None:
        st.button(label, icon=f":material/{icon}:", type=kind, on_click=setattr, args=(conversation, "draft", draft))

    is_own, blueprint = agent.name not in AGENTS, Blueprint.of(agent)
    edit("New agent", "add", AgentDraft.blank())
    if is_own:
        edit("Change", "edit", AgentDraft.of(blueprint, agent.name))
    with st.popover("More", type="tertiary", key=f"more-{conversation.visit}"):
        copy = blueprint.model_copy(update={"name": roster().free_name(blueprint.name)})
        edit("Copy and change", "content_copy", AgentDraft.of(copy, None), "secondary")
        if agent.name != SHEET.name:
            st.link_button("Export this agent", f"downloads/agents/{agent.name}.json", icon=":material/download:")
        key = f"import-{conversation.visit}"
        st.file_uploader(
            "Import an agent",
            key=key,
            max_upload_size=2,
            on_change=attempting(conversation, lambda: _import(conversation, key)),
        )
        if is_own:
            with st.expander("Delete this agent", icon=":material/delete:", type="compact"):
                st.caption("It can't be brought back. Its conversations and tools stay.")
                st.button("Delete for good", on_click=_delete, args=(conversation, agent))


def _choose(conversation: OpenConversation, name: str) -> None:
    conversation.use(SHEET.with_tools(_latest_sheets()) if name == SHEET.name else roster().find(name) or SHOP)
    conversation.select(None)


def _latest_sheets() -> list[Tool]:
    """Return the sheet tools of the workbook that was added last."""
    designs = {key: each for key, each in toolbox().custom_tools.designs().items() if isinstance(each, SheetDesign)}
    workbooks = [each.workbook for each in designs.values()]
    return toolbox().find([key for key, each in designs.items() if each.workbook == workbooks[-1]])


def _import(conversation: OpenConversation, key: str) -> None:
    if file := st.session_state[key]:
        name, notes = import_agent(roster(), file.getvalue())
        _choose(conversation, name)
        conversation.notice = " ".join(["The agent is imported.", *notes])


def _delete(conversation: OpenConversation, agent: Agent) -> None:
    roster().delete(agent.name)
    _choose(conversation, SHOP.name)
