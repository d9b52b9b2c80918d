"""Every browser is a visitor, known by a random cookie."""

import hashlib
import re
import secrets
from collections.abc import Mapping

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

COOKIE, GUEST_COOKIE = "toolglass_visitor", "toolglass_guest"
# It shows that a visitor has given the password or signed in.
PASS_COOKIE = "toolglass_pass"
SHARED, GUEST_CHAT, HEALTH = "/shared/", "/try/", "/health"
# A link that is copied out of a sentence often brings its punctuation along.
LINK_PATH = re.compile(rf"((?:{SHARED}|{GUEST_CHAT})[\w-]+)[/.,;:!?)\]>'\"”’\s]*")
TOKEN = re.compile(r"[0-9a-f]{64}")
# The longest that browsers allow. Each visit renews it.
COOKIE_SECONDS = 400 * 24 * 3600
# A second line of defence: model output is already drawn without images.
PAGE_POLICY = "img-src 'self' data: blob:; media-src 'self' data:; frame-ancestors 'self'"
PAGE_HEADERS = {"Referrer-Policy": "same-origin", "Cache-Control": "no-store"}


def visitor_of(cookies: Mapping[str, str]) -> str | None:
    """Return the visitor's id: a hash of the cookie, so that a copy of the database lets nobody in."""
    return _id_from(cookies.get(COOKIE, ""))


def guest_of(cookies: Mapping[str, str]) -> str | None:
    """Return the id of a browser that came by a link. It has a cookie of its own, and is no visitor."""
    return _id_from(cookies.get(GUEST_COOKIE, ""))


def with_guest_cookie(response: Response, connection: HTTPConnection) -> Response:
    if opens_a_page(connection) and guest_of(connection.cookies) is None:
        set_cookie(response, connection, GUEST_COOKIE, secrets.token_hex(32))
    return response


def _id_from(token: str) -> str | None:
    return hashlib.sha256(token.encode()).hexdigest() if TOKEN.fullmatch(token) else None


def is_open(scope: Scope) -> bool:
    """Say whether a request needs no sign-in: a share link, a published agent or the health check.

    Method and path must match those routes exactly, so that no other route can be reached this way.
    """
    if scope["type"] != "http":
        return False
    is_shared = scope["method"] in ("GET", "HEAD", "POST") and LINK_PATH.fullmatch(scope["path"])
    return bool(is_shared) or (scope["method"] in ("GET", "HEAD") and scope["path"] == HEALTH)


def set_cookie(response: Response, connection: HTTPConnection, name: str, value: str) -> None:
    # This header needs no trusted sender: it can only make the sender's own cookie stricter.
    is_https = "https" in (connection.scope["scheme"], connection.headers.get("x-forwarded-proto"))
    response.set_cookie(name, value, max_age=COOKIE_SECONDS, httponly=True, samesite="lax", secure=is_https)


class VisitorCookie:
    """Sends the cookie, and the headers that guard a page, with every page."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or is_open(scope) or not opens_a_page(HTTPConnection(scope)):
            await self.app(scope, receive, send)
            return
        connection = HTTPConnection(scope)
        token = connection.cookies[COOKIE] if visitor_of(connection.cookies) else secrets.token_hex(32)
        carrier = Response()
        set_cookie(carrier, connection, COOKIE, token)

        async def send_with_cookie(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.append("Set-Cookie", carrier.headers["set-cookie"])
                headers.update(PAGE_HEADERS)
                # A download has a stricter policy of its own.
                headers.setdefault("Content-Security-Policy", PAGE_POLICY)
            await send(message)

        await self.app(scope, receive, send_with_cookie)


def opens_a_page(connection: HTTPConnection) -> bool:
    # Another site's POST or frame comes without the cookie, and a new one would replace the visitor's own.
    is_top_level = connection.headers.get("sec-fetch-dest", "document") == "document"
    return connection.scope["method"] == "GET" and is_top_level and "/static/" not in connection.scope["path"]
