"""The health check for a load balancer or a container. It reveals nothing else, and needs no password."""

import asyncio

from sqlalchemy.exc import SQLAlchemyError
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from toolglass.engine import Engine
from toolglass.server.visitors import HEALTH

TIMEOUT_SECONDS = 3


def health_route(engine: Engine) -> Route:
    async def respond(_request: Request) -> Response:
        try:
            await asyncio.wait_for(asyncio.to_thread(engine.check_health), TIMEOUT_SECONDS)
        except (SQLAlchemyError, TimeoutError):
            return PlainTextResponse("not ready", 503, {"Cache-Control": "no-store"})
        return PlainTextResponse("ok", headers={"Cache-Control": "no-store"})

    return Route(HEALTH, respond)
