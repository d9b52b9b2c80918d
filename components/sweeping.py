"""Giving back the memory of visitors who have left."""

import asyncio
import gc
from typing import Any

from streamlit.runtime import Runtime

SWEEP_SECONDS = 5


async def keep_sweeping() -> None:
    """Streamlit drops an expired session, with its uploads, only when the next visitor leaves."""
    sessions: Any = Runtime.instance()._session_mgr
    while True:
        await asyncio.sleep(SWEEP_SECONDS)
        if _drop(sessions._session_storage._cache.expire()):
            gc.collect()


def _drop(expired: list[Any]) -> bool:
    # The collector never looks at a session that began during start-up.
    for _, each in expired:
        each.session.shutdown()
        each.session.session_state.clear()
    return bool(expired)
