"""A database that stays away. The page says so, and comes back by itself when the database does."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import streamlit as st

from components.runtime.startup import engine
from toolglass.refusal import Refusal

LOOK_SECONDS = 2


def show_waiting_for_database() -> None:
    st.caption("This page carries on by itself when it is back.")
    _look(time.monotonic())


@st.fragment(run_every=LOOK_SECONDS)
def _look(drawn_at: float) -> None:
    from sqlalchemy.exc import SQLAlchemyError

    if time.monotonic() - drawn_at > LOOK_SECONDS / 2:
        with suppress(SQLAlchemyError, Refusal, TimeoutError):
            engine().check_health()
            st.rerun()


@contextmanager
def leaving_outages_to_the_page() -> Iterator[None]:
    """For a fragment on a timer, which would otherwise fail and be logged at each tick."""
    from sqlalchemy.exc import SQLAlchemyError

    try:
        yield
    except SQLAlchemyError:
        st.rerun()
