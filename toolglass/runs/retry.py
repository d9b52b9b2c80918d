"""The one policy for asking a provider again after a failure."""

import asyncio
import random
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import TypeVar

from toolglass.models.errors import Overloaded, RateLimited, Unavailable

T = TypeVar("T")
Failure = RateLimited | Unavailable

FIRST_WAIT_SECONDS = 1.0
# A provider's own Retry-After is trusted until it has been wrong this many times.
TRUSTED_WAITS = 2


@dataclass(frozen=True)
class RetryPolicy:
    """How often to ask again, and how long to wait. Each wait is twice the one before."""

    rate_limit_retries: int
    fault_retries: int
    longest_wait_seconds: float
    is_watched: bool
    """Someone is reading the reply as it comes, so one that broke off is left for them to try again."""

    @classmethod
    def for_conversations(cls, retries: int) -> "RetryPolicy":
        return cls(retries, retries, longest_wait_seconds=120, is_watched=True)

    def wait_after(self, failure: Failure, retries_so_far: int) -> float | None:
        """Return the seconds to wait before the next try, or None if there shouldn't be one."""
        asked_for = failure.retry_after if isinstance(failure, RateLimited | Overloaded) else None
        if self.is_watched and not isinstance(failure, RateLimited | Overloaded):
            return None
        if retries_so_far >= self.retries_for(failure):
            return None
        if asked_for is not None and retries_so_far < TRUSTED_WAITS:
            seconds = asked_for
        else:
            seconds = max(FIRST_WAIT_SECONDS * 2**retries_so_far * random.uniform(1, 1.25), asked_for or 0)
        return seconds if seconds <= self.longest_wait_seconds else None

    def retries_for(self, failure: Failure) -> int:
        return self.rate_limit_retries if isinstance(failure, RateLimited) else self.fault_retries

    async def run(
        self, attempt: Callable[[], Awaitable[T]], on_wait: Callable[[Failure, int, float], None] | None = None
    ) -> T:
        """Await `attempt` until it works. `on_wait` is told the failure, the retry's number and the seconds."""
        retries = 0
        while True:
            try:
                return await attempt()
            except (RateLimited, Unavailable) as failure:
                if (seconds := self.wait_after(failure, retries)) is None:
                    raise
                retries += 1
                if on_wait:
                    on_wait(failure, retries, seconds)
            await asyncio.sleep(seconds)


NO_RETRIES = RetryPolicy.for_conversations(0)
# Waits of 1, 2, 4, 8, 16 and 32 seconds outlast a limit that is counted by the minute.
FOR_JOBS = RetryPolicy(rate_limit_retries=6, fault_retries=2, longest_wait_seconds=300, is_watched=False)
