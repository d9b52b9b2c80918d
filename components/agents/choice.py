"""The empty Playground's choice of agent, and the place to drop files."""

from dataclasses import replace
from functools import partial
from typing import Literal

import streamlit as st

from components.agents.versions import show_versions
from components.conversation.state import TOOLS, OpenConversation
from components.guests.publish import show_publish_button
from components.runtime.services import roster, store, toolbox
from components.widgets.files import Dropped, show_file_drop, start_reading
from components.widgets.problems import attempting
from components.widgets.safe_text import literal, note_html
from toolglass.agent.agent_files import import_agent
from toolglass.agent.agents import Agent
from toolglass.agent.blueprint import Blueprint
from toolglass.agent.draft import AgentDraft
from toolglass.agent.presets import AGENTS, FILES, SHEET, SHOP, telling_title
from toolglass.documents.document import MAX_FILE_MEGABYTES
from toolglass.text import shorten
from toolglass.tools.custom.sheet import SheetDesign
from toolglass.tools.tool import Tool

LATEST_FILES = "latest_files"


def show_agent_choice(conversation: OpenConversation, agent: Agent) -> None:
    # One choice stands for whatever was dropped.
    dropped = agent if agent.name in (SHEET.name, FILES.name) else latest_files()
    titles = roster().titles()
    titles |= {each.name: each.title for each in (dropped, agent) if each and each.name not in titles}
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


def show_drop(conversation: OpenConversation, agent: Agent) -> None:
    if names := [each.name for each in agent.documents if each.id in agent.added_documents]:
        st.html(note_html(f"Ready to search: {shorten(', '.join(names), 200)}. Ask a question below.", "check_circle"))
    has_some = agent.added or agent.added_documents or (agent.saved_as and agent.documents)
    label = "Add more files" if has_some else "Or drop your own documents and spreadsheets, and ask about them"
    show_file_drop(
        conversation, label, "sheet", partial(add_files, conversation), partial(start_reading, agent_id=agent.name)
    )


def add_files(conversation: OpenConversation, dropped: Dropped) -> None:
    """Give the agent files. In a new conversation, a preset agent makes way for one that has only those."""
    agent = conversation.agent
    assert agent
    if not conversation.turns and agent.name in AGENTS and agent.name != FILES.name:
        kept = agent.tools if agent.name == SHEET.name else ()
        agent = (FILES if dropped.documents else SHEET).with_tools(kept)
    names = {each.name for each in dropped.documents}
    earlier_versions = [each.id for each in agent.documents if each.id in agent.added_documents and each.name in names]
    agent = agent.without_documents(earlier_versions).with_documents(dropped.documents)
    conversation.use(agent := agent.with_tools(toolbox().find(dropped.tool_ids)))
    # A sheet's preview shows how it was read, which a document doesn't need.
    conversation.select(TOOLS if dropped.tool_ids else None)
    if agent.name in (SHEET.name, FILES.name):
        remember_files(agent)


def remember_files(agent: Agent) -> None:
    """Make this agent's files the ones that `latest_files` gives."""
    newest = [each.id for each in _latest_sheets()]
    store().set_preference(LATEST_FILES, {"tools": agent.added, "documents": agent.added_documents, "newest": newest})


def draft_to_change(agent: Agent) -> AgentDraft:
    """Return a draft of the visitor's own agent, or of a copy of a preset, which can't be changed."""
    return _draft_of_copy(agent) if agent.name in AGENTS else AgentDraft.of(Blueprint.of(agent), agent.name)


def _draft_of_copy(agent: Agent) -> AgentDraft:
    blueprint = Blueprint.of(agent).model_copy(update={"name": roster().free_name(telling_title(agent))})
    return replace(AgentDraft.of(blueprint, None), copy_of=agent.name)


def _show_buttons(conversation: OpenConversation, agent: Agent) -> None:
    def edit(label: str, icon: str, draft: AgentDraft, kind: Literal["secondary", "tertiary"] = "tertiary") -> None:
        st.button(label, icon=f":material/{icon}:", type=kind, on_click=setattr, args=(conversation, "draft", draft))

    is_own = agent.name not in AGENTS
    edit("New agent", "add", AgentDraft.blank())
    if is_own:
        edit("Change", "edit", draft_to_change(agent))
    show_publish_button(agent, conversation.kind)
    with st.popover("More", type="tertiary", key=f"more-{conversation.visit}"):
        edit("Copy and change", "content_copy", _draft_of_copy(agent), "secondary")
        if agent.name not in (SHEET.name, FILES.name):
            st.link_button("Export this agent", f"downloads/agents/{agent.name}.json", icon=":material/download:")
        if is_own and (agent.documents or any(tool.file for tool in agent.tools)):
            address = f"downloads/agents/{agent.name}/with-files.json"
            st.link_button("Export with its files", address, icon=":material/download:")
            st.caption("The file includes its documents and sheets, without hidden columns.")
        key = f"import-{conversation.visit}"
        st.file_uploader(
            "Import an agent",
            key=key,
            max_upload_size=MAX_FILE_MEGABYTES,
            on_change=attempting(conversation, lambda: _import(conversation, key)),
        )
        if is_own and show_versions(conversation, agent.name):
            _choose(conversation, agent.name)
            st.rerun()
        if is_own:
            with st.expander("Delete this agent", icon=":material/delete:", type="compact"):
                st.caption("This can't be undone. Its conversations and tools stay.")
                st.button("Delete for good", on_click=_delete, args=(conversation, agent))


def _choose(conversation: OpenConversation, name: str) -> None:
    conversation.use((latest_files() if name in (SHEET.name, FILES.name) else roster().find(name)) or SHOP)
    conversation.select(None)


def latest_files() -> Agent | None:
    """Return an agent with the files that were dropped last. A workbook added elsewhere since replaces lone sheets."""
    latest = store().preference(LATEST_FILES)
    if latest and (documents := roster().documents(latest["documents"])):
        return FILES.with_documents(documents).with_tools(toolbox().find(latest["tools"]))
    sheets = _latest_sheets()
    if latest and latest.get("newest") == [each.id for each in sheets]:
        sheets = toolbox().find(latest["tools"]) or sheets
    return SHEET.with_tools(sheets) if sheets else None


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
