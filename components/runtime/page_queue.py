"""Pages are drawn one at a time, in the order in which they come.

Python runs one thread at a time anyway. Drawn together, fifty pages would all finish late and starve the runs.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

# A page that takes longer than this is blocked on something, so the next one goes ahead.
PATIENCE_SECONDS = 0.1


class _Ticket:
    def __init__(self) -> None:
        self.has_started, self.has_finished = threading.Event(), threading.Event()


class PageQueue:
    def __init__(self) -> None:
        self._lock, self._own = threading.Lock(), threading.local()
        self._last: _Ticket | None = None

    def enter(self) -> None:
        """Wait for the threads ahead in the queue, unless it is already this thread's turn."""
        if (own := getattr(self._own, "ticket", None)) and not own.has_finished.is_set():
            return
        ticket = self._own.ticket = _Ticket()
        with self._lock:
            ahead, self._last = self._last, ticket
        if ahead:
            ahead.has_started.wait()
            ahead.has_finished.wait(PATIENCE_SECONDS)
        ticket.has_started.set()

    @contextmanager
    def passing(self) -> Iterator[None]:
        """Wait for this thread's turn, and hold it until the block ends."""
        self.enter()
        try:
            yield
        finally:
            self.give_way()

    def give_way(self) -> None:
        """Let the next thread in the queue go ahead."""
        if ticket := getattr(self._own, "ticket", None):
            ticket.has_finished.set()


page_queue = PageQueue()
