"""The one address that a guest can reach. It needs no password, and opens no Streamlit session.

A guest is known by a guest cookie, which gives none of a visitor's rights. Ids in the address or the form are looked
up only among that guest's own conversations.
"""

import asyncio
from weakref import WeakValueDictionary

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, RedirectResponse, Response
from starlette.routing import Route

from toolglass.conversation.log import Log
from toolglass.engine import Engine
from toolglass.publishing.guest_page import GuestPage
from toolglass.publishing.guests import NOT_HERE, PAUSED, Guest
from toolglass.refusal import Refusal
from toolglass.review.rendering import POLICY, TEMPLATES, script_hash
from toolglass.server.link_responses import HEADERS, MAX_FORM_BYTES, notice
from toolglass.server.plain_pages import read_form
from toolglass.server.visitors import GUEST_CHAT, guest_of, with_guest_cookie
from toolglass.storage.store import Gone

SCRIPT_HASH = script_hash((TEMPLATES / "guest.js").read_text("utf-8").strip())
CHAT_POLICY = f"{POLICY}; script-src 'sha256-{SCRIPT_HASH}'; connect-src 'self'; frame-ancestors 'none'"
CHAT_HEADERS = HEADERS | {"Content-Security-Policy": CHAT_POLICY}
# The page's script sends this, and is given only the turns that changed.
FROM_THE_SCRIPT = "x-toolglass-turns"
DEAD = "This link doesn't work. It has ended, or its owner has revoked it. Ask them for a new one."
NO_COOKIE = "Your conversation is kept apart from other guests' with a cookie. Allow cookies here, then reload."
# Other visitors keep most of the server's threads, however many of one owner's guests there are.
MAX_THREADS_PER_OWNER = 4


def guest_chat_route(engine: Engine) -> Route:
    owner_slots = WeakValueDictionary[str, asyncio.Semaphore]()

    async def respond(request: Request) -> Response:
        def refuse(words: str, status: int) -> Response:
            is_script = FROM_THE_SCRIPT in request.headers
            return PlainTextResponse(words, status, HEADERS) if is_script else notice(words, status)

        link = await run_in_threadpool(engine.find_link, request.path_params["token"])
        if link is None or not link.is_live:
            return refuse(DEAD, 404)
        form, browser = None, guest_of(request.cookies)
        if request.method == "POST":
            # Another site's form comes without the cookie too.
            if browser is None:
                return refuse(NO_COOKIE, 403)
            if (form := await read_form(request, MAX_FORM_BYTES)) is None:
                return refuse("That is too long. Shorten it.", 413)
        async with owner_slots.setdefault(link.store.visitor, asyncio.Semaphore(MAX_THREADS_PER_OWNER)):
            guest = Guest(link, browser or "new")
            try:
                if form is not None:
                    return await run_in_threadpool(_take_form, engine, request, guest, form)
                return await run_in_threadpool(_show, engine, request, guest)
            except Gone:
                # The owner deleted the link while its page was being put together.
                return refuse(DEAD, 404)

    return Route(f"{GUEST_CHAT}{{token}}", respond, methods=["GET", "POST"])


def _show(engine: Engine, request: Request, guest: Guest) -> Response:
    query = request.query_params
    page = GuestPage(guest, engine.runner, None if "new" in query else guest.conversation(query.get("c")))
    if FROM_THE_SCRIPT in request.headers:
        return HTMLResponse(page.turns_from(_seq(query.get("turn", ""))), headers=CHAT_HEADERS)
    problem = PAUSED if engine.links.why_paused(guest.link) else ""
    return with_guest_cookie(HTMLResponse(page.whole(problem), headers=CHAT_HEADERS), request)


def _take_form(engine: Engine, request: Request, guest: Guest, form: dict[str, str]) -> Response:
    is_script = FROM_THE_SCRIPT in request.headers
    log = guest.conversation(form["c"]) if form.get("c") else None
    last = log.turns[-1].seq if log and log.turns else 0
    try:
        log = _act(engine, guest, log, form)
    except Refusal as refusal:
        if is_script:
            return PlainTextResponse(str(refusal), 400, HEADERS)
        page = GuestPage(guest, engine.runner, log).whole(str(refusal), form.get("question", ""))
        return HTMLResponse(page, 400, CHAT_HEADERS)
    if not is_script:
        # Relative, so that it is right behind any proxy.
        return RedirectResponse(f"?c={log.id}#end", 303, HEADERS)
    turns = GuestPage(guest, engine.runner, log).turns_from
    return HTMLResponse(turns(_seq(form["turn"]), only=True) if "turn" in form else turns(last), headers=CHAT_HEADERS)


def _act(engine: Engine, guest: Guest, log: Log | None, form: dict[str, str]) -> Log:
    """Do what a form asks for, and return the conversation that it was done in."""
    if log is None and form.get("c"):
        raise Refusal(NOT_HERE)
    if form.get("do") == "ask":
        return engine.guests.ask(guest, form.get("question", ""), log)
    if log is None or not log.turns:
        raise Refusal(NOT_HERE)
    match form.get("do"):
        case "retry":
            engine.guests.retry(guest, log)
        case "approve" | "decline" as choice:
            engine.guests.decide(log, form.get("call", ""), choice == "approve")
        case _:
            engine.guests.give_feedback(guest, log, form.get("turn", ""), form)
    return log


def _seq(written: str) -> int:
    return int(written) if written.isascii() and written.isdigit() and len(written) < 10 else 0
