"""Finding the messages in a request, a response or a span's input or output, whichever API's they are."""

from typing import Any

from toolglass.review.importers import anthropic, chat_completions, langchain_messages, responses
from toolglass.review.importers.content import read_content
from toolglass.review.importers.json_values import Object, as_list, as_object, as_text, decoded, pick, pick_text
from toolglass.review.importers.messages import ROLES, Message, Role, note, tool_result, usage_of, with_usage
from toolglass.text import shorten

HISTORIES = ("messages", "input", "contents", "items", "history", "chat_history", "conversation", "prompts", "prompt")
INSTRUCTIONS = ("system", "instructions", "system_instruction", "systemInstruction", "config.system_instruction")


def read_item(item: Any) -> list[Message] | None:
    """Read one message, item or response. Return None if it is none of those."""
    if isinstance(item, list) and len(item) == 2 and isinstance(item[0], str) and item[0] in ROLES:
        item = {"role": item[0], "content": item[1]}
    if not isinstance(item, dict):
        return None
    if fields := langchain_messages.fields_of(item):
        return langchain_messages.read_message(fields)
    if _is_tool_definition(item) or item.get("type") == "additional_tools":
        return []
    if "role" in item:
        return with_usage(chat_completions.read_message(item), anthropic.usage_in(item))
    if "choices" in item:
        return chat_completions.read_response(item)
    if isinstance(item.get("output"), list) and (item.get("object") == "response" or "usage" in item):
        return _read_response(item)
    if isinstance(inner := pick(item, "message", "raw_item", "rawItem", "payload"), dict):
        return read_item(inner)
    return responses.read_item(item)


def read_items(items: Any, role: Role) -> list[Message]:
    """Read a list of messages. A bare text is a message with this role."""
    if (one := read_item(items)) is not None:
        return one
    if isinstance(items, list):
        return [message for item in items for message in read_items(item, role)]
    if isinstance(items, str):
        return [Message(role, items)] if items else []
    if pick(items, "text") is not None:
        return [Message(role, pick_text(items, "text"))]
    return [] if items is None else [note(f"This is no known kind of message: {shorten(as_text(items), 200)}")]


def has_messages(value: Any) -> bool:
    if read_item(value) is not None:
        return True
    return isinstance(value, list) and any(map(has_messages, value))


def read_request(request: Any) -> list[Message]:
    request = _unwrapped(request)
    if not isinstance(request, dict) or read_item(request) is not None:
        return read_items(request, "user")
    given = pick(request, *INSTRUCTIONS)
    instructions = read_content("system", pick(given, "parts") or given)
    return [*instructions, *read_items(pick(request, *HISTORIES), "user")]


def read_reply(response: Any) -> list[Message]:
    """Read what a model call returned. Whatever isn't a message is the text that it wrote."""
    written, response = response, _unwrapped(response)
    if generations := pick(response, "generations"):
        return read_items(as_list(as_list(generations)[0])[:1], "assistant")
    if has_messages(response):
        return read_items(response, "assistant")
    if candidates := pick(response, "candidates"):
        return read_items(pick(as_list(candidates)[0], "content"), "assistant")
    if has_messages(inner := pick(response, "messages", "output", "outputs")):
        return read_items(inner, "assistant")
    if pick(response, "tool_calls", "toolCalls") or _is_content(pick(response, "content")):
        return read_items({**response, "role": "assistant"}, "assistant")
    if _is_content(response):
        return read_content("assistant", response)
    if isinstance(response, dict) and response.keys() == {"output"}:
        written = response["output"]
    return [Message("assistant", as_text(written))] if written else []


def read_tool_output(output: Any) -> Message:
    """Read what a tool returned, which may be a ToolMessage, or a LangGraph command that holds one."""
    value = decoded(output)
    for item in as_list(pick(value, "update.messages") or value)[-1:]:
        is_message = pick(item, "tool_call_id", "kwargs.tool_call_id", "data.tool_call_id")
        if is_message and (read := read_item(item) or read_item({**item, "role": "tool"})) and read[0].role == "tool":
            return read[0]
    return tool_result("", output)


def tools_in(request: Any) -> list[Any]:
    request = _unwrapped(request)
    items = as_list(pick(request, *HISTORIES) or request)
    listed = [tool for each in items if pick(each, "type") == "mcp_list_tools" for tool in as_list(each.get("tools"))]
    listed += [each["content"] for each in items if _is_tool_definition(each)]
    return [*as_list(decoded(pick(request, "tools", "functions"))), *listed]


def _read_response(response: Object) -> list[Message]:
    usage = usage_of(response, "usage")
    usage.finish_reason = pick_text(response, "incomplete_details.reason")
    messages = read_items(response["output"], "assistant")
    if error := pick_text(response, "error.message"):
        messages.append(Message("assistant", error=error))
    return with_usage(messages, usage)


def _unwrapped(value: Any) -> Any:
    """Take a payload out of the arguments that a tracing decorator records it among."""
    value = decoded(value)
    if isinstance(value, dict) and value.keys() == {"args", "kwargs"}:
        return as_object(value["kwargs"]) or next(iter(as_list(value["args"])), None)
    return value


def _is_content(value: Any) -> bool:
    kinds = ("text", "tool_use", "thinking")
    return isinstance(value, list) and any(pick(each, "type") in kinds or pick(each, "toolUse") for each in value)


def _is_tool_definition(item: Any) -> bool:
    """Langfuse lists the tools that a model was offered as messages from a tool."""
    is_definition = pick(item, "content.function.name", "content.input_schema", "content.parameters")
    return bool(is_definition) and item.get("role") == "tool" and not item.get("tool_call_id")
