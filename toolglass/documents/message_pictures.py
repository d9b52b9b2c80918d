"""The pictures that go with a message.

A message's content is always its text, which is all that a model that can't see is sent. Its pictures travel beside
that, and become image blocks only on the way to a model that may see them.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from langchain_core.messages import BaseMessage, HumanMessage

from toolglass.documents.picture import Picture

MAX_PICTURES_SENT = 20


@dataclass(frozen=True)
class MessagePicture:
    file: str
    picture: Picture
    why_no_text: str | None = None
    """Set if its file gave no text, so that the question can't be answered without the picture."""


def message_with(text: str, pictures: Sequence[MessagePicture]) -> HumanMessage:
    return HumanMessage(text, additional_kwargs={"pictures": tuple(pictures)} if pictures else {})


def pictures_in(messages: Sequence[BaseMessage]) -> list[MessagePicture]:
    return [shown for message in messages for shown in message.additional_kwargs.get("pictures", ())]


def picture_tokens(messages: Sequence[BaseMessage]) -> int:
    return sum(shown.picture.tokens for shown in pictures_in(messages)[-MAX_PICTURES_SENT:])
