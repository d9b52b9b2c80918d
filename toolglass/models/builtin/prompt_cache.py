"""Caching the model's state after it has read the tools, in memory and on disk, as that is a turn's slow part."""

import contextlib
import hashlib

import httpx2
from langchain_core.messages import BaseMessage, HumanMessage

from toolglass.models.builtin.process import ModelProcess, Progress
from toolglass.models.client import Client
from toolglass.models.endpoint import Endpoint
from toolglass.models.reply import Reply

SAVED_PROMPTS = 10


class PromptCache:
    def __init__(self, process: ModelProcess, client: Client) -> None:
        self._client = client
        self._process = process
        self._loaded: dict[int, tuple[Endpoint, str]] = {}

    async def load(self, endpoint: Endpoint, slot: int, opening: list[BaseMessage], *, may_save: bool) -> None:
        """Load the opening of a prompt into `slot`. No visitor's text is ever saved with it."""
        model = self._process.source.path
        identity = f"{model}\n{model.stat().st_mtime_ns if model.exists() else 0}\n{[each.text for each in opening]}"
        name = hashlib.sha256(identity.encode()).hexdigest()[:32]
        if self._loaded.get(slot) == (endpoint, name):
            return
        self._loaded.pop(slot, None)
        if not (may_save and await _slot_action(endpoint, slot, "restore", name)):
            self._process.progress = Progress("warming")
            try:
                await self._client.stream(
                    endpoint, [*opening, HumanMessage("?")], {"id_slot": slot, "max_tokens": 1}, Reply()
                )
            finally:
                self._process.progress = None
            if may_save:
                await _slot_action(endpoint, slot, "save", name)
                self._drop_old_files()
        self._loaded[slot] = (endpoint, name)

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
