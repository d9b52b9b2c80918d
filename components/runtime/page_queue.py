"""Pages are drawn one at a time, in the order in which they come.

Python runs one thread at a time anyway. Left to share, fifty pages all finish last, and starve the runs meanwhile.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

# A page that takes longer is waiting for something, and is no longer waited for.
PATIENCE_SECONDS = 0.1


class _Ticket:
    def __init__(self) -> None:
        self.is_in, self.is_through = threading.Event(), threading.Event()


class PageQueue:
    def __init__(self) -> None:
        self._lock, self._own = threading.Lock(), threading.local()
        self._last: _Ticket | None = None

    def enter(self) -> None:
        """Wait for those ahead, unless this thread is already in."""
        if (own := getattr(self._own, "ticket", None)) and not own.is_through.is_set():
            return
        ticket = self._own.ticket = _Ticket()
        with self._lock:
            ahead, self._last = self._last, ticket
        if ahead:
            ahead.is_in.wait()
            ahead.is_through.wait(PATIENCE_SECONDS)
        ticket.is_in.set()

    @contextmanager
    def passing(self) -> Iterator[None]:
        self.enter()
        try:
            yield
        finally:
            self.give_way()

    def give_way(self) -> None:
        if ticket := getattr(self._own, "ticket", None):
            ticket.is_through.set()


page_queue = PageQueue()
