"""The gate of an app that isn't hosted, which lets in only its owner's account on this computer."""

from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.concurrency import run_in_threadpool
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from toolglass.server.peers import Address, is_another_account
from toolglass.settings import HOW_TO_HOST, LOOPBACK_NAMES

FROM_A_PROXY = ("forwarded", "x-forwarded-for", "x-forwarded-host", "x-real-ip")
REMEMBERED_CONNECTIONS = 256

LOCAL_ONLY = f"This Toolglass answers only on its own computer. Do you run it? {HOW_TO_HOST}"
OWNER_ONLY = "This Toolglass belongs to another account on this computer. Start your own, on another port."


class LocalOnly:
    """Refuses other computers and accounts, proxies, other host names (DNS rebinding) and other sites' scripts."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app
        self._peers: dict[int, tuple[Address, bool]] = {}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan" or not (problem := await self._problem(scope)):
            await self.app(scope, receive, send)
        else:
            refusal = WebSocketClose() if scope["type"] == "websocket" else PlainTextResponse(problem, 403)
            await refusal(scope, receive, send)

    async def _problem(self, scope: Scope) -> str | None:
        if not _is_local(HTTPConnection(scope)):
            return LOCAL_ONLY
        # Uvicorn gives every request of a connection the same address object, and holding it keeps its id unique. Its
        # value wouldn't do as the key, since another account can take the same port later.
        client = scope["client"]
        if (peer := self._peers.get(id(client))) is None:
            peer = client, await run_in_threadpool(is_another_account, client, scope["server"])
            if len(self._peers) >= REMEMBERED_CONNECTIONS:
                del self._peers[next(iter(self._peers))]
            self._peers[id(client)] = peer
        return OWNER_ONLY if peer[1] else None


def _is_local(connection: HTTPConnection) -> bool:
    host = connection.headers.get("host", "")
    try:
        return (
            connection.client is not None
            and not any(name in connection.headers for name in FROM_A_PROXY)
            and ip_address(connection.client.host.removeprefix("::ffff:")).is_loopback
            and urlsplit(f"//{host}").hostname in LOOPBACK_NAMES
            and urlsplit(connection.headers.get("origin", f"//{host}")).netloc == host
        )
    except ValueError:
        return False
