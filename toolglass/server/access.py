"""Who may reach the app at all: this computer only, or on a hosted app whoever knows the password."""

import hashlib
import hmac
import logging
from functools import cached_property
from html import escape
from ipaddress import ip_address
from urllib.parse import parse_qs, urlsplit

from starlette.concurrency import run_in_threadpool
from starlette.requests import HTTPConnection, Request
from starlette.responses import HTMLResponse, PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from toolglass.rates import RateLimit
from toolglass.server.peers import Address, is_another_account
from toolglass.server.visitors import COOKIE as VISITOR_COOKIE
from toolglass.server.visitors import is_open, set_cookie
from toolglass.settings import HOW_TO_HOST, LOOPBACK_NAMES

logger = logging.getLogger(__name__)

PASS_COOKIE = "toolglass_pass"
GUESSES_A_MINUTE, ALL_GUESSES_A_MINUTE = 10, 100
FROM_A_PROXY = ("forwarded", "x-forwarded-for", "x-forwarded-host", "x-real-ip")
MAX_FORM_BYTES = 4096
REMEMBERED_CONNECTIONS = 256

LOCAL_ONLY = f"This Toolglass answers only on its own computer. Do you run it? {HOW_TO_HOST}"
OWNER_ONLY = "This Toolglass belongs to another account on this computer. Start your own, on another port."
PAGE_HEAD = """<!doctype html><html lang="en"><meta charset="utf-8"><title>Toolglass</title>
<meta name="viewport" content="width=device-width, initial-scale=1"><meta name="color-scheme" content="light dark">"""
SIGN_IN_PAGE = f"""{PAGE_HEAD}
<body style="font: 1rem system-ui; max-width: 20rem; margin: 20vh auto; padding: 1rem"><h1>Toolglass</h1>
<form method="post" style="display: grid; gap: .75rem">
<label for="password">Enter the password that you were given.</label>
<input id="password" name="password" type="password" required autofocus style="font: inherit; padding: .5rem">
<b role="alert" style="color: light-dark(#a8222a, #ff9c9c)">{{message}}</b>
<button style="font: inherit; padding: .6rem; border: 0; background: #0f6f7c; color: #fff">Open</button>
</form></body></html>"""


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


class PasswordGate:
    """Asks for the password on every page, route and socket that isn't public."""

    def __init__(self, app: ASGIApp, password: str) -> None:
        self.app = app
        self._password = password.encode()
        self._guesses, self._all_guesses = RateLimit(GUESSES_A_MINUTE), RateLimit(ALL_GUESSES_A_MINUTE)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan" or is_open(scope) or self._has_pass(HTTPConnection(scope)):
            await self.app(scope, receive, send)
        elif scope["type"] == "websocket":
            await WebSocketClose()(scope, receive, send)
        else:
            response = await self._sign_in(Request(scope, receive))
            await response(scope, receive, send)

    async def _sign_in(self, request: Request) -> Response:
        if request.method != "POST":
            return _page("", 401)
        if (body := await read_body(request, MAX_FORM_BYTES)) is None:
            return _page("That is too long to be the password.", 413)
        # Uvicorn takes this from X-Forwarded-For, but only if the sender is in FORWARDED_ALLOW_IPS.
        client = request.client and request.client.host
        if self._guesses.is_reached(client) or self._all_guesses.is_reached(None):
            return _page("There have been too many wrong passwords. Wait a minute, then try again.", 429)
        guess = parse_qs(body.decode(errors="replace")).get("password", [""])[0]
        if not hmac.compare_digest(guess.encode(), self._password):
            self._guesses.admit(client)
            self._all_guesses.admit(None)
            if client and self._guesses.is_reached(client):
                _warn_of_untrusted_proxy(request, client)
            return _page("That is not the password. Try again.", 401)
        if VISITOR_COOKIE not in request.cookies:
            return _page("Allow cookies for this site, then try again.", 401)
        # A relative address, which is right behind any proxy.
        response = RedirectResponse(f"?{request.url.query}", 303)
        set_cookie(response, request, PASS_COOKIE, self._pass(request))
        return response

    def _has_pass(self, connection: HTTPConnection) -> bool:
        return hmac.compare_digest(connection.cookies.get(PASS_COOKIE, "").encode(), self._pass(connection).encode())

    def _pass(self, connection: HTTPConnection) -> str:
        """Return the value of the pass cookie, which is valid for one visitor until the password changes."""
        return hmac.new(self._key, connection.cookies.get(VISITOR_COOKIE, "").encode(), "sha256").hexdigest()

    @cached_property
    def _key(self) -> bytes:
        return hashlib.pbkdf2_hmac("sha256", self._password, b"toolglass", 200_000)


def _warn_of_untrusted_proxy(request: Request, client: str) -> None:
    """Tell the operator if the address that has just been paused may be that of a proxy, and so everybody's."""
    forwarded = request.headers.getlist("x-forwarded-for")
    if forwarded and not any(client in header for header in forwarded):
        logger.warning(
            "Passwords from %s are paused, and its X-Forwarded-For header is ignored. If that address is your proxy, "
            "all visitors share its limit until you put it in FORWARDED_ALLOW_IPS.",
            client,
        )


async def read_body(request: Request, limit: int) -> bytes | None:
    body = b""
    async for chunk in request.stream():
        if len(body := body + chunk) > limit:
            return None
    return body


def _page(message: str, status: int) -> Response:
    return HTMLResponse(SIGN_IN_PAGE.format(message=escape(message)), status)
