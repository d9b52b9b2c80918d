"""A limit on how often something may happen."""

import threading
import time
from collections import deque
from collections.abc import Hashable

MINUTE = 60


class RateLimit:
    """Limits events per minute, separately for each key, within this process."""

    def __init__(self, a_minute: int) -> None:
        self.a_minute = a_minute
        self._times: dict[Hashable, deque[float]] = {}
        self._lock = threading.Lock()

    def admit(self, key: Hashable) -> bool:
        """Count an event and return True, or return False if the limit is reached."""
        with self._lock:
            if self.is_reached(key):
                return False
            now = time.monotonic()
            self._times = {each: times for each, times in self._times.items() if now - times[-1] < MINUTE}
            self._times[key] = deque([*self._times.get(key, ()), now], maxlen=self.a_minute)
            return True

    def is_reached(self, key: Hashable) -> bool:
        times = self._times.get(key, ())
        return len(times) == self.a_minute and time.monotonic() - min(times) < MINUTE
