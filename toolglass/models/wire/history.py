"""Fitting earlier replies to the model that is asked now, which may not be the one that wrote them."""

import hashlib
import re
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, ToolMessage

from toolglass.models.endpoint import Endpoint

# Mistral takes no other form. OpenAI and Anthropic limit an id's length and characters, and take this form too.
PORTABLE_ID = re.compile(r"[A-Za-z0-9]{9}")


def echo_of(message: BaseMessage, endpoint: Endpoint) -> dict[str, Any]:
    """Return a reply's reasoning and signatures if this very host and model made them, and otherwise nothing."""
    echo: dict[str, Any] = message.additional_kwargs.get("echo", {})
    return echo if echo.get("of") == [endpoint.host, endpoint.model] else {}


def with_portable_ids(messages: list[BaseMessage], endpoint: Endpoint) -> list[BaseMessage]:
    """Give other models' calls, and their results, ids that every provider accepts."""
    renamed: dict[str, str] = {}
    fitted: list[BaseMessage] = []
    for message in messages:
        calls = message.additional_kwargs.get("tool_calls")
        if isinstance(message, AIMessage) and calls and not echo_of(message, endpoint):
            renamed |= {call["id"]: _portable(call["id"]) for call in calls}
            fields = message.additional_kwargs | {"tool_calls": [call | {"id": renamed[call["id"]]} for call in calls]}
            fitted.append(message.model_copy(update={"additional_kwargs": fields}))
        elif isinstance(message, ToolMessage) and message.tool_call_id in renamed:
            fitted.append(message.model_copy(update={"tool_call_id": renamed[message.tool_call_id]}))
        else:
            fitted.append(message)
    return fitted


def _portable(call_id: str) -> str:
    # A hash is the same in every request, so the provider's prompt cache still works.
    return call_id if PORTABLE_ID.fullmatch(call_id) else hashlib.sha256(call_id.encode()).hexdigest()[:9]
