"""The `toolglass` command."""

import gc
import io
import os
import runpy
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from toolglass.exact_json import exact_json
from toolglass.refusal import Refusal
from toolglass.settings import load_settings

if TYPE_CHECKING:
    from toolglass.engine import Engine

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON, for other programs.")]
Port = Annotated[int | None, typer.Option(min=1, max=65535, help="By default 8501, or the next free one.")]
NoBrowser = Annotated[bool, typer.Option("--no-browser", help="Don't open a browser.")]


@app.callback(invoke_without_command=True)
def serve(
    context: typer.Context,
    port: Port = None,
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    no_browser: NoBrowser = False,
) -> None:
    """See every step an AI assistant takes. With no command, this starts the web app."""
    if context.invoked_subcommand:
        return
    with _exiting_on_refusal():
        load_settings().check_serving(host)
    _run_app(host, port, no_browser)


@app.command("host")
def host_app(
    port: Port = None,
    host: Annotated[
        str, typer.Option(help="The address to listen on. By default, all of this computer's.")
    ] = "0.0.0.0",
    no_browser: NoBrowser = False,
) -> None:
    """Start the web app for other computers too, with a password, and print its address."""
    from toolglass.cli.host import free_port, own_address, prepare_to_host

    with _exiting_on_refusal():
        port = port or free_port(host)
        notice = prepare_to_host(load_settings(), host, port)
        load_settings().check_serving(host)
    typer.echo(f"\n{notice}\n")
    opened = own_address(host)
    _run_app(host, port, no_browser, "--logger.hideWelcomeMessage=true", f"--browser.serverAddress={opened}")


def _run_app(host: str, port: int | None, no_browser: bool, *more: str) -> None:
    package = Path(__file__).parents[1]
    script = next(path for path in (package / "web" / "app.py", package.parent / "app.py") if path.exists())
    options = [f"--server.address={host}", *more]
    options += [f"--server.port={port}"] if port else []
    options += ["--server.headless=true"] if no_browser else []
    # Imports make no garbage, so collecting only slows the start. The app turns the collector on again.
    gc.disable()
    sys.argv = ["streamlit", "run", os.fspath(script), *options]
    runpy.run_module("streamlit", run_name="__main__")


@app.command()
def ask(
    question: str,
    agent: Annotated[
        str | None,
        typer.Option(help="shop (the default), support, research, orders, personal, chat, or an agent's JSON file."),
    ] = None,
    file: Annotated[
        list[Path] | None,
        typer.Option(
            readable=False, help="A sheet to query, a document to search or a picture to attach. It can be repeated."
        ),
    ] = None,
    tool: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="A tool from `toolglass tools`. It can be repeated."),
    ] = None,
    conversation: Annotated[str | None, typer.Option(metavar="ID", help="Continue this conversation.")] = None,
    as_json: AsJson = False,
) -> None:
    """Ask an agent a question."""
    with _engine(_no_turn(conversation) if as_json else None) as engine:
        from toolglass.cli.ask import AskCommand

        is_done = AskCommand(engine, as_json).ask(question, agent, conversation, file or [], tool or [])
    raise typer.Exit(0 if is_done else 1)


@app.command()
def decide(
    conversation: Annotated[str, typer.Argument(metavar="ID")],
    approve: Annotated[bool, typer.Option("--approve/--decline")],
    reason: Annotated[str, typer.Option(help="What the model is told, if the call is declined.")] = "",
    allow: Annotated[bool, typer.Option("--allow", help="Also allow this tool for this conversation.")] = False,
    as_json: AsJson = False,
) -> None:
    """Approve or decline the first call that is waiting in a conversation."""
    with _engine(_no_turn(conversation) if as_json else None) as engine:
        from toolglass.cli.ask import AskCommand

        is_done = AskCommand(engine, as_json).decide(conversation, approve, reason, allow)
    raise typer.Exit(0 if is_done else 1)


@app.command()
def check(
    runs: Annotated[list[Path], typer.Argument(metavar="RUN...", readable=False)],
    as_json: AsJson = False,
) -> None:
    """Check the answers in exported runs, or in other programs' messages and traces."""
    with _engine() as engine:
        from toolglass.cli.check import check_files

        is_clean = check_files(engine, runs, as_json)
    raise typer.Exit(0 if is_clean else 1)


@app.command()
def test(
    questions: Annotated[Path, typer.Argument(metavar="QUESTIONS.csv", readable=False)],
    agent: Annotated[str | None, typer.Option(help="An agent's name or JSON file, as for `toolglass ask`.")] = None,
    file: Annotated[
        list[Path] | None,
        typer.Option(readable=False, help="A sheet to query or a document to search. It can be repeated."),
    ] = None,
    repeat: Annotated[int, typer.Option(min=1, max=20, metavar="N", help="Ask each question this many times.")] = 1,
    judge: Annotated[
        str | None, typer.Option(metavar="builtin", help="Have a small local model mark what code can't.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Ask an agent the questions in a sheet, and mark its answers. Nothing real is changed."""
    with _engine() as engine:
        from toolglass.cli.testing import run_tests

        has_passed = run_tests(engine, questions, agent, file or [], repeat, judge, as_json)
    raise typer.Exit(0 if has_passed else 1)


@app.command()
def extract(
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", readable=False)],
    form: Annotated[str, typer.Option(help="ticket, invoice, receipt, review, technology, or a form's JSON file.")],
    sheet: Annotated[list[str] | None, typer.Option(help="Read only this sheet. It can be repeated.")] = None,
    column: Annotated[list[str] | None, typer.Option(help="Send only this column. It can be repeated.")] = None,
    output: Annotated[Path | None, typer.Option(help="Also write the results to this .xlsx, .csv or .json.")] = None,
    as_json: AsJson = False,
) -> None:
    """Fill a form from each document, and from each row of a spreadsheet."""
    with _engine() as engine:
        from toolglass.cli.extract import ExtractCommand

        is_done = ExtractCommand(engine, as_json, sheet or [], column or []).extract(form, files, output)
    raise typer.Exit(0 if is_done else 1)


@app.command()
def tools(
    openapi: Annotated[
        Path | None, typer.Option(metavar="FILE", readable=False, help="List an OpenAPI file's operations instead.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """List the tools that an agent can be given."""
    with _engine() as engine:
        from toolglass.cli.tools import list_operations, list_tools

        if openapi:
            list_operations(engine, openapi, as_json)
        else:
            list_tools(engine, as_json)


def _no_turn(conversation: str | None) -> dict[str, object]:
    return {"conversation": conversation, "status": "failed", "answer": "", "error": None, "calls": [], "warnings": []}


@contextmanager
def _engine(json_report: dict[str, object] | None = None) -> Iterator["Engine"]:
    # LangChain takes seconds to import, which --help shouldn't wait for.
    from toolglass.engine import Engine

    # Windows gives a pipe or a file a code page that has no ₹. A terminal that lacks it must not cost the whole answer.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding=None if sys.stdout.isatty() else "utf-8", errors="replace")
    with _exiting_on_refusal(json_report), closing(Engine(load_settings())) as engine:
        yield engine


@contextmanager
def _exiting_on_refusal(json_report: dict[str, object] | None = None) -> Iterator[None]:
    """Print a refusal and exit with 1. With `json_report`, it is printed as that report's error."""
    try:
        yield
    except Refusal as refusal:
        if json_report:
            typer.echo(exact_json(json_report | {"error": str(refusal)}))
        else:
            typer.echo(str(refusal), err=True)
        raise typer.Exit(1) from None
