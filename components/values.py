"""Inputs, results and raw messages, as the inspector shows them."""

import streamlit as st
from langchain_core.messages import AIMessage, ToolMessage

from components.untrusted import escaped, show_table
from toolglass.text import exact_json, well_formed
from toolglass.tools.exhibits import input_rows

MAX_RAW_CHARACTERS = 200_000


def show_label(label: str) -> None:
    st.html(f'<div class="tg-label">{escaped(label)}</div>')


def show_inputs(raw: str) -> None:
    if rows := input_rows(raw):
        show_table(["Input", "Value"], rows)
    else:
        st.caption("No inputs were given.")


def show_raw_message(message: AIMessage | ToolMessage) -> None:
    fields = {name: value for name, value in message if value or name == "content"}
    if isinstance(artifact := fields.get("artifact"), dict) and isinstance(artifact.get("base64"), str):
        fields["artifact"] = artifact | {"base64": f"[{len(artifact['base64']):,} characters]"}
    show_label(type(message).__name__)
    show_raw(exact_json(fields, indent=2))


def show_raw(text: str) -> None:
    st.code(well_formed(text[:MAX_RAW_CHARACTERS]), language="json", wrap_lines=True)
    if len(text) > MAX_RAW_CHARACTERS:
        st.caption(f"These are the first {MAX_RAW_CHARACTERS:,} of {len(text):,} characters.")
