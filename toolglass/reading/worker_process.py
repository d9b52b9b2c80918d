"""Starting, asking and ending one worker process.

It is a plain subprocess because multiprocessing would import the main module again, which under Streamlit is a page.
"""

import asyncio
import contextlib
import json
import os
import sys
from asyncio.subprocess import DEVNULL, PIPE, Process
from dataclasses import dataclass
from itertools import count
from typing import Any, Self

import psutil

from toolglass.parents import PACKAGE_PARENT
from toolglass.reading.progress import Progress
from toolglass.refusal import Refusal

WATCH_SECONDS = 0.05
# Finding a process's children means looking at every process on the computer.
WATCHES_BETWEEN_SEARCHES = 20
NICENESS = 5


@dataclass(eq=False)
class WorkerProcess:
    process: Process
    is_ready: bool = False
    last_visitor: str | None = None
    is_low_priority: bool = False

    @classmethod
    async def start(cls, longest_answer: int, *, uses_half_the_cores: bool) -> Self:
        threads = {"OMP_NUM_THREADS": str(max((psutil.cpu_count() or 1) // 2, 1))} if uses_half_the_cores else {}
        process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-m", "toolglass.reading.worker"),
            stdin=PIPE,
            stdout=PIPE,
            stderr=DEVNULL,
            cwd=PACKAGE_PARENT,
            env=threads | dict(os.environ),
            limit=longest_answer,
            start_new_session=True,
        )
        return cls(process)

    async def wait_until_ready(self) -> None:
        assert self.process.stdout
        if not self.is_ready:
            if not await self.process.stdout.readline():
                await self.close()
                raise Refusal(
                    "Toolglass couldn't start its file reader, so the file itself may be fine. "
                    "Try again. If that fails too, install Toolglass again."
                )
            self.is_ready = True

    async def ask(
        self, request: dict[str, Any], data: bytes, progress: Progress, page_seconds: float, memory_bytes: int
    ) -> dict[str, Any]:
        """Send a file, and return the answer. After any exception the worker must be closed."""
        assert self.process.stdin
        self.process.stdin.write(json.dumps(request).encode() + b"\n" + data)
        watch = asyncio.create_task(enforce_memory_limit(self.process, memory_bytes))
        try:
            while "progress" in (message := await self._next_message(page_seconds, memory_bytes)):
                progress.pages_read, progress.page_count = message["progress"]
        finally:
            watch.cancel()
        return message

    def lower_priority(self) -> None:
        """Let everything else have the processor first. This can't be undone."""
        self.is_low_priority = True
        for process in _processes_of(self.process):
            with contextlib.suppress(psutil.Error, OSError):
                if sys.platform == "win32":
                    process.nice(psutil.BELOW_NORMAL_PRIORITY_CLASS)
                elif sys.platform == "linux":
                    # Here each thread has a priority of its own.
                    for thread in process.threads():
                        os.setpriority(os.PRIO_PROCESS, thread.id, NICENESS)
                else:
                    process.nice(NICENESS)

    async def close(self) -> None:
        _kill(self.process)
        await self.process.communicate()

    async def _next_message(self, page_seconds: float, memory_bytes: int) -> dict[str, Any]:
        assert self.process.stdout
        try:
            async with asyncio.timeout(page_seconds):
                line = await self.process.stdout.readline()
        except TimeoutError:
            raise Refusal(
                f"Reading it made no progress for {page_seconds:g} seconds. Save it again, or split it."
            ) from None
        if not line.endswith(b"\n"):
            raise Refusal(
                f"It is damaged, or reading it takes more than {memory_bytes / 1e9:g} GB of memory. "
                "Save it again, or split it."
            )
        return dict(json.loads(line))


async def enforce_memory_limit(worker: Process, memory_bytes: int) -> None:
    processes: list[psutil.Process] = []
    for watches in count():
        await asyncio.sleep(WATCH_SECONDS)
        if watches % WATCHES_BETWEEN_SEARCHES == 0:
            processes = await asyncio.to_thread(_processes_of, worker)
        if _memory_of(processes) >= memory_bytes:
            _kill(worker)
            return


def _processes_of(worker: Process) -> list[psutil.Process]:
    """Return the worker's process and its children.

    On Windows, a virtual environment's python.exe is only a launcher, and its child does the work.
    """
    with contextlib.suppress(psutil.Error):
        if worker.returncode is None:
            process = psutil.Process(worker.pid)
            return [process, *process.children(recursive=True)]
    return []


def _memory_of(processes: list[psutil.Process]) -> int:
    total = 0
    for process in processes:
        with contextlib.suppress(psutil.Error):
            total += process.memory_info().rss
    return total


def _kill(worker: Process) -> None:
    for child in _processes_of(worker)[1:]:
        with contextlib.suppress(psutil.Error):
            child.kill()
    with contextlib.suppress(ProcessLookupError):
        worker.kill()
