"""Whom a tool runs for, and what it may use. It comes from LangGraph's runtime context, never from the model."""

from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

from toolglass.knowledge.search import DocumentSearch, SearchedDocument
from toolglass.reading.reader import Reader
from toolglass.refusal import Refusal
from toolglass.settings import Settings
from toolglass.storage.store import Store
from toolglass.storage.visitor_items import ScratchItems, VisitorItems
from toolglass.tools.web import NotServed, Web

if TYPE_CHECKING:
    from langgraph.store.base import BaseStore


@dataclass(frozen=True)
class ToolServices:
    """What all the tools of one process share."""

    settings: Settings
    web: Web
    reader: Reader
    search: DocumentSearch
    secrets: dict[tuple[str, str, str], str] = field(default_factory=dict, repr=False)
    """Web API secrets, by visitor, tool or credential, and the origin that each may be sent to. None is saved."""


@dataclass(frozen=True)
class Connection:
    address: str
    key: str = field(repr=False)
    is_chosen: bool
    """Whether the visitor chose the address, which must then pass the guard."""
    reserve: Callable[[int], Callable[[int], None]] | None
    """Reserves tokens from the visitor's daily budget, or refuses. Call its result with the tokens really used."""

    @property
    def headers(self) -> dict[str, str]:
        return {"Authorization": f"Bearer {self.key}"} if self.key else {}


@dataclass(frozen=True)
class Caller:
    store: Store
    """The agent's owner, whose documents, tools and secrets it uses."""
    asker: Store
    """Whoever asks, whose sample data, facts and saved files it uses. Behind a guest's link that isn't the owner."""
    timezone: str
    services: ToolServices
    attachments: dict[str, str]
    """The conversation's documents, by name."""
    documents: Callable[[], list[SearchedDocument]]
    """Returns what may be searched: the agent's documents as they now are, and the conversation's long attachments."""
    provider: Connection | None
    """None for the built-in model."""
    ask_model: Callable[[str, str], Awaitable[str]]
    """Asks the model, given instructions and a text. The model call is logged inside the call that asks."""
    scratch: dict[tuple[str, str], Any] | None = None
    """In a test, the changes to the sample data."""

    def sample_data(self, kind: Literal["orders", "email"]) -> VisitorItems | ScratchItems:
        real = VisitorItems(self.asker, kind)
        return real if self.scratch is None else ScratchItems(real, self.scratch)

    @property
    def web(self) -> Web:
        return self.services.web.for_visitor(self.store.visitor)

    @property
    def facts(self) -> "BaseStore":
        return _runtime().store  # type: ignore[no-any-return]

    @contextmanager
    def connected_provider(self, tokens: int) -> Iterator[Connection]:
        """Yield the provider for one request, which costs `tokens` of the budget unless it certainly wasn't served."""
        if self.provider is None:
            raise Refusal("The built-in model can't do this. Connect a provider in Settings.")
        settle = self.provider.reserve(tokens) if self.provider.reserve else None
        try:
            yield self.provider
        except NotServed:
            if settle:
                settle(0)
            raise


def caller() -> Caller:
    """Return the context of the tool call that is running."""
    return _runtime().context.caller  # type: ignore[no-any-return]


def _runtime() -> Any:
    from langgraph.runtime import get_runtime

    return get_runtime()
