"""What a browser tab remembers of the Tools page."""

import secrets
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from components.runtime.services import toolbox
from components.widgets.field_editor import FieldDraft
from components.widgets.reading import PendingFiles
from toolglass.conversation.log import Log
from toolglass.tools.custom.openapi.api import Api
from toolglass.tools.custom.saved_operations import distinct

OPERATIONS_AT_A_TIME = 40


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
class ApiDraft:
    """An OpenAPI file whose operations are being chosen."""

    api: Api
    others: list[Api]
    """The files that were dropped with it, which come next."""
    ticked: set[str] = field(default_factory=set)
    shown: int = OPERATIONS_AT_A_TIME
    key: str = field(default_factory=lambda: secrets.token_hex(4))

    def tick(self, name: str, is_ticked: bool) -> None:
        (self.ticked.add if is_ticked else self.ticked.discard)(name)

    def show_more(self) -> None:
        self.shown += OPERATIONS_AT_A_TIME


@dataclass
class ToolsPageState:
    selected: str | None = None
    draft: ToolDraft | ApiDraft | None = None
    trial: Future[Log] | None = None
    saves: int = 0
    """A counter in the keys of an operation's settings."""
    pending: PendingFiles | None = None
    problem: str | None = None
    notice: str | None = None

    def select(self, tool_id: str | None) -> None:
        if self.trial:
            self.trial.cancel()
        self.selected, self.trial, self.draft = tool_id, None, None

    def open_apis(self, apis: list[Api]) -> None:
        self.draft = ApiDraft(distinct(toolbox().custom_tools, apis[0]), apis[1:]) if apis else None


def tools_page_state() -> ToolsPageState:
    state: ToolsPageState = st.session_state.setdefault("tools_page", ToolsPageState())
    return state
