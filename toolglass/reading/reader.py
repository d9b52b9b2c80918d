"""Having files read by a worker process, under limits on time and memory.

It is a plain subprocess because multiprocessing would import the main module again, which under Streamlit is a page.
"""

import asyncio
import contextlib
import json
import sys
from asyncio.subprocess import DEVNULL, PIPE, Process
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import psutil

from toolglass.documents.document import MAX_FILE_BYTES, MAX_FILE_MEGABYTES, Document
from toolglass.refusal import Refusal
from toolglass.sheets.dataset import Dataset, Layout

PACKAGE_PARENT = Path(__file__).parents[2]
WATCH_SECONDS = 0.05
IDLE_SECONDS = 20


@dataclass
class Reader:
    """Reads one file at a time in the worker process. It is used only on the runner's loop."""

    page_seconds: float = 60
    memory_bytes: int = 3_000_000_000
    _worker: Process | None = None
    _one_at_a_time: asyncio.Lock = field(default_factory=asyncio.Lock)
    _idle_timer: asyncio.Task[None] | None = None

    async def read(self, name: str, data: bytes) -> Document:
        return Document.model_validate((await self._request(name, data, None))["document"])

    async def read_datasets(self, name: str, data: bytes, layouts: dict[str, Layout]) -> list[Dataset]:
        """Read a spreadsheet into a dataset for each sheet. `layouts` is keyed by sheet name."""
        answer = await self._request(name, data, {sheet: layout.model_dump() for sheet, layout in layouts.items()})
        return list(map(Dataset.model_validate_json, answer["datasets"]))

    async def _request(self, name: str, data: bytes, layouts: dict[str, Any] | None) -> dict[str, Any]:
        if len(data) > MAX_FILE_BYTES:
            raise Refusal(f"It is larger than the limit of {MAX_FILE_MEGABYTES} MB. Split it, or save a smaller copy.")
        async with self._one_at_a_time:
            if self._idle_timer:
                self._idle_timer.cancel()
            try:
                answer = await self._ask({"name": name, "size": len(data), "layouts": layouts}, data)
            except BaseException:
                await self.close()
                raise
            self._idle_timer = asyncio.create_task(self._stop_when_idle())
        if "problem" in answer:
            raise Refusal(answer["problem"])
        return answer

    async def close(self) -> None:
        if worker := self._worker:
            self._worker = None
            _kill(worker)
            await worker.communicate()

    async def _stop_when_idle(self) -> None:
        """Stop the worker once it is idle. After a scan, it holds over half a gigabyte."""
        await asyncio.sleep(IDLE_SECONDS)
        await asyncio.shield(self.close())

    async def _ask(self, request: dict[str, Any], data: bytes) -> dict[str, Any]:
        if self._worker is None or self._worker.returncode is not None:
            self._worker = await asyncio.create_subprocess_exec(
                *(sys.executable, "-m", "toolglass.reading.worker"),
                stdin=PIPE,
                stdout=PIPE,
                stderr=DEVNULL,
                cwd=PACKAGE_PARENT,
                limit=self.memory_bytes,
                start_new_session=True,
            )
        worker = self._worker
        assert worker.stdin and worker.stdout
        worker.stdin.write(json.dumps(request).encode() + b"\n" + data)
        watch = asyncio.create_task(self._enforce_memory_limit(worker))
        try:
            line = b"\n"
            while line and not line.strip():
                async with asyncio.timeout(self.page_seconds):
                    line = await worker.stdout.readline()
        except TimeoutError:
            raise Refusal(
                f"Reading it made no progress for {self.page_seconds:g} seconds. Save it again, or split it."
            ) from None
        finally:
            watch.cancel()
        if not line.endswith(b"\n"):
            raise Refusal(
                f"It is damaged, or reading it takes more than {self.memory_bytes / 1e9:g} GB of memory. "
                "Save it again, or split it."
            )
        return dict(json.loads(line))

    async def _enforce_memory_limit(self, worker: Process) -> None:
        while await asyncio.to_thread(_memory_of, worker) < self.memory_bytes:  # noqa: ASYNC110
            await asyncio.sleep(WATCH_SECONDS)
        _kill(worker)


def _processes_of(worker: Process) -> list[psutil.Process]:
    """Return the worker's process and its children.

    On Windows, a virtual environment's python.exe is only a launcher, and its child does the work.
    """
    with contextlib.suppress(psutil.Error):
        if worker.returncode is None:
            process = psutil.Process(worker.pid)
            return [process, *process.children(recursive=True)]
    return []


def _memory_of(worker: Process) -> int:
    total = 0
    for process in _processes_of(worker):
        with contextlib.suppress(psutil.Error):
            total += process.memory_info().rss
    return total


def _kill(worker: Process) -> None:
    for child in _processes_of(worker)[1:]:
        with contextlib.suppress(psutil.Error):
            child.kill()
    with contextlib.suppress(ProcessLookupError):
        worker.kill()
