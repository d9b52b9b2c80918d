"""What a browser tab remembers of the Tools page."""

import secrets
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from components.widgets.field_editor import FieldDraft
from components.widgets.reading import PendingFiles
from toolglass.conversation.log import Log


@dataclass
class ReplyDraft:
    parts: dict[str, str] = field(default_factory=lambda: {"reply": ""})
    """The reply, and the conditions by the keys of their inputs' drafts, so that renaming one loses nothing."""
    key: str = field(default_factory=lambda: secrets.token_hex(4))


@dataclass
class ToolDraft:
    custom_id: str | None
    parts: dict[str, Any]
    inputs: list[FieldDraft]
    replies: list[ReplyDraft]
    key: str = field(default_factory=lambda: secrets.token_hex(4))


@dataclass
class ToolsPageState:
    selected: str | None = None
    draft: ToolDraft | None = None
    trial: Future[Log] | None = None
    uploads: int = 0
    """A counter in the upload boxes' keys. Raising it empties them."""
    pending: PendingFiles | None = None
    problem: str | None = None
    notice: str | None = None

    def select(self, tool_id: str | None) -> None:
        if self.trial:
            self.trial.cancel()
        self.selected, self.trial, self.draft = tool_id, None, None


def tools_page_state() -> ToolsPageState:
    state: ToolsPageState = st.session_state.setdefault("tools_page", ToolsPageState())
    return state
