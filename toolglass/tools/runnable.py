"""A function as a LangChain tool."""

from collections.abc import Awaitable, Callable
from typing import Any, Literal

from langchain_core.tools import BaseTool, tool

from toolglass.tools.function import Arguments, Function


def as_runnable(function: Function | BaseTool) -> BaseTool:
    if isinstance(function, BaseTool):
        return function
    name, description, work = function.name, function.description, function.work
    if function.schema is not None:
        return _SchemaTool(name=name, description=description, args_schema=function.schema, work=work)
    has_artifact = getattr(work.__annotations__["return"], "__origin__", None) is tuple
    return tool(response_format="content_and_artifact" if has_artifact else "content")(work)


class _SchemaTool(BaseTool):
    """A tool whose inputs are passed as one dict, so that an input can have any name."""

    work: Callable[[Arguments], Awaitable[tuple[str, Any]]]
    response_format: Literal["content", "content_and_artifact"] = "content_and_artifact"

    def _to_args_and_kwargs(self, tool_input: str | Arguments, tool_call_id: str | None) -> tuple[Any, Arguments]:
        return (tool_input,), {}

    def _run(self, arguments: Arguments) -> Any:
        raise NotImplementedError("Tools run only on the runner's loop")

    async def _arun(self, arguments: Arguments) -> tuple[str, Any]:
        return await self.work(arguments)
