"""A model behind any OpenAI-compatible server."""

import json
import re
from dataclasses import dataclass, field, replace
from typing import Any

from toolglass.documents.message_pictures import picture_tokens, pictures_in
from toolglass.models import ollama, vision
from toolglass.models.budget import Allowance
from toolglass.models.catalogue import listed_input_limit
from toolglass.models.client import CHAT_COMPLETIONS, RESPONSES, Client
from toolglass.models.endpoint import Endpoint
from toolglass.models.errors import (
    ModelError,
    NoSuchPath,
    Overloaded,
    RateLimited,
    Rejected,
    TooLong,
    Unreachable,
    Unusable,
)
from toolglass.models.model import Pace, Prompt
from toolglass.models.profiles import Effort
from toolglass.models.providers import provider_at
from toolglass.models.quirks import Quirks
from toolglass.models.reply import Reply
from toolglass.models.wire.interface import Wire
from toolglass.text import estimate_tokens

FORM_TOOL = "fill_form"
REPLY_TOKENS, RESERVED_FOR_A_REPLY = 8_000, 500
ASKS_FOR_RESPONSES = re.compile(r"/responses\b|responses (api|endpoint)", re.IGNORECASE)
# Azure serves other makers' models on Chat Completions only.
ASKS_FOR_CHAT = re.compile(
    r"chat.completions|operation is unsupported|model not supported|(not |un)support\w*.{0,40}responses"
    r"|responses.{0,40}not (supported|enabled|implemented)",
    re.IGNORECASE,
)


@dataclass
class RemoteModel:
    endpoint: Endpoint
    concurrency: int = 1
    stated_context: int | None = None
    budget: Allowance | None = None
    effort: Effort | None = None
    client: Client = field(default_factory=Client)
    _refused_ways: int = 0
    _is_prepared: bool = False

    @property
    def name(self) -> str:
        return self.endpoint.model

    @property
    def address(self) -> str:
        return self.endpoint.address

    @property
    def quirks(self) -> Quirks:
        return self.client.quirks_of(self.endpoint)

    @property
    def takes_effort(self) -> bool:
        """Whether the model reasons, and hasn't refused to be told how hard."""
        quirks = self.quirks
        # After a restart, a stored effort is all that says that a model with an unknown name reasons.
        reasons = bool(self.effort) if quirks.reasons is None else quirks.reasons
        return reasons and not quirks.refuses & {"reasoning_effort", "reasoning.effort", "reasoning"}

    @property
    def may_see(self) -> bool:
        return self.quirks.sees is not False

    @property
    def pace(self) -> Pace:
        return Pace(at_once=self.concurrency, first_word_seconds=1, reads_per_second=5000, writes_per_second=60)

    @property
    def context_tokens(self) -> int | None:
        sizes = [size for size in (self.stated_context, self.client.served_context(self.endpoint)) if size]
        return min(sizes) if sizes else listed_input_limit(self.name, self.address)

    def room(self, instructions: str, tools: list[dict[str, Any]]) -> int | None:
        if (context := self.context_tokens) is None:
            return None
        opening = estimate_tokens(instructions + (json.dumps(tools) if tools else ""))
        return context - min(context // 4, REPLY_TOKENS) - opening

    async def prepare(self) -> None:
        # Ollama is asked again for each run, as its context can be changed at any time.
        if not self._is_prepared and self.quirks.is_ollama is not False:
            await ollama.learn_context(self.endpoint, self.quirks)
        self._is_prepared = True

    async def respond(self, prompt: Prompt, reply: Reply) -> None:
        if prompt.schema is None:
            await self._send(prompt, {"tools": prompt.tools or None, "temperature": prompt.temperature}, reply)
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
                reply.keep_only_final_answer()
                return

    async def _send(self, prompt: Prompt, wanted: dict[str, Any], reply: Reply) -> None:
        quirks = self.quirks
        wanted = wanted | {"reasoning_effort": None if quirks.reasons is False else self.effort}
        options = {name: value for name, value in wanted.items() if value is not None}
        if (context := quirks.context_tokens) and _estimate(prompt, options) > context:
            raise TooLong(
                f" Ollama gives this model {context:,} tokens, and would drop the rest. {ollama.HOW_TO_ENLARGE}"
            )
        await self._send_with_pictures(prompt, options, reply)
        has_encrypted = reply.reasoning_details or any(item["type"] == "reasoning" for item in reply.items)
        if quirks.reasons is None and (reply.reasoning or has_encrypted):
            quirks.reasons = True
        if not provider_at(self.address).is_fixed:
            reply.was_request_cut = ollama.was_cut(_text_of(prompt), reply, quirks)

    async def _send_with_pictures(self, prompt: Prompt, options: dict[str, Any], reply: Reply) -> None:
        """Send the prompt with its pictures. If they are refused, send only the text, and remember that."""
        if not (prompt.load_picture and self.may_see and pictures_in(prompt.messages)):
            return await self._send_on_either_wire(prompt, options, reply)
        messages = vision.with_image_blocks(prompt.messages, prompt.load_picture)
        try:
            await self._send_on_either_wire(replace(prompt, messages=messages), options, reply)
        except ModelError as error:
            if not vision.may_be_about_pictures(error, self.quirks.sees):
                raise
            is_blind = not (self.quirks.sees or vision.ABOUT_THESE_PICTURES.search(error.complaint))
            is_named = is_blind and bool(vision.ABOUT_PICTURES.search(error.complaint))
            if is_named:
                self.quirks.sees = False
            vision.check_readable_without_pictures(prompt.messages, "" if is_named else str(error))
            await self._send_on_either_wire(replace(prompt, load_picture=None), options, reply)
            if is_blind:
                self.quirks.sees = False
        else:
            self.quirks.sees = True

    async def _send_on_either_wire(self, prompt: Prompt, options: dict[str, Any], reply: Reply) -> None:
        """Use the model's usual wire, or the other if the server's refusal points there. Keep the one that works."""
        usual, other = (RESPONSES, CHAT_COMPLETIONS) if self.quirks.uses_responses else (CHAT_COMPLETIONS, RESPONSES)
        try:
            await self._send_and_learn(usual, prompt, options, reply)
        except ModelError as first:
            if not _is_wrong_wire(usual, first):
                raise
            try:
                await self._send_and_learn(other, prompt, options, reply)
            except ModelError as second:
                raise first if _is_wrong_wire(other, second) else second from None
            self.quirks.uses_responses = other is RESPONSES

    async def _send_and_learn(self, wire: Wire, prompt: Prompt, options: dict[str, Any], reply: Reply) -> None:
        """Send the request, and send it again for as long as each refusal shows something to change."""
        quirks = self.quirks
        while True:
            # Compared with a copy, since another request of the batch may have learned the same thing first.
            before = replace(quirks)
            try:
                return await self._send_within_budget(wire, prompt, options, reply)
            except Rejected as refusal:
                if not _is_wrong_wire(wire, refusal):
                    quirks.learn(refusal.complaint, reply.requests[-1])
                if quirks == before:
                    raise

    async def _send_within_budget(self, wire: Wire, prompt: Prompt, options: dict[str, Any], reply: Reply) -> None:
        if self.budget is None:
            return await self.client.stream(self.endpoint, prompt.messages, options, reply, wire)
        reading = _estimate(prompt, options)
        settle = self.budget.reserve(reading + RESERVED_FOR_A_REPLY)
        try:
            await self.client.stream(self.endpoint, prompt.messages, options, reply, wire)
        except (Rejected, RateLimited, Overloaded, Unreachable, Unusable, TooLong):
            reading = 0
            raise
        finally:
            # A reply that was stopped has no count, but was paid for.
            used = (reply.input_tokens or reading) + (reply.output_tokens or reply.size // 3)
            settle(used)


def _is_wrong_wire(wire: Wire, error: ModelError) -> bool:
    if error.status not in (400, 404, 405, 422, 501):
        return False
    names_responses = bool(ASKS_FOR_RESPONSES.search(error.complaint))
    if wire is CHAT_COMPLETIONS:
        return names_responses
    is_missing = isinstance(error, NoSuchPath) or error.status == 501 or (error.status == 404 and names_responses)
    return is_missing or bool(ASKS_FOR_CHAT.search(error.complaint))


def _text_of(prompt: Prompt) -> str:
    return "\n".join(message.text for message in prompt.messages)


def _estimate(prompt: Prompt, options: dict[str, Any]) -> int:
    calls = "".join(str(message.additional_kwargs.get("tool_calls", "")) for message in prompt.messages)
    pictures = picture_tokens(prompt.messages) if prompt.load_picture else 0
    return estimate_tokens(_text_of(prompt) + calls + json.dumps(options)) + pictures


def _ways_to_ask_for(schema: dict[str, Any]) -> list[dict[str, Any]]:
    """List the options to try: structured output, a tool call, and then only the instructions."""
    tool = {"name": FORM_TOOL, "description": "Send the filled form.", "parameters": schema}
    return [
        {"response_format": {"type": "json_schema", "json_schema": {"name": "form", "strict": True, "schema": schema}}},
        {
            "tools": [{"type": "function", "function": tool}],
            "tool_choice": {"type": "function", "function": {"name": FORM_TOOL}},
        },
        {},
    ]
