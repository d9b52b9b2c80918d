"""All the tools that one visitor can use."""

from collections.abc import Callable, Collection
from dataclasses import dataclass

from toolglass.tools.custom.custom_tools import CustomTools
from toolglass.tools.tool import Tool


@dataclass(frozen=True)
class Toolbox:
    included: dict[str, Tool]
    custom_tools: CustomTools
    operators: Callable[[], dict[str, Tool]]
    """Returns the operator's tools. It may have to wait for servers to start."""

    def all(self) -> dict[str, Tool]:
        return {tool.id: tool for tool in self.custom_tools.tools()} | self.included | self.operators()

    def find(self, ids: Collection[str]) -> list[Tool]:
        """Return the tools with these ids that still exist. The operator's tools are loaded only if needed."""
        known = self.included
        if not known.keys() >= set(ids):
            known = known | {tool.id: tool for tool in self.custom_tools.tools()}
        if any(each not in known and not each.startswith("made-") for each in ids):
            known = known | self.operators()
        return [known[each] for each in ids if each in known]
