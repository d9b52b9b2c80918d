"""Tools from the MCP servers in the operator's mcp.json."""

import asyncio
import json
import logging
import time
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from pydantic import AliasChoices, BaseModel, Field, ValidationError

from toolglass.exact_json import exact_json
from toolglass.refusal import Refusal, first_problem
from toolglass.text import decode, short_hash, shorten
from toolglass.tools.function import Arguments, Function
from toolglass.tools.mcp_transport import ServerConfig, UnsetVariable, transport_for, with_usable_tools
from toolglass.tools.names import key_of
from toolglass.tools.tool import Tool, describe_by_result

logger = logging.getLogger(__name__)

START_SECONDS, CALL_SECONDS, RETRY_SECONDS = 30, 60, 30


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
    tools: dict[str, Tool] = field(default_factory=dict)
    """Its tools, by the names under which it lists them."""
    left_out: set[str] = field(default_factory=set)
    problem: str | None = None
    _tried_at: float | None = None
    _client: "asyncio.Future[Any] | None" = None
    _holder: asyncio.Task[None] | None = None

    @property
    def problems(self) -> list[str]:
        left_out = [
            f"The tool “{shorten(name, 64)}” of the MCP server “{self.name}” is left out: its definition is invalid."
            for name in sorted(self.left_out)
        ]
        return [self.problem, *left_out] if self.problem else left_out

    async def list_tools(self) -> None:
        if self.tools or (self.problem and self._tried_at and time.monotonic() - self._tried_at < RETRY_SECONDS):
            return
        try:
            async with asyncio.timeout(START_SECONDS):
                client = await self._connect()
                listed = [await client.list_tools()]
                while cursor := listed[-1].next_cursor:
                    listed.append(await client.list_tools(cursor=cursor))
            if not self.tools:
                self._add_tools([each for page in listed for each in page.tools])
            self.problem = None
        except Exception as error:
            logger.warning("The MCP server %s failed with %s", self.name, type(error).__name__)
            advice = str(error) if isinstance(error, UnsetVariable) else "Check its entry in mcp.json."
            self.problem = f"The MCP server “{self.name}” didn't start or didn't answer. {advice}"
            self._tried_at = time.monotonic()
            await self.close()

    async def close(self) -> None:
        if holder := self._holder:
            self._holder = None
            holder.cancel()
            await asyncio.wait([holder])

    async def _connect(self) -> Any:
        if self._client is None or self._holder is None or self._holder.done():
            transport = with_usable_tools(transport_for(self.entry, self.folder), self.left_out.add)
            self._client = asyncio.get_running_loop().create_future()
            self._holder = asyncio.create_task(self._hold(transport, self._client))
        return await asyncio.shield(self._client)

    async def _hold(self, transport: Any, connected: "asyncio.Future[Any]") -> None:
        from mcp import Client

        try:
            async with Client(transport) as client:
                connected.set_result(client)
                await asyncio.Event().wait()
        except Exception as error:
            logger.warning("The connection to the MCP server %s ended with %s", self.name, type(error).__name__)
        finally:
            if not connected.done():
                connected.set_exception(Refusal(f"The MCP server “{self.name}” can't be reached."))
                connected.exception()

    def _add_tools(self, listed: list[Any]) -> None:
        tools = {}
        for each in listed:
            try:
                tools[each.name] = tool = self._tool(each)
                assert tool.definition
            except Exception as error:
                logger.warning("A tool of the MCP server %s failed with %s", self.name, type(error).__name__)
                tools.pop(each.name, None)
                self.left_out.add(each.name)
        self.tools = tools

    def rename(self, listed_name: str) -> None:
        """Give a tool a name that no other can have, keeping as much of its own name as fits."""
        digest = short_hash((self.name, listed_name))
        own = key_of(listed_name)[:44]
        name, tool = f"{key_of(self.name)[: 55 - len(own)]}_{own}_{digest}", self.tools[listed_name]
        assert isinstance(tool.function, Function)
        self.tools[listed_name] = replace(tool, function=replace(tool.function, name=name))

    def _tool(self, listed: Any) -> Tool:
        from toolglass.tools.portable_schema import portable_schema

        async def work(given: Arguments) -> tuple[str, Any]:
            return await self._call(listed.name, given)

        name = key_of(f"{self.name}_{listed.name}")
        title = shorten(listed.title or listed.name.replace("_", " ").capitalize(), 64)
        schema = portable_schema(listed.input_schema)
        about = "\n\n".join(filter(None, [listed.description or title, schema.pop("description", "")]))
        return Tool(
            Function(name, about, work, schema),
            title,
            describe_by_result(title),
            toolkit=f"MCP: {self.name}",
            changes=not (listed.annotations and listed.annotations.read_only_hint),
            sends_to=f"the MCP server “{self.name}”",
            timeout_seconds=CALL_SECONDS,
            own_schema=listed.input_schema,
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
        text = "\n".join(map(_text_of, result.content)) or exact_json(result.structured_content, keeps_letters=True)
        if result.is_error:
            raise Refusal(shorten(text, 500))
        media = next((block for block in result.content if block.type in ("image", "audio")), None)
        return text, media and {"type": media.type, "mime_type": media.mime_type, "base64": media.data}


def _text_of(block: Any) -> str:
    if block.type == "resource_link":
        link = f"{block.title or block.name}: {block.uri}"
        return f"{link} ({block.description})" if block.description else link
    if block.type == "resource":
        return str(getattr(block.resource, "text", f"[A file: {block.resource.uri}]"))
    return str(getattr(block, "text", f"[{block.type}]"))
