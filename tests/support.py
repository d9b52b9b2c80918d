"""What many tests need."""

import json
import os
import socket
import sys
import time
from pathlib import Path

from toolglass.agent.agents import Agent
from toolglass.agent.presets import SHEET, SHOP
from toolglass.conversation.definition import Limits
from toolglass.conversation.log import Log
from toolglass.engine import Engine
from toolglass.exact_json import exact_json
from toolglass.extraction.uploads import Uploads
from toolglass.settings import Settings
from toolglass.storage.visitor_items import VisitorItems
from toolglass.tools.tool import Tool

ROOT = Path(__file__).parents[1]
KEY = "sk-planted-7f3a9c1e5b"


def make_engine(home, **settings):
    return Engine(Settings(home=home, **{"retries": 0} | settings))


def environment(home, server=None, **more):
    """For a process of its own, whose working folder has no .env."""
    model = {"OPENAI_BASE_URL": server.address, "OPENAI_API_KEY": KEY, "TOOLGLASS_MODEL": "scripted"} if server else {}
    return {**os.environ, "TOOLGLASS_HOME": str(home), "TOOLGLASS_RETRIES": "0", **model, **more}


def finish(run, seconds=30):
    """The conversation as the database has it once the run has ended."""
    assert run.ended.wait(seconds)
    return Log.open(run.log.store, run.log.id)


def ask(engine, store, text="Go on", log=None, agent=SHOP, **options):
    return finish(engine.turns.ask(store, agent, text, log, **options))


def retry(engine, log, agent=SHOP):
    engine.turns.retry(log, agent)
    wait_until(lambda: not engine.runner.is_running(log))
    log.refresh()
    return log.turns[-1]


def uploads_of(engine, given):
    """From a text, or from files' contents by their names."""
    uploads = Uploads(pasted=given if isinstance(given, str) else "")
    for name, content in {} if isinstance(given, str) else given.items():
        engine.files.add_upload(uploads, name, content.encode() if isinstance(content, str) else content)
    return uploads


def extract(engine, store, form, given, seconds=30, **options):
    return settled(engine, engine.batches.start(store, form, uploads_of(engine, given), **options), seconds)


def settled(engine, batch, seconds=30):
    def is_idle():
        batch.refresh()
        return not (batch.counts["queued"] or engine.batches.find(batch))

    wait_until(is_idle, seconds)
    batch.refresh()
    return batch


def results(turn):
    return [turn.result_of(call) for call in turn.calls]


def agent_with(*functions, timeout=30, **limits):
    tools = tuple(Tool(each, each.name.title(), lambda *_: "It ran", timeout_seconds=timeout) for each in functions)
    return Agent("test", "Be brief.", tools, limits=Limits(**limits))


def wait_until(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "It never happened"
        time.sleep(0.01)
    return value


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def sheet_agent(engine, store, name, data):
    toolbox = engine.toolbox(store)
    return SHEET.with_tools(toolbox.find(engine.runner.submit(toolbox.custom_tools.add_workbook(name, data)).result()))


def try_tool(engine, store, tool, /, **arguments):
    """Its result and its artifact."""
    tool = engine.toolbox(store).all()[tool] if isinstance(tool, str) else tool
    log = engine.turns.try_tool(store, tool, exact_json(arguments)).result(60)
    [result] = results(log.turns[0])
    return result, result.artifact and log.blob(result.artifact)


def save_file(store, name, text):
    """As release 0.1.0's Tools page did."""
    VisitorItems(store, "file").put(name, {"name": name, "characters": len(text)}, text.encode())


def mcp_config(folder, **more):
    notes = {"command": sys.executable, "args": ["-m", "tests.mcp_server"], "cwd": str(ROOT), "env": {"BOOK": "red"}}
    (file := folder / "mcp.json").write_text(json.dumps({"mcpServers": {"notes": notes, **more}}))
    return file
