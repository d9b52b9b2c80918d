"""All the tools that one visitor can use."""

from collections.abc import Callable, Collection, Coroutine
from dataclasses import dataclass
from typing import Any

from toolglass.tools.custom.custom_tools import ID_PREFIX, CustomTools
from toolglass.tools.support import SUPPORT_TOOL_IDS, SupportTools
from toolglass.tools.tool import Tool


@dataclass(frozen=True)
class Toolbox:
    included: dict[str, Tool]
    custom_tools: CustomTools
    operators: Callable[[], dict[str, Tool]]
    """Returns the operator's tools. It may have to wait for servers to start."""

    wait_for: Callable[[Coroutine[Any, Any, Any]], Any]
    """Runs work on the runner's loop, and returns its result."""

    support: SupportTools
    """Only the Support agent and its copies have these, so `all` leaves them out."""

    def all(self) -> dict[str, Tool]:
        return {tool.id: tool for tool in self.custom_tools.tools()} | self.included | self.operators()

    def find(self, ids: Collection[str]) -> list[Tool]:
        """Return the tools with these ids that still exist. The operator's tools are loaded only if needed."""
        known = self.included
        if any(each in SUPPORT_TOOL_IDS for each in ids):
            known = known | self.wait_for(self.support.all())
        if not known.keys() >= set(ids):
            known = known | {tool.id: tool for tool in self.custom_tools.tools()}
        if any(each not in known and not each.startswith(ID_PREFIX) for each in ids):
            known = known | self.operators()
        return [known[each] for each in ids if each in known]
