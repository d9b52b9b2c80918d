"""The sidebar's list of conversations, with its search, and the menu of the open one."""

import streamlit as st

from components.actions import attempting
from components.opened import OpenConversation
from components.services import engine, store
from components.untrusted import literal
from toolglass.agent.questions import TITLE_CHARACTERS
from toolglass.conversation.log import Log
from toolglass.conversation.spending import spending_of
from toolglass.refusal import Refusal
from toolglass.storage.store import Listing
from toolglass.text import shorten, well_formed


def show_history(conversation: OpenConversation, noun: str) -> None:
    key = f"search-{conversation.kind}"
    search = st.session_state.get(key, "")
    listings = store().recent(conversation.kind, conversation.listed + 1, search)
    with st.sidebar:
        st.button(f"New {noun}", icon=":material/add:", width="stretch", on_click=_start_new, args=(conversation, key))
        if not (listings or search):
            st.caption("Your history will appear here.")
            return
        st.text_input(
            f"Search {noun}s",
            key=key,
            placeholder="Search",
            icon=":material/search:",
            label_visibility="collapsed",
            live=True,
        )
        with st.container(gap=None, key="history"):
            for listing in listings[: conversation.listed]:
                if conversation.log and listing.id == conversation.log.id:
                    with st.container(horizontal=True, wrap=False, gap=None, vertical_alignment="center", key="open"):
                        _show_listing(conversation, listing)
                        _show_menu(conversation, conversation.log, noun)
                else:
                    _show_listing(conversation, listing)
        if not listings:
            st.caption("Nothing has those words.")
        if len(listings) > conversation.listed:
            st.button("Show older", type="tertiary", on_click=_list_more, args=(conversation,))


def _show_listing(conversation: OpenConversation, listing: Listing) -> None:
    st.button(
        literal(listing.title) or "Untitled",
        key=f"listed-{listing.id}",
        icon=":material/fork_right:" if listing.parent else None,
        type="tertiary",
        width="stretch",
        wrap=False,
        on_click=conversation.open,
        args=(listing.id,),
    )


def _show_menu(conversation: OpenConversation, log: Log, noun: str) -> None:
    with st.popover("Options", icon=":material/more_horiz:", type="tertiary", key=f"options-{log.id}"):
        key = f"title-{log.id}"
        rename = attempting(conversation, lambda: _rename(log, st.session_state[key]))
        st.text_input("Title", log.listing.title, key=key, max_chars=TITLE_CHARACTERS, on_change=rename)
        if log.turns:
            st.caption(f"In all: {literal(spending_of(log.steps).in_words)}")
            st.page_link("pages/replay.py", label="Replay", icon=":material/play_circle:", query_params={"c": log.id})
        for name, suffix in [("Markdown", "md"), ("JSON", "json")] if log.turns else []:
            address = f"downloads/conversations/{log.id}.{suffix}"
            st.link_button(f"Download as {name}", address, icon=":material/download:", type="tertiary")
        with st.expander(f"Delete this {noun}", icon=":material/delete:", type="compact"):
            st.caption("It can't be brought back." + (" Its forks stay." if log.turns else ""))
            st.button("Delete for good", on_click=attempting(conversation, lambda: _delete(conversation, log)))


def _rename(log: Log, typed: str) -> None:
    if not (title := shorten(well_formed(typed), TITLE_CHARACTERS)):
        raise Refusal("A title can't be empty, so it wasn't changed.")
    log.store.rename(log.id, title)


def _delete(conversation: OpenConversation, log: Log) -> None:
    engine().runner.stop(log)
    log.store.delete(log.id)
    conversation.switch_to(None)


def _list_more(conversation: OpenConversation) -> None:
    conversation.listed *= 2


def _start_new(conversation: OpenConversation, search_key: str) -> None:
    st.session_state[search_key] = ""
    conversation.switch_to(None)
