"""A limit on how often something may happen."""

import threading
import time
from collections import deque
from collections.abc import Hashable

MINUTE = 60


class RateLimit:
    """It counts within this process, separately for each key."""

    def __init__(self, a_minute: int) -> None:
        self.a_minute = a_minute
        self._times: dict[Hashable, deque[float]] = {}
        self._lock = threading.Lock()

    def admit(self, key: Hashable) -> bool:
        now = time.monotonic()
        with self._lock:
            self._times = {each: times for each, times in self._times.items() if now - times[-1] < MINUTE}
            times = self._times.setdefault(key, deque(maxlen=self.a_minute))
            if len(times) == self.a_minute and now - times[0] < MINUTE:
                return False
            times.append(now)
            return True
