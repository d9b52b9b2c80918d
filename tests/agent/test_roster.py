import json

import pytest

from tests import sheets
from tests.scripted_server import asks, call, says
from tests.support import ask, sheet_agent
from toolglass.agent.agent_files import export_agent, import_agent
from toolglass.agent.blueprint import Blueprint
from toolglass.conversation.definition import Use
from toolglass.refusal import Refusal
from toolglass.tools.custom.custom_tools import checked_design


def build(engine, store, **parts):
    roster = engine.roster(store)
    return roster.find(roster.save(Blueprint.checked({"name": "Helper", "instructions": "Help.", **parts})))


def test_a_saved_agent_runs_with_its_own_settings_and_its_conversation_outlives_it(engine, store, server):
    agent = build(engine, store, tools={"get_weather": {}}, step_limit=1, model="server", memory={"keeps": "none"})
    engine.models.choose(store, "builtin")
    server.will(asks(call("get_weather", {"city": "Delhi"})), says("Hot."))
    log = ask(engine, store, agent=agent)
    assert "no answer after 1 model call" in log.turns[0].last.message
    assert engine.roster(engine.store("other")).find(agent.name) is None
    engine.roster(store).delete(agent.name)
    assert ask(engine, store, "Again", log, engine.roster(store).last_in(log)).turns[1].answer == "Hot."
    request = server.received[1].json
    assert ([each["content"] for each in request["messages"]], len(request["tools"])) == (["Help.", "Again"], 1)


def test_an_export_has_no_secret_or_rows_and_an_import_trusts_nothing(engine, store):
    parts = {
        "kind": "web_api",
        "name": "Parcels",
        "description": "Finds",
        "address": "https://a.example",
        "secret_header": "X-Key",
    }
    api = engine.toolbox(store).custom_tools.save(checked_design(parts), secret="s3cret")
    [sheet] = sheet_agent(engine, store, *sheets.sales()[1:]).tools
    agent = build(engine, store, tools={api: {}, sheet.id: {}, "send_email": {}, "calculator": {"is_answer": True}})
    file = export_agent(engine.roster(store), agent)
    assert (b"s3cret" in file, b"North" in file) == (False, False)

    other = engine.roster(engine.store("other"))
    name, notes = import_agent(other, file)
    imported = other.find(name)
    assert {tool.title: imported.use_of(tool) for tool in imported.tools} == {
        "Parcels": Use(asks_first=True),
        "Send an email": Use(asks_first=True),
        "Calculator": Use(is_answer=True),
    }
    assert {
        "Enter the secret of “Parcels” on the Tools page.",
        "The sheet “sales” isn't here, so the agent is without it.",
    } < set(notes)
    again = engine.roster(store).find(import_agent(engine.roster(store), file)[0])
    assert (again.title, again.tools) == ("Helper 2", agent.tools)


def test_importing_again_uses_the_same_tools_even_if_they_were_renamed(engine, store):
    def pretend(owner, name, reply):
        parts = {"kind": "pretend", "name": name, "description": "Finds", "replies": [{"reply": reply}]}
        return engine.toolbox(owner).custom_tools.save(checked_design(parts))

    tools = {pretend(store, name, "Theirs"): {} for name in ("Stock", "Stock 2", "Long " * 12 + "name")}
    file = export_agent(engine.roster(store), build(engine, store, tools=tools))
    other = engine.store("other")
    pretend(other, "Stock", "Mine")
    first, second = (engine.roster(other).find(import_agent(engine.roster(other), file)[0]) for _ in range(2))
    assert (len(first.tools), first.tools) == (3, second.tools)
    assert len(engine.toolbox(other).custom_tools.designs()) == 4


@pytest.mark.parametrize(
    "content",
    [
        "",
        "[]",
        "{",
        '{"version": 2}',
        json.dumps({"version": 1, "agent": {"name": "A", "instructions": "B", "step_limit": 10**6}}),
    ],
)
def test_a_file_that_is_no_agent_is_refused(engine, store, content):
    with pytest.raises(Refusal, match="not an agent"):
        import_agent(engine.roster(store), content.encode())
