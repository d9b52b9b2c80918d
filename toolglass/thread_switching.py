"""Letting other threads in sooner while one does long work in Python."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

USUAL_SECONDS = sys.getswitchinterval()
_lock = threading.Lock()
_long_jobs = 0


@contextmanager
def switching_often() -> Iterator[None]:
    """Shorten the wait, usually 5 ms, that a busy thread causes every other after each of its reads and writes."""
    _count(1)
    try:
        yield
    finally:
        _count(-1)


def _count(change: int) -> None:
    global _long_jobs
    with _lock:
        _long_jobs += change
        sys.setswitchinterval(USUAL_SECONDS / 20 if _long_jobs else USUAL_SECONDS)
