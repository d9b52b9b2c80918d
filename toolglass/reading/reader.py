"""Reading files in worker processes, so that a long file never holds up a short one.

Nobody can tell beforehand how long a file will take. So each starts in the first lane, and moves to the next when it
has used that lane's time. If the next is full, its worker is ended, and it starts again when there is room.
"""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, field
from typing import Any

from toolglass.documents.document import MAX_FILE_BYTES, MAX_FILE_MEGABYTES, Document
from toolglass.reading.progress import Progress
from toolglass.reading.worker_process import WorkerProcess
from toolglass.refusal import Refusal
from toolglass.sheets.dataset import Dataset, Layout

IDLE_SECONDS = 20
MAX_IDLE_WORKERS = 3


@dataclass
class Lane:
    """Room for a few files at once, each of a different visitor."""

    seconds: float | None
    """How long a file may stay, or None for as long as it takes."""
    places: int
    _visitors: set[str] = field(default_factory=set)
    _waiting: list[tuple[str, asyncio.Event]] = field(default_factory=list)

    def has_room_for(self, visitor: str) -> bool:
        return len(self._visitors) < self.places and visitor not in self._visitors

    @asynccontextmanager
    async def place_for(self, visitor: str) -> AsyncIterator[None]:
        self._waiting.append(request := (visitor, is_admitted := asyncio.Event()))
        self._admit()
        try:
            await is_admitted.wait()
            yield
        finally:
            if is_admitted.is_set():
                self._visitors.remove(visitor)
                # Their other files go behind everybody else's.
                self._waiting.sort(key=lambda each: each[0] == visitor)
                self._admit()
            else:
                self._waiting.remove(request)

    def _admit(self) -> None:
        for visitor, is_admitted in list(self._waiting):
            if self.has_room_for(visitor):
                self._waiting.remove((visitor, is_admitted))
                self._visitors.add(visitor)
                is_admitted.set()


@dataclass
class Reader:
    """Reads files under limits on time and memory. It is used only on the runner's loop."""

    page_seconds: float = 60
    memory_bytes: int = 3_000_000_000
    lanes: tuple[Lane, ...] = field(default_factory=lambda: (Lane(2, 3), Lane(30, 2), Lane(None, 2)))
    is_shared: bool = False
    """Whether other visitors are expected, for whom a spare worker and some of the cores are kept."""
    _busy: set[WorkerProcess] = field(default_factory=set)
    _idle: list[WorkerProcess] = field(default_factory=list)
    _starting_spare: asyncio.Lock = field(default_factory=asyncio.Lock)
    _idle_timer: asyncio.Task[None] | None = None

    async def read(self, name: str, data: bytes, visitor: str = "", progress: Progress | None = None) -> Document:
        answer = await self._request({"name": name, "layouts": None}, data, visitor, progress or Progress())
        return Document.model_validate(answer["document"])

    async def read_datasets(
        self, name: str, data: bytes, layouts: dict[str, Layout], visitor: str = ""
    ) -> list[Dataset]:
        """Read a spreadsheet into a dataset for each sheet. `layouts` is keyed by sheet name."""
        request = {"name": name, "layouts": {sheet: layout.model_dump() for sheet, layout in layouts.items()}}
        answer = await self._request(request, data, visitor, Progress())
        return list(map(Dataset.model_validate_json, answer["datasets"]))

    async def close(self) -> None:
        """End the idle workers. A busy one ends when its reading is cancelled."""
        while self._idle:
            await self._idle.pop().close()

    async def _request(self, request: dict[str, Any], data: bytes, visitor: str, progress: Progress) -> dict[str, Any]:
        if len(data) > MAX_FILE_BYTES:
            raise Refusal(f"It is larger than the limit of {MAX_FILE_MEGABYTES} MB. Split it, or save a smaller copy.")

        def ask(worker: WorkerProcess) -> Awaitable[dict[str, Any]]:
            return worker.ask(request | {"size": len(data)}, data, progress, self.page_seconds, self.memory_bytes)

        answer = await self._through_lanes(ask, visitor, progress)
        if "problem" in answer:
            raise Refusal(answer["problem"])
        return answer

    async def _through_lanes(
        self, ask: Callable[[WorkerProcess], Awaitable[dict[str, Any]]], visitor: str, progress: Progress
    ) -> dict[str, Any]:
        async with AsyncExitStack() as place, AsyncExitStack() as attempt:
            worker = answer = None
            for lane in self.lanes:
                if not lane.has_room_for(visitor):
                    await attempt.aclose()
                    worker, progress.is_waiting = None, lane is not self.lanes[0]
                await place.aclose()
                await place.enter_async_context(lane.place_for(visitor))
                progress.is_waiting = False
                if worker is None or answer is None:
                    worker = await attempt.enter_async_context(self._worker_for(visitor))
                    answer = asyncio.ensure_future(ask(worker))
                    attempt.push_async_callback(_abandon, answer, worker)
                if lane is not self.lanes[0]:
                    worker.lower_priority()
                if (await asyncio.wait([answer], timeout=lane.seconds))[0]:
                    break
            assert answer
            return answer.result()

    @asynccontextmanager
    async def _worker_for(self, visitor: str) -> AsyncIterator[WorkerProcess]:
        """Lend a worker. One that has read this visitor's scans has the recogniser loaded, so they get it again."""
        self._idle = [each for each in self._idle if each.process.returncode is None]
        own = [each for each in self._idle if each.last_visitor == visitor]
        if usable := own or [each for each in self._idle if not each.is_low_priority]:
            self._idle.remove(worker := max(usable, key=lambda each: (each.is_ready, each.is_low_priority)))
        else:
            worker = await WorkerProcess.start(self.memory_bytes, uses_half_the_cores=self.is_shared)
        worker.last_visitor = visitor
        self._busy.add(worker)
        try:
            await worker.wait_until_ready()
            await self._start_spare()
            yield worker
        except asyncio.CancelledError:
            await worker.close()
            raise
        finally:
            self._busy.remove(worker)
            if worker.process.returncode is None:
                self._idle.append(worker)
            if self._idle_timer:
                self._idle_timer.cancel()
            self._idle_timer = asyncio.create_task(self._close_when_idle()) if self._idle else None
            if len(self._idle) > MAX_IDLE_WORKERS:
                await self._idle.pop(0).close()

    async def _start_spare(self) -> None:
        """Have a worker ready for the next visitor, as starting one takes far longer than reading a small file."""
        async with self._starting_spare:
            if self.is_shared and all(each.is_low_priority for each in self._idle):
                self._idle.append(await WorkerProcess.start(self.memory_bytes, uses_half_the_cores=self.is_shared))

    async def _close_when_idle(self) -> None:
        """End the workers once nothing is being read. After a scan, one holds over half a gigabyte."""
        await asyncio.sleep(IDLE_SECONDS)
        if not self._busy:
            await asyncio.shield(self.close())


async def _abandon(answer: asyncio.Future[dict[str, Any]], worker: WorkerProcess) -> None:
    """End a worker unless it has answered, since it would otherwise still be busy with this file."""
    answer.cancel()
    await asyncio.wait([answer])
    if answer.cancelled() or answer.exception():
        await worker.close()
