"""An entry of mcp.json, and the connection that it describes."""

import os
import re
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from toolglass.refusal import Refusal

VARIABLE = re.compile(r"\$\{(?P<env>env:)?(?P<name>\w+)(?::-(?P<default>[^}]*))?\}|\$\w+|%\w+%")


class UnsetVariable(Refusal):
    """An entry names an environment variable that isn't set."""


class ServerConfig(BaseModel):
    command: str | None = None
    args: list[str] = []
    env: dict[str, str] = {}
    cwd: str | None = None
    url: str | None = None
    headers: dict[str, str] = {}
    type: str | None = None
    disabled: bool = False


def expand(text: str) -> str:
    """Fill in environment variables, written as Claude Code, Cursor and VS Code write them."""

    def value(found: re.Match[str]) -> str:
        name = found["name"]
        if found["default"] is not None:
            return os.environ.get(name) or found["default"]
        if not found["env"]:
            # An unknown name stays, since it may be meant for the command's own shell.
            return os.path.expandvars(found[0])
        if name not in os.environ:
            raise UnsetVariable(f"It needs the environment variable {name}, which isn't set.")
        return os.environ[name]

    return VARIABLE.sub(value, text)


def transport_for(entry: ServerConfig, folder: Path) -> Any:
    import httpx2
    from mcp import StdioServerParameters
    from mcp.client.sse import sse_client
    from mcp.client.stdio import stdio_client
    from mcp.client.streamable_http import streamable_http_client

    if entry.command:
        env = {name: expand(value) for name, value in entry.env.items()}
        arguments, folder = list(map(expand, entry.args)), folder / expand(entry.cwd or "")
        return stdio_client(StdioServerParameters(command=expand(entry.command), args=arguments, env=env, cwd=folder))
    url, headers = expand(entry.url or ""), {name: expand(value) for name, value in entry.headers.items()}
    if entry.type == "sse":
        return sse_client(url, headers)
    # Each call has its own, shorter limit.
    return streamable_http_client(url, http_client=httpx2.AsyncClient(headers=headers, timeout=300))


@asynccontextmanager
async def with_usable_tools(transport: Any, on_left_out: Callable[[str], None]) -> AsyncIterator[tuple[Any, Any]]:
    """Repair each list of tools as it arrives, because the MCP client refuses a whole list over one tool."""
    import anyio

    async with transport as (incoming, outgoing), anyio.create_task_group() as tasks:
        sender, receiver = anyio.create_memory_object_stream[Any]()

        async def forward() -> None:
            async with sender:
                async for received in incoming:
                    result = getattr(getattr(received, "message", None), "result", None)
                    if isinstance(result, dict) and isinstance(result.get("tools"), list):
                        result["tools"] = _usable(result["tools"], on_left_out)
                    await sender.send(received)

        tasks.start_soon(forward)
        with receiver:
            try:
                yield receiver, outgoing
            finally:
                tasks.cancel_scope.cancel()


def _usable(tools: list[Any], on_left_out: Callable[[str], None]) -> list[Any]:
    from mcp.types import Tool

    usable = []
    for tool in tools:
        match tool:
            case {"name": str(), "inputSchema": dict(schema)} if _is_of_an_object(schema):
                # The client would check results against the output schema, and fail a call that has already run.
                tool.pop("outputSchema", None)
                repaired = tool | {"inputSchema": schema | {"type": "object"}}
                try:
                    Tool.model_validate(repaired, strict=True)
                    usable.append(repaired)
                except ValidationError:
                    on_left_out(tool["name"])
            case {"name": name}:
                on_left_out(str(name))
    return usable


def _is_of_an_object(schema: dict[str, Any]) -> bool:
    properties, required = schema.get("properties") or {}, schema.get("required") or []
    kind = schema.get("type", "object")
    return (
        (kind == "object" or (isinstance(kind, list) and "object" in kind))
        and isinstance(properties, dict)
        and all(isinstance(rule, dict | bool) for rule in properties.values())
        and isinstance(required, list)
        and all(isinstance(name, str) for name in required)
    )
