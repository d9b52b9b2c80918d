"""OpenTelemetry's GenAI conventions: messages as attributes, as events, or numbered as in `gen_ai.prompt.0.role`."""

from typing import Any

from toolglass.review.importers import payloads
from toolglass.review.importers.attributes import attribute, attribute_text
from toolglass.review.importers.content import decoded_parts, read_content
from toolglass.review.importers.json_values import Object, as_list, as_object, decoded, objects_in, pick
from toolglass.review.importers.messages import Message, TraceSpan, token_counts

MODEL_OPERATIONS = ("chat", "text_completion", "generate_content", "completion", "responses")


def describe(span: TraceSpan, attributes: Object, events: list[tuple[str, Object]]) -> None:
    """Fill in a span from its attributes and its events, which are each a name and fields."""
    # Logfire keeps the events in an attribute.
    events = events or [(str(each.get("event.name")), each) for each in objects_in(decoded(attributes.get("events")))]
    for name, fields in events:
        if name.startswith(("gen_ai.content.", "gen_ai.client.inference.")):
            attributes = {**fields, **attributes}
    span.sent = [
        *read_content("system", decoded_parts(attribute(attributes, "gen_ai.system_instructions"))),
        *_messages(attribute(attributes, "gen_ai.input.messages", "gen_ai.prompt"), "user"),
    ]
    span.replies = _messages(attribute(attributes, "gen_ai.output.messages", "gen_ai.completion"), "assistant")
    _read_events(span, events)
    operation = attribute_text(attributes, "gen_ai.operation.name", "llm.request.type", "traceloop.span.kind")
    if operation in ("execute_tool", "tool") or (not operation and attribute(attributes, "gen_ai.tool.name")):
        span.kind = "tool"
        name = attribute_text(attributes, "gen_ai.tool.name", "traceloop.entity.name")
        span.name = name or span.name.removeprefix("execute_tool ")
        span.call_id = attribute_text(attributes, "gen_ai.tool.call.id")
    elif operation == "retrieval":
        span.kind = "tool"
    elif operation in MODEL_OPERATIONS or (not operation and (span.sent or span.replies)):
        span.kind = "model"
    else:
        span.name = attribute_text(attributes, "gen_ai.agent.name") or span.name
    span.input = attribute(
        attributes,
        "gen_ai.tool.call.arguments",
        "gen_ai.retrieval.query.text",
        "tool_arguments",
        "traceloop.entity.input",
    )
    span.output = attribute(
        attributes, "gen_ai.tool.call.result", "gen_ai.retrieval.documents", "tool_response", "traceloop.entity.output"
    )
    if attribute(attributes, "traceloop.span.kind"):
        # OpenLLMetry records these among the other arguments of LangChain's callback.
        span.input = pick(decoded(span.input), "inputs", "kwargs") or span.input
        span.output = pick(decoded(span.output), "output", "outputs") or span.output
    span.tools = as_list(decoded(attribute(attributes, "gen_ai.tool.definitions", "llm.request.functions")))
    span.usage = token_counts(attribute(attributes, "gen_ai.usage"))
    span.usage.model = attribute_text(attributes, "gen_ai.response.model", "gen_ai.request.model")
    span.usage.host = attribute_text(attributes, "server.address")
    reasons = as_list(decoded(attribute(attributes, "gen_ai.response.finish_reasons")))
    span.usage.finish_reason = str(reasons[0]) if reasons else ""


def _messages(value: Any, role: str) -> list[Message]:
    value = decoded(value)
    if not isinstance(value, list):
        return payloads.read_request(value) if role == "user" else payloads.read_reply(value)
    items = [_message(each, role) if isinstance(each, dict) and "type" not in each else each for each in value]
    return payloads.read_items(items, "user" if role == "user" else "assistant")


def _message(fields: Object, role: str) -> Object:
    return {**fields, "role": fields.get("role") or role, "content": decoded_parts(fields.get("content"))}


def _read_events(span: TraceSpan, events: list[tuple[str, Object]]) -> None:
    """Read the messages of version 1.36 and earlier, which are one event each."""
    sent: list[Message] = []
    replies: list[Message] = []
    for name, given in events:
        fields = {**given, **as_object(given.get("gen_ai.event.content"))}
        if name == "gen_ai.choice" and not pick(fields, "index"):
            message = decoded(fields.get("message"))
            reply = {**fields, **message} if isinstance(message, dict) else {"content": message, **fields}
            replies += payloads.read_items(_message({**reply, "message": None}, "assistant"), "assistant")
        elif name.startswith("gen_ai.") and name.endswith(".message"):
            role = name.split(".")[1]
            if role == "tool":
                # The role among the fields is the provider's, and Gemini's results come from the user.
                fields["role"] = role
            # An event has no content unless the program asked for that to be recorded.
            if pick(fields, "content", "tool_calls") is not None:
                sent += payloads.read_items(_message(fields, role), "user")
    if all(each.role == "system" for each in span.sent):
        span.sent += sent
    span.replies = span.replies or replies
