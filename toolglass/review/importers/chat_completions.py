"""A list of Chat Completions messages, alone or as a request's `messages`."""

import json
from collections import defaultdict
from typing import Any

from toolglass.conversation.definition import AgentDefinition, ToolDefinition
from toolglass.conversation.steps import Call, CallStarted, ModelCall, Question, ToolResult
from toolglass.refusal import Refusal
from toolglass.review.importers.imported import Imported
from toolglass.text import shorten

ROLES = ("system", "developer", "user", "assistant", "tool", "function")
UNKNOWN_MODEL = "an unknown model"

Message = dict[str, Any]


def matches(whole: Any) -> bool:
    messages = whole.get("messages") if isinstance(whole, dict) else whole
    return isinstance(messages, list) and any(isinstance(each, dict) and "role" in each for each in messages)


def read(whole: Any, log: Imported) -> None:
    request = whole if isinstance(whole, dict) else {"messages": whole}
    messages: list[Message] = request["messages"]
    for number, message in enumerate(messages, 1):
        if not isinstance(message, dict) or message.get("role") not in ROLES:
            raise Refusal(
                f"Message {number:,} doesn't say whether it is from the system, the user, the assistant or a tool."
            )
        if _has_calls_in_content(message):
            raise Refusal(
                f"Message {number:,} has a tool's call or result inside its content, as Anthropic's format does. "
                "Save the conversation as Chat Completions messages, with “tool_calls”."
            )
    first = next((at for at, each in enumerate(messages) if each["role"] == "user"), None)
    if first is None:
        raise Refusal("These messages have no question: none is from the user.")
    log.name(_text(messages[first]) or "Imported messages")
    definition = log.attach(_agent(request).dump())
    model = str(request.get("model") or UNKNOWN_MODEL)
    open_calls: dict[str, list[Call]] = defaultdict(list)
    said: list[str] = []
    for at, message in enumerate(messages[first:], first):
        if message["role"] == "user":
            log.append(Question(text=_text(message), definition=definition))
            open_calls.clear()
        elif message["role"] == "assistant":
            said.append(_text(message) or str(message.get("refusal") or ""))
            calls = [_call(each, f"call-{at}-{place}") for place, each in enumerate(_calls(message))]
            # Replies in a row are one answer.
            if calls or not any(each["role"] == "assistant" for each in messages[at + 1 : at + 2]):
                log.append(
                    ModelCall(
                        model=model, status="ok", text="\n\n".join(filter(None, said)), calls=tuple(calls), seconds=0
                    )
                )
                said = []
            for call in calls:
                open_calls[call.wire_id].append(call)
        elif message["role"] in ("tool", "function"):
            _add_result(log, message, open_calls, at + 1)


def _has_calls_in_content(message: Message) -> bool:
    """Say whether calls or results are among its parts. Dropping them would leave the answer unchecked."""
    content = message.get("content")
    parts = content if isinstance(content, list) and message["role"] in ("user", "assistant") else []
    return any(isinstance(each, dict) and "tool" in str(each.get("type")) for each in parts)


def _add_result(log: Imported, message: Message, open_calls: dict[str, list[Call]], number: int) -> None:
    """Pair a result with its call: by its id, or if it has none, with the first that is open."""
    wire_id = message.get("tool_call_id")
    waiting = open_calls[str(wire_id)] if wire_id else next(filter(None, open_calls.values()), [])
    if not waiting:
        raise Refusal(f"Message {number:,} is a tool's result, but no call before it asked for it.")
    call = waiting.pop(0)
    log.append(CallStarted(call=call.id))
    log.append(ToolResult(call=call.id, status="ok", content=_text(message), sentence=f"Used {shorten(call.name, 60)}"))


def _agent(request: dict[str, Any]) -> AgentDefinition:
    """Describe the agent, with the tools that the request lists and any others that were called."""
    messages = request["messages"]
    listed = [each.get("function", each) for each in request.get("tools") or []]
    functions = {
        each["name"]: each
        for each in [*(call["function"] for message in messages for call in _calls(message)), *listed]
        if "name" in each
    }
    tools = tuple(
        ToolDefinition(
            name=name,
            title=shorten(name, 60),
            description=each.get("description") or "",
            parameters=each.get("parameters") or {},
        )
        for name, each in functions.items()
    )
    instructions = "\n\n".join(_text(each) for each in messages if each["role"] in ("system", "developer"))
    return AgentDefinition(name="imported", title="Imported agent", instructions=instructions, tools=tools)


def _calls(message: Message) -> list[dict[str, Any]]:
    older = message.get("function_call")
    return list(message.get("tool_calls") or ([{"function": older}] if older else []))


def _call(given: dict[str, Any], own_id: str) -> Call:
    arguments = given["function"].get("arguments") or "{}"
    text = arguments if isinstance(arguments, str) else json.dumps(arguments, ensure_ascii=False)
    return Call(id=own_id, wire_id=str(given.get("id") or own_id), name=given["function"]["name"], arguments=text)


def _text(message: Message) -> str:
    content = message.get("content")
    if content is None or isinstance(content, str):
        return content or ""
    if (
        isinstance(content, list)
        and content
        and all(isinstance(each, dict) and "type" in each for each in content)
        and (message["role"] != "tool" or any("text" in each for each in content))
    ):
        return "\n".join(str(each["text"]) for each in content if "text" in each)
    return json.dumps(content, ensure_ascii=False)
