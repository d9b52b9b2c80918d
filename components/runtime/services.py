"""The process's one engine, and the current visitor's part of it."""

from functools import cache
from zoneinfo import available_timezones

import streamlit as st

from components.runtime.startup import engine as engine
from toolglass.agent.roster import Roster
from toolglass.refusal import Refusal
from toolglass.server.visitors import visitor_of
from toolglass.storage.store import Store
from toolglass.tools.toolbox import Toolbox


def store() -> Store:
    """Return the current visitor's store."""
    visitor = visitor_of(st.context.cookies)
    if visitor is None:
        raise Refusal("Toolglass keeps your conversations apart with a cookie. Allow cookies for it, then reload.")
    return engine().store(visitor)


def timezone() -> str:
    """Return the browser's time zone, or UTC if it is unknown."""
    return zone if (zone := st.context.timezone) and zone in _zones() else "UTC"


@cache
def _zones() -> set[str]:
    return available_timezones()


def toolbox() -> Toolbox:
    return engine().toolbox(store())


def roster() -> Roster:
    """Return the agents that the current visitor can use."""
    return engine().roster(store())
