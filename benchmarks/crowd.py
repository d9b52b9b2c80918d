"""A hundred visitors on a hosted app, each making ten tool turns with no pause: python -m benchmarks.crowd

The scripted model takes a second for each call, and answers in 150 words. A turn lasts from the question until the
page has come to rest.
"""

import argparse
import asyncio
import re
import sys
import tempfile
import time
from pathlib import Path
from statistics import median, quantiles

import httpx2
import psutil

from benchmarks.answers import LONG, answer
from benchmarks.session import Session
from tests.browser.app import App
from tests.scripted_server import ScriptedServer, asks, call, says
from tests.support import environment

TURNS, PASSWORD = 10, "a long passphrase"
# Streamlit keeps a closed session this long, in case its browser comes back.
KEPT_SECONDS = 140
WEIGHED_APP = (sys.executable, Path(__file__).with_name("weighed_app.py"), "--no-browser", "--port")


def reply(request):
    time.sleep(1)
    askers = {re.match(r"Visitor\d+", each["content"])[0] for each in request.messages if each["role"] == "user"}
    assert len(askers) == 1, "Two conversations crossed"
    if (last := request.messages[-1])["role"] == "user":
        return asks(call("calculator", {"operation": "multiply", "a": int(last["content"].split()[-1]), "b": 1}))
    return says(answer(LONG, askers.pop(), last["content"], f"End{last['content']}x"))


async def arrive(url: str, cookies: str) -> Session:
    session = Session()
    await session.open(url, cookies)
    return session


def signed_in(url: str) -> str:
    with httpx2.Client(trust_env=False, verify=False, timeout=60) as client:
        client.get(url)
        client.post(url, data={"password": PASSWORD})
        return "; ".join(f"{name}={value}" for name, value in client.cookies.items())


async def talk(session: Session, number: int) -> list[float]:
    seconds = []
    for turn in range(1, TURNS + 1):
        started = time.perf_counter()
        await session.ask(f"Visitor{number} asks {turn}", f"End{turn}x")
        seconds.append(time.perf_counter() - started)
        assert not session.errors, session.errors
        assert set(re.findall(r"Visitor\d+", "".join(session.markup))) == {f"Visitor{number}"}
    return seconds


async def measure_memory(app: App) -> tuple[float, int]:
    """Return the process's memory in megabytes, and the number of blocks that its objects hold."""
    await asyncio.sleep(2)
    return psutil.Process(app.process.pid).memory_info().rss / 1e6, int(app.output.with_name("blocks").read_text())


async def crowd(app: App, size: int) -> tuple[list[float], float, tuple[float, int]]:
    """Run `size` visitors at once.

    Return each turn's seconds, the CPU seconds per turn, and the memory in use at the end.
    """
    process, cookies = psutil.Process(app.process.pid), [signed_in(app.url) for _ in range(size)]
    sessions = await asyncio.gather(*(arrive(app.url, each) for each in cookies))
    before = sum(process.cpu_times()[:2])
    talks = await asyncio.gather(*(talk(session, number) for number, session in enumerate(sessions)))
    work, memory = (sum(process.cpu_times()[:2]) - before) / size / TURNS, await measure_memory(app)
    await asyncio.gather(*(session.socket.close() for session in sessions))
    return [seconds for each in talks for seconds in each], work, memory


async def main(app: App, visitors: int, rounds: int, waits: bool) -> None:
    alone, _, (megabytes_at_first, blocks_at_first) = await crowd(app, 1)
    print(f"Alone: a median of {median(alone):.2f} s a turn, in {megabytes_at_first:.0f} MB", flush=True)
    for _ in range(rounds):
        seconds, work, (megabytes, blocks) = await crowd(app, visitors)
        slow = quantiles(seconds, n=20)[-1]
        ratio, each = slow / median(alone), (megabytes - megabytes_at_first) / visitors
        print(f"{visitors} at once: median {median(seconds):.2f} s, 95th percentile {slow:.2f} s, {ratio:.2f} times")
        print(f"  {work * 1000:.0f} ms of work a turn, {megabytes:.0f} MB, {each:.1f} MB a visitor", flush=True)
        if not waits:
            continue
        await asyncio.sleep(KEPT_SECONDS)
        megabytes, blocks_left = await measure_memory(app)
        freed = (blocks - blocks_left) / (blocks - blocks_at_first)
        print(f"  After they have left: {megabytes:.0f} MB, and {freed:.0%} of their objects are freed", flush=True)
    assert "Traceback" not in app.output.read_text()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rounds", type=int, nargs="?", default=2)
    parser.add_argument("--visitors", type=int, default=100)
    parser.add_argument("--quick", action="store_true", help="don't wait to see their memory freed")
    given, server = parser.parse_args(), ScriptedServer()
    server.otherwise = lambda request: (server.received.clear(), reply(request))[1]
    with (
        tempfile.TemporaryDirectory() as name,
        App(Path(name), environment(name, server, TOOLGLASS_PASSWORD=PASSWORD), WEIGHED_APP) as app,
    ):
        asyncio.run(main(app, given.visitors, given.rounds, waits=not given.quick))
