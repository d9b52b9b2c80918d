"""Keeping an unsaved agent, form or tool through a reload. The address names it, and the process's memory holds it."""

import threading
import time
import weakref
from typing import Any, Protocol

import streamlit as st

from components.runtime.services import store
from components.runtime.streamlit_patches import came_by_back_or_forward
from toolglass.extraction.uploads import MAX_UPLOADED_BYTES, Uploads

PARAMETER = "draft"
MAX_DRAFTS = 200
UPLOADS_PARAMETER = "uploads"
UPLOADS_SECONDS = 30 * 60

_drafts: dict[tuple[str, str, str], Any] = {}
_uploads: dict[tuple[str, str], tuple[float, Uploads]] = {}
_lock = threading.Lock()


class HasDraft(Protocol):
    draft: Any


def keep_draft(page: HasDraft, kind: str, parameter: str = PARAMETER, *, is_large: bool = False) -> None:
    """Remember the page's draft under a key in the address, and restore it after a reload, Back or Forward.

    A large one is remembered only for as long as a session holds it, which lasts a little while after a reload.
    """
    visitor, follows_address = store().visitor, f"draft_of_{kind}" not in st.session_state or came_by_back_or_forward()
    before = st.query_params.get(parameter, "") if follows_address else st.session_state[f"draft_of_{kind}"]
    with _lock:
        kept = _drafts.pop((visitor, kind, before), None)
        if follows_address:
            page.draft = kept() if isinstance(kept, weakref.ref) else kept
        if page.draft:
            _drafts[visitor, kind, page.draft.key] = weakref.ref(page.draft) if is_large else page.draft
        if len(_drafts) > MAX_DRAFTS:
            del _drafts[next(iter(_drafts))]
    st.session_state[f"draft_of_{kind}"] = key = page.draft.key if page.draft else ""
    _write_address(parameter, key)


def kept_uploads(uploads: Uploads) -> Uploads:
    """Remember the files that wait for an extraction, and return them, or after a reload those that the address names.

    They are large, so they are kept only for a while, and only up to one batch's size for all visitors together.
    """
    visitor, now = store().visitor, time.monotonic()
    before = st.session_state.get("kept_uploads", st.query_params.get(UPLOADS_PARAMETER, ""))
    with _lock:
        kept = _uploads.pop((visitor, before), None)
        if kept and "kept_uploads" not in st.session_state:
            uploads = kept[1]
        if uploads.files:
            _uploads[visitor, uploads.key] = now, uploads
        size = 0
        for owner, (since, each) in reversed(list(_uploads.items())):
            size += each.size
            if size > MAX_UPLOADED_BYTES or now - since > UPLOADS_SECONDS:
                del _uploads[owner]
    st.session_state.kept_uploads = key = uploads.key if uploads.files else ""
    _write_address(UPLOADS_PARAMETER, key)
    return uploads


def _write_address(parameter: str, key: str) -> None:
    if key and st.query_params.get(parameter) != key:
        st.query_params[parameter] = key
    elif not key and parameter in st.query_params:
        del st.query_params[parameter]


def forget_drafts() -> None:
    visitor = store().visitor
    with _lock:
        for owner in [each for each in _drafts if each[0] == visitor]:
            del _drafts[owner]
        for waiting in [each for each in _uploads if each[0] == visitor]:
            del _uploads[waiting]
