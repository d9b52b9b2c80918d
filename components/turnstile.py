"""Pages are drawn one at a time.

Python runs one thread at a time anyway. Left to share, fifty pages all finish last, and starve the runs meanwhile.
"""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

# A page that takes longer is waiting for something, and is no longer waited for.
LONGEST_TURN_SECONDS = 0.1


class Turnstile:
    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._holder: int | None = None
        self._held_until = 0.0

    @contextmanager
    def turn(self) -> Iterator[None]:
        with self._changed:
            while (seconds := self._held_until - time.monotonic()) > 0:
                self._changed.wait(seconds)
            self._holder, self._held_until = threading.get_ident(), time.monotonic() + LONGEST_TURN_SECONDS
        try:
            yield
        finally:
            self.give_way()

    def give_way(self) -> None:
        with self._changed:
            if self._holder == threading.get_ident():
                self._holder, self._held_until = None, 0.0
                self._changed.notify()


PAGES = Turnstile()
