"""What a model at an address needs and refuses: partly known beforehand, and partly learned from its refusals."""

import json
import re
from dataclasses import dataclass
from typing import Any, Self

from toolglass.models.profiles import profile_of
from toolglass.models.providers import AZURE, DEEPSEEK, GEMINI, OPENAI, provider_at

# The parameters that a request can do without, and how a refusal names each.
OPTIONAL_PARAMETERS = {
    "temperature": r"temperature",
    "stream_options": r"stream_options",
    "reasoning_effort": r"reasoning.?effort|does not support thinking|think(ing)? (value|level)",
    "reasoning.effort": r"reasoning.effort",
    "reasoning.summary": r"reasoning.summar",
    "reasoning": r"(param|parameter|argument)\W+reasoning['\"]",
    "include": r"['\"]include(\[\d+\])?['\"]|encrypted content is not supported",
}
OPTIONAL_MESSAGE_FIELDS = ("reasoning_content", "reasoning_details", "extra_content")
WANTS_REASONING = re.compile(
    r"reasoning_content.{0,60}(passed back|missing|required)|missing.{0,20}reasoning_content", re.IGNORECASE
)
REFUSES_ENCRYPTED = re.compile(r"invalid_encrypted_content|encrypted content.{0,200}could not be", re.IGNORECASE)
REFUSES_SCHEMA = re.compile(r"function_?declarations", re.IGNORECASE)


@dataclass
class Quirks:
    uses_responses: bool
    reasons: bool | None
    """None until its name or one of its replies has told."""
    wants_reasoning: bool
    wants_signatures: bool
    wants_simple_schemas: bool
    refuses: frozenset[str]
    refused_reasoning: frozenset[str] = frozenset()
    """The ids of reasoning items that the provider can't decrypt, as happens after a change of account."""
    sees: bool | None = None
    """None until its name or its answer to a picture has told."""
    is_ollama: bool | None = None
    """None until the server has been asked."""
    context_tokens: int | None = None
    """The size that the server says it has loaded the model with."""

    @classmethod
    def known_for(cls, address: str, model: str) -> Self:
        provider, profile = provider_at(address), profile_of(model)
        return cls(
            uses_responses=provider in (OPENAI, AZURE) or profile.needs_responses,
            reasons=profile.reasons,
            sees=profile.sees,
            wants_reasoning=provider is DEEPSEEK,
            wants_signatures=provider is GEMINI,
            wants_simple_schemas=provider is GEMINI,
            refuses=frozenset() if profile.takes_temperature else frozenset({"temperature"}),
            is_ollama=False if provider.is_fixed or provider is AZURE or not address.endswith("/v1") else None,
        )

    def learn(self, complaint: str, sent: bytes) -> None:
        """Note what a refusal of the request `sent` shows about the model."""
        body = json.loads(sent)
        if WANTS_REASONING.search(complaint):
            self.wants_reasoning = True
        elif REFUSES_ENCRYPTED.search(complaint):
            self.refused_reasoning |= {item["id"] for item in body.get("input", ()) if "encrypted_content" in item}
        elif REFUSES_SCHEMA.search(complaint):
            self.wants_simple_schemas = True
        else:
            self.refuses |= {
                name
                for name, pattern in OPTIONAL_PARAMETERS.items()
                if re.search(pattern, complaint, re.IGNORECASE) and _has_parameter(body, name)
            }
            self.refuses |= {
                name for name in OPTIONAL_MESSAGE_FIELDS if name in complaint and f'"{name}":'.encode() in sent
            }


def _has_parameter(body: dict[str, Any], name: str) -> bool:
    outer, _, inner = name.partition(".")
    return inner in body.get(outer, ()) if inner else outer in body
