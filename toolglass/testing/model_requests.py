"""Asking a model one thing outside any conversation, and reading its reply as JSON."""

import json
from typing import Any

from langchain_core.messages import HumanMessage, SystemMessage
from langchain_core.utils.json import parse_json_markdown

from toolglass.conversation.log import UNSAVED, Log, Writer
from toolglass.conversation.steps import ModelCall, Question
from toolglass.models.model import Model, Prompt
from toolglass.runs.run import Run
from toolglass.storage.kinds import ConversationKind
from toolglass.storage.store import Listing, Store
from toolglass.text import well_formed


def object_schema(**properties: dict[str, Any]) -> dict[str, Any]:
    """Return the schema of an object with exactly these properties, as strict structured output needs."""
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


async def ask_once(store: Store, model: Model, instructions: str, text: str, schema: Any = None) -> ModelCall:
    """Send one request. Its steps go to a log that is never saved."""
    log = Writer(Log(store, Listing(UNSAVED, ConversationKind.TRIAL, "")))
    log.append(Question(text="", definition=""))
    await model.prepare()
    messages = [SystemMessage(instructions), HumanMessage(well_formed(text))]
    return await Run(log, model).call_model(Prompt(messages, schema=schema, is_private=True, can_wait=True))


def json_reply(call: ModelCall) -> dict[str, Any]:
    """Return the object that a model replied with, or an empty one if there is none."""
    try:
        # A provider without structured output is asked for a tool call.
        reply = parse_json_markdown(call.calls[0].arguments if call.calls else call.text, parser=json.loads)
    except (ValueError, RecursionError):
        return {}
    return reply if isinstance(reply, dict) else {}
