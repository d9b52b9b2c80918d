"""Saying which model answers."""

import streamlit as st

from components.services import engine, store
from components.untrusted import literal
from toolglass.agent.agents import Agent


def show_model_notice(wanted: str = "") -> None:
    models = engine().models
    choice = models.choice(store(), wanted)
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="model-notice"):
        if wanted:
            names = {"builtin": "the built-in one", "own": choice.model, "server": models.server_model_name or "none"}
            st.caption(f"This agent's model: {literal(names[choice.source])}", width="content")
        elif choice.source == "builtin":
            st.caption("The built-in model is small and makes mistakes.", width="content")
            st.page_link("pages/settings.py", label="Connect a stronger one in Settings")
        else:
            name = choice.model if choice.source == "own" else models.server_model_name
            st.caption(f"Model: {literal(name or 'none')}", width="content")
            st.page_link("pages/settings.py", label="Change it in Settings")


def show_download_notice() -> None:
    models = engine().models
    if models.builtin.source.needs_download and models.choice(store()).source == "builtin":
        st.info(f"No key is needed. {download_sentence()}", icon=":material/download:")


def download_sentence() -> str:
    size = engine().models.builtin.source.download_bytes
    amount = f" ({size / 1e9:.1f} GB)" if size else ""
    return f"The built-in model{amount} is downloaded once, when you first use it, and then works offline."


def warm_model(agent: Agent | None) -> None:
    """Once for each page and agent in a tab, while the visitor reads it."""
    opening = (agent.instructions, [tool.id + tool.version for tool in agent.tools]) if agent else None
    if st.session_state.get(key := f"warmed_{agent.kind if agent else ''}", "") != opening:
        st.session_state[key] = opening
        engine().warm(store(), agent)
