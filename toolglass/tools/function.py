"""What a tool does. LangChain is slow to import, so this becomes one of its tools only when a model needs it."""

import inspect
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any

Arguments = dict[str, Any]


@dataclass(frozen=True, eq=False)
class Function:
    name: str
    description: str
    work: Callable[..., Awaitable[Any]]
    schema: dict[str, Any] | None = None
    """For inputs that are known only at run time. `work` then takes one dict, and gives a text and an artifact."""
    return_direct: bool = False
    """Whether its result is the final answer. LangChain's tools have the same attribute."""


def tool(work: Callable[..., Awaitable[Any]]) -> Function:
    """Make a `Function`, like LangChain's own decorator.

    One annotated to return a tuple gives a text and an artifact.
    """
    return Function(work.__name__, inspect.getdoc(work) or "", work)
