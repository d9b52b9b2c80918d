"""Start-up and shutdown. The server answers at once, and loads the rest in the order in which a visitor needs it.

Only light modules are imported here, and by app.py.
"""

import asyncio
import gc
import sys
import threading
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING

import streamlit as st

from components.runtime.streamlit_patches import keep_sweeping
from toolglass.logs import keep_text_out_of_logs
from toolglass.refusal import Refusal
from toolglass.settings import Settings, load_settings
from toolglass.thread_switching import switching_often

if TYPE_CHECKING:
    from toolglass.engine import Engine

FIRST_PAGE_SECONDS, RETRY_SECONDS = 3, 3

FIRST_PAGE_DRAWN, _CLOSING = threading.Event(), threading.Event()
# Two threads that import the same library can deadlock, so whoever wants the engine waits for the loading.
_LOADING = threading.RLock()


def settings_for_serving() -> Settings:
    """Load the settings, and exit if the server would be open to other computers by accident."""
    try:
        settings = load_settings()
        settings.check_serving(st.get_option("server.address") or "0.0.0.0")
    except Refusal as refusal:
        sys.exit(str(refusal))
    keep_text_out_of_logs()
    return settings


def engine() -> "Engine":
    """Return the process's one engine, creating it on first use."""
    with _LOADING:
        return _engine()


@cache
def _engine() -> "Engine":
    from toolglass.engine import Engine

    if sys.platform == "win32":
        return Engine(load_settings())
    import uvloop

    # uvloop releases the GIL far less often than asyncio's own loop, which matters with many visitors.
    return Engine(load_settings(), uvloop.new_event_loop())


@asynccontextmanager
async def lifespan(_app: object) -> AsyncIterator[None]:
    loader = threading.Thread(target=_load, name="toolglass-loader", daemon=True)
    loader.start()
    sweeping = asyncio.create_task(keep_sweeping())
    yield
    sweeping.cancel()
    _CLOSING.set()
    FIRST_PAGE_DRAWN.set()
    loader.join()
    if _engine.cache_info().currsize:
        engine().close()


def _load() -> None:
    if not _wait_for_engine():
        return
    # The rest loads while the browser draws that page, so that a question sent at once finds most of it done.
    FIRST_PAGE_DRAWN.wait(FIRST_PAGE_SECONDS)
    with _loading():
        engine().get_ready_to_serve()


def _wait_for_engine() -> bool:
    """Retry until the engine opens, and return False if the server closes first.

    Meanwhile every page says why the database can't be opened.
    """
    said = ""
    while not _CLOSING.is_set():
        try:
            with _loading():
                engine()
                import_module("components.conversation_page.view")
            return True
        except Refusal as refusal:
            if str(refusal) != said:
                said = str(refusal)
                print(said, file=sys.stderr)
            _CLOSING.wait(RETRY_SECONDS)
    return False


@contextmanager
def _loading() -> Iterator[None]:
    """Tune thread switching and garbage collection for a burst of imports."""
    # The browser is fetching its scripts meanwhile, and would wait for each piece of them.
    with _LOADING, switching_often():
        gc.disable()
        try:
            yield
        finally:
            # Objects made by imports are never freed. Scanning them at each collection would stall every visitor.
            gc.freeze()
            gc.set_threshold(20_000)
            gc.enable()
