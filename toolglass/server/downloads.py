"""Downloads, each only for its owner. Streamlit's own route for them serves anyone who has the address."""

import json
import re
from base64 import b64decode
from collections.abc import Callable
from functools import partial
from pathlib import PurePath
from urllib.parse import quote

from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from toolglass.agent.agent_files import export_agent
from toolglass.conversation import export as transcripts
from toolglass.conversation.log import Log
from toolglass.engine import Engine
from toolglass.extraction.batch import Batch
from toolglass.extraction.export import as_csv, as_json, as_xlsx, tables_of
from toolglass.extraction.records import RecordOrigin
from toolglass.extraction.saved_forms import all_forms
from toolglass.publishing.demos import Demos
from toolglass.publishing.sign_off import SignOff
from toolglass.refusal import Refusal
from toolglass.review.index import KINDS
from toolglass.review.rendering import report
from toolglass.review.story import story_alone
from toolglass.server.visitors import visitor_of
from toolglass.storage.job_store import JobStore
from toolglass.storage.kinds import ConversationKind
from toolglass.storage.remarks import Remarks
from toolglass.storage.store import Gone, Store
from toolglass.testing.scorecard import Scorecard
from toolglass.testing.workbook import as_workbook
from toolglass.text import shorten
from toolglass.tools.artifacts import media_of

HEADERS = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff", "Content-Security-Policy": "sandbox"}
PICTURES = {
    ".jpg": "image/jpeg",
    ".jpeg": "image/jpeg",
    ".png": "image/png",
    ".webp": "image/webp",
    ".gif": "image/gif",
}
TYPES = PICTURES | {
    ".xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    ".html": "text/html",
    ".wav": "audio/wav",
    ".mpeg": "audio/mpeg",
    ".ogg": "audio/ogg",
    ".md": "text/markdown",
    ".csv": "text/csv",
    ".json": "application/json",
    ".pdf": "application/pdf",
}
# The largest that the database can compare.
MAX_RECORD_NUMBER = 2**31 - 1

File = tuple[str, bytes]


def download_routes(engine: Engine) -> list[Route]:
    def route(path: str, find: Callable[..., File | None]) -> Route:
        def respond(request: Request) -> Response:
            visitor = visitor_of(request.cookies)
            try:
                file = find(engine.store(visitor), **request.path_params) if visitor else None
            except Refusal as refusal:
                return PlainTextResponse(str(refusal), 409)
            if not file:
                return PlainTextResponse("That isn't here. A link opens only in the browser where it was made.", 404)
            name = re.sub(r'[\\/:*?"<>|\x00-\x1f]+', " ", file[0])
            media_type = TYPES.get(PurePath(name).suffix.lower(), "application/octet-stream")
            saved_as = {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(' '.join(name.split()))}"}
            return Response(file[1], media_type=media_type, headers=HEADERS | saved_as)

        return Route(f"/downloads/{path}", respond)

    def agent_file(store: Store, name: str, with_files: bool = False) -> File | None:
        agent = (roster := engine.roster(store)).find(name)
        return (f"{agent.title} agent.json", export_agent(roster, agent, with_files=with_files)) if agent else None

    return [
        route("agents/{name}.json", agent_file),
        route("agents/{name}/with-files.json", partial(agent_file, with_files=True)),
        route("forms/{form_id}.json", _form),
        route("conversations/{conversation}.{kind}", _conversation),
        route("media/{conversation}/{digest}", _media),
        route("runs/{conversation}/{seq:int}.{kind}", _run),
        route("demos/{demo_id}.html", _demo),
        route("tests/{run}.{kind}", _test_run),
        route("{batch_id}/originals/{number:int}", _original),
        route("{batch_id}/table-{number:int}.csv", _table),
        route("{batch_id}/records.{kind}", _records),
    ]


def _form(store: Store, form_id: str) -> File | None:
    form = all_forms(store).get(form_id)
    return (f"{form.title} form.json", form.to_json().encode()) if form else None


def _conversation(store: Store, conversation: str, kind: str) -> File | None:
    log = Log.open(store, conversation)
    if log and (write := {"md": transcripts.as_markdown, "json": transcripts.as_json}.get(kind)):
        return f"{log.listing.title.strip('.…')}.{kind}", write(log)
    return None


def _run(store: Store, conversation: str, seq: int, kind: str) -> File | None:
    log = Log.open(store, conversation)
    if not (log and log.listing.kind in KINDS and (turn := log.turn_at(seq)) and kind in ("html", "json")):
        return None
    title = shorten(turn.question.text, 50).strip(".…")
    if kind == "json":
        return f"Run - {title}.json", transcripts.as_json(log.until(turn.end))
    return f"Report - {title}.html", report(story_alone(log, turn), Remarks(store).about(log.id, seq)).encode()


def _demo(store: Store, demo_id: str) -> File | None:
    demo = (demos := Demos(store)).find(demo_id)
    return (f"Demo - {demo.title}.html", demos.replay(demo).file().encode()) if demo else None


def _test_run(store: Store, run: str, kind: str) -> File | None:
    if not (scorecard := Scorecard.open(store, run)) or kind not in ("html", "xlsx"):
        return None
    if kind == "xlsx":
        return f"Scorecard - {scorecard.plan.agent_title}.xlsx", as_workbook(scorecard)
    return f"For signing - {scorecard.plan.agent_title}.html", SignOff(scorecard).page().encode()


def _media(store: Store, conversation: str, digest: str) -> File | None:
    try:
        artifact = json.loads(store.blob(conversation, digest)) if (conversation + digest).isalnum() else None
        return (
            (f"Result.{artifact['mime_type'].partition('/')[2]}", b64decode(artifact["base64"]))
            if artifact and media_of(artifact)
            else None
        )
    except (Gone, ValueError):
        return None


def _original(store: Store, batch_id: str, number: int) -> File | None:
    listing = store.find(batch_id)
    if not listing or listing.kind != ConversationKind.EXTRACT or number > MAX_RECORD_NUMBER:
        return None
    stored = JobStore(store, listing.id, listing.kind)
    if (payload := stored.origin(number)) and (origin := RecordOrigin.load(payload)).original:
        return origin.file, stored.original(origin.original) or b""
    return None


def _table(store: Store, batch_id: str, number: int) -> File | None:
    if (batch := Batch.open(store, batch_id)) and number < len(tables := tables_of(batch)):
        return f"{batch.form.title} {tables[number].title.lower()}.csv", as_csv(tables[number])
    return None


def _records(store: Store, batch_id: str, kind: str) -> File | None:
    if (batch := Batch.open(store, batch_id)) and (export := {"xlsx": as_xlsx, "json": as_json}.get(kind)):
        return f"{batch.form.title} records.{kind}", export(batch)
    return None
