"""A limit on how many of a tool's calls run at once."""

import asyncio
from weakref import WeakKeyDictionary


class ConcurrencyLimit:
    """Keeps a semaphore for each event loop, because one that has been waited on can't be used on another loop."""

    def __init__(self, at_once: int) -> None:
        self._at_once = at_once
        self._semaphores = WeakKeyDictionary[asyncio.AbstractEventLoop, asyncio.Semaphore]()

    def semaphore(self) -> asyncio.Semaphore:
        return self._semaphores.setdefault(asyncio.get_running_loop(), asyncio.Semaphore(self._at_once))
