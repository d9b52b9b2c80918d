"""Signing in with OpenID Connect. An account always gets the same visitor cookie, which counts only with its pass."""

import hmac
import logging
import re
import secrets
import time
from collections.abc import Callable
from functools import cached_property
from html import escape
from typing import TYPE_CHECKING, Any

from starlette.middleware.sessions import SessionMiddleware
from starlette.requests import HTTPConnection, Request
from starlette.responses import HTMLResponse, PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from toolglass.server.allow_list import AccountRefused, AllowList, Claims, verdicts_in
from toolglass.server.plain_pages import message_page
from toolglass.server.signing_out import EndedSignIns
from toolglass.server.visitors import COOKIE, PASS_COOKIE, is_open, opens_a_page, set_cookie
from toolglass.settings import Settings

if TYPE_CHECKING:
    from toolglass.engine import Engine

logger = logging.getLogger(__name__)

CALLBACK, SIGN_OUT = "/signed-in", "/sign-out"
SIGNED_IN_SECONDS, SIGNING_IN_SECONDS = 24 * 3600, 600
# The server has cut off the browser's other tabs. The message also takes what they show off the screen: see clicks.js.
SIGNED_OUT_PAGE = message_page(
    '<p>You are signed out. <a href="{home}">Sign in again</a></p>'
    '<script>new BroadcastChannel("toolglass-signed-out").postMessage(location.href)</script>'
)


class AccountGate:
    """Requires sign-in on every page, route and socket that isn't public."""

    def __init__(self, app: ASGIApp, settings: Settings, engine: Callable[[], "Engine"]) -> None:
        assert settings.oidc_client_secret and settings.public_url
        self.app, self._settings, self._engine = app, settings, engine
        self._ended = EndedSignIns(lambda: engine().sign_outs, SIGNED_IN_SECONDS)
        self._secret, self._home = settings.oidc_client_secret.get_secret_value(), settings.public_url.rstrip("/")
        self._allowed = AllowList(settings.oidc_allowed)
        self._signing_in = SessionMiddleware(
            self._sign_in, self._signed("state"), "toolglass_signing_in", SIGNING_IN_SECONDS
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan" or is_open(scope):
            await self.app(scope, receive, send)
            return
        sign_in = None if scope["path"] in (CALLBACK, SIGN_OUT) else self._sign_in_of(HTTPConnection(scope))
        if sign_in is None or await self._ended.has_ended(sign_in):
            await (WebSocketClose() if scope["type"] == "websocket" else self._signing_in)(scope, receive, send)
        elif scope["type"] == "websocket":
            await self._ended.serve_socket(self.app, sign_in, scope, receive, send)
        else:
            await self.app(scope, receive, send)

    async def _sign_in(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            response = await self._respond(Request(scope, receive))
        except AccountRefused as refused:
            logger.warning("A sign-in was refused: %s.", refused.reason)
            response = PlainTextResponse(refused.message, 403)
        except Exception as error:
            # Authlib, its JOSE library and the HTTP client each have errors of their own.
            logger.exception("A sign-in failed (%s)", _error_code(error))
            response = PlainTextResponse(f"Signing in didn't work. Open {self._home} to try again.", 401)
        await response(scope, receive, send)

    async def _respond(self, request: Request) -> Response:
        if request.url.path == SIGN_OUT:
            return await self._sign_out(request)
        if request.url.path != CALLBACK:
            if not opens_a_page(request):
                return PlainTextResponse("Sign in first.", 401)
            request.session["wanted"] = f"{request.url.path}?{request.url.query}"[:500]
            return await self._client.authorize_redirect(request, self._home + CALLBACK)  # type: ignore[no-any-return]
        tokens = await self._client.authorize_access_token(request)
        # Authlib puts the ID token's validated claims under this name.
        account = tokens["userinfo"]
        if not self._allowed.allows_everyone:
            self._allowed.check(await self._email_claims(tokens))
        token = hmac.new(
            self._engine().salt.encode(), f"{account['iss']} {account['sub']}".encode(), "sha256"
        ).hexdigest()
        # The random part tells this sign-in from the account's others.
        terms = f"{int(time.time()) + SIGNED_IN_SECONDS}.{secrets.token_hex(8)}"
        response = RedirectResponse(self._home + request.session.pop("wanted", "/"), 303)
        set_cookie(response, request, COOKIE, token)
        set_cookie(response, request, PASS_COOKIE, f"{terms}.{self._signed(f'{token} {terms}')}")
        return response

    async def _sign_out(self, request: Request) -> Response:
        from sqlalchemy.exc import SQLAlchemyError

        try:
            if sign_in := self._sign_in_of(request):
                await self._ended.end(sign_in)
        except SQLAlchemyError:
            return PlainTextResponse(
                "Signing out didn't finish, as the database is unreachable. Reload this page.", 503
            )
        response = HTMLResponse(SIGNED_OUT_PAGE.format(home=escape(self._home)))
        for name in (COOKIE, PASS_COOKIE):
            response.delete_cookie(name)
        return response

    async def _email_claims(self, tokens: dict[str, Any]) -> Claims:
        """Return the ID token's claims, or those from /userinfo if the token leaves the address in doubt.

        Okta sends email_verified only from /userinfo. The two are never merged, as they may name different addresses.
        """
        claims: Claims = tokens["userinfo"]
        verdicts = verdicts_in(claims)
        is_settled = False in verdicts.values() or (verdicts and claims.get("email"))
        if is_settled or "userinfo_endpoint" not in await self._client.load_server_metadata():
            return claims
        # Authlib refuses an answer that is about another account than the ID token.
        fuller: Claims = await self._client.userinfo(token=tokens)
        return fuller if fuller.get("email") else claims

    def _sign_in_of(self, connection: HTTPConnection) -> str | None:
        """Return the id of a request's sign-in, or None if its pass is missing, forged or out of date."""
        terms, _, signature = connection.cookies.get(PASS_COOKIE, "").rpartition(".")
        expected = self._signed(f"{connection.cookies.get(COOKIE, '')} {terms}")
        is_genuine = hmac.compare_digest(signature.encode(), expected.encode())
        return expected[:20] if is_genuine and int(terms.partition(".")[0]) > time.time() else None

    def _signed(self, text: str) -> str:
        """Sign a text. The allow-list is part of the signature, so changing it signs everybody out."""
        return hmac.new(self._secret.encode(), f"{self._settings.oidc_allowed}\n{text}".encode(), "sha256").hexdigest()

    @cached_property
    def _client(self) -> Any:
        from authlib.integrations.starlette_client import OAuth

        return OAuth().register(
            "accounts",
            client_id=self._settings.oidc_client_id,
            client_secret=self._secret,
            server_metadata_url=f"{(self._settings.oidc_issuer or '').rstrip('/')}/.well-known/openid-configuration",
            client_kwargs={"scope": "openid email", "code_challenge_method": "S256"},
        )


def _error_code(error: Exception) -> str:
    """Return OAuth's name for an error, such as access_denied. Anybody can put other text there, so none is logged."""
    code = str(getattr(error, "error", ""))
    return code if re.fullmatch(r"[a-z_]{1,40}", code) else type(error).__name__
