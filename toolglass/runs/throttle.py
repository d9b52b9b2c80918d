"""How many requests a job has open at once. It is halved when the provider says "too many", and then rises slowly."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from typing import TypeVar

from toolglass.models.errors import RateLimited
from toolglass.runs.retry import RetryPolicy

T = TypeVar("T")

# Requests that start together end together, and each then waits while all the others are saved. A gap keeps them apart.
WIDEST_GAP_SECONDS = 0.025


class Throttle:
    def __init__(self, most: int, retry: RetryPolicy) -> None:
        self.most, self._retry = most, retry
        self._allowed = float(most)
        self._open = 0
        self._waits = 0
        self._slowed_at = self._resume_at = 0.0
        self._gap, self._next_start = WIDEST_GAP_SECONDS, 0.0
        self._changed = asyncio.Event()

    @property
    def is_slowed(self) -> bool:
        return self._allowed < self.most or time.monotonic() < self._resume_at

    async def run(self, attempt: Callable[[], Awaitable[T]]) -> T:
        """Await `attempt` when there is room for it. After a rate limit, all requests wait together."""
        while True:
            try:
                async with self._slot():
                    return await attempt()
            except RateLimited as refusal:
                if (seconds := self._retry.wait_after(refusal, max(self._waits - 1, 0))) is None:
                    raise
                self._resume_at = max(self._resume_at, time.monotonic() + seconds)

    @asynccontextmanager
    async def _slot(self) -> AsyncIterator[None]:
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
        except RateLimited:
            self._slow_down(started)
            raise
        else:
            self._waits, self._allowed = 0, min(self._allowed + 1 / self._allowed, self.most)
            self._gap = min(WIDEST_GAP_SECONDS, (time.monotonic() - started) / self.most * 0.7)
        finally:
            self._open -= 1
            self._changed.set()

    def _slow_down(self, started: float) -> None:
        # Requests that were already under way are refused together, and count as one warning.
        if started >= self._slowed_at:
            self._waits, self._allowed, self._slowed_at = self._waits + 1, max(self._allowed / 2, 1), time.monotonic()
