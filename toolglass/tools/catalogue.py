"""The tools that every visitor has: those that come with Toolglass, and the operator's."""

import asyncio
import importlib
import pkgutil
from collections import Counter
from functools import cached_property

from toolglass.refusal import Refusal
from toolglass.settings import Settings
from toolglass.tools import kits
from toolglass.tools.mcp_servers import Server, read_servers
from toolglass.tools.python_file import read_tools
from toolglass.tools.tool import Tool


class Catalogue:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._problems: list[str] = []
        self._servers: list[Server] = []
        self._from_file: list[Tool] = []
        self._loading: asyncio.Task[None] | None = None

    @cached_property
    def included(self) -> dict[str, Tool]:
        """The tools that come with Toolglass, by id.

        A kit whose tools depend on the settings has a function `tools`.
        """
        modules = (
            importlib.import_module(f"{kits.__name__}.{each.name}") for each in pkgutil.iter_modules(kits.__path__)
        )
        found = (each.tools(self._settings) if hasattr(each, "tools") else vars(each).values() for each in modules)
        return {tool.id: tool for values in found for tool in values if isinstance(tool, Tool)}

    @property
    def problems(self) -> list[str]:
        return self._problems + [problem for server in self._servers for problem in server.problems]

    async def operators(self) -> dict[str, Tool]:
        """Return the operator's tools by id, starting the MCP servers on first use."""
        self._loading = self._loading or asyncio.create_task(asyncio.to_thread(self._load))
        await self._loading
        await asyncio.gather(*(server.list_tools() for server in self._servers))
        self._rename_clashing_tools()
        tools = [*self._from_file, *(tool for server in self._servers for tool in server.tools.values())]
        return {tool.id: tool for tool in tools if tool.id not in self.included}

    async def close(self) -> None:
        await asyncio.gather(*(server.close() for server in self._servers))

    def _rename_clashing_tools(self) -> None:
        """Tell apart MCP tools whose names are the same once they are shortened for a model."""
        listed = [(server, name, tool.name) for server in self._servers for name, tool in server.tools.items()]
        uses = Counter([*self.included, *(tool.name for tool in self._from_file), *(name for *_, name in listed)])
        for server, listed_name, name in listed:
            if uses[name] > 1:
                server.rename(listed_name)

    def _load(self) -> None:
        try:
            self._servers = read_servers(self._settings.mcp_config) if self._settings.mcp_config else []
        except Refusal as refusal:
            self._problems.append(str(refusal))
        try:
            self._from_file = read_tools(self._settings.tools_file) if self._settings.tools_file else []
        except Refusal as refusal:
            self._problems.append(str(refusal))
        for name in (tool.name for tool in self._from_file if tool.name in self.included):
            self._problems.append(f"The tools file's “{name}” is left out, as Toolglass has a tool of that name.")
