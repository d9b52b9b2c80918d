"""Asking a provider which models it has, and whether one of them answers and can call tools."""

import asyncio
import json
import re

from langchain_core.messages import HumanMessage

from toolglass.models.client import fetch
from toolglass.models.endpoint import Endpoint
from toolglass.models.errors import Rejected
from toolglass.models.model import Model, Prompt
from toolglass.models.providers import ANTHROPIC, provider_at
from toolglass.models.reply import Reply
from toolglass.models.written_calls import take_written_calls
from toolglass.refusal import Refusal
from toolglass.text import shorten, well_formed

PATIENCE_SECONDS = 60
NOT_FOR_CHAT = re.compile(r"embed|tts|whisper|dall-e|image|moderation|audio|realtime|transcribe|rerank|ocr|sora|veo-")
PROBE = {
    "name": "get_code",
    "description": "Get today's code.",
    "parameters": {"type": "object", "properties": {"door": {"type": "string"}}},
}


async def check_connection(model: Model) -> str | None:
    """Ask the model to call a tool. Return why it didn't, or None if it did. Raise a Refusal if it can't answer."""
    await model.prepare()
    request = HumanMessage("Use the tool to get today's code for the red door.")
    prompt, reply = Prompt([request], [{"type": "function", "function": PROBE}]), Reply()
    try:
        async with asyncio.timeout(PATIENCE_SECONDS):
            try:
                await model.respond(prompt, reply)
            except Rejected as refusal:
                await model.respond(Prompt([HumanMessage("Reply with one word: ready")]), Reply())
                return f"The provider refused a request with tools.{refusal.quote}"
    except TimeoutError:
        raise Refusal(f"The model didn't answer within {PATIENCE_SECONDS} seconds. Try again.") from None
    take_written_calls(prompt, reply)
    if any(call.name == PROBE["name"] for call in reply.calls):
        return None
    said = shorten(well_formed(reply.refusal or reply.text), 200)
    return "It didn't call a tool when it was asked to." + (f" It said: “{said}”" if said else "")


async def list_models(endpoint: Endpoint) -> list[str]:
    """Ask the provider for the names of its chat models."""
    path, headers = "/models", {"Authorization": f"Bearer {endpoint.key or 'none'}"}
    if provider_at(endpoint.address) is ANTHROPIC:
        # Its list isn't part of the endpoint that works like OpenAI's.
        path, headers = "/models?limit=1000", {"x-api-key": endpoint.key, "anthropic-version": "2023-06-01"}
    body = await fetch(endpoint, endpoint.address + path, headers)
    try:
        # Gemini lists its models under a prefix that it doesn't need.
        names = {well_formed(each["id"]).removeprefix("models/")[:200] for each in json.loads(body)["data"] or []}
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise Refusal(
            f"The server at {endpoint.host} didn't list any models. Check its address, or type a name."
        ) from None
    return sorted(name for name in names if not NOT_FOR_CHAT.search(name))
