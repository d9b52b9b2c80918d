"""What the rest of the engine needs from a model."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Protocol

from langchain_core.messages import BaseMessage

from toolglass.models.reply import Reply
from toolglass.sheets.asked_about import SheetSource


@dataclass(frozen=True)
class Prompt:
    messages: list[BaseMessage]
    tools: list[dict[str, Any]] = field(default_factory=list)
    """Tool definitions, in the format of Chat Completions."""
    tool_examples: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """Messages that need each tool, by its name. Only a small model is shown them."""
    changing: frozenset[str] = frozenset()
    """The names of the tools that change things."""
    looked_up_with: dict[str, str] = field(default_factory=dict)
    """For a tool that changes a thing, the tool that looks that thing up."""
    sheets: dict[str, SheetSource] = field(default_factory=dict)
    """The sheet behind each sheet's tool, by the tool's name."""
    searched_with: str | None = None
    """The tool with which the app searches for each question, before it asks the model."""
    schema: dict[str, Any] | None = None
    """The JSON Schema that the reply should follow. The caller still validates it."""
    grammar: Callable[[], str] | None = None
    """Builds an llguidance grammar, which is stricter than the schema. Only the built-in model takes one."""
    temperature: float | None = None
    is_private: bool = False
    """Its instructions or tools are a visitor's own, so they must not be left in any cache on disk."""
    reads_files: bool = False
    """Whether any of its tools reads the visitor's files."""
    invalid_calls: frozenset[str] = frozenset()
    """The ids of this turn's calls that weren't run because their inputs were wrong."""
    load_picture: Callable[[str], dict[str, Any]] | None = None
    """Returns the block of one of the messages' pictures, by its digest. Without it, no picture is sent."""
    can_wait: bool = False
    """Nobody is waiting for this very reply, so a conversation may go first."""


@dataclass(frozen=True)
class Pace:
    """A first guess at a model's speed."""

    at_once: int
    first_word_seconds: float
    reads_per_second: float
    writes_per_second: float


class Model(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def address(self) -> str | None:
        """Where a prompt is sent. None if it stays in Toolglass."""

    @property
    def may_see(self) -> bool:
        """Whether it is sent pictures, which it is unless it is known not to see them."""

    @property
    def pace(self) -> Pace: ...

    @property
    def context_tokens(self) -> int | None:
        """How many tokens it can read at once, if that is known."""

    def room(self, instructions: str, tools: list[dict[str, Any]]) -> int | None:
        """How many tokens are left for the conversation, if that is known."""

    async def prepare(self) -> None:
        """Find out what only the model's server can tell, such as its context size. Call it before `room`."""

    async def respond(self, prompt: Prompt, reply: Reply) -> None:
        """Stream into `reply`. A failure is a Refusal."""


def identity(model: Model) -> str:
    return f"{model.name} {model.address or ''}"
