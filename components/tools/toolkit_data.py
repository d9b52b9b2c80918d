"""What a toolkit works on: the visitor's files, their sample database and their outbox."""

from functools import partial

import streamlit as st

from components.runtime.services import engine, store
from components.tools.state import ToolsPageState
from components.widgets.facts import show_facts
from components.widgets.files import show_document, show_indexing
from components.widgets.safe_text import show_text
from components.widgets.sample_data import show_outbox, show_sample_database
from components.widgets.values import show_label
from toolglass.knowledge.library import Library
from toolglass.storage.visitor_items import VisitorItems
from toolglass.tools.kits.documents import SEARCH_DOCUMENTS
from toolglass.tools.kits.facts import FACT_TOOLS
from toolglass.tools.kits.files import READ_FILE, saved_files
from toolglass.tools.kits.orders import QUERY_ORDERS
from toolglass.tools.kits.outbox import SEND_EMAIL
from toolglass.tools.tool import Tool


def show_toolkit_data(state: ToolsPageState, tool: Tool) -> None:
    if tool is SEND_EMAIL:
        show_outbox()
    elif tool.toolkit == QUERY_ORDERS.toolkit:
        show_sample_database()
    elif tool is SEARCH_DOCUMENTS:
        _show_documents(state)
    elif tool.toolkit == READ_FILE.toolkit:
        _show_files()
    elif tool in FACT_TOOLS:
        show_label("Your facts")
        show_facts()


def _show_documents(state: ToolsPageState) -> None:
    documents = list(Library(store()).all().values())
    show_label("Your documents")
    st.caption("Here all of them are searched. An agent searches only those that it was given.")
    show_indexing(documents)
    for document in reversed(documents):
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            with st.container(gap="xsmall"):
                show_document(state, document)
            with st.popover("Delete", type="tertiary", key=f"deleting-{document.id}"):
                st.caption("Agents that use it will lose it. Past conversations keep the passages that they saw.")
                delete = partial(engine().files.delete_document, store(), document)
                st.button("Delete for good", f"delete-{document.id}", on_click=delete)
    if not documents:
        st.button("Add a document", icon=":material/add:", on_click=state.select, args=(None,))


def _show_files() -> None:
    """Show the files that earlier releases kept for every agent with this tool."""
    st.caption("In an agent, it reads that agent's documents and the conversation's attachments.")
    for file_id, about in saved_files(store()).items():
        with st.container(horizontal=True, wrap=False, vertical_alignment="center"):
            show_text(f"{about['name']} · {about['characters']:,} characters")
            st.button(
                "Delete",
                f"once-file-{file_id}",
                icon=":material/delete:",
                type="tertiary",
                on_click=VisitorItems(store(), "file").delete,
                args=(file_id,),
            )
