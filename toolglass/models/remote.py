"""A model behind any OpenAI-compatible server."""

import json
from dataclasses import dataclass
from typing import Any

from toolglass.models.budget import Budget
from toolglass.models.catalogue import listed_context
from toolglass.models.client import stream
from toolglass.models.endpoint import Endpoint
from toolglass.models.errors import Overloaded, RateLimited, Rejected, TooLong, Unreachable, Unusable
from toolglass.models.model import Pace, Prompt
from toolglass.models.quirks import quirks_of
from toolglass.models.reply import Reply
from toolglass.text import estimate_tokens

FORM_TOOL = "fill_form"
REPLY_TOKENS, RESERVED_FOR_A_REPLY = 8_000, 500


@dataclass
class RemoteModel:
    endpoint: Endpoint
    concurrency: int = 1
    stated_context: int | None = None
    budget: Budget | None = None
    _refused_ways: int = 0

    @property
    def name(self) -> str:
        return self.endpoint.model

    @property
    def address(self) -> str:
        return self.endpoint.address

    @property
    def pace(self) -> Pace:
        return Pace(at_once=self.concurrency, first_word_seconds=1, reads_per_second=5000, writes_per_second=60)

    @property
    def context_tokens(self) -> int | None:
        return self.stated_context or listed_context(self.name, self.address)

    def room(self, instructions: str, tools: list[dict[str, Any]]) -> int | None:
        if (context := self.context_tokens) is None:
            return None
        return (
            context
            - min(context // 4, REPLY_TOKENS)
            - estimate_tokens(instructions + (json.dumps(tools) if tools else ""))
        )

    async def respond(self, prompt: Prompt, reply: Reply) -> None:
        if prompt.schema is None:
            options = {"tools": prompt.tools or None, "temperature": prompt.temperature}
            await self._send(prompt, {key: value for key, value in options.items() if value is not None}, reply)
            return
        ways = _ways_to_ask_for(prompt.schema)
        for number in range(self._refused_ways, len(ways)):
            try:
                await self._send(prompt, ways[number], reply)
            except Rejected:
                if number == len(ways) - 1:
                    raise
            else:
                # The rest of a batch needn't be refused again.
                self._refused_ways = number
                return

    async def _send(self, prompt: Prompt, options: dict[str, Any], reply: Reply) -> None:
        quirks = quirks_of(self.address, self.name)
        while True:
            reply.left_out = tuple(quirks.refuses & options.keys())
            try:
                return await self._send_within_budget(prompt, options, reply)
            except Rejected as refusal:
                if not quirks.learn(refusal.complaint, reply.requests[-1]):
                    raise

    async def _send_within_budget(self, prompt: Prompt, options: dict[str, Any], reply: Reply) -> None:
        if self.budget is None:
            return await stream(self.endpoint, prompt.messages, options, reply)
        texts = (message.text + str(message.additional_kwargs.get("tool_calls", "")) for message in prompt.messages)
        reading = sum(map(estimate_tokens, texts)) + estimate_tokens(json.dumps(options))
        settle = self.budget.reserve(reading + RESERVED_FOR_A_REPLY)
        try:
            await stream(self.endpoint, prompt.messages, options, reply)
        except (Rejected, RateLimited, Overloaded, Unreachable, Unusable, TooLong):
            reading = 0
            raise
        finally:
            # A reply that was stopped has no count, but was paid for.
            used = (reply.input_tokens or reading) + (reply.output_tokens or reply.size // 3)
            settle(used)


def _ways_to_ask_for(schema: dict[str, Any]) -> list[dict[str, Any]]:
    """Structured output, else a tool call, else only the instructions, which describe the same fields."""
    tool = {"name": FORM_TOOL, "description": "Send the filled form.", "parameters": schema}
    return [
        {"response_format": {"type": "json_schema", "json_schema": {"name": "form", "strict": True, "schema": schema}}},
        {
            "tools": [{"type": "function", "function": tool}],
            "tool_choice": {"type": "function", "function": {"name": FORM_TOOL}},
        },
        {},
    ]
