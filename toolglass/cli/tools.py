"""`toolglass tools`."""

import typer

from toolglass.cli.output import say
from toolglass.engine import Engine
from toolglass.exact_json import exact_json
from toolglass.storage.store import COMMAND_LINE_VISITOR
from toolglass.text import shorten
from toolglass.tools.tool import Tool


def list_tools(engine: Engine, as_json: bool) -> None:
    """Print every tool that `ask --tool` can add. What couldn't be loaded is named on stderr."""
    tools = engine.toolbox(engine.store(COMMAND_LINE_VISITOR)).all().values()
    toolkit = None
    for tool in sorted(tools, key=lambda each: each.toolkit):
        if as_json:
            typer.echo(exact_json(_report(tool)))
            continue
        if tool.toolkit != toolkit:
            say(toolkit := tool.toolkit)
        say(f"  {tool.name}{' (changes things)' if tool.changes else ''}: {shorten(tool.purpose, 100)}")
    for problem in engine.catalogue.problems:
        say(problem, err=True)


def _report(tool: Tool) -> dict[str, object]:
    return {
        "name": tool.name,
        "toolkit": tool.toolkit,
        "description": tool.definition["function"].get("description", ""),
        "parameters": tool.parameters,
        "changes": tool.changes,
    }
