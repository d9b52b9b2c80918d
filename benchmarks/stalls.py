"""How much one visitor's heavy work slows another's turns: python -m benchmarks.stalls [SCALE]

A scale below 1, such as 0.1, makes the work smaller for a quick check.
"""

import asyncio
import secrets
import sys
import tempfile
import time
from collections.abc import Awaitable
from contextlib import closing
from http.cookies import SimpleCookie
from pathlib import Path
from statistics import median

import httpx2

from benchmarks.crowd import PASSWORD, signed_in
from benchmarks.session import Session
from tests.browser.app import App
from tests.documents.files import scan
from tests.scripted_server import ScriptedServer, asks, call, says
from tests.storage.large_batch import add_batch
from tests.support import KEY, ask, environment, make_engine
from toolglass.conversation.steps import Attachment
from toolglass.server.visitors import SHARED, visitor_of
from toolglass.storage import shares
from toolglass.storage.kinds import ConversationKind

SHEET_ROWS, SHARED_ROWS, RECORDS, SCANNED_PAGES, VISITS = 250_000, 3_000, 50_000, 500, 20
SCAN_SECONDS, ALONE_SECONDS, TARGET = 20, 3, 3
KINDS = {"turn": None, "attachment": ("note.txt", b"Twenty bytes of text")}
NO_LIMITS = ("QUESTIONS_A_MINUTE", "VISITOR_DAILY_TOKENS", "DAILY_TOKENS", "VISITOR_MEGABYTES", "TOTAL_MEGABYTES")


def reply(request):
    if request.messages[-1]["content"] == "Greet me":
        return says("Good day")
    if (last := request.messages[-1])["role"] == "user":
        return asks(call("calculator", {"operation": "multiply", "a": int(last["content"].split()[-1]), "b": 1}))
    if last["content"] == "0":
        return says(" ".join(f"One order came to {900_000 + number}.25." for number in range(200)))
    return says(f"It is answer{last['content']}x.")


def orders(rows: int) -> str:
    return "Order,Item,Amount\n" + "".join(f"{row},Item {row % 50},{row % 997}.50\n" for row in range(rows))


async def arrive(app: App, page: str = "", cookies: str = "") -> Session:
    session = Session()
    await session.open(app.url, cookies or await asyncio.to_thread(signed_in, app.url), page)
    return session


async def time_turns(session: Session, work: Awaitable[object]) -> dict[str, list[float]]:
    """Make turns with and without an attachment for as long as the work lasts, and return their seconds."""
    task, seconds = asyncio.ensure_future(work), {kind: [] for kind in KINDS}
    while not task.done():
        for kind, file in KINDS.items():
            number, started = secrets.randbelow(10**9) + 1, time.perf_counter()
            await session.ask(f"Multiply {number}", f"answer{number}x", file)
            seconds[kind].append(time.perf_counter() - started)
            assert not session.errors, session.errors
            await asyncio.sleep(0.1)
    task.result()
    return seconds


async def compare(app: App, title: str, work: Awaitable[object]) -> None:
    session = await arrive(app)
    await time_turns(session, asyncio.sleep(0.1))
    alone = await time_turns(session, asyncio.sleep(ALONE_SECONDS))
    started = time.perf_counter()
    during = await time_turns(session, work)
    print(f"{title}, {time.perf_counter() - started:.0f} s")
    for kind in KINDS:
        usual, times = median(alone[kind]), during[kind]
        print(
            f"  {kind}: {usual * 1000:.0f} ms alone. Of {len(times)} meanwhile, the median took "
            f"{median(times) / usual:.1f} times that and the slowest {max(times) / usual:.1f} (target {TARGET})",
            flush=True,
        )
    await session.socket.close()


async def upload_sheet(session: Session, data: bytes) -> None:
    await session.ask("Greet me", "Good day", ("orders.csv", data), seconds=120)
    assert any("Good day" in each for each in session.markup), session.errors


async def visit_link(address: str) -> None:
    async with httpx2.AsyncClient(trust_env=False, verify=False, timeout=120) as client:
        pages = await asyncio.gather(*(client.get(address) for _ in range(VISITS)))
    assert all("One order came to" in page.text for page in pages)


async def read_scan(session: Session, data: bytes, seconds: float) -> None:
    await session.send_question("Multiply 7", ("scan.pdf", data))
    await session.until(lambda: f"of {SCANNED_PAGES}" in session.progress)
    watching = asyncio.create_task(session.until(lambda: False))
    await asyncio.sleep(seconds)
    watching.cancel()
    await asyncio.wait([watching])
    await session.press("Stop")


async def main(app: App, engine, scale: float) -> None:
    rows, records = int(SHEET_ROWS * scale), int(RECORDS * scale)
    owner = engine.store("owner")
    log = ask(
        engine, owner, "Multiply 0", attachments=[Attachment(name="orders", text=orders(int(SHARED_ROWS * scale)))]
    )
    shares.share(owner, log.id, 0, len(log.steps))
    link = f"{app.url}{SHARED}{shares.share_of(owner, log.id, 0).token}"
    await compare(app, f"{VISITS} visits to a share link", visit_link(link))

    cookies = signed_in(app.url)
    store = engine.store(visitor_of({name: each.value for name, each in SimpleCookie(cookies).items()}))
    add_batch(store, records)
    deleter = await arrive(app, "settings", cookies)
    await compare(app, f"Deleting {records:,} records", deleter.press("Delete everything for good"))
    assert not store.recent(ConversationKind.EXTRACT, 1)

    await compare(app, f"A sheet of {rows:,} rows", upload_sheet(await arrive(app), orders(rows).encode()))
    reading = read_scan(await arrive(app), scan(SCANNED_PAGES), max(SCAN_SECONDS * scale, 5))
    await compare(app, f"A scan of {SCANNED_PAGES} pages", reading)
    assert "Traceback" not in app.output.read_text(), app.output.read_text()


if __name__ == "__main__":
    server = ScriptedServer()
    server.otherwise = lambda request: (server.received.clear(), reply(request))[1]
    with tempfile.TemporaryDirectory() as name:
        limits = {f"TOOLGLASS_{setting}": str(10**9) for setting in NO_LIMITS}
        with (
            App(Path(name), environment(name, server, TOOLGLASS_PASSWORD=PASSWORD, **limits)) as app,
            closing(
                make_engine(Path(name), OPENAI_BASE_URL=server.address, OPENAI_API_KEY=KEY, model="scripted")
            ) as own,
        ):
            asyncio.run(main(app, own, float(sys.argv[1]) if sys.argv[1:] else 1))
