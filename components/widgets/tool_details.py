"""What a visitor should know about a tool."""

from collections.abc import Iterable

import streamlit as st

from components.runtime.services import engine, store, toolbox
from components.widgets.safe_text import literal, show_table, show_text
from toolglass.tools.tool import Tool

TOOLKITS = (
    "Support",
    "Made by you",
    "Everyday",
    "Research",
    "Orders",
    "Your files",
    "Facts about you",
    "Pictures and speech",
)


def in_order(tools: Iterable[Tool]) -> list[Tool]:
    """Sort tools by toolkit, and within each put those that only read first."""
    places = {name: place for place, name in enumerate(TOOLKITS)}
    tools = list(tools)
    places |= {tool.toolkit: places["Made by you"] for tool in tools if tool.custom_id and tool.toolkit not in places}
    return sorted(
        tools, key=lambda tool: (places.get(tool.toolkit, len(places)), tool.toolkit, tool.changes, tool.title)
    )


def needs_of(tool: Tool) -> str | None:
    """Say what the tool still needs before it can run, if anything."""
    if tool.needs == "provider" and engine().models.choice(store()).source == "builtin":
        return "It needs a provider that offers this, such as OpenAI. Connect one in Settings."
    if tool.needs == "secret" and not toolbox().custom_tools.holds_secret(tool.id):
        return "It needs its secret, which is never saved. Enter it on the Tools page."
    return None


def show_about(tool: Tool) -> None:
    st.subheader(literal(tool.title) + (f" :gray-badge[{tool.label}]" if tool.label else ""), anchor=False)
    show_text(tool.purpose)
    met = {"provider": "A provider that offers this. One is connected", "secret": "Its secret, which you have entered"}
    facts = {
        "Effect": "Changes things, so it asks first by default" if tool.changes else "Only reads",
        "Sends data to": _destination(tool),
        "Needs": needs_of(tool) or met.get(tool.needs or "", "Nothing"),
    }
    with st.container(key="tool-facts"):
        show_table([], facts.items())


def _destination(tool: Tool) -> str:
    if not tool.sends_to:
        return "Nowhere"
    # A host's name keeps its small first letter.
    name = f"{tool.sends_to[0].upper()}{tool.sends_to[1:]}" if " " in tool.sends_to else tool.sends_to
    return f"{name}. {tool.service_note}" if tool.service_note else name
