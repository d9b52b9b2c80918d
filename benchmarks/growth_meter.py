"""Measuring the CPU time and memory of some work, in the real app or in the engine, for the growth benchmark."""

import asyncio
import gc
import secrets
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from urllib.parse import urlencode

import httpx2
import psutil

from benchmarks import growth_data as data
from benchmarks.session import Session
from components.runtime.startup import FIRST_PAGE_SECONDS
from tests.browser.app import App
from tests.scripted_server import ScriptedServer
from tests.support import KEY, environment, make_engine
from toolglass.server.visitors import COOKIE, visitor_of

IDLE_SHARE = 0.03
SAMPLE_SECONDS, QUIET_SECONDS = 0.05, 0.5


@dataclass(frozen=True)
class Usage:
    seconds: float
    megabytes: float | None = None
    """The peak of the app's processes together. It isn't measured for calls of the engine."""


class Setup:
    """One row's data folder, engine, scripted model and, if the row asks for it, app."""

    def __init__(self, stack: ExitStack) -> None:
        self._stack, self._folder = stack, Path(stack.enter_context(tempfile.TemporaryDirectory()))
        self._server = stack.enter_context(closing(ScriptedServer()))
        self._server.otherwise = self._reply
        model = {"OPENAI_BASE_URL": self._server.address, "OPENAI_API_KEY": KEY, "model": "scripted"}
        self.engine = stack.enter_context(closing(make_engine(self._folder, database_url=None, **model)))

    def become_a_new_visitor(self) -> None:
        token = secrets.token_hex(32)
        self._cookies, self.store = f"{COOKIE}={token}", self.engine.store(visitor_of({COOKIE: token}))

    @cached_property
    def app(self) -> App:
        settings = environment(self._folder, self._server, TOOLGLASS_SEARCH_BY_MEANING="false")
        app = self._stack.enter_context(App(self._folder, settings))
        # It loads its libraries in two parts, with a pause between them.
        _once_idle(psutil.Process(app.process.pid), FIRST_PAGE_SECONDS + 1)
        return app

    def page(self, name: str, expected: str, **query: str) -> Usage:
        """Measure the first drawing of a page, which must show the expected text."""

        async def draw() -> None:
            session = await self.session(name, **query)
            await session.socket.close()
            assert expected in "".join(session.markup), session.errors

        return self.in_the_app(lambda: asyncio.run(draw()))

    async def session(self, page: str = "", **query: str) -> Session:
        session = Session()
        await session.open(self.app.url, self._cookies, page, urlencode(query))
        return session

    def downloads(self, *paths: str) -> Usage:
        def download() -> None:
            with httpx2.Client(trust_env=False, verify=False, timeout=600, headers={"Cookie": self._cookies}) as client:
                for path in paths:
                    client.get(f"{self.app.url}/downloads/{path}").raise_for_status()

        return self.in_the_app(download)

    def in_the_app(self, work: Callable[[], object]) -> Usage:
        """Measure what the app and its workers use while the work lasts. It starts once they are idle."""
        server = psutil.Process(self.app.process.pid)
        now = _once_idle(server, QUIET_SECONDS)
        with ThreadPoolExecutor(1) as pool:
            working, samples = pool.submit(work), [now]
            while wait([working], SAMPLE_SECONDS).not_done:
                samples.append(_usage_of(server))
            working.result()
        samples.append(_usage_of(server))
        assert "Traceback" not in self.app.output.read_text(), self.app.output.read_text()
        return Usage(samples[-1].seconds - now.seconds, max(each.megabytes for each in samples))

    def _reply(self, request):
        self._server.received.clear()
        return data.reply(request)


def in_the_engine(work: Callable[[], object]) -> Usage:
    gc.collect()
    started = time.process_time()
    assert work()
    return Usage(time.process_time() - started)


def _once_idle(server: psutil.Process, seconds: float) -> Usage:
    """Wait until the app has done nothing for so many seconds, and return its usage so far."""
    now = _usage_of(server)
    while True:
        time.sleep(seconds)
        before, now = now, _usage_of(server)
        if now.seconds - before.seconds < IDLE_SHARE * seconds:
            return now


def _usage_of(server: psutil.Process) -> Usage:
    seconds = memory = 0
    for process in (server, *server.children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            times = process.cpu_times()
            seconds += times.user + times.system + times.children_user + times.children_system
            memory += process.memory_info().rss
    return Usage(seconds, memory / 1e6)
