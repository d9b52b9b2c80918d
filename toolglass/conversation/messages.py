"""Steps as LangChain messages."""

import json
import re
from collections.abc import Sequence
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, InvalidToolCall, ToolCall, ToolMessage

from toolglass.conversation.steps import AppCall, Attachment, Call, DirectAnswer, ModelCall, ToolResult
from toolglass.conversation.turns import Turn
from toolglass.documents.message_pictures import MessagePicture, message_with
from toolglass.exact_json import json_problem, parse_arguments, parse_object

UNFINISHED = "[This answer was not finished.]"
TOO_LONG_TO_SEND = "[Too long to send. You see only the passages that search_documents finds in it.]"
NO_WRITING = "[A picture in which no writing was recognised.]"


def ai_message(step: ModelCall | AppCall) -> AIMessage:
    """Build the reply as it came, with arguments that don't parse under `invalid_tool_calls`."""
    valid: list[ToolCall] = []
    invalid: list[InvalidToolCall] = []
    for call in step.calls:
        try:
            valid.append(ToolCall(name=call.name, args=parse_arguments(call.arguments), id=call.wire_id))
        except ValueError as error:
            invalid.append(
                InvalidToolCall(
                    type="invalid_tool_call",
                    name=call.name,
                    args=call.arguments,
                    id=call.wire_id,
                    error=json_problem(error),
                )
            )
    return AIMessage(step.text if isinstance(step, ModelCall) else "", tool_calls=valid, invalid_tool_calls=invalid)


def tool_message(call: Call, result: ToolResult, artifact: Any = None) -> ToolMessage:
    status = "success" if result.status == "ok" else "error"
    return ToolMessage(result.content, tool_call_id=call.wire_id, name=call.name, status=status, artifact=artifact)


def question_message(text: str, attachments: Sequence[Attachment]) -> HumanMessage:
    documents = [
        f"<document name={json.dumps(each.name, ensure_ascii=False)}>\n{_as_sent(each)}\n</document>"
        for each in attachments
    ]
    pictures = [
        MessagePicture(each.name, picture, None if each.text else " ".join(each.warnings[:1]))
        for each in attachments
        for picture in each.pictures
    ]
    return message_with("\n\n".join([*documents, text]).strip(), pictures)


def _as_sent(attachment: Attachment) -> str:
    return TOO_LONG_TO_SEND if attachment.is_searched else attachment.text or NO_WRITING


def described(message: BaseMessage) -> str:
    """Return a message's text, and the calls that it asks for."""
    calls = [described_call(call["function"]) for call in message.additional_kwargs.get("tool_calls", [])]
    return "\n".join(filter(None, [message.text, *calls]))


def described_call(function: dict[str, Any]) -> str:
    return f"Asks for {function['name']} with {function['arguments']}"


def turn_messages(turn: Turn, *, is_past: bool) -> list[BaseMessage]:
    """Build a turn's messages for a model. Every call is followed by its result, and a past turn ends with a reply."""
    if is_past and turn.was_too_long:
        return []
    messages: list[BaseMessage] = [question_message(turn.question.text, turn.question.attachments)]
    app_calls = [step for step in turn.steps.values() if isinstance(step, AppCall)]
    replies: list[AppCall | ModelCall] = [*app_calls, *(step for step in turn.model_calls if step.status == "ok")]
    for step in replies:
        messages.append(_reply_as_sent(turn, step))
        messages += [tool_message(call, result) for call in step.calls if (result := turn.result_of(call))]
    if isinstance(turn.last, DirectAnswer):
        messages.append(AIMessage(turn.last.text))
    # Mistral and several chat templates refuse a question that follows a question or a tool result.
    if is_past and not isinstance(messages[-1], AIMessage):
        messages.append(AIMessage(f"{turn.answer}\n\n{UNFINISHED}".lstrip()))
    return messages


def _reply_as_sent(turn: Turn, step: ModelCall | AppCall) -> AIMessage:
    message = AIMessage(step.text if isinstance(step, ModelCall) else "")
    # Set afterwards and in wire form: LangChain would parse the arguments into floats and lose digits.
    if step.calls:
        message.additional_kwargs["tool_calls"] = [_call_as_sent(turn.as_asked(call)) for call in step.calls]
    if isinstance(step, AppCall):
        return message
    fields: dict[str, Any] = {"reasoning_content": step.reasoning} if step.has_reasoning_content else {}
    if step.reasoning_details:
        fields["reasoning_details"] = list(step.reasoning_details)
    # The wire adapters send this back only to the host and model that it is of.
    message.additional_kwargs["echo"] = {
        "of": [step.host, step.model],
        "fields": fields,
        "calls": {call.wire_id: call.extra for call in step.calls if call.extra},
        "items": list(step.items),
    }
    return message


def _call_as_sent(call: Call) -> dict[str, Any]:
    # Servers refuse a history with a malformed name or arguments. The call's result quotes what really came.
    name = re.sub(r"[^A-Za-z0-9_-]", "_", call.name)[:64] or "unnamed"
    try:
        parse_object(call.arguments)
        arguments = call.arguments
    except ValueError:
        arguments = json.dumps({})
    return {"id": call.wire_id, "type": "function", "function": {"name": name, "arguments": arguments}}
