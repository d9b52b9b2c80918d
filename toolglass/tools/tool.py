"""A LangChain tool, with what people need to be told about it."""

from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import Annotated, Any

from langchain_core.tools import BaseTool
from langchain_core.utils.function_calling import convert_to_openai_tool
from pydantic import WithJsonSchema

Number = Annotated[Decimal, WithJsonSchema({"type": "number"})]
"""An exact number. Pydantic would also offer the model a string."""


@dataclass(frozen=True)
class Caller:
    """Who a tool runs for. It comes from LangGraph's runtime context, never from the model's arguments."""

    visitor: str
    timezone: str


@dataclass(frozen=True, eq=False)
class Tool:
    """`function` is async, so that it can be cancelled. It raises a Refusal to fail with a message of its own."""

    function: BaseTool
    title: str
    describe: Callable[[dict[str, Any], str, Any], str]
    """One plain sentence about a call that worked, from its arguments, its result and its artifact."""
    examples: tuple[str, ...] = ()
    """Messages that need this tool, from which a small model learns when to choose it."""
    is_sample: bool = False
    timeout_seconds: float = 30.0

    @property
    def name(self) -> str:
        return self.function.name

    @cached_property
    def definition(self) -> dict[str, Any]:
        """What the model is shown, and what its arguments are checked against."""
        function = convert_to_openai_tool(self.function)["function"]
        parameters = {**function["parameters"], "additionalProperties": False}
        return {"type": "function", "function": {**function, "parameters": parameters}}
