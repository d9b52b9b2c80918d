"""Messages with a role, as Chat Completions has them and most other formats follow, and its responses."""

from collections import defaultdict, deque
from typing import Any

from toolglass.review.importers.content import IDS, has_results, read_call, read_content
from toolglass.review.importers.json_values import Object, as_list, decoded, pick, pick_text
from toolglass.review.importers.messages import ROLES, ImportedCall, Message, note, tool_result, usage_of, with_usage
from toolglass.text import shorten


def read_message(message: Object) -> list[Message]:
    written_role = pick_text(message, "role")
    role = (
        "tool" if message.get("tool_call_id") else ROLES.get(written_role.strip().lower().removeprefix("messagerole."))
    )
    content, name = pick(message, "content", "parts", "audio.transcript"), pick_text(message, "name")
    if role is None:
        said = shorten(pick_text(message, "content", "parts"), 200)
        return [note(f"A message from “{shorten(written_role, 40)}”, which is no known role, was left out: {said}")]
    if role == "tool" and not has_results(content):
        has_failed = message.get("status") == "error" or message.get("is_error") is True
        if "parts" in message:
            content = "\n".join(each.text for each in read_content("user", content))
        result = tool_result(pick(message, *IDS), content, has_failed=has_failed, name=name)
        result.artifact = message.get("artifact")
        return [result]
    parts = read_content(role, content)
    if role != "assistant":
        return _as_one_question(parts) if role == "user" else parts
    reasoning = pick_text(message, "reasoning_content", "reasoning", "additional_kwargs.reasoning_content")
    refusal = pick_text(message, "refusal", "additional_kwargs.refusal")
    parts = [Message(role, reasoning=reasoning, refusal=refusal), *parts, *_other_calls(message, parts)]
    for part in parts:
        if part.role == "assistant":
            part.name, part.is_commentary = name, message.get("phase") == "commentary"
    return parts


def read_response(response: Object) -> list[Message]:
    first, *others = as_list(response["choices"]) or [{}]
    message = pick(first, "message", "delta") or {"content": pick(first, "text")}
    usage = usage_of(response, "usage")
    usage.finish_reason = pick_text(first, "finish_reason")
    notes = [note("The model gave several replies to choose from. Only the first is shown.")] if others else []
    return [*with_usage(read_message({**message, "role": "assistant"}), usage), *notes]


def _as_one_question(parts: list[Message]) -> list[Message]:
    """Join the texts of a user's message. Beside results, they are a reminder to the model and no new question."""
    text = "\n".join(each.text for each in parts if each.role == "user" and each.text)
    others = [each for each in parts if each.role != "user"]
    if any(each.role == "tool" for each in others):
        return [*others, Message("aside", text)] if text else others
    return [Message("user", text), *others]


def _other_calls(message: Object, parts: list[Message]) -> list[Message]:
    """Read the calls beside the content. LangChain repeats there those that are in it."""
    listed: list[Any] = [*as_list(decoded(pick(message, "tool_calls"))), *as_list(message.get("invalid_tool_calls"))]
    older = pick(
        message, "toolCalls", "function_call", "additional_kwargs.tool_calls", "additional_kwargs.function_call"
    )
    in_content: dict[str, deque[ImportedCall]] = defaultdict(deque)
    for call in (call for part in parts for call in part.calls):
        in_content[call.id or call.name].append(call)
    others = []
    for reply in (read_call(each) for each in listed or as_list(decoded(older))):
        call = reply.calls[0]
        if twins := in_content.get(call.id) or in_content.get(call.name):
            twin = twins.popleft()
            # A streamed block keeps its empty input.
            twin.id, twin.arguments = call.id, call.arguments
        else:
            others.append(reply)
    return others
