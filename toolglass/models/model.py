"""What the rest of the engine needs from a model."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Protocol

from langchain_core.messages import BaseMessage

from toolglass.models.reply import Reply


@dataclass(frozen=True)
class Prompt:
    messages: list[BaseMessage]
    tools: list[dict[str, Any]] = field(default_factory=list)
    """In OpenAI's format."""
    tool_examples: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """By a tool's name, messages that need it. Only a small model is shown them."""
    advanced_inputs: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """By a tool's name, optional inputs that a small model isn't shown."""
    schema: dict[str, Any] | None = None
    """The JSON Schema that the reply should follow. The caller still validates it."""
    grammar: Callable[[], str] | None = None
    """The same as an llguidance grammar, which can hold a reply to more. Only the built-in model takes one."""
    temperature: float | None = None
    is_private: bool = False
    """Its instructions or tools are a visitor's own, so they must not be left in any cache on disk."""
    reads_files: bool = False
    """Some of its tools do."""
    invalid_calls: frozenset[str] = frozenset()
    """The ids of this turn's calls that weren't run because their inputs were wrong."""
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
    def pace(self) -> Pace: ...

    @property
    def context_tokens(self) -> int | None:
        """How much it can hold at once, its reply included, if that is known."""

    def room(self, instructions: str, tools: list[dict[str, Any]]) -> int | None:
        """How many tokens are left for the conversation, if that is known."""

    async def respond(self, prompt: Prompt, reply: Reply) -> None:
        """Stream into `reply`. A failure is a Refusal."""


def identity(model: Model) -> str:
    return f"{model.name} {model.address or ''}"
