"""A LangChain tool, with what people need to be told about it."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import Annotated, Any, Literal

from langchain_core.tools import BaseTool
from langchain_core.utils.function_calling import convert_to_openai_tool
from pydantic import WithJsonSchema

Number = Annotated[Decimal, WithJsonSchema({"type": "number"})]
"""An exact number. Pydantic would also offer the model a string."""

Arguments = dict[str, Any]


@dataclass(frozen=True, eq=False)
class Tool:
    """`function` is async, so that it can be cancelled. It raises a Refusal to fail with a message of its own."""

    function: BaseTool
    title: str
    describe: Callable[[Arguments, str, Any], str]
    """One plain sentence about a call that worked, from its arguments, its result and its artifact."""
    toolkit: str = "Everyday"
    examples: tuple[str, ...] = ()
    """Messages that need this tool, from which a small model learns when to choose it."""
    advanced_inputs: tuple[str, ...] = ()
    """Optional ones that a small model isn't offered, as it fills in whatever it sees."""
    label: Literal["Sample data", "Pretend"] | None = None
    changes: bool = False
    announce: Callable[[Arguments], str] | None = None
    """What a call will do, for whoever is asked to approve it."""
    sends_to: str | None = None
    needs: Literal["provider", "secret"] | None = None
    reads_files: bool = False
    address_input: str | None = None
    """The input in which the model chooses where a request goes."""
    finds_addresses: bool = False
    """The Address in each row of its artifact comes from the outside world, and can't be the model's own."""
    check: Callable[[Arguments], object] | None = None
    """It refuses arguments for reasons that their JSON Schema can't give."""
    timeout_seconds: float = 30.0
    made_id: str | None = None
    """Set for one that a visitor made."""
    version: str = ""
    """It changes with what the tool does, so that an approval can't pass to another tool of the same name."""

    @property
    def name(self) -> str:
        return self.function.name

    @property
    def id(self) -> str:
        return self.made_id or self.name

    @property
    def purpose(self) -> str:
        """Any further paragraph of the description tells the model how to write the inputs."""
        return self.function.description.partition("\n\n")[0]

    @cached_property
    def definition(self) -> dict[str, Any]:
        """What the model is shown, and what its arguments are checked against."""
        function = convert_to_openai_tool(self.function)["function"]
        parameters = {"type": "object", "properties": {}, "additionalProperties": False, **function["parameters"]}
        return {"type": "function", "function": {**function, "parameters": parameters}}

    @property
    def parameters(self) -> dict[str, Any]:
        return dict(self.definition["function"]["parameters"])


class SchemaTool(BaseTool):
    """A tool whose inputs are known only at run time. They go in as one dict, so any name will do for one."""

    work: Callable[[Arguments], Awaitable[tuple[str, Any]]]
    response_format: Literal["content", "content_and_artifact"] = "content_and_artifact"

    def _to_args_and_kwargs(self, tool_input: str | Arguments, tool_call_id: str | None) -> tuple[Any, Arguments]:
        return (tool_input,), {}

    def _run(self, arguments: Arguments) -> Any:
        raise NotImplementedError("Tools run only on the runner's loop")

    async def _arun(self, arguments: Arguments) -> tuple[str, Any]:
        return await self.work(arguments)
