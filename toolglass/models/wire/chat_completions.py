"""The adapter for Chat Completions, which nearly every provider and local server speaks."""

import json
import math
import re
from collections.abc import Callable
from functools import partial

from toolglass.models.reply import DraftCall, Reply, token_count
from toolglass.models.wire.gemini_schemas import tool_for_gemini
from toolglass.models.wire.history import echo_of, with_portable_ids
from toolglass.models.wire.interface import Convert, Json, ModelRequest, StreamFailed

# Gemini's documented stand-in for the signature of a call that it didn't make itself.
UNSIGNED = {"google": {"thought_signature": "skip_thought_signature_validator"}}
# Providers have words of their own for why a reply ended early.
OUT_OF_ROOM = re.compile(r"length|max_(output_)?tokens|context_window", re.IGNORECASE)
FILTERED = re.compile(r"content_filter|safety|recitation|sensitive|prohibited|blocklist|guardrail", re.IGNORECASE)
BROKE_OFF = re.compile(r"error|abort|insufficient|malformed", re.IGNORECASE)


class ChatCompletions:
    path = "/chat/completions"

    def body(self, request: ModelRequest, convert: Convert) -> Json:
        quirks, messages = request.quirks, with_portable_ids(request.messages, request.endpoint)
        # The options go round LangChain, which would rename llama.cpp's `max_tokens`.
        body = convert(messages, stream=True, stream_options={"include_usage": True}) | request.options
        if quirks.wants_simple_schemas and "tools" in body:
            body["tools"] = [tool_for_gemini(tool) for tool in body["tools"]]
        for sent, message in zip(body["messages"], messages, strict=True):
            if sent["role"] == "assistant":
                _add_echo(sent, echo_of(message, request.endpoint), request)
        for part in (body, *body["messages"]):
            for name in quirks.refuses:
                part.pop(name, None)
        return body

    def reader(self, reply: Reply) -> Callable[[Json], None]:
        return partial(_read_chunk, reply)


def _add_echo(sent: Json, echo: Json, request: ModelRequest) -> None:
    """Put back the reasoning and signatures that the provider needs. LangChain drops every field that OpenAI lacks."""
    quirks, fields = request.quirks, echo.get("fields", {})
    if sent.get("tool_calls"):
        sent |= fields
    if quirks.wants_reasoning and "tools" in request.options:
        sent["reasoning_content"] = fields.get("reasoning_content", "")
    for place, call in enumerate(sent.get("tool_calls", [])):
        stand_in = UNSIGNED if quirks.wants_signatures and place == 0 else None
        extra = echo.get("calls", {}).get(call["id"]) or stand_in
        if extra and "extra_content" not in quirks.refuses:
            call["extra_content"] = extra


def _read_chunk(reply: Reply, chunk: Json) -> None:
    if usage := chunk.get("usage"):
        _read_usage(reply, usage)
    reply.is_from_ollama |= chunk.get("system_fingerprint") == "fp_ollama"
    # These two come from llama.cpp only.
    if timings := chunk.get("timings"):
        reply.compute_seconds = (timings.get("prompt_ms", 0) + timings.get("predicted_ms", 0)) / 1000
    if (progress := chunk.get("prompt_progress")) and (unread := progress["total"] - progress["cache"]):
        reply.share_read = (progress["processed"] - progress["cache"]) / unread

    for choice in (chunk.get("choices") or [])[:1]:
        delta = choice.get("delta") or {}
        reply.reasoning += delta.get("reasoning_content") or delta.get("reasoning") or ""
        reply.has_reasoning_content |= bool(delta.get("reasoning_content"))
        reply.refusal += delta.get("refusal") or ""
        for detail in delta.get("reasoning_details") or []:
            _read_reasoning_detail(reply, detail)
        _read_content(reply, delta.get("content") or "")
        for token in (choice.get("logprobs") or {}).get("content") or []:
            reply.chances.append((len(reply.text), math.exp(min(token.get("logprob") or 0, 0))))
        for part in delta.get("tool_calls") or []:
            _read_call(reply, part)
        if reason := choice.get("finish_reason"):
            _read_ending(reply, reason, choice.get("error"))


def _read_ending(reply: Reply, reason: str, error: Json | None) -> None:
    if BROKE_OFF.search(reason):
        raise StreamFailed(error or {"message": reason})
    if OUT_OF_ROOM.search(reason):
        reply.finish_reason = "length"
    else:
        reply.finish_reason = "content_filter" if FILTERED.search(reason) else reason


def _read_usage(reply: Reply, usage: Json) -> None:
    reply.input_tokens = token_count(usage.get("prompt_tokens"))
    reply.output_tokens = token_count(usage.get("completion_tokens"))
    # Gemini and xAI leave reasoning out of the completion's count, but not out of the total.
    if reply.input_tokens and reply.output_tokens is not None:
        total = token_count(usage.get("total_tokens")) or 0
        reply.output_tokens = max(reply.output_tokens, total - reply.input_tokens)
    # DeepSeek has its own name for cached tokens.
    reply.count_cached(usage.get("prompt_tokens_details") or {"cached_tokens": usage.get("prompt_cache_hit_tokens")})
    reply.count_cost(usage)


def _read_reasoning_detail(reply: Reply, detail: Json) -> None:
    """Join a block of reasoning. OpenRouter streams it in pieces, with its signature last, and wants it back whole."""
    last = reply.reasoning_details[-1] if reply.reasoning_details else {}
    text_field = {"reasoning.text": "text", "reasoning.summary": "summary"}.get(detail.get("type", ""))
    is_same_block = all(last.get(name) == detail.get(name) for name in ("type", "index"))
    if text_field and is_same_block and not last.get("signature"):
        text = (last.get(text_field) or "") + (detail.get(text_field) or "")
        last |= {name: value for name, value in detail.items() if value} | {text_field: text}
    else:
        reply.reasoning_details.append(dict(detail))


def _read_content(reply: Reply, content: str | list[Json]) -> None:
    if isinstance(content, str):
        reply.add_content(content)
        return
    # Mistral sends a list of blocks, with its reasoning among them.
    for block in content:
        reply.add_content(block.get("text") or "")
        reply.reasoning += "".join(thought.get("text") or "" for thought in block.get("thinking") or [])


def _read_call(reply: Reply, part: Json) -> None:
    function = part.get("function") or {}
    call_id, name, index = part.get("id") or "", function.get("name") or "", part.get("index")
    call = next((call for call in reversed(reply.calls) if call.index == index), None)
    # Gemini and Mistral send whole calls with no index, and Ollama has given every call index 0.
    if call is None or (name and call.name and (call_id != call.id if call_id else index is None)):
        call = DraftCall(index=index)
        reply.calls.append(call)
    call.id, call.extra = call.id or call_id, part.get("extra_content") or call.extra
    # OpenRouter repeats the name in each part.
    if name != call.name:
        call.name += name
    arguments = function.get("arguments") or ""
    call.arguments += arguments if isinstance(arguments, str) else json.dumps(arguments)
