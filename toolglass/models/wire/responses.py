"""The adapter for OpenAI's Responses API. The provider stores nothing, so each request carries the whole history."""

from collections.abc import Callable
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage

from toolglass.models.reply import DraftCall, Reply, token_count
from toolglass.models.wire.history import echo_of, with_portable_ids
from toolglass.models.wire.interface import Convert, Json, ModelRequest, StreamFailed

BETWEEN_PARTS = "\n\n"


class Responses:
    path = "/responses"

    def body(self, request: ModelRequest, convert: Convert) -> Json:
        quirks, options = request.quirks, dict(request.options)
        effort = options.pop("reasoning_effort", None)
        wanted = {"effort": effort, "summary": "auto" if quirks.reasons or effort else None}
        reasoning = {name: each for name, each in wanted.items() if each and f"reasoning.{name}" not in quirks.refuses}
        if reasoning:
            options["reasoning"] = reasoning
        # An Azure deployment's name doesn't say whether its model reasons.
        if quirks.reasons is not False:
            options["include"] = ["reasoning.encrypted_content"]
        messages = [
            _as_items(message, request) if isinstance(message, AIMessage) else message
            for message in with_portable_ids(request.messages, request.endpoint)
        ]
        body = convert(messages, stream=True, store=False, **options)
        return {name: value for name, value in body.items() if name not in quirks.refuses}

    def reader(self, reply: Reply) -> Callable[[Json], None]:
        return _Reader(reply).read


def _as_items(message: BaseMessage, request: ModelRequest) -> AIMessage:
    """Turn an earlier reply into the blocks that LangChain sends as items, in the order in which they came."""
    items = echo_of(message, request.endpoint).get("items", [])
    items = [item for item in items if item.get("id") not in request.quirks.refused_reasoning]
    if BETWEEN_PARTS.join(item.get("text", "") for item in items if item.get("type") == "message") != message.text:
        # Another model wrote it, or reasoning or a call was taken out of its text.
        items = [
            *(item for item in items if item.get("type") == "reasoning"),
            {"type": "message", "text": message.text},
        ]
    calls = list(message.additional_kwargs.get("tool_calls", []))
    blocks: list[Any] = []
    for item in items:
        if item.get("type") == "reasoning":
            blocks.append(dict(item))
        elif item.get("type") == "message" and item.get("text"):
            blocks.append({"type": "text", "text": item["text"], "phase": item.get("phase")})
        elif item.get("type") == "function_call" and calls:
            # OpenAI refuses a call's item id without the reasoning item that came before it.
            has_reasoning = any(block["type"] == "reasoning" for block in blocks)
            blocks.append(_call_item(calls.pop(0), item.get("id") if has_reasoning else None))
    blocks += [_call_item(call, None) for call in calls]
    # It also refuses a reasoning item that nothing follows.
    while blocks and blocks[-1]["type"] == "reasoning":
        blocks.pop()
    return AIMessage(blocks)


def _call_item(call: Json, item_id: str | None) -> Json:
    item = {"type": "function_call", "call_id": call["id"], **call["function"]}
    return item | {"id": item_id} if item_id else item


class _Reader:
    """Reads one stream. Deltas are shown as they come, and a finished item adds whatever they left out."""

    def __init__(self, reply: Reply) -> None:
        self._reply = reply
        self._calls: dict[object, DraftCall] = {}
        self._streamed: dict[str, set[object]] = {"text": set(), "reasoning": set(), "refusal": set()}
        self._finished: set[object] = set()
        self._last_part: dict[str, object] = {}

    def read(self, event: Json) -> None:
        index = event.get("output_index")
        match event.get("type"):
            case "response.output_text.delta":
                self._add("text", event["delta"], index)
            case "response.refusal.delta":
                self._add("refusal", event["delta"], index)
            case "response.reasoning_summary_text.delta" | "response.reasoning_text.delta":
                self._add("reasoning", event["delta"], index, event.get("summary_index"))
            case "response.function_call_arguments.delta":
                self._call(index).arguments += event["delta"]
            case "response.output_item.added":
                self._start_item(index, event["item"])
            case "response.output_item.done":
                self._finish_item(index, event["item"])
            case "response.completed" | "response.incomplete":
                self._finish(event["response"], is_complete=event["type"] == "response.completed")
            case "response.failed":
                self._read_usage(event["response"])
                raise StreamFailed(event["response"].get("error"))
            case "error":
                raise StreamFailed(event.get("error") or event)

    def _add(self, kind: str, text: str, index: object, part: object = None) -> None:
        if not text:
            return
        self._streamed[kind].add(index)
        if self._last_part.setdefault(kind, (index, part)) != (index, part):
            self._last_part[kind], text = (index, part), BETWEEN_PARTS + text
        if kind == "text":
            self._reply.add_content(text)
        elif kind == "reasoning":
            self._reply.reasoning += text
        else:
            self._reply.refusal += text

    def _call(self, index: object) -> DraftCall:
        if index not in self._calls:
            self._calls[index] = DraftCall(is_cut_off=True)
            self._reply.calls.append(self._calls[index])
        return self._calls[index]

    def _start_item(self, index: object, item: Json) -> None:
        self._reply.is_thinking = item.get("type") == "reasoning"
        if item.get("type") == "function_call":
            call = self._call(index)
            call.id, call.name = item.get("call_id") or call.id, item.get("name") or call.name

    def _finish_item(self, index: object, item: Json) -> None:
        self._start_item(index, item)
        self._finished.add(index)
        self._reply.is_thinking = False
        content = item.get("content") or []
        if item.get("type") == "function_call":
            call = self._call(index)
            call.arguments = item.get("arguments") or call.arguments
            call.is_cut_off = item.get("status") in ("incomplete", "in_progress")
            self._reply.keep_item({"type": "function_call", "id": item.get("id")})
        elif item.get("type") == "message":
            text = "".join(part.get("text") or "" for part in content)
            self._add_unless_streamed("text", [text], index)
            self._add_unless_streamed("refusal", [part.get("refusal") or "" for part in content], index)
            if text:
                self._reply.keep_item({"type": "message", "text": text, "phase": item.get("phase")})
        elif item.get("type") == "reasoning":
            summary = item.get("summary") or []
            self._add_unless_streamed("reasoning", [part.get("text") or "" for part in summary or content], index)
            # Without its encrypted content, an item would refer to something that the provider didn't store.
            if encrypted := item.get("encrypted_content"):
                self._reply.keep_item(
                    {"type": "reasoning", "id": item.get("id"), "summary": summary, "encrypted_content": encrypted}
                )

    def _add_unless_streamed(self, kind: str, parts: list[str], index: object) -> None:
        if index not in self._streamed[kind]:
            for number, text in enumerate(parts):
                self._add(kind, text, index, number)

    def _finish(self, response: Json, *, is_complete: bool) -> None:
        if not self._finished:
            for index, item in enumerate(response.get("output") or []):
                self._finish_item(index, item)
        self._read_usage(response)
        if is_complete and response.get("status") != "incomplete":
            self._reply.finish_reason = "tool_calls" if self._reply.calls else "stop"
        else:
            reason = (response.get("incomplete_details") or {}).get("reason")
            self._reply.finish_reason = "content_filter" if reason == "content_filter" else "length"

    def _read_usage(self, response: Json) -> None:
        usage = response.get("usage") or {}
        self._reply.input_tokens = token_count(usage.get("input_tokens"))
        self._reply.output_tokens = token_count(usage.get("output_tokens"))
        self._reply.count_cached(usage.get("input_tokens_details") or {})
        self._reply.count_cost(usage)
