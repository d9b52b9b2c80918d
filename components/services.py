"""The process's one engine, and the current visitor's part of it."""

import gc
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import cache
from zoneinfo import available_timezones

import streamlit as st

from toolglass.agent.roster import Roster
from toolglass.engine import Engine
from toolglass.logs import keep_text_out_of_logs
from toolglass.refusal import Refusal
from toolglass.server.visitors import visitor_of
from toolglass.settings import Settings, load_settings
from toolglass.storage.store import COMMAND_LINE_VISITOR, Store
from toolglass.tools.toolbox import Toolbox


@cache
def engine() -> Engine:
    return Engine(load_settings())


def settings_for_serving() -> Settings:
    """However it was started, it ends here if it would be open to other computers by accident."""
    try:
        (settings := load_settings()).check_serving(st.get_option("server.address") or "0.0.0.0")
    except Refusal as refusal:
        sys.exit(str(refusal))
    keep_text_out_of_logs()
    return settings


def store() -> Store:
    visitor = visitor_of(st.context.cookies)
    if visitor is None:
        raise Refusal("Toolglass keeps your conversations apart with a cookie. Allow cookies for it, then reload.")
    return engine().store(visitor)


def timezone() -> str:
    return zone if (zone := st.context.timezone) and zone in _zones() else "UTC"


@cache
def _zones() -> set[str]:
    return available_timezones()


def toolbox() -> Toolbox:
    return engine().toolbox(store())


def roster() -> Roster:
    return engine().roster(store())


@asynccontextmanager
async def lifespan(_app: object) -> AsyncIterator[None]:
    try:
        engine().batches.keep_resuming(but_visitor=COMMAND_LINE_VISITOR)
        engine().keep_deleting_what_is_old()
    except Refusal as refusal:
        # The server still starts, and every page gives the same reason.
        print(refusal, file=sys.stderr)
    # What the imports made lasts for good. Looking through it at each collection would stall every visitor.
    gc.freeze()
    gc.set_threshold(20_000)
    yield
    if engine.cache_info().currsize:
        engine().close()
