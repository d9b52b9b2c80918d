"""LangChain's messages, as `dumpd`, `model_dump` and `messages_to_dict` write them.

`langchain_core.load` is never used, as it builds whatever class the file names.
"""

import re
from typing import Any

from langchain_core.messages import AIMessage

from toolglass.review.importers import chat_completions
from toolglass.review.importers.json_values import Object, as_list, as_object, pick, pick_text
from toolglass.review.importers.messages import Message, usage_of, with_usage

KINDS = ("human", "ai", "system", "tool", "function", "chat", "generic", "remove")
# The other providers' blocks are read as they are, which keeps more.
TRANSLATED_PROVIDERS = ("bedrock", "bedrock_converse", "google_genai", "google_vertexai")
PRINTED = re.compile(r"(?:\w+Message\()?content=.* additional_kwargs=", re.DOTALL)


def are_printed(items: list[Any]) -> bool:
    """Say whether a file has messages as `str` or `repr` writes them."""
    listed = (each for item in items for each in as_list(pick(item, "messages", "values.messages") or item))
    return any(isinstance(each, str) and PRINTED.match(each) for each in listed)


def fields_of(item: Object) -> Object | None:
    """Return a message's fields with its kind as `type`, or None if the item isn't a LangChain message."""
    if "lc" in item and isinstance(path := item.get("id"), list) and path:
        kind, fields = str(path[-1]), as_object(item.get("kwargs"))
    else:
        kind, fields = pick_text(item, "type"), item["data"] if isinstance(item.get("data"), dict) else item
    kind = kind.removesuffix("Chunk").removesuffix("Message").lower()
    return {**fields, "type": kind} if kind in KINDS and ("content" in fields or "tool_calls" in fields) else None


def read_message(fields: Object) -> list[Message]:
    if fields["type"] == "remove":
        return []
    about = as_object(fields.get("response_metadata"))
    role = pick_text(fields, "role") or fields["type"]
    messages = chat_completions.read_message({**fields, "role": role, "content": _content(fields, about)})
    usage = usage_of(fields, "usage_metadata")
    usage.fill_from(usage_of(about, "token_usage", "tokenUsage", "usage"))
    usage.finish_reason = pick_text(about, "finish_reason", "stop_reason")
    return with_usage(messages, usage)


def _content(fields: Object, about: Object) -> Any:
    content, provider = fields.get("content"), pick(about, "model_provider")
    if fields["type"] == "ai" and isinstance(content, list) and provider in TRANSLATED_PROVIDERS:
        return AIMessage(content, response_metadata={"model_provider": provider}).content_blocks
    return content
