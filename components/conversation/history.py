"""The sidebar's list of conversations, with its search, and the menu of the open one."""

import streamlit as st

from components.conversation.state import OpenConversation
from components.runtime.drafts import HasDraft
from components.runtime.services import engine, store
from components.widgets.clicks import button_html, icon_html, when_pressed
from components.widgets.demos import warn_of_demos
from components.widgets.problems import attempting
from components.widgets.safe_text import escaped, literal
from toolglass.agent.questions import TITLE_CHARACTERS
from toolglass.conversation.log import Log
from toolglass.conversation.spending import spending_of
from toolglass.refusal import Refusal
from toolglass.storage.shares import shared_runs
from toolglass.storage.store import Listing
from toolglass.text import shorten, well_formed

LIVE_LINK = f'<b role="img" aria-label="Has a live link" title="Has a live link">{icon_html("link")}</b>'


def show_history(conversation: OpenConversation, noun: str, editor: HasDraft) -> None:
    """Show the list. Choosing anything in it closes the draft that `editor` has open."""
    key = f"search-{conversation.kind}"

    def start_new() -> None:
        st.session_state[key], editor.draft = "", None
        conversation.switch_to(None)

    def open_listed(conversation_id: str) -> None:
        editor.draft = None
        conversation.open(conversation_id)

    search = st.session_state.get(key, "")
    listings = store().recent(conversation.kind, conversation.listed + 1, search)
    with st.sidebar:
        st.button(f"New {noun}", "start-new", icon=":material/add:", width="stretch", on_click=start_new)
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
        shown, log = listings[: conversation.listed], conversation.log
        place = next((place for place, each in enumerate(shown) if log and each.id == log.id), len(shown))
        linked = {each for each, _ in shared_runs(store())} if engine().settings.is_hosted else set()
        when_pressed("open", open_listed)
        with st.container(gap=None, key="history"):
            st.html(_listings_html(shown[:place], linked))
            if log and shown[place:]:
                with st.container(horizontal=True, wrap=False, gap=None, vertical_alignment="center", key="open"):
                    st.html(_listings_html([shown[place]], linked))
                    _show_menu(conversation, log, noun)
                st.html(_listings_html(shown[place + 1 :], linked))
        if not listings:
            st.caption("Nothing matches your search.")
        if len(listings) > conversation.listed:
            st.button("Show older", type="tertiary", on_click=_list_more, args=(conversation,))


def _listings_html(listings: list[Listing], linked: set[str]) -> str:
    titles = (
        (icon_html("fork_right") if each.parent else "")
        + (LIVE_LINK if each.id in linked else "")
        + f"<span>{escaped(each.title) or 'Untitled'}</span>"
        for each in listings
    )
    buttons = (
        button_html(title, "open", each.id, "tg-row tg-listed") for title, each in zip(titles, listings, strict=True)
    )
    return f"<div>{''.join(buttons)}</div>"


def _show_menu(conversation: OpenConversation, log: Log, noun: str) -> None:
    menu = st.popover(
        "Options", icon=":material/more_horiz:", type="tertiary", key=f"options-{log.id}", on_change="rerun"
    )
    if not menu.open:
        return
    with menu:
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
            st.caption("This can't be undone." + (" Its forks stay." if log.turns else ""))
            warn_of_demos(log.id)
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
