"""Starting, stopping and retrying a run from a page."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import streamlit as st
from sqlalchemy.exc import SQLAlchemyError

from components.frame import plain_cause, show_problem
from components.opened import MEMORY, OpenConversation
from components.services import engine
from components.untrusted import literal
from toolglass.agent.agents import Agent
from toolglass.agent.run import Run
from toolglass.conversation.log import Log
from toolglass.conversation.steps import Halt
from toolglass.conversation.turns import Turn
from toolglass.refusal import Refusal
from toolglass.storage.store import Busy

INTERRUPTED = "Toolglass was interrupted before this was finished. Every step so far is saved."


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
        run, kept = begin(), MEMORY if conversation.selected == MEMORY else None
        if conversation.log is None or conversation.log.id != run.log.id:
            conversation.switch_to(Log(run.log.store, run.log.listing))
        conversation.selected, conversation.problem = kept, None

    return attempt(conversation, begin_and_open)


def show_refusal(page: HasProblem) -> None:
    if page.problem:
        show_problem(page.problem)
        page.problem = None


def show_stop_button(conversation: OpenConversation) -> None:
    if conversation.is_running and conversation.log:
        st.button("Stop", icon=":material/stop_circle:", on_click=engine().runner.stop, args=(conversation.log,))


def show_unfinished(conversation: OpenConversation, turn: Turn, agent: Agent) -> None:
    """Why a turn has no answer, and for the last turn a way to go on."""
    last = turn.last
    if isinstance(last, Halt) and last.status == "failed":
        show_problem(last.message)
    else:
        st.caption(f":material/stop_circle: {literal(last.message if isinstance(last, Halt) else INTERRUPTED)}")
    if turn is conversation.turns[-1]:
        st.button("Try again", icon=":material/refresh:", on_click=_retry, args=(conversation, agent))
        if conversation.log and agent.with_settings_of(conversation.log.blob(turn.question.definition)) != agent:
            st.caption("That keeps the settings that this question began with. Regenerate uses your new ones.")


def _retry(conversation: OpenConversation, agent: Agent) -> None:
    conversation.selected = None
    try:
        if conversation.log:
            engine().retry(conversation.log, agent)
    except Busy:
        pass  # A second click, or another tab, has already done it.
    except (Refusal, SQLAlchemyError) as error:
        conversation.problem = plain_cause(error)
