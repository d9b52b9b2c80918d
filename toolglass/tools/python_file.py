"""Tools from the `@tool` functions in the operator's Python file."""

import logging
import runpy
from pathlib import Path
from typing import TYPE_CHECKING

from toolglass.refusal import Refusal
from toolglass.tools.tool import Tool, describe_by_result

if TYPE_CHECKING:
    from langchain_core.tools import BaseTool

logger = logging.getLogger(__name__)


def read_tools(path: Path) -> list[Tool]:
    from langchain_core.tools import BaseTool

    try:
        defined = runpy.run_path(str(path)).values()
    except (Exception, SystemExit) as error:
        logger.error("The tools file can't be loaded: %s", error)
        raise Refusal(
            f"The file that TOOLGLASS_TOOLS_FILE names can't be loaded ({type(error).__name__}). "
            "The server's log says why."
        ) from None
    if not (functions := {each.name: each for each in defined if isinstance(each, BaseTool)}):
        raise Refusal("The file that TOOLGLASS_TOOLS_FILE names has no @tool function.")
    return list(map(_tool, functions.values()))


def _tool(function: "BaseTool") -> Tool:
    title, about = function.name.replace("_", " ").capitalize(), function.metadata or {}
    return Tool(
        function,
        title,
        describe_by_result(title),
        toolkit="On this server",
        changes=not about.get("read_only"),
        sends_to=about.get("sends_to", "a program on this server that may pass it on"),
    )
