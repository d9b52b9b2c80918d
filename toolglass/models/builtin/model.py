"""The built-in model, behind the same interface as any other."""

import asyncio
import contextlib
import time
from typing import Any

from langchain_core.messages import HumanMessage

from toolglass.models.builtin.calling import ToolReply, TurnPlan
from toolglass.models.builtin.passes import MAX_REPLY_TOKENS, PLAIN_SLOT, Passes
from toolglass.models.builtin.process import CONTEXT_TOKENS, DIED, ModelProcess
from toolglass.models.builtin.prompt_cache import PromptCache
from toolglass.models.builtin.source import ModelSource
from toolglass.models.builtin.transcript import tokens_for_tools, without_tools
from toolglass.models.builtin.warming import read_ahead
from toolglass.models.client import Client
from toolglass.models.endpoint import Endpoint
from toolglass.models.errors import Unavailable
from toolglass.models.model import Pace, Prompt
from toolglass.models.reply import Reply
from toolglass.refusal import Refusal
from toolglass.text import estimate_tokens

# Long enough for a turn to run a tool and come back, before a batch takes the model for a whole record.
COURTESY_SECONDS = 1.0
PLANS_KEPT = 100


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
        self._plans: dict[int, TurnPlan] = {}
        self.warming: asyncio.Task[None] | None = None
        self._urgent = 0
        self._urgent_until = 0.0

    @property
    def may_see(self) -> bool:
        return False

    @property
    def name(self) -> str:
        return f"{self.source.name} (built in)"

    def room(self, instructions: str, tools: list[dict[str, Any]]) -> int:
        return CONTEXT_TOKENS - MAX_REPLY_TOKENS - estimate_tokens(instructions) - tokens_for_tools(tools)

    async def prepare(self) -> None:
        """Do nothing, as its context size is fixed."""

    def forget_plans(self) -> None:
        self._plans = {}

    async def warm(self, prompt: Prompt) -> None:
        """Get ready for a prompt that starts like this one. It never starts a download."""
        if self.source.needs_download:
            return
        # Whatever goes wrong here happens again, and is shown, when a question is asked.
        with contextlib.suppress(Refusal):
            endpoint = await self.process.endpoint()
            if prompt.tools:
                self._stop_warming()
                self.warming = asyncio.create_task(self._read_ahead(endpoint, prompt))

    async def _read_ahead(self, endpoint: Endpoint, prompt: Prompt) -> None:
        with contextlib.suppress(Refusal):
            async with self._answering:
                await read_ahead(self._prompts, endpoint, prompt)

    def _stop_warming(self) -> None:
        """Cancel the warm-up. What it has read stays in the model's cache."""
        if self.warming:
            self.warming.cancel()
            self.warming = None

    async def respond(self, prompt: Prompt, reply: Reply) -> None:
        self._stop_warming()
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
                passes = Passes(self._client, endpoint, self._prompts, reply)
                if prompt.tools:
                    await ToolReply(passes, prompt, self._plan_for(prompt)).write()
                else:
                    await _respond_plainly(passes, prompt)
            except Refusal:
                if await self.process.has_died(within=0.5):
                    raise Unavailable(DIED) from None
                raise

    def _plan_for(self, prompt: Prompt) -> TurnPlan:
        """Return the plan of the prompt's turn. Turns go by a hash, so that no visitor's text is kept."""
        questions = (message.text for message in prompt.messages if isinstance(message, HumanMessage))
        turn = hash((prompt.messages[0].text, *questions))
        plan = self._plans.pop(turn, None)
        # The same question may be asked again, or a reply tried again.
        if plan is None or plan.messages >= len(prompt.messages):
            plan = TurnPlan()
        plan.messages = len(prompt.messages)
        self._plans = dict([*list(self._plans.items())[-PLANS_KEPT:], (turn, plan)])
        return plan


async def _respond_plainly(passes: Passes, prompt: Prompt) -> None:
    # Free conversation goes round in circles at temperature 0.
    options: dict[str, Any] = {"temperature": 0.4 if prompt.temperature is None else prompt.temperature}
    if prompt.grammar:
        options = {"grammar": prompt.grammar(), "logprobs": True, "top_logprobs": 1}
    passes.prompts.forget(PLAIN_SLOT)
    await passes.ask(PLAIN_SLOT, without_tools(prompt.messages), into=passes.reply, **options)
