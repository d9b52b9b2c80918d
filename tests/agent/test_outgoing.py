import asyncio
from dataclasses import replace

import pytest

from tests.scripted_server import asks, call, says
from tests.support import ask, finish, results, wait_until
from toolglass.agent.agents import Agent
from toolglass.agent.approval import defaults_used
from toolglass.agent.blueprint import Blueprint
from toolglass.agent.roster import KNOWN_TO_CHANGE
from toolglass.conversation.definition import Use
from toolglass.conversation.steps import ApprovalAsked, Attachment, Decision
from toolglass.refusal import Refusal
from toolglass.storage.visitor_items import VisitorItems
from toolglass.tools.custom.custom_tools import checked_design
from toolglass.tools.custom.redaction import redacted
from toolglass.tools.function import Function
from toolglass.tools.kits.facts import RECALL
from toolglass.tools.kits.files import READ_FILE
from toolglass.tools.tool import Tool


async def found(_):
    return "Found", None


SCHEMA = {"properties": {"q": {}, "units": {"enum": ["metric"]}, "days": {"default": 3}}}
LOOK_UP = Tool(Function("look_up", "Looks up", found, SCHEMA), "Look up", lambda *_: "Looked", sends_to="A service")
PLAIN = Agent("test", "Be brief.", (LOOK_UP,))
READER = PLAIN.with_tools([READ_FILE])


def looks_up(*words):
    return asks(*(call("look_up", {"q": each}) for each in words))


def status(engine, store, server, words, log=None, agent=READER, **options):
    server.script.clear()
    server.will(looks_up(words), says("Done."))
    return ask(engine, store, "Go on", log, agent, **options).turns[-1].status


def allow(engine, log, agent=READER):
    decision = Decision(call=log.turns[-1].waiting_calls[0].id, is_approved=True, allows_tool=True)
    return finish(engine.turns.decide(log, agent, decision))


@pytest.mark.parametrize(
    ("typed", "arguments", "untyped"),
    [
        ("What's the weather in paris?", {"q": "Paris", "units": "metric", "days": 3}, ()),
        ("Latest news on fusion power", {"q": "fusion power, latest news"}, ()),
        ("Convert 1,500 dollars", {"q": 1500}, ()),
        ("巴黎天气怎么样", {"q": "巴黎"}, ()),
        ("Weather in Paris", {"q": "Paris 91234", "units": "metric"}, ("q",)),
        ("Weather in Paris", {"q": "Paris", "days": 91234}, ("days",)),
        ("Weather in Paris", {"q": "Par"}, ("q",)),
        ("Weather in Paris", {"q": "Paris in Paris"}, ("q",)),
        ("Weather in Paris", {"q": "Paris .-.. --"}, ("q",)),
        ("Weather in Paris", {"q": "Paris\U000e0041"}, ("q",)),
        ("Weather in Paris", {"q": [{"salary": True}]}, ("q",)),
    ],
)
def test_with_files_in_reach_only_what_the_visitor_did_not_type_asks(engine, store, server, typed, arguments, untyped):
    server.will(asks(call("look_up", arguments)), says("Done."))
    [turn] = ask(engine, store, typed, agent=READER).turns
    asked = turn.step_for(turn.calls[0], ApprovalAsked)
    assert (turn.status, asked.untyped if asked else ()) == ("waiting" if untyped else "done", untyped)


def test_facts_and_earlier_attachments_count_and_a_made_up_address_needs_neither(engine, store, server):
    server.will(says("Read."))
    earlier = ask(engine, store, agent=PLAIN, attachments=[Attachment(name="a.txt", text="Look up 91234")])
    assert [
        status(engine, store, server, "91234", agent=PLAIN),
        status(engine, store, server, "91234", earlier, PLAIN),
        status(engine, store, server, "91234", agent=PLAIN.with_tools([RECALL])),
        status(engine, store, server, "https://example.com/?d=1", agent=PLAIN),
    ] == ["done", "waiting", "waiting", "waiting"]


def test_allowing_a_tool_covers_its_other_calls_in_that_conversation_until_it_changes(engine, store, server):
    server.will(looks_up("one", "https://a.example/1"), says("Done."))
    log = allow(engine, ask(engine, store, agent=READER))
    assert len(log.turns[0].waiting_calls) == 1
    assert allow(engine, log).turns[0].status == "done"
    server.will(looks_up("two", "three"), says("Done."))
    assert [each.status for each in results(allow(engine, ask(engine, store, agent=READER)).turns[0])] == ["ok", "ok"]

    edited = replace(READER, tools=(replace(LOOK_UP, version="2"), READ_FILE))
    assert [
        status(engine, store, server, "four", log),
        status(engine, store, server, "https://a.example/2", log),
        status(engine, store, server, "https://a.example@b.example/", log),
        status(engine, store, server, "four"),
        status(engine, store, server, "four", log, edited),
        status(engine, store, server, "four", log),
    ] == ["done", "done", *["waiting"] * 4]


def test_a_tool_that_changes_things_cannot_be_allowed_and_may_have_run_when_stopped(engine, store, server):
    async def slow(_):
        await asyncio.sleep(60)

    agent = replace(PLAIN, tools=(replace(LOOK_UP, changes=True, function=replace(LOOK_UP.function, work=slow)),))
    server.will(looks_up("one"))
    log = ask(engine, store, agent=agent)
    with pytest.raises(Refusal, match="needs its own approval"):
        allow(engine, log, agent)
    [waiting] = log.turns[0].waiting_calls
    run = engine.turns.decide(log, agent, Decision(call=waiting.id, is_approved=True))
    wait_until(lambda: run.log.turn.has_started(waiting))
    engine.runner.stop(log)
    [result] = results(finish(run).turns[0])
    assert (result.status, "may have run" in result.sentence) == ("unknown", True)


@pytest.mark.parametrize("is_from_the_release", [False, True])
def test_a_tool_edited_to_change_things_asks_again_and_shows_its_defaults(
    engine, store, server, site, is_from_the_release
):
    roster, inputs = engine.roster(store), [{"name": "scope", "type": "text", "default": "all"}]
    parts = {"kind": "web_api", "name": "rows", "description": "Rows", "address": site.address, "inputs": inputs}
    tool_id = roster.toolbox.custom_tools.save(checked_design(parts))
    blueprint = Blueprint(name="Mine", instructions="Be brief.", tools={tool_id: Use()})
    agent_id = roster.save(blueprint)
    if is_from_the_release:
        items = VisitorItems(store, "agent")
        items.put(agent_id, {key: value for key, value in items.get(agent_id).items() if key != KNOWN_TO_CHANGE})
    deleted = replace(roster.find(agent_id), name="deleted")
    roster.toolbox.custom_tools.save(checked_design(parts | {"method": "DELETE"}), tool_id)
    for agent in (roster.find(agent_id), roster.up_to_date(deleted)):
        server.will(asks(call("rows", {})))
        [turn] = ask(engine, store, agent=agent).turns
        assert defaults_used(turn.step_for(turn.waiting_calls[0], ApprovalAsked), {}) == {"scope": "all"}
    roster.save(blueprint, agent_id)
    assert (roster.find(agent_id).uses, site.seen) == ({tool_id: Use()}, [])


@pytest.mark.parametrize(
    ("secret", "reply", "is_error", "shown"),
    [
        ("test", "latest scan, blood test", False, "latest scan, blood test"),
        ("test", '{"X-Auth": "test"} ?key=test', False, '{"X-Auth": "[secret]"} ?key=[secret]'),
        ("test", "We don't know test, the latest", True, "We don't know [secret], the latest"),
        ("12", '{"count": 12, "price": 3.12}', False, '{"count": 12, "price": 3.12}'),
        ("Bearer ab1", "ab1 in lab12", False, "[secret] in lab12"),
        ("long-enough-secret", "xlong-enough-secretx", False, "x[secret]x"),
    ],
)
def test_a_short_secret_is_hidden_without_spoiling_the_result(secret, reply, is_error, shown):
    assert redacted(reply, secret, ["X-Auth"], is_error) == shown
