"""The plain page behind a share link. It needs no password, no cookie and no Streamlit session."""

from urllib.parse import parse_qsl

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.routing import Route

from toolglass.engine import Engine
from toolglass.publishing.shares import SharedRun
from toolglass.rates import RateLimit
from toolglass.refusal import Refusal
from toolglass.review.rendering import POLICY
from toolglass.server.access import PAGE_HEAD, read_body
from toolglass.server.visitors import SHARED

MAX_FORM_BYTES = 100_000
HEADERS = {
    "Content-Security-Policy": f"{POLICY}; frame-ancestors 'none'",
    "Cache-Control": "no-store",
    "Referrer-Policy": "no-referrer",
    "X-Robots-Tag": "noindex",
}
DEAD = "This link doesn't work. Its owner may have revoked it, or deleted the conversation."
NOTICE = f"""{PAGE_HEAD}
<body style="font: 1.1rem/1.5 system-ui; max-width: 28rem; margin: 20vh auto; padding: 1rem"><p>{{}}</p>
</body></html>"""


def shared_route(engine: Engine) -> Route:
    views, comments = RateLimit(120), RateLimit(10)

    def answer(token: str, form: dict[str, str] | None) -> Response:
        if not ((share := engine.find_share(token)) and views.admit(token) and (run := SharedRun.open(share))):
            is_busy = share is not None and share.store.find(share.conversation) is not None
            return _notice("Wait a minute, then reload.", 429) if is_busy else _notice(DEAD, 404)
        if form is None:
            return HTMLResponse(run.page({}), headers=HEADERS)
        try:
            if not comments.admit(token):
                raise Refusal("There have been many comments in the last minute. Wait, then send yours again.")
            run.add(form)
        except Refusal as refusal:
            return HTMLResponse(run.page(form | {"problem": str(refusal)}), 400, HEADERS)
        # Relative, so that it is right behind any proxy. The query makes the browser load the page again.
        return RedirectResponse("?sent#comments", 303, HEADERS)

    async def respond(request: Request) -> Response:
        form = None
        if request.method == "POST":
            if (body := await read_body(request, MAX_FORM_BYTES)) is None:
                return _notice("That comment is too long. Go back and shorten it.", 413)
            form = dict(parse_qsl(body.decode(errors="replace")))
        return await run_in_threadpool(answer, request.path_params["token"], form)

    return Route(f"{SHARED}{{token}}", respond, methods=["GET", "POST"])


def _notice(words: str, status: int) -> Response:
    return HTMLResponse(NOTICE.format(words), status, HEADERS)
