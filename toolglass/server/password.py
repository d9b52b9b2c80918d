"""The gate of a hosted app that has a password."""

import hashlib
import hmac
import logging
from functools import cached_property
from html import escape

from starlette.requests import HTTPConnection, Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from toolglass.rates import RateLimit
from toolglass.server.plain_pages import PAGE_HEAD, read_form
from toolglass.server.visitors import COOKIE as VISITOR_COOKIE
from toolglass.server.visitors import PASS_COOKIE, is_open, set_cookie

logger = logging.getLogger(__name__)

GUESSES_A_MINUTE, ALL_GUESSES_A_MINUTE = 10, 100
MAX_FORM_BYTES = 4096

SIGN_IN_PAGE = f"""{PAGE_HEAD}
<body style="font: 1rem system-ui; max-width: 20rem; margin: 20vh auto; padding: 1rem"><h1>Toolglass</h1>
<form method="post" style="display: grid; gap: .75rem">
<label for="password">Enter the password that you were given.</label>
<input id="password" name="password" type="password" required autofocus style="font: inherit; padding: .5rem">
<b role="alert" style="color: light-dark(#a8222a, #ff9c9c)">{{message}}</b>
<button style="font: inherit; padding: .6rem; border: 0; background: #0f6f7c; color: #fff">Open</button>
</form></body></html>"""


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
        if (form := await read_form(request, MAX_FORM_BYTES)) is None:
            return _page("That is too long to be the password.", 413)
        # Uvicorn takes this from X-Forwarded-For, but only if the sender is in FORWARDED_ALLOW_IPS.
        client = request.client and request.client.host
        if self._guesses.is_reached(client) or self._all_guesses.is_reached(None):
            return _page("There have been too many wrong passwords. Wait a minute, then try again.", 429)
        guess = form.get("password", "")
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


def _page(message: str, status: int) -> Response:
    return HTMLResponse(SIGN_IN_PAGE.format(message=escape(message)), status)
