"""Starting, stopping and retrying a run from a page."""

from collections.abc import Callable

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from components.conversation.state import MEMORY, OpenConversation
from components.runtime.page_queue import PATIENCE_SECONDS, page_queue
from components.runtime.services import engine
from components.widgets.problems import attempt
from toolglass.conversation.log import Log
from toolglass.runs.run import Run


def start(conversation: OpenConversation, begin: Callable[[], Run]) -> bool:
    """Begin a run and open its conversation."""

    def begin_and_open() -> None:
        # Runs start one at a time. Started together, they would share the processor and all send their requests late.
        page_queue.enter()
        run = begin()
        run.under_way.wait(PATIENCE_SECONDS)
        kept = MEMORY if conversation.selected == MEMORY else None
        if conversation.log is None or conversation.log.id != run.log.id:
            conversation.switch_to(Log(run.log.store, run.log.listing))
        conversation.selected, conversation.problem = kept, None

    return attempt(conversation, begin_and_open)


def show_stop_button(conversation: OpenConversation) -> DeltaGenerator | None:
    """Show Stop while a run is in progress, and return its slot so that it can be removed."""
    if not (conversation.is_running and conversation.log):
        return None
    slot = st.empty()
    slot.button("Stop", icon=":material/stop_circle:", on_click=engine().runner.stop, args=(conversation.log,))
    return slot
