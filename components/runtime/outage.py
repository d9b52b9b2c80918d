"""What a page does while the database is unreachable: it says so, and reloads when the database is back."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import streamlit as st

from components.runtime.startup import engine
from toolglass.refusal import Refusal

POLL_SECONDS = 2


def show_waiting_for_database() -> None:
    st.caption("This page will reload when it is back.")
    _poll_database(time.monotonic())


@st.fragment(run_every=POLL_SECONDS)
def _poll_database(drawn_at: float) -> None:
    from sqlalchemy.exc import SQLAlchemyError

    if time.monotonic() - drawn_at > POLL_SECONDS / 2:
        with suppress(SQLAlchemyError, Refusal, TimeoutError):
            engine().check_health()
            st.rerun()


@contextmanager
def rerunning_on_outage() -> Iterator[None]:
    """Rerun the whole page if the database fails.

    A fragment on a timer would otherwise fail and be logged at each tick.
    """
    from sqlalchemy.exc import SQLAlchemyError

    try:
        yield
    except SQLAlchemyError:
        st.rerun()
