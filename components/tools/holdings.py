"""What a toolkit works on: the visitor's files, their sample database and their outbox."""

from functools import partial

import streamlit as st

from components.actions import attempt
from components.artifacts import rows_html
from components.facts import show_facts
from components.services import engine, store
from components.tools.bench import Bench
from components.untrusted import note_html, show_text
from components.values import show_label
from toolglass.documents.document import MAX_FILE_MEGABYTES
from toolglass.storage.shelf import Shelf
from toolglass.tools.kits.facts import FACT_TOOLS
from toolglass.tools.kits.files import READ_FILE, save_file, saved_files
from toolglass.tools.kits.orders import QUERY_ORDERS, tables
from toolglass.tools.kits.outbox import SEND_EMAIL, outbox
from toolglass.tools.tool import Tool


def show_holdings(bench: Bench, tool: Tool) -> None:
    if tool is SEND_EMAIL:
        show_outbox()
    elif tool.toolkit == QUERY_ORDERS.toolkit:
        show_sample_database()
    elif tool.toolkit == READ_FILE.toolkit:
        _show_files(bench)
    elif tool in FACT_TOOLS:
        show_label("Your facts")
        show_facts()


def show_outbox() -> None:
    show_label("Your pretend outbox")
    st.html(rows_html(outbox(store())) or note_html("It is empty."))


def show_sample_database() -> None:
    show_label("Your sample database")
    database = dict(reversed(tables(store()).items()))
    for tab, rows in zip(st.tabs([name.capitalize() for name in database]), database.values(), strict=True):
        with tab:
            st.html(rows_html(rows))


def _show_files(bench: Bench) -> None:
    key = f"files-{bench.uploads}"

    def add(name: str, data: bytes) -> None:
        save_file(store(), name, engine().attachment(name, data).text)

    def take() -> None:
        bench.uploads += 1
        with st.spinner("Reading…"):
            for file in st.session_state[key]:
                attempt(bench, partial(add, file.name, file.getvalue()))

    label = "Your files. An agent can read these and its conversation's attachments, and nothing else."
    st.file_uploader(label, key=key, accept_multiple_files=True, max_upload_size=MAX_FILE_MEGABYTES, on_change=take)
    for file_id, about in saved_files(store()).items():
        with st.container(horizontal=True, wrap=False, vertical_alignment="center"):
            show_text(f"{about['name']} · {about['characters']:,} characters")
            st.button(
                "Delete",
                f"once-file-{file_id}",
                icon=":material/delete:",
                type="tertiary",
                on_click=Shelf(store(), "file").delete,
                args=(file_id,),
            )
