"""What Toolglass relies on in LangChain and LangGraph that isn't documented.

The stand-in for the Wikipedia wrapper's client is covered in tests/tools/test_outside_services.py.
"""

import asyncio
import json

import pytest
from langchain_core.messages import HumanMessage
from langchain_core.utils.json import parse_json_markdown

from tests.scripted_server import asks, call, says
from tests.support import agent_with, ask, results
from toolglass.agent.graph import _call_id
from toolglass.models.client import CHAT_COMPLETIONS, RESPONSES
from toolglass.models.endpoint import Endpoint
from toolglass.models.profiles import Profile, profile_of
from toolglass.models.reply import Reply
from toolglass.tools.caller import caller
from toolglass.tools.function import Function, tool
from toolglass.tools.runnable import as_runnable
from toolglass.tools.tool import Tool

# LangChain would take these for its own, were they passed as keywords.
AWKWARD_INPUTS = {"self": "a", "config": "b", "run_manager": "c", "callbacks": "d", "arguments": "e"}
SCHEMA = {"type": "object", "properties": {name: {"type": "string", "maxLength": 1} for name in AWKWARD_INPUTS}}


async def echo(arguments):
    return "Done", arguments


ECHO = Function("echo", "Give the inputs back.", echo, SCHEMA)


def test_overriding_to_args_and_kwargs_passes_inputs_of_any_name(engine):
    request = {"type": "tool_call", "id": "1", "name": "echo", "args": dict(AWKWARD_INPUTS)}
    assert engine.runner.submit(as_runnable(ECHO).ainvoke(request)).result().artifact == AWKWARD_INPUTS


def test_a_json_schema_reaches_the_model_with_all_its_inputs_and_rules():
    assert Tool(ECHO, "Echo", lambda *_: "It ran").parameters == {**SCHEMA, "additionalProperties": False}


def test_each_parallel_call_sees_the_graphs_context_and_what_its_own_wrapper_set(engine, store, server):
    both_started = asyncio.Barrier(2)

    @tool
    async def identify(number: int) -> str:
        """Say which call this is."""
        await both_started.wait()
        return f"{caller().store.visitor} {_call_id.get()}"

    server.will(asks(call("identify", {"number": 1}), call("identify", {"number": 2})), says("Done"))
    [turn] = ask(engine, store, agent=agent_with(identify)).turns
    assert len(turn.calls) == 2
    assert [result.content for result in results(turn)] == [f"{store.visitor} {each.id}" for each in turn.calls]


@pytest.mark.parametrize("reply", ['```json\n{"total": 3\n```', 'Here it is:\n```\n{"total": 3\n```'])
def test_the_reader_of_fenced_json_repairs_nothing_when_given_our_parser(reply):
    with pytest.raises(json.JSONDecodeError):
        parse_json_markdown(reply, parser=json.loads)
    assert parse_json_markdown(reply.replace("3", "3}"), parser=json.loads) == {"total": 3}


def test_the_list_of_profiles_says_which_models_reason_see_and_take_a_temperature():
    assert profile_of("gpt-4o") == Profile(reasons=False, takes_temperature=True, needs_responses=False, sees=True)
    assert profile_of("gpt-6-astra") == Profile(reasons=True, takes_temperature=False, needs_responses=True, sees=True)


@pytest.mark.parametrize(("wire", "history"), [(CHAT_COMPLETIONS, "messages"), (RESPONSES, "input")])
def test_a_wire_gets_langchains_payload_and_the_raw_events_of_the_stream(engine, server, monkeypatch, wire, history):
    """This covers `_astream`, `_get_request_payload`, and streaming through the client's untyped `post`."""
    events, endpoint = [], Endpoint(server.address, "scripted", "key")
    reader = wire.reader
    monkeypatch.setattr(wire, "reader", lambda reply: lambda event: (events.append(event), reader(reply)(event)))
    server.will(says("Hi"))
    engine.runner.submit(engine.models.client.stream(endpoint, [HumanMessage("Go")], {}, Reply(), wire)).result()
    [request] = server.received
    assert (request.path, request.authorization) == (f"/v1{wire.path}", "Bearer key")
    assert request.json[history][0]["content"] == "Go"
    assert {type(event) for event in events} == {dict}
