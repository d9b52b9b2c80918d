"""OpenInference's attributes, as its instrumentations and Phoenix write them."""

from typing import Any

from toolglass.review.importers import payloads
from toolglass.review.importers.attributes import attribute, attribute_text
from toolglass.review.importers.content import decoded_parts
from toolglass.review.importers.json_values import Object, as_list, as_number, as_object, decoded, pick_text
from toolglass.review.importers.messages import Message, SpanKind, TraceSpan, token_counts

KINDS: dict[str, SpanKind] = {"LLM": "model", "TOOL": "tool", "RETRIEVER": "tool"}


def matches(attributes: Object) -> bool:
    return attribute(attributes, "openinference.span.kind") is not None


def describe(span: TraceSpan, attributes: Object) -> None:
    span.kind = KINDS.get(attribute_text(attributes, "openinference.span.kind").upper(), "other")
    span.input, span.output = attribute(attributes, "input.value"), attribute(attributes, "output.value")
    if span.kind == "tool":
        span.name = attribute_text(attributes, "tool.name") or span.name
        span.call_id = attribute_text(attributes, "tool.id", "tool_call.id")
        span.tools = [{name: attribute(attributes, f"tool.{name}") for name in ("name", "description", "parameters")}]
        if documents := as_list(decoded(attribute(attributes, "retrieval.documents"))):
            span.output = "\n\n".join(attribute_text(each, "document.content") for each in documents)
    elif span.kind == "model":
        _describe_model_call(span, attributes)


def _describe_model_call(span: TraceSpan, attributes: Object) -> None:
    # The raw request has everything, where the flattened messages leave out whatever they have no name for.
    flattened, raw = _messages(attribute(attributes, "llm.input_messages")), payloads.read_request(span.input)
    span.sent = max(flattened, raw, key=_completeness)
    span.replies = _messages(attribute(attributes, "llm.output_messages")) or payloads.read_reply(span.output)
    tools = as_list(decoded(attribute(attributes, "llm.tools")))
    parameters = as_object(attribute(attributes, "llm.invocation_parameters"))
    span.tools = [attribute(each, "tool.json_schema") for each in tools] or payloads.tools_in(parameters)
    span.usage = token_counts(_totals(attributes))
    span.usage.model = attribute_text(attributes, "llm.model_name") or pick_text(parameters, "model")
    span.usage.dollars = as_number(attribute(attributes, "llm.cost.total")) or None
    span.usage.finish_reason = attribute_text(attributes, "llm.finish_reason")


def _totals(attributes: Object) -> Object:
    return {side: attribute(attributes, f"llm.token_count.{side}") for side in ("prompt", "completion")}


def _completeness(messages: list[Message]) -> tuple[bool, int]:
    return bool(messages), sum(len(each.calls) + (1 if each.call_id else 0) for each in messages)


def _messages(listed: Any) -> list[Message]:
    return payloads.read_items(
        [_message(attribute(each, "message") or each) for each in as_list(decoded(listed))], "user"
    )


def _message(message: Any) -> Object:
    """Rewrite a message as Chat Completions has it."""
    parts = [attribute(each, "message_content") for each in as_list(attribute(message, "contents"))]
    calls = [attribute(each, "tool_call") or each for each in as_list(attribute(message, "tool_calls"))]
    if name := attribute(message, "function_call_name"):
        calls.append({"function": {"name": name, "arguments": attribute(message, "function_call_arguments_json")}})
    content, call_id = attribute(message, "content"), attribute(message, "tool_call_id")
    return {
        "role": attribute(message, "role") or "assistant",
        "name": attribute(message, "name"),
        # A call among the parts only marks its place, and is listed with the others.
        "content": (decoded_parts(content) if call_id else content)
        or [each for each in parts if pick_text(each, "type") != "tool_use"]
        or "",
        "tool_call_id": call_id,
        "tool_calls": [{"id": attribute(each, "id"), "function": attribute(each, "function")} for each in calls],
    }
