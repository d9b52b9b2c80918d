"""Starting, stopping and retrying a run from a page."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import streamlit as st
from sqlalchemy.exc import SQLAlchemyError
from streamlit.delta_generator import DeltaGenerator

from components.frame import plain_cause, show_problem
from components.opened import MEMORY, OpenConversation
from components.services import engine
from components.turnstile import PAGES, PATIENCE_SECONDS
from toolglass.agent.run import Run
from toolglass.conversation.log import Log
from toolglass.refusal import Refusal


class HasProblem(Protocol):
    problem: str | None


@dataclass
class Problems:
    """For a page that remembers nothing else."""

    problem: str | None = None


def attempt(page: HasProblem, action: Callable[[], object]) -> bool:
    """Do it, or keep the reason why it couldn't be done, for `show_refusal`."""
    try:
        action()
    except (Refusal, SQLAlchemyError) as error:
        page.problem = plain_cause(error)
        return False
    return True


def attempting(page: HasProblem, action: Callable[[], object]) -> Callable[[], None]:
    """The same, as a widget's callback."""

    def callback() -> None:
        attempt(page, action)

    return callback


def start(conversation: OpenConversation, begin: Callable[[], Run]) -> bool:
    """Begin a run and open its conversation."""

    def begin_and_open() -> None:
        # Runs that start together would each send its request last. One at a time, one's wait is another's work.
        PAGES.enter()
        (run := begin()).under_way.wait(PATIENCE_SECONDS)
        kept = MEMORY if conversation.selected == MEMORY else None
        if conversation.log is None or conversation.log.id != run.log.id:
            conversation.switch_to(Log(run.log.store, run.log.listing))
        conversation.selected, conversation.problem = kept, None

    return attempt(conversation, begin_and_open)


def show_refusal(page: HasProblem) -> None:
    if page.problem:
        show_problem(page.problem)
        page.problem = None


def show_stop_button(conversation: OpenConversation) -> DeltaGenerator | None:
    if not (conversation.is_running and conversation.log):
        return None
    slot = st.empty()
    slot.button("Stop", icon=":material/stop_circle:", on_click=engine().runner.stop, args=(conversation.log,))
    return slot
