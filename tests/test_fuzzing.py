"""Files that visitors import, each damaged in one seeded place."""

import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as some
from jsonschema import Draft202012Validator

from tests.review.saved_runs import FILES
from tests.scripted_server import asks, call, says
from tests.support import ask
from tests.tools.library_api import LIBRARY
from toolglass.agent.agent_files import export_agent, import_agent
from toolglass.agent.blueprint import Blueprint
from toolglass.conversation.export import as_json
from toolglass.conversation.steps import to_json
from toolglass.extraction.form import Form
from toolglass.extraction.forms import FORMS
from toolglass.extraction.instructions import instructions_for
from toolglass.refusal import Refusal
from toolglass.review.compare import compare
from toolglass.review.importers.files import read_conversation, read_file
from toolglass.review.importers.json_values import parse_values
from toolglass.review.rendering import part, report
from toolglass.review.story import story_of
from toolglass.tools.custom.custom_tools import checked_design
from toolglass.tools.custom.openapi.api import read_api
from toolglass.tools.custom.openapi.loading import load

DEEP = json.loads("[" * 200 + "]" * 200)
JUNK = [
    None,
    -1,
    1e300,
    10**30,
    "",
    " ",
    "\0",
    "<script>\ud800",
    "{x}",
    "x" * 9000,
    [],
    {},
    [{}],
    DEEP,
    True,
    "table",
    "question",
]
damages = given(some.randoms(use_true_random=False))
often = settings(max_examples=300, suppress_health_check=[HealthCheck.function_scoped_fixture])


def places(value, path=()):
    inside = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    return [each for key, child in inside for each in [(*path, key), *places(child, (*path, key))]]


def damaged(file, chance):
    whole = parent = json.loads(file)
    *path, last = chance.choice([each for each in places(whole) if each[0] != "blobs" or len(each) < 3])
    for key in path:
        parent = parent[key]
    if chance.random() < 0.2:
        del parent[last]
    else:
        parent[last] = chance.choice(JUNK)
    return json.dumps(whole).encode()


@pytest.fixture
def run_file(engine, store, server):
    server.will(asks(call("search_products", {"query": "mouse"}), call("nothing", "{")), says("₹1,600"))
    return as_json(ask(engine, store))


@pytest.fixture
def agent_file(engine, store):
    inputs = [
        {"name": "n", "type": "money", "minimum": 1, "default": "2"},
        {"name": "c", "type": "choice", "choices": ["a"]},
    ]
    kinds = [
        {"kind": "pretend", "replies": [{"when": {"n": "2"}, "reply": "Yes"}]},
        {"kind": "web_api", "address": "https://a.example/{n}", "headers": {"A": "{c}"}},
    ]
    roster = engine.roster(store)
    tools = [
        roster.toolbox.custom_tools.save(
            checked_design(each | {"name": each["kind"], "description": "D", "inputs": inputs})
        )
        for each in kinds
    ]
    operation = read_api(LIBRARY).operations[1].design
    tools.append(
        roster.toolbox.custom_tools.save(
            operation.model_copy(update={"address": "https://a.example", "is_pretend": False})
        )
    )
    blueprint = Blueprint.checked(
        {"name": "A", "instructions": "B", "examples": ["C"], "tools": {each: {} for each in [*tools, "calculator"]}}
    )
    return export_agent(roster, roster.find(roster.save(blueprint)))


@often
@damages
def test_a_run_is_refused_or_can_be_shown(store, run_file, chance):
    try:
        log = read_conversation(store, damaged(run_file, chance), "imported")[0]
    except Refusal:
        return
    story = story_of(log, log.turns[0])
    assert "<script" not in report(story, []) + part("comparison", compare(story, story))


@often
@damages
def test_another_programs_run_is_refused_or_can_be_exported_and_read_again(store, chance):
    values = parse_values(FILES[chance.choice(list(FILES))].decode())
    file = "\n".join(map(json.dumps, json.loads(damaged(json.dumps(values), chance))))
    try:
        conversations = read_file(store, file.encode(), "imported")
    except Refusal:
        return
    for log, _ in conversations:
        assert read_conversation(store, as_json(log), "imported")[0].steps == log.steps


@often
@damages
def test_an_agent_is_refused_whole_or_can_be_used_and_exported(engine, agent_file, chance):
    roster = engine.roster(store := engine.store("importer"))
    try:
        agent = roster.find(import_agent(roster, damaged(agent_file, chance))[0])
    except Refusal:
        assert roster.toolbox.custom_tools.designs() == {}
    else:
        assert to_json(agent.definition().dump()) and import_agent(roster, export_agent(roster, agent))
        store.delete_everything()


@often
@damages
def test_a_form_is_refused_or_can_be_used_and_exported(chance):
    try:
        form = Form.from_json(damaged(FORMS["invoice"].to_json(), chance).decode())
    except Refusal:
        return
    assert (Form.from_json(form.to_json()), bool(instructions_for(form, "Text"))) == (form, True)


@settings(max_examples=100)
@damages
def test_an_openapi_file_is_refused_or_gives_tools_that_can_be_saved(chance):
    place = chance.randrange(len(LIBRARY))
    stray = chance.choice(
        [b"", b"\t", b"\n", b"*text", b"&a ", b"? ", b"[", b"{", b"'", b"!x ", b"---\n", b"\xff", b"\0"]
    )
    as_yaml = LIBRARY[:place] + stray + LIBRARY[place + chance.randrange(3) :]
    for data in (as_yaml, damaged(json.dumps(load(LIBRARY)), chance)):
        try:
            operations = read_api(data).operations
        except Refusal:
            continue
        for design in (each.design for each in operations):
            assert checked_design(json.loads(design.model_dump_json())) == design
            Draft202012Validator.check_schema(design.tool("id").parameters)
