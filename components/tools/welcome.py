"""The Tools page's first screen: a place to drop a file, and a few tools to try."""

from functools import partial
from pathlib import PurePath
from typing import Any

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from components.runtime.services import engine
from components.tools.editor import edit_tool
from components.tools.state import ToolsPageState
from components.widgets.clicks import button_html, icon_html
from components.widgets.files import Dropped, show_file_drop, start_reading
from components.widgets.frame import show_problem
from components.widgets.problems import show_refusal
from components.widgets.reading import show_pending_files
from components.widgets.values import label_html
from toolglass.files import Reading
from toolglass.tools.kits.documents import SEARCH_DOCUMENTS

WIDTH = 760
# A service's own address for its file, such as /v3/api-docs, is saved with no ending.
OPENAPI_ENDINGS = (".json", ".yaml", ".yml", "")
# Each one's tool, icon, heading and text.
EXAMPLES = (
    ("calculator", "calculate", "Work out a sum", "Exact sums, where a model would guess"),
    ("query_orders", "table", "Look up an order", "In a sample database of your own"),
    ("send_email", "mail", "Write to a customer", "Pretend, so nothing is sent"),
)


def show_welcome(state: ToolsPageState) -> None:
    with st.container(horizontal_alignment="center"), st.container(width=WIDTH, key="tools-welcome"):
        st.title("Give an agent your own tools", anchor=False)
        st.write("A tool is something that an agent can look up or do. Make one from a file that you already have.")
        label = "Drop a spreadsheet, a document, or the OpenAPI file of a service"
        show_file_drop(state, label, "tool-files", partial(_take, state), _start_reading)
        show_pending_files(state)
        show_refusal(state)
        with st.container(horizontal=True, vertical_alignment="center", key="describe-tool"):
            st.caption("No file? Describe a tool yourself:", width="content")
            for words, kind in (("Pretend tool", "pretend"), ("Web API", "web_api")):
                st.button(words, icon=":material/add:", type="tertiary", on_click=edit_tool, args=(state, kind))
        cards = "".join(
            button_html(f"{icon_html(icon)}<b>{heading}</b><span>{text}</span>", "tool", tool_id, "tg-tool-card")
            for tool_id, icon, heading, text in EXAMPLES
        )
        st.html(f'{label_html("Or try one that comes with Toolglass")}<div class="tg-tool-cards">{cards}</div>')
        for problem in engine().catalogue.problems:
            show_problem(problem)


def _start_reading(file: UploadedFile) -> Reading[Any]:
    if PurePath(file.name).suffix.lower() in OPENAPI_ENDINGS:
        return engine().files.read_api(file.name, file.getvalue())
    return start_reading(file)


def _take(state: ToolsPageState, dropped: Dropped) -> None:
    if dropped.tool_ids or dropped.documents:
        state.select(dropped.tool_ids[0] if dropped.tool_ids else SEARCH_DOCUMENTS.id)
    state.open_apis(dropped.apis)
