import socket
import subprocess
import sys
from decimal import Decimal

from tests.support import ROOT, free_port, mcp_config, try_tool, wait_until

TOOLS_FILE = '''
from langchain_core.tools import tool

@tool
def double(number: float) -> str:
    """Double a number."""
    return str(number * 2)

double.metadata = {"read_only": True}

@tool(return_direct=True)
async def ring() -> str:
    """Ring the bell."""
    return "Rang"
'''


def test_an_mcp_servers_tools_are_listed_and_called_and_it_comes_back_from_a_crash(connected, tmp_path):
    engine, store = connected(mcp_config=mcp_config(tmp_path, broken={"command": str(tmp_path / "missing")}))
    tools = engine.toolbox(store).all()
    assert (tools["notes_count_notes"].changes, tools["notes_add_note"].changes) == (False, True)
    assert ["“broken” didn't start" in problem for problem in engine.catalogue.problems] == [True]
    assert try_tool(engine, store, "notes_add_note", text="Tea", weight=Decimal("0.5"))[0].content == "Added Tea at 0.5"
    assert try_tool(engine, store, "notes_count_notes")[0].content == "1 in the red book"
    assert try_tool(engine, store, "notes_add_note", text=5)[0].status == "invalid"
    assert "can't be empty" in try_tool(engine, store, "notes_add_note", text="")[0].content
    assert "may have run" in try_tool(engine, store, "notes_add_note", text="crash")[0].content
    assert try_tool(engine, store, "notes_count_notes")[0].content == "0 in the red book"


def test_an_mcp_server_at_an_address_works_too(connected, tmp_path):
    port = free_port()
    with (
        subprocess.Popen([sys.executable, "-m", "tests.mcp_server", str(port)], cwd=ROOT) as process,
        socket.socket() as probe,
    ):
        try:
            wait_until(lambda: probe.connect_ex(("127.0.0.1", port)) == 0)
            engine, store = connected(mcp_config=mcp_config(tmp_path, notes={"url": f"http://127.0.0.1:{port}/mcp"}))
            assert try_tool(engine, store, "notes_add_note", text="Tea")[0].content.startswith("Added Tea")
        finally:
            process.kill()


def test_a_python_files_tools_ask_first_unless_they_say_that_they_only_read(connected, tmp_path):
    (file := tmp_path / "mine.py").write_text(TOOLS_FILE)
    engine, store = connected(tools_file=file)
    assert [tool.changes for tool in engine.toolbox(store).find(["double", "ring"])] == [False, True]
    assert try_tool(engine, store, "double", number=Decimal("1.25"))[0].content == "2.5"

    file.write_text("import nothing_like_this")
    engine, store = connected(tools_file=file, mcp_config=file)
    assert "calculator" in engine.toolbox(store).all()
    assert ["isn't an mcp.json" in engine.catalogue.problems[0], "can't be loaded" in engine.catalogue.problems[1]] == [
        True
    ] * 2
