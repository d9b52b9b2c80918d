"""Fitting a request to its model: sending back what it needs sent back, and leaving out what it refuses."""

import re
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from langchain_core.messages import BaseMessage

from toolglass.models.endpoint import Endpoint
from toolglass.models.providers import DEEPSEEK, GEMINI, provider_at

OPTIONAL = ("temperature", "stream_options", "reasoning_content", "reasoning_details", "extra_content")
WANTS_REASONING = re.compile(
    r"reasoning_content.{0,60}(passed back|missing|required)|missing.{0,20}reasoning_content", re.I
)
# Gemini's documented stand-in for the signature of a call that it didn't make itself.
UNSIGNED = {"google": {"thought_signature": "skip_thought_signature_validator"}}


@dataclass
class Quirks:
    wants_reasoning: bool
    wants_signatures: bool
    refuses: set[str] = field(default_factory=set)

    def learn(self, complaint: str, sent: bytes) -> bool:
        """From a refusal, and say whether another try is worth it."""
        if WANTS_REASONING.search(complaint):
            was_known, self.wants_reasoning = self.wants_reasoning, True
            return not was_known
        named = {name for name in OPTIONAL if name in complaint and f'"{name}":'.encode() in sent} - self.refuses
        self.refuses |= named
        return bool(named)

    def fit(self, payload: dict[str, Any], messages: list[BaseMessage], endpoint: Endpoint) -> None:
        """LangChain drops every field of a message that OpenAI doesn't have."""
        options = payload["extra_body"] = dict(payload["extra_body"])
        for wire, message in zip(payload["messages"], messages, strict=True):
            if wire["role"] != "assistant":
                continue
            echo = message.additional_kwargs.get("echo", {})
            # Reasoning and signatures mean something only to the model that made them.
            echo = echo if echo.get("of") == [endpoint.host, endpoint.model] else {}
            if wire.get("tool_calls"):
                wire |= echo.get("fields", {})
            if self.wants_reasoning and "tools" in options:
                wire["reasoning_content"] = echo.get("fields", {}).get("reasoning_content", "")
            for place, call in enumerate(wire.get("tool_calls", [])):
                extra = echo.get("calls", {}).get(call["id"]) or (self.wants_signatures and place == 0 and UNSIGNED)
                if extra and "extra_content" not in self.refuses:
                    call["extra_content"] = extra
        for part in (payload, options, *payload["messages"]):
            for name in self.refuses:
                part.pop(name, None)


@lru_cache(maxsize=256)
def quirks_of(address: str, model: str) -> Quirks:
    """What is known beforehand. The rest is learned from one refusal, and kept until a restart."""
    from langchain_openai.data._profiles import _PROFILES

    takes_temperature = _PROFILES.get(model.rpartition("/")[2], {}).get("temperature", True)
    provider = provider_at(address)
    return Quirks(provider is DEEPSEEK, provider is GEMINI, set() if takes_temperature else {"temperature"})
