"""The builder's files: documents to search, and spreadsheets, which become tools."""

from functools import partial

import streamlit as st

from components.conversation.state import OpenConversation
from components.runtime.services import roster, store, toolbox
from components.widgets.files import Dropped, show_document, show_file_drop, show_indexing, show_workbook, start_reading
from components.widgets.reading import show_pending_files
from components.widgets.safe_text import literal
from toolglass.agent.draft import AgentDraft
from toolglass.conversation.definition import Use
from toolglass.knowledge.library import Library


def show_files(conversation: OpenConversation, draft: AgentDraft) -> None:
    label = "Files: it can search documents, and look things up in spreadsheets"
    show_file_drop(
        conversation, label, "builder-files", partial(_add, draft), partial(start_reading, agent_id=draft.agent_id)
    )
    show_pending_files(conversation)
    documents = roster().documents(draft.parts["documents"])
    for document in documents:
        show_document(conversation, document, partial(draft.remove_document, document.id))
    for sheets in toolbox().custom_tools.by_workbook(draft.uses):
        show_workbook(conversation, list(sheets.values()), partial(_set_tools, draft, list(sheets), is_used=False))
    show_indexing(documents)
    if others := [each for each in Library(store()).all().values() if each not in documents]:
        with st.popover("Add a document that you already have", type="tertiary", key=f"had-{len(documents)}"):
            for each in reversed(others):
                add = partial(_add, draft, Dropped(documents=[each]))
                st.button(literal(each.name), f"had-{each.id}", type="tertiary", on_click=add)


def _add(draft: AgentDraft, dropped: Dropped) -> None:
    for document in dropped.documents:
        draft.add_document(document.id)
    _set_tools(draft, dropped.tool_ids, is_used=True)


def _set_tools(draft: AgentDraft, tool_ids: list[str], *, is_used: bool) -> None:
    for tool_id in tool_ids:
        if is_used:
            draft.uses.setdefault(tool_id, Use())
        else:
            draft.uses.pop(tool_id, None)
        # The tool's tick box would otherwise put back what it showed.
        st.session_state[f"on-{tool_id}-{draft.key}"] = is_used
