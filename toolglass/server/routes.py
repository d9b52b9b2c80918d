"""The addresses that aren't pages. Their modules are slow to import, so that waits for the first request."""

import threading
from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING

from starlette.concurrency import run_in_threadpool
from starlette.responses import PlainTextResponse
from starlette.routing import Route, Router
from starlette.types import Receive, Scope, Send

from toolglass.refusal import Refusal
from toolglass.server.visitors import GUEST_CHAT, HEALTH, LINK_PATH, SHARED

if TYPE_CHECKING:
    from toolglass.engine import Engine

NOT_READY = "Toolglass can't reach its database just now. Try again in a moment."
_BUILDING = threading.Lock()


def routes(engine: Callable[[], "Engine"]) -> list[Route]:
    paths = ("/downloads/{rest:path}", f"{SHARED}{{token:path}}", f"{GUEST_CHAT}{{token:path}}", HEALTH)
    return [Route(path, _LazyRoutes(engine)) for path in paths]


class _LazyRoutes:
    def __init__(self, engine: Callable[[], "Engine"]) -> None:
        self._engine = engine

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        not_ready = PlainTextResponse(NOT_READY, 503, {"Cache-Control": "no-store"})
        try:
            router = await run_in_threadpool(lambda: _router(self._engine()))
        except Refusal:
            return await not_ready(scope, receive, send)
        # Only now, as the engine may still have been importing it in another thread.
        from sqlalchemy.exc import SQLAlchemyError

        if link := LINK_PATH.fullmatch(scope["path"]):
            scope = {**scope, "path": link[1]}
        try:
            await router({**scope, "path_params": {}}, receive, send)
        except SQLAlchemyError:
            await not_ready(scope, receive, send)


def _router(engine: "Engine") -> Router:
    # Requests that arrive together must share one router, which holds the rate limits and the opened share links.
    with _BUILDING:
        return _build_router(engine)


@cache
def _build_router(engine: "Engine") -> Router:
    from toolglass.server.downloads import download_routes
    from toolglass.server.guest_chat import guest_chat_route
    from toolglass.server.health import health_route
    from toolglass.server.shared import shared_route

    return Router([*download_routes(engine), shared_route(engine), guest_chat_route(engine), health_route(engine)])
