"""The plain page behind a share link. It needs no password and no Streamlit session."""

import asyncio
from functools import cached_property
from weakref import WeakValueDictionary

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.routing import Route

from toolglass.engine import Engine
from toolglass.publishing.shares import SharedRun
from toolglass.publishing.sign_off import SignOff
from toolglass.rates import RateLimit
from toolglass.refusal import Refusal
from toolglass.server.link_responses import HEADERS, MAX_FORM_BYTES, notice
from toolglass.server.plain_pages import read_form
from toolglass.server.visitors import SHARED, guest_of, with_guest_cookie
from toolglass.storage.remarks import Remark
from toolglass.storage.shares import Share
from toolglass.thread_switching import switching_often

CACHE_SECONDS = 60
VIEWS_A_MINUTE, COMMENTS_A_MINUTE = 120, 10
DEAD = "This link doesn't work. Its owner may have revoked it, or deleted the conversation."


class _OpenLink:
    """A link's run and its latest page. Only the comments can change, so a visit seldom has anything to work out."""

    def __init__(self, share: Share) -> None:
        self._share = share
        self._page: tuple[list[Remark], bytes] | None = None

    @cached_property
    def run(self) -> SignOff | SharedRun | None:
        with switching_often():
            return SignOff.shared(self._share) or SharedRun.open(self._share)

    def page(self) -> bytes:
        assert self.run
        remarks = self.run.remarks()
        if self._page is None or self._page[0] != remarks:
            with switching_often():
                self._page = remarks, self.run.page({}).encode()
        return self._page[1]


def shared_route(engine: Engine) -> Route:
    views, comments = RateLimit(VIEWS_A_MINUTE), RateLimit(COMMENTS_A_MINUTE)
    links: dict[str, _OpenLink] = {}
    owners_locks = WeakValueDictionary[str, asyncio.Lock]()

    def answer(request: Request, token: str, link: _OpenLink, form: dict[str, str] | None) -> Response:
        if (run := link.run) is None:
            return notice(DEAD, 404)
        if form is None:
            # The cookie is only there so that a guest who changes their verdict is counted once.
            return with_guest_cookie(HTMLResponse(link.page(), headers=HEADERS), request)
        try:
            if not comments.admit(token):
                raise Refusal("There have been many comments in the last minute. Wait, then send yours again.")
            run.add(form, guest_of(request.cookies))
        except Refusal as refusal:
            return HTMLResponse(run.page(form | {"problem": str(refusal)}), 400, HEADERS)
        # Relative, so that it is right behind any proxy. The query makes the browser load the page again.
        return RedirectResponse("?sent#comments", 303, HEADERS)

    async def respond(request: Request) -> Response:
        token, form = request.path_params["token"], None
        if request.method == "POST" and (form := await read_form(request, MAX_FORM_BYTES)) is None:
            return notice("That comment is too long. Go back and shorten it.", 413)
        if (share := await run_in_threadpool(engine.find_share, token)) is None:
            links.pop(token, None)
            return notice(DEAD, 404)
        if not views.admit(token):
            return notice("Wait a minute, then reload.", 429)
        # Visits to one owner's links take turns, and those that wait hold no thread.
        async with owners_locks.setdefault(share.store.visitor, asyncio.Lock()):
            if (link := links.get(token)) is None:
                link = links[token] = _OpenLink(share)
                asyncio.get_running_loop().call_later(CACHE_SECONDS, links.pop, token, None)
            return await run_in_threadpool(answer, request, token, link, form)

    return Route(f"{SHARED}{{token}}", respond, methods=["GET", "POST"])
