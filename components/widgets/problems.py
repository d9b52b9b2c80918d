"""Trying an action, and showing why it was refused."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import streamlit as st
from sqlalchemy.exc import SQLAlchemyError

from components.widgets.frame import plain_cause, show_problem
from components.widgets.safe_text import literal
from toolglass.refusal import Refusal


class HasProblem(Protocol):
    problem: str | None


class HasNotice(Protocol):
    notice: str | None


@dataclass
class Problems:
    """The state of a page that remembers only its last problem."""

    problem: str | None = None


def attempt(page: HasProblem, action: Callable[[], object]) -> bool:
    """Run the action and return whether it worked. If it was refused, keep the reason for `show_refusal`."""
    try:
        action()
    except (Refusal, SQLAlchemyError) as error:
        page.problem = plain_cause(error)
        return False
    return True


def attempting(page: HasProblem, action: Callable[[], object]) -> Callable[[], None]:
    """Wrap `attempt` as a widget's callback."""

    def callback() -> None:
        attempt(page, action)

    return callback


def show_notice(page: HasNotice) -> None:
    if page.notice:
        st.info(literal(page.notice), icon=":material/info:")
        page.notice = None


def show_refusal(page: HasProblem) -> None:
    if page.problem:
        show_problem(page.problem)
        page.problem = None
