"""Inputs, results and raw messages, as the inspector shows them."""

import streamlit as st
from langchain_core.messages import AIMessage, ToolMessage

from components.widgets.safe_text import escaped, note_html, table_html
from toolglass.exact_json import exact_json
from toolglass.text import well_formed
from toolglass.tools.artifacts import input_rows

MAX_RAW_CHARACTERS = 200_000


def label_html(label: str) -> str:
    return f'<div class="tg-label">{escaped(label)}</div>'


def quote_html(text: str) -> str:
    return f'<div class="tg-text tg-quote" dir="auto">{escaped(text)}</div>'


def inputs_html(raw: str) -> str:
    return table_html(["Input", "Value"], rows) if (rows := input_rows(raw)) else note_html("No inputs were given.")


def show_label(label: str) -> None:
    st.html(label_html(label))


def show_raw_message(message: AIMessage | ToolMessage) -> None:
    # LangChain makes up a new id each time that a message is built. It is never stored or sent.
    fields = {name: value for name, value in message if (value and name != "id") or name == "content"}
    if isinstance(artifact := fields.get("artifact"), dict) and isinstance(artifact.get("base64"), str):
        fields["artifact"] = artifact | {"base64": f"[{len(artifact['base64']):,} characters]"}
    show_label(type(message).__name__)
    show_raw(exact_json(fields, indent=2))


def show_raw(text: str) -> None:
    st.code(well_formed(text[:MAX_RAW_CHARACTERS]), language="json", wrap_lines=True)
    if len(text) > MAX_RAW_CHARACTERS:
        st.caption(f"These are the first {MAX_RAW_CHARACTERS:,} of {len(text):,} characters.")
