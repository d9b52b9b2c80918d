"""Notices about which model answers, and about the built-in model's download."""

import streamlit as st

from components.conversation.state import OpenConversation
from components.runtime.services import engine, store
from components.widgets.clicks import button_html, when_pressed
from components.widgets.safe_text import escaped
from toolglass.agent.agents import Agent
from toolglass.models.choice import Choice


def model_notice_html(choice: Choice, wanted: str = "") -> str:
    """Render a note that names the model. Its button sends the action “settings”."""
    name = {"builtin": "the built-in one", "own": choice.model, "server": engine().models.server_model_name or "none"}[
        choice.source
    ]
    if wanted:
        return f'<span class="tg-note">This agent’s model: {escaped(name)}</span>'
    words, link = f"Model: {name}", "Change it in Settings"
    if choice.source == "builtin":
        words, link = "The built-in model is small and makes mistakes.", "Connect a stronger one in Settings"
    return f'<span class="tg-note">{escaped(words)} {button_html(link, "settings", style="tg-link")}</span>'


def show_model_notice(page: OpenConversation) -> None:
    st.html(model_notice_html(engine().models.choice(store())))
    when_pressed("settings", lambda _: page.leave_for("pages/settings.py"))


def show_download_notice() -> None:
    models = engine().models
    if models.builtin.source.needs_download and models.choice(store()).source == "builtin":
        st.info(f"No key is needed. {download_sentence()}", icon=":material/download:")


def download_sentence() -> str:
    size = engine().models.builtin.source.download_bytes
    amount = f" ({size / 1e9:.1f} GB)" if size else ""
    return f"The built-in model{amount} is downloaded once, when you first use it, and then works offline."


def warm_model(agent: Agent | None) -> None:
    """Warm up the model while the visitor reads the page, once for each page and agent in a tab."""
    opening = (agent.instructions, [tool.id + tool.version for tool in agent.tools], agent.documents) if agent else None
    if st.session_state.get(key := f"warmed_{agent.kind if agent else ''}", "") != opening:
        st.session_state[key] = opening
        engine().turns.warm(store(), agent)
