"""An answer beside the one that the same question gets without memory."""

import streamlit as st

from components.actions import attempting
from components.frame import show_problem
from components.live import show_progress
from components.model_details import show_model_call
from components.opened import OpenConversation
from components.services import engine
from components.untrusted import show_markdown
from toolglass.conversation.log import Log
from toolglass.conversation.steps import Halt
from toolglass.conversation.turns import Turn
from toolglass.storage.store import Listing


def show_both_answers(conversation: OpenConversation, log: Log, turn: Turn, listing: Listing) -> None:
    aside = Log(log.store, listing)
    is_running = engine().runner.is_running(aside)
    aside.refresh()
    with_memory, without = st.columns(2, gap="small", border=True)
    with with_memory:
        st.caption("**With memory**")
        show_markdown(turn.answer)
    with without, st.container(key=f"aside-{turn.seq}"):
        st.caption("**Without memory**")
        if is_running:
            show_progress(aside, len(aside.steps), with_text=True)
        elif aside.turns and aside.turns[0].status == "done":
            show_markdown(aside.turns[0].answer)
        else:
            last = aside.steps[-1] if aside.steps else None
            is_waiting = aside.turns and aside.turns[0].status == "waiting"
            why = (
                "It wanted a call that needs approval."
                if is_waiting
                else "It was interrupted. Remove it, and ask again."
            )
            show_problem(last.message if isinstance(last, Halt) else why)
    with st.container(horizontal=True, vertical_alignment="center", key=f"actions-aside-{turn.seq}"):
        st.caption("The second was sent only the instructions and this question. It isn't remembered.")
        if not is_running and aside.turns and (calls := aside.turns[0].model_calls):
            with st.popover("See its request", type="tertiary", key=f"request-{listing.id}"):
                show_model_call(aside, calls[-1])
        st.button(
            "Remove",
            icon=":material/close:",
            type="tertiary",
            key=f"remove-{listing.id}",
            on_click=attempting(conversation, lambda: log.store.delete(listing.id)),
        )
