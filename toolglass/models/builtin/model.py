"""The built-in model, behind the same interface as any other."""

import asyncio
import contextlib
import time
from typing import Any

from langchain_core.messages import BaseMessage, HumanMessage

from toolglass.models.builtin.process import CONTEXT_TOKENS, DIED, ModelProcess
from toolglass.models.builtin.prompt_cache import PromptCache
from toolglass.models.builtin.source import ModelSource
from toolglass.models.builtin.tool_choice import (
    choosing_grammar,
    choosing_messages,
    choosing_opening,
    due_now,
    read_choice,
)
from toolglass.models.builtin.tool_format import (
    CALL_OPENING,
    as_plain_messages,
    grammar,
    read_calls,
    simplified,
    with_tools,
)
from toolglass.models.client import Client
from toolglass.models.endpoint import Endpoint
from toolglass.models.errors import Unavailable
from toolglass.models.model import Pace, Prompt
from toolglass.models.reply import Reply
from toolglass.refusal import Refusal
from toolglass.text import estimate_tokens

MAX_REPLY_TOKENS = 1024
MAX_CHOICE_TOKENS = 60
# Long enough for a turn to run a tool and come back, before a batch takes the model for a whole record.
COURTESY_SECONDS = 1.0
# Each kind of request keeps its own prompt cache, so that a form doesn't make the agent reread its tools.
CHOICE_SLOT, TOOL_SLOT, PLAIN_SLOT = range(3)
OPTIONS: dict[str, Any] = {
    "temperature": 0,
    "max_tokens": MAX_REPLY_TOKENS,
    "return_progress": True,
    "chat_template_kwargs": {"enable_thinking": False},
}


class BuiltinModel:
    address = None
    context_tokens = CONTEXT_TOKENS
    pace = Pace(at_once=1, first_word_seconds=0.5, reads_per_second=25, writes_per_second=8)

    def __init__(self, setting: str | None, client: Client) -> None:
        self._client = client
        self.source = ModelSource.named(setting)
        self.process = ModelProcess(self.source, setting)
        self._answering = asyncio.Lock()
        self._prompts = PromptCache(self.process, client)
        self._last_choice: tuple[list[BaseMessage], str] = ([], "")
        self._warming: tuple[object, asyncio.Task[None]] | None = None
        self._urgent = 0
        self._urgent_until = 0.0

    @property
    def may_see(self) -> bool:
        return False

    @property
    def name(self) -> str:
        return f"{self.source.name} (built in)"

    def room(self, instructions: str, tools: list[dict[str, Any]]) -> int:
        return CONTEXT_TOKENS - MAX_REPLY_TOKENS - estimate_tokens(with_tools(instructions, tools))

    async def prepare(self) -> None:
        """Do nothing, as its context size is fixed."""

    def forget_last_choice(self) -> None:
        self._last_choice = ([], "")

    async def warm(self, prompt: Prompt) -> None:
        """Get ready for a prompt that starts like this one. It never starts a download."""
        if self.source.needs_download:
            return
        prompt = simplified(prompt)
        # Whatever goes wrong here happens again, and is shown, when a question is asked.
        with contextlib.suppress(Refusal):
            endpoint = await self.process.endpoint()
            if prompt.tools and not (
                self._warming and self._warming[0] == _opening(prompt) and not self._warming[1].done()
            ):
                self._stop_warming(unless_for=prompt)
                self._warming = _opening(prompt), asyncio.create_task(self._read_in_turn(endpoint, prompt))
                self._warming[1].add_done_callback(self._forget_warming)

    def _forget_warming(self, task: asyncio.Task[None]) -> None:
        """Drop a finished warm-up, as its opening may be a visitor's own instructions."""
        if self._warming and self._warming[1] is task:
            self._warming = None

    async def _read_in_turn(self, endpoint: Endpoint, prompt: Prompt) -> None:
        with contextlib.suppress(Refusal):
            async with self._answering:
                await self._read_tools(endpoint, prompt)

    def _stop_warming(self, unless_for: Prompt) -> None:
        """Cancel another prompt's warm-up, so that looking through the agents causes no wait for each."""
        if self._warming and self._warming[0] != _opening(unless_for):
            self._warming[1].cancel()

    async def respond(self, prompt: Prompt, reply: Reply) -> None:
        self._stop_warming(unless_for=(prompt := simplified(prompt)))
        await self.process.endpoint()
        reply.is_queued = True
        if prompt.can_wait:
            while self._urgent or time.monotonic() < self._urgent_until:  # noqa: ASYNC110
                await asyncio.sleep(COURTESY_SECONDS / 5)
            await self._respond_in_turn(prompt, reply)
            return
        self._urgent += 1
        try:
            await self._respond_in_turn(prompt, reply)
        finally:
            self._urgent -= 1
            self._urgent_until = time.monotonic() + COURTESY_SECONDS

    async def _respond_in_turn(self, prompt: Prompt, reply: Reply) -> None:
        async with self._answering:
            reply.is_queued = False
            # Asked for again, as the process may have died during the wait.
            endpoint = await self.process.endpoint()
            try:
                await self._read_tools(endpoint, prompt)
                await (self._respond_with_tools if prompt.tools else self._respond_plainly)(endpoint, prompt, reply)
            except Refusal:
                if await self.process.has_died(within=0.5):
                    raise Unavailable(DIED) from None
                raise

    async def _read_tools(self, endpoint: Endpoint, prompt: Prompt) -> None:
        if prompt.tools:
            openings = {
                CHOICE_SLOT: choosing_opening(prompt),
                TOOL_SLOT: as_plain_messages(prompt.messages[:1], prompt.tools),
            }
            for slot, opening in openings.items():
                await self._prompts.load(endpoint, slot, opening, may_save=not prompt.is_private)

    async def _respond_with_tools(self, endpoint: Endpoint, prompt: Prompt, reply: Reply) -> None:
        first_pass, choosing = Reply(requests=reply.requests), choosing_messages(prompt)
        last_choosing, choice = self._last_choice
        if isinstance(prompt.messages[-1], HumanMessage) or choosing != last_choosing:
            options = {"id_slot": CHOICE_SLOT, "grammar": choosing_grammar(prompt), "max_tokens": MAX_CHOICE_TOKENS}
            await self._client.stream(endpoint, choosing, OPTIONS | options, first_pass)
            choice = first_pass.text
            self._last_choice = (choosing, choice)
            reply.reasoning = f"Tools that it chose first: {first_pass.text.strip()}"

        due = due_now(read_choice(choice, prompt), prompt)
        options = {"id_slot": TOOL_SLOT, "grammar": grammar(prompt.tools, due)}
        if prompt.temperature is not None and not due:
            options["temperature"] = prompt.temperature
        reply.hidden_opening = CALL_OPENING
        await self._client.stream(endpoint, as_plain_messages(prompt.messages, prompt.tools), OPTIONS | options, reply)
        reply.calls = read_calls(reply.held_text, was_cut_off=reply.finish_reason == "length")
        reply.input_tokens = (reply.input_tokens or 0) + (first_pass.input_tokens or 0)
        reply.output_tokens = (reply.output_tokens or 0) + (first_pass.output_tokens or 0)
        reply.compute_seconds = (reply.compute_seconds or 0) + (first_pass.compute_seconds or 0)

    async def _respond_plainly(self, endpoint: Endpoint, prompt: Prompt, reply: Reply) -> None:
        # Free conversation goes round in circles at temperature 0.
        options: dict[str, Any] = {"temperature": 0.4 if prompt.temperature is None else prompt.temperature}
        if prompt.grammar:
            options = {"grammar": prompt.grammar(), "logprobs": True, "top_logprobs": 1}
        await self._client.stream(
            endpoint, as_plain_messages(prompt.messages, []), OPTIONS | options | {"id_slot": PLAIN_SLOT}, reply
        )


def _opening(prompt: Prompt) -> object:
    return prompt.messages[0].text, prompt.tools
