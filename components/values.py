"""Inputs, results and raw messages, as the inspector shows them."""

import json
from decimal import Decimal
from typing import Any

import streamlit as st
from langchain_core.messages import AIMessage, ToolMessage

from components.untrusted import escaped, show_table, show_text
from toolglass.text import exact_json, parse_arguments, well_formed

MAX_RAW_CHARACTERS = 200_000


def show_label(label: str) -> None:
    st.html(f'<div class="tg-label">{escaped(label)}</div>')


def show_inputs(raw: str) -> None:
    try:
        arguments = parse_arguments(raw)
    except ValueError:
        show_text(raw, "tg-quote")
        return
    if arguments:
        show_table(
            ["Input", "Value"],
            [(name, cell_text(value)) for name, value in arguments.items() if value not in (None, [])],
        )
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


def cell_text(value: Any, grouping: str = "") -> str:
    if value is None or isinstance(value, str):
        return value or ""
    if isinstance(value, int | float | Decimal) and not isinstance(value, bool):
        return format(value, grouping)
    if isinstance(value, list) and all(isinstance(row, dict) for row in value):
        return "\n".join(" ".join(map(cell_text, row.values())) for row in value)
    return exact_json(value, indent=1) if isinstance(value, dict | list) else json.dumps(value)
