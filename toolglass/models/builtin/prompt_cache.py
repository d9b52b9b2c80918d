"""Caching the model's state after it has read a prompt's opening, in memory and on disk."""

import contextlib
import hashlib
import os

import httpx2
from langchain_core.messages import BaseMessage, HumanMessage

from toolglass.models.builtin.process import ModelProcess, Progress
from toolglass.models.client import Client
from toolglass.models.endpoint import Endpoint
from toolglass.models.reply import Reply

SAVED_PROMPTS = 12
Opening = list[BaseMessage]


class PromptCache:
    def __init__(self, process: ModelProcess, client: Client) -> None:
        self._client = client
        self._process = process
        self._loaded: dict[int, tuple[Endpoint, set[str]]] = {}
        """The names of the openings that each slot's text begins with."""

    async def load(self, endpoint: Endpoint, slot: int, *openings: Opening) -> None:
        """Make `slot` begin with the last of some openings, each of which begins with the one before.

        Each is read once, and after that restored from disk. So none may have a visitor's text.
        """
        names = list(map(self._name, openings))
        was_for, loaded = self._loaded.pop(slot, (None, set()))
        loaded = loaded if was_for == endpoint else set()
        if names[-1] not in loaded and not await self._restore(endpoint, slot, names[-1]):
            for opening, name in zip(openings, names, strict=True):
                if name not in loaded and not await self._restore(endpoint, slot, name):
                    await self.read(endpoint, slot, opening, is_shown=True)
                    await _slot_action(endpoint, slot, "save", name)
                    self._drop_old_files()
        self._loaded[slot] = (endpoint, set(names))

    async def read(self, endpoint: Endpoint, slot: int, opening: Opening, *, is_shown: bool = False) -> None:
        """Have the model read an opening now, so that a question needn't wait for it."""
        self._process.progress = Progress("warming") if is_shown else None
        try:
            messages = opening if isinstance(opening[-1], HumanMessage) else [*opening, HumanMessage("?")]
            await self._client.stream(endpoint, messages, {"id_slot": slot, "max_tokens": 1}, Reply())
        finally:
            self._process.progress = None

    def is_saved(self, opening: Opening) -> bool:
        return (self._process.prompt_folder / self._name(opening)).exists()

    def forget(self, slot: int) -> None:
        """Note that a slot will be used for something else."""
        self._loaded.pop(slot, None)

    def _name(self, opening: Opening) -> str:
        model = self._process.source.path
        identity = f"{model}\n{model.stat().st_mtime_ns if model.exists() else 0}\n{[each.text for each in opening]}"
        return hashlib.sha256(identity.encode()).hexdigest()[:32]

    async def _restore(self, endpoint: Endpoint, slot: int, name: str) -> bool:
        file = self._process.prompt_folder / name
        if not (file.exists() and await _slot_action(endpoint, slot, "restore", name)):
            return False
        # The files that were used last are the ones that are kept.
        with contextlib.suppress(OSError):
            os.utime(file)
        return True

    def _drop_old_files(self) -> None:
        with contextlib.suppress(OSError):
            newest_first = sorted(self._process.prompt_folder.iterdir(), key=lambda file: -file.stat().st_mtime)
            for file in newest_first[SAVED_PROMPTS:]:
                file.unlink()


async def _slot_action(endpoint: Endpoint, slot: int, action: str, file: str) -> bool:
    url = f"{endpoint.address.removesuffix('/v1')}/slots/{slot}"
    headers = {"Authorization": f"Bearer {endpoint.key}"}
    try:
        async with httpx2.AsyncClient(trust_env=False, timeout=60, headers=headers) as client:
            return (await client.post(url, params={"action": action}, json={"filename": file})).is_success
    except httpx2.HTTPError:
        return False
