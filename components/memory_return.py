"""Giving back the memory of visitors who have left."""

import asyncio
import ctypes
import gc
import platform

from streamlit.runtime import Runtime

LOOK_SECONDS = 10


async def keep_returning_memory() -> None:
    most = 0
    while True:
        await asyncio.sleep(LOOK_SECONDS)
        # Streamlit lets go of a closed session whose time is up only when it is next asked about its sessions.
        count = len(Runtime.instance()._session_mgr.list_sessions())
        if count * 2 < most:
            gc.collect()
            # This C library keeps what was freed, unless it is told not to.
            if platform.libc_ver()[0] == "glibc":
                ctypes.CDLL(None).malloc_trim(0)
            most = 0
        most = max(most, count)
