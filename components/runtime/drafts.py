"""Keeping an unsaved agent, form or tool through a reload. The address names it, and the process's memory holds it."""

import threading
from typing import Any, Protocol

import streamlit as st

from components.runtime.services import store

PARAMETER = "draft"
MAX_DRAFTS = 200

_drafts: dict[tuple[str, str, str], Any] = {}
_lock = threading.Lock()


class HasDraft(Protocol):
    draft: Any


def keep_draft(page: HasDraft, kind: str) -> None:
    """Remember the page's draft under a key in the address, and restore it after a reload."""
    visitor, is_new_tab = store().visitor, f"draft_of_{kind}" not in st.session_state
    before = st.query_params.get(PARAMETER, "") if is_new_tab else st.session_state[f"draft_of_{kind}"]
    with _lock:
        kept = _drafts.pop((visitor, kind, before), None)
        if is_new_tab and kept:
            page.draft = kept
        if page.draft:
            _drafts[visitor, kind, page.draft.key] = page.draft
        if len(_drafts) > MAX_DRAFTS:
            del _drafts[next(iter(_drafts))]
    st.session_state[f"draft_of_{kind}"] = key = page.draft.key if page.draft else ""
    if key and st.query_params.get(PARAMETER) != key:
        st.query_params[PARAMETER] = key
    elif not key and PARAMETER in st.query_params:
        del st.query_params[PARAMETER]


def forget_drafts() -> None:
    visitor = store().visitor
    with _lock:
        for owner in [each for each in _drafts if each[0] == visitor]:
            del _drafts[owner]
