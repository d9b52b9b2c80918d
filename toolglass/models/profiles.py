"""What a model's name says about it."""

import re
from dataclasses import dataclass
from typing import Literal

Effort = Literal["low", "medium", "high"]

GPT_5_OR_LATER = re.compile(r"gpt-([5-9]|daybreak)(?!.*chat)")
# Families that take an effort and aren't in LangChain's list. Any other is known by the reasoning in its replies.
TAKES_EFFORT = re.compile(r"o[134]\b|gpt-oss|gemini-(2\.5|[3-9])")
# These refuse Chat Completions, either always or when they are given tools.
NEEDS_RESPONSES = re.compile(r"gpt-(5\.[6-9]|[6-9]|daybreak)|(gpt-5[\d.]*|o\d)-pro|.*codex")
# OpenAI keeps this much of the context for the reply, however short that is: 400,000 tokens take 272,000 of input.
GPT_5_REPLY_TOKENS = 128_000


@dataclass(frozen=True)
class Profile:
    reasons: bool | None
    """None if the name doesn't tell."""
    sees: bool | None
    """Whether it takes pictures. None if the name doesn't tell."""
    takes_temperature: bool
    needs_responses: bool


def profile_of(model: str) -> Profile:
    from langchain_openai.data._profiles import _PROFILES

    name = _without_maker(model)
    listed = _PROFILES.get(name, {})
    reasons = True if GPT_5_OR_LATER.match(name) or TAKES_EFFORT.match(name) else listed.get("reasoning_output")
    # A name such as openai/gpt-6-sol belongs to a gateway, which translates Chat Completions itself.
    needs_responses = "/" not in model and bool(NEEDS_RESPONSES.match(name))
    return Profile(reasons, listed.get("image_inputs"), listed.get("temperature", True), needs_responses)


def tokens_kept_for_reply(model: str, context: int) -> int:
    """Return how much of a listed context the provider never lets a request fill."""
    return GPT_5_REPLY_TOKENS if GPT_5_OR_LATER.match(_without_maker(model)) and context > 2 * GPT_5_REPLY_TOKENS else 0


def _without_maker(model: str) -> str:
    return model.rpartition("/")[2].lower()
