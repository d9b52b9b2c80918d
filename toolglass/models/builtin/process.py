"""The built-in model's process, as the app sees it. llama.cpp blocks and can crash, so it never runs in ours."""

import asyncio
import contextlib
import json
import os
import secrets
import sys
from dataclasses import dataclass
from typing import Literal

from toolglass.models.builtin.source import ModelSource, cache_folder
from toolglass.models.endpoint import Endpoint
from toolglass.models.errors import Unusable
from toolglass.parents import PACKAGE_PARENT

CONTEXT_TOKENS = 6144
SLOTS = 3
# It says nothing while it reads, which takes minutes on a busy computer.
SILENCE_SECONDS = 900
DIED = "The built-in model shut down unexpectedly, perhaps for lack of memory. Try again to restart it."


@dataclass(frozen=True)
class Progress:
    stage: Literal["downloading", "converting", "loading", "warming"]
    done: float = 0
    total: float = 0

    @property
    def share(self) -> float | None:
        return min(self.done / self.total, 1.0) if self.total else None

    @property
    def sentence(self) -> str:
        if self.stage == "downloading":
            unit, size = ("GB", 1e9) if self.total >= 1e9 else ("MB", 1e6)
            amount = f": {self.done / size:.1f} of {self.total / size:.1f} {unit}" if self.total else ""
            return f"Downloading the built-in model{amount}"
        return {
            "converting": "Fitting the built-in model to this computer (first time only)",
            "loading": "Starting the built-in model",
            "warming": "The built-in model is reading about its tools (first time only)",
        }[self.stage]


class ModelProcess:
    def __init__(self, source: ModelSource, setting: str | None) -> None:
        self.source = source
        self.progress: Progress | None = None
        self.prompt_folder = cache_folder() / "prompts"
        self._setting = setting if source.repository else str(source.path)
        self._child: asyncio.subprocess.Process | None = None
        self._starting: asyncio.Task[Endpoint] | None = None
        self._waiting = 0

    async def endpoint(self) -> Endpoint:
        """Return the running model's endpoint, starting it if needed. A download that nobody waits for is paused."""
        if self._starting is None or (self._starting.done() and await self.has_died(within=0)):
            self._starting = asyncio.create_task(self._start())
        starting = self._starting
        self._waiting += 1
        try:
            return await asyncio.shield(starting)
        finally:
            self._waiting -= 1
            if not self._waiting and not starting.done() and self.source.needs_download:
                await self.close()

    async def has_died(self, within: float) -> bool:
        if self._child and self._child.returncode is None and within:
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(within):
                    await self._child.wait()
        return self._child is None or self._child.returncode is not None

    async def close(self) -> None:
        if starting := self._starting:
            self._starting = None
            starting.cancel()
            await asyncio.gather(starting, return_exceptions=True)
        await self._kill()

    async def _start(self) -> Endpoint:
        self.progress = Progress("downloading" if self.source.needs_download else "loading")
        try:
            return await self._launch()
        except BaseException:
            await self._kill()
            raise
        finally:
            self.progress = None

    async def _launch(self) -> Endpoint:
        try:
            self.prompt_folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise Unusable(f"The built-in model can't use the folder {cache_folder()}: {error.strerror}.") from error
        key = secrets.token_urlsafe()
        self._child = child = await asyncio.create_subprocess_exec(
            sys.executable,
            *("-m", "toolglass.models.builtin.child"),
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.DEVNULL,
            cwd=PACKAGE_PARENT,
            # By default idle threads spin for so long that they starve the page of a small computer.
            env={"GOMP_SPINCOUNT": "3000", **os.environ},
            start_new_session=True,
        )
        assert child.stdin and child.stdout
        order = {"model": self._setting, "key": key, "slots": SLOTS, "context": CONTEXT_TOKENS, "app": os.getpid()}
        child.stdin.write(json.dumps({**order, "prompts": str(self.prompt_folder)}).encode() + b"\n")
        async for line in child.stdout:
            report = json.loads(line) if line.startswith(b"{") else {}
            if "failure" in report:
                raise Unusable(report["failure"])
            if "address" in report:
                return Endpoint(f"{report['address']}/v1", self.source.name, key, SILENCE_SECONDS, is_builtin=True)
            if report:
                self.progress = Progress(**report)
        raise Unusable(DIED)

    async def _kill(self) -> None:
        if child := self._child:
            self._child = None
            with contextlib.suppress(ProcessLookupError):
                child.kill()
            await child.communicate()
