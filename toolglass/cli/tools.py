"""`toolglass tools`."""

from collections.abc import Iterable
from pathlib import Path

import typer

from toolglass.cli.input_files import read_file
from toolglass.cli.output import say
from toolglass.engine import Engine
from toolglass.exact_json import exact_json
from toolglass.storage.store import COMMAND_LINE_VISITOR
from toolglass.text import shorten
from toolglass.tools.tool import Tool


def list_tools(engine: Engine, as_json: bool) -> None:
    """Print every tool that `ask --tool` can add. What couldn't be loaded is named on stderr."""
    _print(engine.toolbox(engine.store(COMMAND_LINE_VISITOR)).all().values(), as_json)
    for problem in engine.catalogue.problems:
        say(problem, err=True)


def list_operations(engine: Engine, path: Path, as_json: bool) -> None:
    """Print the tools that an OpenAPI file would give. What is left out is named on stderr, and nothing is saved."""
    api = engine.files.read_api(path.name, read_file(path)).result()
    _print((each.design.tool(each.design.name) for each in api.operations), as_json)
    for each in api.left_out:
        say(f"Left out: {each.operation}. {each.reason}", err=True)


def _print(tools: Iterable[Tool], as_json: bool) -> None:
    toolkit = None
    for tool in sorted(tools, key=lambda each: each.toolkit):
        if as_json:
            typer.echo(exact_json(_report(tool)))
            continue
        if tool.toolkit != toolkit:
            say(toolkit := tool.toolkit)
        say(f"  {tool.name}{' (changes things)' if tool.changes else ''}: {shorten(tool.purpose, 100)}")


def _report(tool: Tool) -> dict[str, object]:
    return {
        "name": tool.name,
        "toolkit": tool.toolkit,
        "description": tool.definition["function"].get("description", ""),
        "parameters": tool.parameters,
        "changes": tool.changes,
    }
