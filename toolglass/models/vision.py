"""Sending pictures to a model, and telling from a refusal that it doesn't see."""

import json
import re
from collections.abc import Callable, Sequence
from typing import Any

from langchain_core.messages import BaseMessage, HumanMessage

from toolglass.documents.message_pictures import MAX_PICTURES_SENT, pictures_in
from toolglass.models.errors import ModelError, Rejected, TooLong
from toolglass.refusal import Refusal
from toolglass.text import shorten

ABOUT_PICTURES = re.compile(r"image|vision|multi.?modal|mmproj", re.IGNORECASE)
# Such a refusal comes from a model that does see.
ABOUT_THESE_PICTURES = re.compile(
    r"too (many|large|small|big)|exceed|at most|up to \d|dimension|pixel|(invalid|corrupt\w*) image|not process",
    re.IGNORECASE,
)


def with_image_blocks(messages: list[BaseMessage], load: Callable[[str], dict[str, Any]]) -> list[BaseMessage]:
    """Put the latest pictures into their messages' content. `load` returns a picture's block by its digest."""
    room, fitted = MAX_PICTURES_SENT, []
    for message in reversed(messages):
        pictures = pictures_in([message])[:room]
        room -= len(pictures)
        blocks: list[Any] = []
        for shown in pictures:
            label = f"A picture from {json.dumps(shown.file, ensure_ascii=False)}:"
            blocks += [{"type": "text", "text": label}, dict(load(shown.picture.blob))]
        if blocks:
            blocks.append({"type": "text", "text": message.text})
        fitted.append(message.model_copy(update={"content": blocks}) if blocks else message)
    return fitted[::-1]


def check_readable_without_pictures(messages: Sequence[BaseMessage], why: str = "") -> None:
    """Refuse if the latest question has a picture for which no text can stand in."""
    questions = [message for message in messages if isinstance(message, HumanMessage)]
    for shown in pictures_in(questions[-1:]):
        if shown.why_no_text is not None:
            cause = "the provider refused the picture" if why else "this model doesn't see pictures"
            sentences = [
                f"“{shorten(shown.file, 60)}” gave no text, and {cause}.",
                shown.why_no_text,
                why or "Choose a model that can see in Settings, or ask without the picture.",
            ]
            raise Refusal(" ".join(filter(None, sentences)))


def may_be_about_pictures(error: ModelError, sees: bool | None) -> bool:
    """Say whether the same request is worth sending without its pictures."""
    if isinstance(error, TooLong):
        return False
    # OpenRouter refuses pictures with 404, and llama.cpp and Ollama with 500.
    if error.status in (400, 404, 415, 422, 500, 501) and ABOUT_PICTURES.search(error.complaint):
        return True
    # Some servers say only that a message's content must be a string.
    return sees is None and isinstance(error, Rejected)
