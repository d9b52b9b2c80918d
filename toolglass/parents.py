"""Where a child process starts, and ending it when the app ends, even if the app was killed."""

import os
import threading
import time
from contextlib import suppress
from pathlib import Path

import psutil

# A child that starts in this folder imports the same copy of Toolglass as the app.
PACKAGE_PARENT = Path(__file__).parents[1]


def end_with(*process_ids: int) -> threading.Thread:
    """End this process as soon as one of those has gone."""
    parents = [psutil.Process(each) for each in process_ids]
    watchdog = threading.Thread(target=_watch, args=(parents,), daemon=True)
    watchdog.start()
    return watchdog


def _watch(parents: list[psutil.Process]) -> None:
    """Poll until a parent has gone, then exit.

    Waiting for stdin to close would be simpler, but on Windows importing numpy hangs while another thread is blocked
    reading stdin.
    """
    with suppress(psutil.NoSuchProcess):
        while all(each.is_running() and each.status() != psutil.STATUS_ZOMBIE for each in parents):
            time.sleep(0.5)
    os._exit(0)
