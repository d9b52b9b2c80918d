"""A message's content parts. Frameworks pass on each provider's own, so any kind may turn up in any format."""

from typing import Any

from toolglass.review.importers import anthropic, responses
from toolglass.review.importers.json_values import Object, as_list, as_text, decoded, pick, pick_text
from toolglass.review.importers.messages import MEDIA_PARTS, TEXT_PARTS, Message, Role, imported_call, note, tool_result
from toolglass.text import shorten

CALLS = ("tool_call", "server_tool_call", "invalid_tool_call", "tool-call")
RESULTS = ("tool_call_response", "server_tool_call_response", "server_tool_result", "tool-result", "tool_result")
# Gemini's and Bedrock's parts have no type, and are known by their one key.
CALL_KEYS = ("function_call", "functionCall", "toolUse")
RESULT_KEYS = ("function_response", "functionResponse", "toolResult")
PART_KEYS = {"type", "text", "toolUse", "toolResult"}
IDS = ("tool_call_id", "toolCallId", "toolUseId", "call_id", "id")


def read_content(role: Role, content: Any) -> list[Message]:
    """Split content into messages. Texts in a row are one message."""
    messages: list[Message] = []
    was_cited = False
    for part in as_list(content):
        is_cited = bool(pick(part, "citations"))
        for message in _read_part(role, part):
            if messages and message.role == messages[-1].role == role != "tool" and message.text and messages[-1].text:
                # Anthropic splits a sentence wherever a citation starts or ends.
                is_split = is_cited or was_cited or message.text[0].isspace() or messages[-1].text[-1].isspace()
                messages[-1].text += message.text if is_split else f"\n{message.text}"
            else:
                messages.append(message)
        was_cited = is_cited
    return messages


def decoded_parts(content: Any) -> Any:
    """Decode content parts that were written as JSON. A text that only happens to be JSON stays a text."""
    parts = decoded(content)
    is_parts = (
        isinstance(parts, list) and parts and all(isinstance(each, dict) and each.keys() & PART_KEYS for each in parts)
    )
    return parts if is_parts else content


def has_results(content: Any) -> bool:
    """Say whether a tool's message wraps its results in parts that name their calls."""
    return isinstance(content, list) and any(
        pick_text(part, "type") in RESULTS or pick(part, *RESULT_KEYS) for part in content
    )


def read_call(call: Any) -> Message:
    """Read a call under the names of Chat Completions, LangChain, OpenTelemetry and the like."""
    name = pick(call, "function.name", "custom.name", "name", "toolName")
    arguments = pick(call, "function.arguments", "arguments", "args", "input", "server_tool_call")
    if (text := pick(call, "custom.input")) is not None:
        arguments = {"input": text}
    return Message("assistant", calls=[imported_call(pick(call, *IDS), name, arguments)])


def _read_part(role: Role, part: Any) -> list[Message]:
    if not isinstance(part, dict):
        return [Message(role, as_text(part))]
    kind = pick_text(part, "type")
    if kind == "non_standard":
        return _read_part(role, part.get("value"))
    if block := anthropic.read_block(part):
        return [block]
    if kind in ("thinking", "redacted_thinking") or part.get("thought") is True or _is_plain_reasoning(part):
        return [Message("assistant", reasoning=pick_text(part, "thinking", "reasoning", "content", "text"))]
    if kind in TEXT_PARTS or (not kind and part.get("text") is not None):
        return [Message(role, pick_text(part, "text.value", "text", "content"))]
    if kind == "text-plain" and part.get("text"):
        return [Message("aside", pick_text(part, "text"), pick_text(part, "title"))]
    if kind == "refusal":
        return [Message("assistant", refusal=pick_text(part, "refusal"))]
    if kind in CALLS or pick(part, *CALL_KEYS):
        return [read_call(pick(part, *CALL_KEYS) or part)]
    if kind in RESULTS or pick(part, *RESULT_KEYS):
        return [_read_result(pick(part, *RESULT_KEYS) or part)]
    if kind in MEDIA_PARTS or pick(part, "inline_data", "inlineData", "file_data", "fileData", "image"):
        return [Message(role), note(f"{MEDIA_PARTS.get(kind, 'A file')} in a message wasn't imported.")]
    if not kind:
        return [Message(role, as_text(part))]
    if (items := responses.read_item(part)) is not None:
        return items
    return [Message(role), note(f"A message's part of the kind “{shorten(kind, 40)}” wasn't imported.")]


def _is_plain_reasoning(part: Object) -> bool:
    return part.get("type") == "reasoning" and "summary" not in part and not isinstance(part.get("content"), list)


def _read_result(part: Object) -> Message:
    content = pick(part, "response", "result", "output", "content", "server_tool_call_response")
    if isinstance(content, list) and all(isinstance(each, dict) and each.keys() == {"text"} for each in content):
        content = [{"type": "text", **each} for each in content]
    has_failed = part.get("status") == "error" or pick(part, "is_error", "isError") is True
    result = tool_result(pick(part, *IDS), content, has_failed=has_failed, name=pick_text(part, "name", "toolName"))
    if content is None and not has_failed and pick_text(part, "type").startswith("server_"):
        result.status = "unrecorded"
    return result
