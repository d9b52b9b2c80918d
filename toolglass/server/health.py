"""For a load balancer or a container's health check. It tells nothing else, and needs no password."""

from sqlalchemy.exc import SQLAlchemyError
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from toolglass.engine import Engine
from toolglass.server.visitors import HEALTH


def health_route(engine: Engine) -> Route:
    def respond(_request: Request) -> Response:
        try:
            engine.check_health()
        except (SQLAlchemyError, TimeoutError):
            return PlainTextResponse("not ready", 503, {"Cache-Control": "no-store"})
        return PlainTextResponse("ok", headers={"Cache-Control": "no-store"})

    return Route(HEALTH, respond)
