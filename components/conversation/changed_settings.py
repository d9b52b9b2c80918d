"""Keeping a conversation's memory policy, instructions and creativity through a reload, until a question saves them."""

import secrets
from dataclasses import dataclass, field, replace

import streamlit as st

from components.conversation.state import OpenConversation
from components.runtime.drafts import keep_draft
from toolglass.agent.agents import Agent

PARAMETER = "settings"


@dataclass(frozen=True)
class _Change:
    agent: Agent
    place: tuple[str | None, str | None]
    """The conversation's id and its last turn's definition, when the change was made."""
    key: str = field(default_factory=lambda: secrets.token_hex(4))


@dataclass
class _Kept:
    draft: _Change | None


def change_settings(conversation: OpenConversation, agent: Agent) -> None:
    """Use the agent's changed settings from the next question on."""
    name, conversation.agent = _name(conversation), agent
    earlier, change = st.session_state.get(name), _Change(agent, _place(conversation))
    # With the same key the address stays as it is, and the browser's history doesn't grow.
    st.session_state[name] = replace(change, key=earlier.key) if earlier else change
    keep_changed_settings(conversation)


def keep_changed_settings(conversation: OpenConversation) -> None:
    """Name any unsaved change in the address, and restore it after a reload."""
    name, agent, place = _name(conversation), conversation.agent, _place(conversation)
    assert agent
    change: _Change | None = st.session_state.get(name)
    if change and (change.place != place or agent.with_settings_of(change.agent) != agent):
        change = None
    keep_draft(kept := _Kept(change), name, PARAMETER)
    if kept.draft and kept.draft is not change and kept.draft.place == place:
        st.session_state[name] = kept.draft
        conversation.use(agent.with_settings_of(kept.draft.agent))


def _name(conversation: OpenConversation) -> str:
    return f"changed_settings_{conversation.kind}"


def _place(conversation: OpenConversation) -> tuple[str | None, str | None]:
    return conversation.log.id if conversation.log else None, conversation.definition
