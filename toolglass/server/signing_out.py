"""Ending a sign-in everywhere: for a copy of its cookies, and for the tabs that are already connected."""

import asyncio
import time
from collections.abc import Callable
from typing import TYPE_CHECKING

from starlette.concurrency import run_in_threadpool
from starlette.status import WS_1008_POLICY_VIOLATION
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from toolglass.refusal import Refusal

if TYPE_CHECKING:
    from toolglass.storage.sign_outs import SignOuts

CHECK_SECONDS = 1.0


class EndedSignIns:
    """This process's copy of the ended sign-ins. It learns of another process's within a second."""

    def __init__(self, stored: Callable[[], "SignOuts"], lifetime_seconds: float) -> None:
        self._stored, self._lifetime_seconds = stored, lifetime_seconds
        self._ended: set[str] = set()
        self._read_at: float | None = None
        self._reading = asyncio.Lock()

    async def end(self, sign_in: str) -> None:
        self._ended.add(sign_in)
        await run_in_threadpool(lambda: self._stored().add(sign_in, self._lifetime_seconds))

    async def has_ended(self, sign_in: str) -> bool:
        # Everybody waits for the first reading. After that one request waits, and the others use the last.
        if self._read_at is None or not self._reading.locked():
            async with self._reading:
                if self._read_at is None or time.monotonic() - self._read_at > CHECK_SECONDS:
                    self._ended |= await run_in_threadpool(self._read)
                    self._read_at = time.monotonic()
        return sign_in in self._ended

    def _read(self) -> set[str]:
        from sqlalchemy.exc import SQLAlchemyError

        try:
            return self._stored().all()
        except (SQLAlchemyError, Refusal):
            # Without the database there is no data to reach, and the pages must be able to say that it is unreachable.
            return set()

    async def serve_socket(self, app: ASGIApp, sign_in: str, scope: Scope, receive: Receive, send: Send) -> None:
        """Serve a WebSocket, and close it when its sign-in ends."""
        is_closed = False

        async def receive_until_ended() -> Message:
            nonlocal is_closed
            receiving = asyncio.ensure_future(receive())
            try:
                while not is_closed:
                    has_message, _ = await asyncio.wait([receiving], timeout=CHECK_SECONDS)
                    if has_message and receiving.result()["type"] != "websocket.receive":
                        return receiving.result()
                    if await self.has_ended(sign_in):
                        is_closed = True
                        await send({"type": "websocket.close", "code": WS_1008_POLICY_VIOLATION})
                    elif has_message:
                        return receiving.result()
            finally:
                receiving.cancel()
            return {"type": "websocket.disconnect", "code": WS_1008_POLICY_VIOLATION}

        async def send_until_closed(message: Message) -> None:
            if not is_closed:
                await send(message)

        await app(scope, receive_until_ended, send_until_closed)
