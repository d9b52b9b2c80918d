"""How many requests a batch has open at once. It is halved when the provider says "too many", and creeps back up."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from toolglass.models.errors import RateLimited

# Waits of 1, 2, 4, 8, 16 and 32 seconds outlast a limit that is counted by the minute.
FIRST_WAIT_SECONDS = 1.0
MAX_WAITS = 6
LONGEST_WAIT_SECONDS = 300
# Requests that start together end together, and each then waits while all the others are saved. A gap keeps them apart.
WIDEST_GAP_SECONDS = 0.025


class Throttle:
    def __init__(self, most: int) -> None:
        self.most = most
        self._allowed = float(most)
        self._open = 0
        self._waits = 0
        self._slowed_at = self._resume_at = 0.0
        self._gap, self._next_start = WIDEST_GAP_SECONDS, 0.0
        self._changed = asyncio.Event()

    @property
    def is_slowed(self) -> bool:
        return self._allowed < self.most or time.monotonic() < self._resume_at

    @property
    def has_given_up(self) -> bool:
        return self._waits > MAX_WAITS or self._resume_at - time.monotonic() > LONGEST_WAIT_SECONDS

    @asynccontextmanager
    async def slot(self) -> AsyncIterator[None]:
        while (pause := max(self._resume_at, self._next_start) - time.monotonic()) > 0 or self._open >= int(
            self._allowed
        ):
            self._changed.clear()
            await (asyncio.sleep(pause) if pause > 0 else self._changed.wait())
        self._open += 1
        started = time.monotonic()
        self._next_start = started + self._gap
        try:
            yield
        except RateLimited as refusal:
            self._slow_down(started, refusal.retry_after)
            raise
        else:
            self._waits, self._allowed = 0, min(self._allowed + 1 / self._allowed, self.most)
            self._gap = min(WIDEST_GAP_SECONDS, (time.monotonic() - started) / self.most * 0.7)
        finally:
            self._open -= 1
            self._changed.set()

    def _slow_down(self, started: float, retry_after: float | None) -> None:
        now = time.monotonic()
        # Requests that were already under way are refused together, and count as one warning.
        if started >= self._slowed_at:
            self._waits, self._allowed, self._slowed_at = self._waits + 1, max(self._allowed / 2, 1), now
        backoff = FIRST_WAIT_SECONDS * 2 ** max(self._waits - 1, 0)
        # A provider's own figure is trusted until it has been wrong twice.
        wait = retry_after if retry_after is not None and self._waits <= 2 else max(backoff, retry_after or 0)
        self._resume_at = max(self._resume_at, now + wait)
