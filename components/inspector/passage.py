"""A passage in its document, in the inspector."""

import re

import streamlit as st

from components.conversation.state import OpenConversation
from components.widgets.clicks import button_html
from components.widgets.passages import in_document_html
from components.widgets.safe_text import note_html
from toolglass.agent.sources import in_its_document
from toolglass.knowledge.found import passages_of

KEY = re.compile(r"passage (\S+) (\d{1,3})(?: (\d{1,9}) (\d{1,9}))?")


def is_passage(selected: str | None) -> bool:
    return bool(KEY.fullmatch(selected or ""))


def show_passage(conversation: OpenConversation) -> None:
    key, log = KEY.fullmatch(conversation.selected or ""), conversation.log
    assert key
    results = (turn.result_of(call) for turn in conversation.turns for call in turn.calls if call.id == key[1])
    result = next(results, None)
    found = passages_of(log.blob(result.artifact)) if log and result and result.artifact else None
    if not (log and found and int(key[2]) < len(found.passages)):
        st.html(note_html("That passage isn't in this conversation."))
        return
    passage, span = found.passages[int(key[2])], (int(key[3]), int(key[4])) if key[3] else None
    st.html(in_document_html(passage, in_its_document(log, passage), span))
    st.html(button_html("See the search that found it", "select", key[1], "tg-link"))
