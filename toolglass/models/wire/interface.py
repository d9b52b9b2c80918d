"""The interface that each wire adapter implements."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol

from langchain_core.messages import BaseMessage

from toolglass.models.endpoint import Endpoint
from toolglass.models.quirks import Quirks
from toolglass.models.reply import Reply

Json = dict[str, Any]
Convert = Callable[..., Json]
"""langchain-openai's conversion of messages and keyword options to a request's body."""


@dataclass(frozen=True)
class ModelRequest:
    """What to ask a model, whatever the wire. `options` have the names that Chat Completions gives them."""

    endpoint: Endpoint
    quirks: Quirks
    messages: list[BaseMessage]
    options: Json


class Wire(Protocol):
    """Writes a request in one API's format, and reads that API's stream."""

    path: str

    def __hash__(self) -> int: ...

    def body(self, request: ModelRequest, convert: Convert) -> Json:
        """Build the JSON to send, without what the model is known to refuse."""

    def reader(self, reply: Reply) -> Callable[[Json], None]:
        """Return a function that adds each event of one stream to `reply`."""


class StreamFailed(Exception):
    """The provider reported an error inside a stream that had begun well."""

    def __init__(self, body: object) -> None:
        super().__init__()
        self.body = body
