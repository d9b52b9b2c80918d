"""Tools from the MCP servers in the operator's mcp.json."""

import asyncio
import json
import logging
import os
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydantic import AliasChoices, BaseModel, Field, ValidationError

from toolglass.exact_json import exact_json
from toolglass.refusal import Refusal, first_problem
from toolglass.text import decode, shorten
from toolglass.tools.custom.design import key_of
from toolglass.tools.function import Arguments, Function
from toolglass.tools.tool import Tool

logger = logging.getLogger(__name__)

START_SECONDS, CALL_SECONDS, RETRY_SECONDS = 30, 60, 30


class ServerConfig(BaseModel):
    command: str | None = None
    args: list[str] = []
    env: dict[str, str] = {}
    cwd: str | None = None
    url: str | None = None
    headers: dict[str, str] = {}
    type: str | None = None
    disabled: bool = False


class Config(BaseModel):
    servers: dict[str, ServerConfig] = Field(validation_alias=AliasChoices("mcpServers", "servers"))


def read_servers(path: Path) -> list["Server"]:
    try:
        config = Config.model_validate_json(decode(path.read_bytes()) or "")
    except OSError as error:
        raise Refusal(f"The file that TOOLGLASS_MCP_CONFIG names can't be read: {error.strerror}.") from None
    except ValidationError as error:
        raise Refusal(f"The file that TOOLGLASS_MCP_CONFIG names isn't an mcp.json: {first_problem(error)}.") from None
    return [Server(name, entry, path.parent) for name, entry in config.servers.items() if not entry.disabled]


@dataclass
class Server:
    """One MCP server, used only on the runner's loop. A task holds the connection, and is restarted if it ends."""

    name: str
    entry: ServerConfig
    folder: Path
    tools: list[Tool] = field(default_factory=list)
    problem: str | None = None
    _tried_at: float | None = None
    _client: "asyncio.Future[Any] | None" = None
    _holder: asyncio.Task[None] | None = None

    async def list_tools(self) -> None:
        if self.tools or (self.problem and self._tried_at and time.monotonic() - self._tried_at < RETRY_SECONDS):
            return
        try:
            async with asyncio.timeout(START_SECONDS):
                client = await self._connect()
                listed = [await client.list_tools()]
                while cursor := listed[-1].next_cursor:
                    listed.append(await client.list_tools(cursor=cursor))
            self.tools, self.problem = self.tools or [self._tool(each) for page in listed for each in page.tools], None
        except Exception as error:
            logger.warning("The MCP server %s failed with %s", self.name, type(error).__name__)
            self.problem = f"The MCP server “{self.name}” didn't start or didn't answer. Check its entry in mcp.json."
            self._tried_at = time.monotonic()
            await self.close()

    async def close(self) -> None:
        if holder := self._holder:
            self._holder = None
            holder.cancel()
            await asyncio.wait([holder])

    async def _connect(self) -> Any:
        if self._client is None or self._holder is None or self._holder.done():
            self._client = asyncio.get_running_loop().create_future()
            self._holder = asyncio.create_task(self._hold(self._client))
        return await asyncio.shield(self._client)

    async def _hold(self, connected: "asyncio.Future[Any]") -> None:
        from mcp import Client

        try:
            async with Client(self._transport()) as client:
                connected.set_result(client)
                await asyncio.Event().wait()
        except Exception as error:
            logger.warning("The connection to the MCP server %s ended with %s", self.name, type(error).__name__)
        finally:
            if not connected.done():
                connected.set_exception(Refusal(f"The MCP server “{self.name}” can't be reached."))
                connected.exception()

    def _transport(self) -> Any:
        import httpx2
        from mcp import StdioServerParameters
        from mcp.client.sse import sse_client
        from mcp.client.streamable_http import streamable_http_client

        entry, expand = self.entry, os.path.expandvars
        if entry.command:
            env, folder = {name: expand(value) for name, value in entry.env.items()}, self.folder / (entry.cwd or "")
            return StdioServerParameters(
                command=expand(entry.command), args=list(map(expand, entry.args)), env=env, cwd=folder
            )
        url, headers = expand(entry.url or ""), {name: expand(value) for name, value in entry.headers.items()}
        if entry.type == "sse":
            return sse_client(url, headers)
        return streamable_http_client(url, http_client=httpx2.AsyncClient(headers=headers, timeout=CALL_SECONDS * 5))

    def _tool(self, listed: Any) -> Tool:
        async def work(given: Arguments) -> tuple[str, Any]:
            return await self._call(listed.name, given)

        name = key_of(f"{self.name}_{listed.name}")
        title = shorten(listed.title or listed.name.replace("_", " ").capitalize(), 64)
        about = listed.description or title
        return Tool(
            Function(name, about, work, {"properties": {}, **listed.input_schema}),
            title,
            lambda _, text, __: f"{title}: {shorten(text, 120)}",
            toolkit=f"MCP: {self.name}",
            changes=not (listed.annotations and listed.annotations.read_only_hint),
            sends_to=f"the MCP server “{self.name}”",
            timeout_seconds=CALL_SECONDS,
        )

    async def _call(self, name: str, given: Arguments) -> tuple[str, Any]:
        from mcp import MCPError
        from mcp.types import CONNECTION_CLOSED

        try:
            result = await (await self._connect()).call_tool(name, json.loads(exact_json(given)))
        except MCPError as error:
            if error.code != CONNECTION_CLOSED:
                raise Refusal(shorten(error.message, 500)) from None
            await self.close()
            raise Refusal("The MCP server stopped. The call may have run, and wasn't repeated.") from None
        texts = [getattr(getattr(block, "resource", block), "text", f"[{block.type}]") for block in result.content]
        text = "\n".join(texts) or exact_json(result.structured_content)
        if result.is_error:
            raise Refusal(shorten(text, 500))
        media = next((block for block in result.content if block.type in ("image", "audio")), None)
        return text, media and {"type": media.type, "mime_type": media.mime_type, "base64": media.data}
