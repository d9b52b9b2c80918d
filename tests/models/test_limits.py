"""Context sizes, deadlines, prices and schemas."""

import json
import time
from decimal import Decimal

import pytest

from tests.scripted_server import Fails, delta, says
from tests.support import ask
from toolglass.agent.presets import CHAT
from toolglass.models.catalogue import listed_input_limit, price
from toolglass.models.endpoint import Endpoint
from toolglass.models.providers import DEEPSEEK, OPENAI
from toolglass.models.remote import RemoteModel
from toolglass.models.wire.gemini_schemas import tool_for_gemini

# The fields of Schema in Gemini's API reference.
GEMINI_KEYWORDS = {
    *("type", "format", "title", "description", "nullable", "enum", "maxItems", "minItems", "properties", "required"),
    *("minLength", "maxLength", "pattern", "anyOf", "default", "items", "minimum", "maximum"),
}


def reads(tokens, **usage):
    return [
        delta("stop", content="Fine"),
        {"choices": [], "usage": {"prompt_tokens": tokens, "completion_tokens": 1, **usage}},
    ]


def test_ollama_is_loaded_and_asked_for_its_context_which_is_then_kept_to(make, server):
    loaded, size = [], [4096]
    server.pages = {
        "/api/ps": lambda _: {"models": [{"name": f"{name}:latest", "context_length": size[0]} for name in loaded]},
        "/api/generate": lambda body: loaded.append(body["model"]),
        "/api/show": lambda _: {"capabilities": ["thinking"], "model_info": {"qwen3.context_length": 262144}},
    }
    server.otherwise = [delta("stop", content="Fine")]
    engine, store = make(model="qwen3")
    refused = ask(engine, store, "word " * 3900, agent=CHAT).turns[0]
    assert ("Ollama gives this model 4,096 tokens" in refused.last.message, server.received) == (True, [])
    log = None
    for _ in range(4):
        log = ask(engine, store, "word " * 900, log, CHAT)
    assert (log.turns[-1].last.context_tokens, log.turns[-1].last.is_context_full) == (4096, True)
    assert max(len(request.body) for request in server.received) < 4096 * 3
    assert engine.models.model(store).takes_effort
    size[0] = 32768
    assert ask(engine, store, "More", log, CHAT).turns[-1].last.forgotten_turns == 0


@pytest.mark.parametrize("text", ["word " * 3000, "漢字" * 3000], ids=["English", "Chinese"])
def test_a_request_that_the_server_cut_is_noticed_and_the_next_is_shorter(engine, store, server, text):
    server.will(reads(3050), reads(2048), reads(30))
    log = ask(engine, store, "Short", ask(engine, store, "Again", ask(engine, store, text, agent=CHAT), CHAT), CHAT)
    assert [turn.was_request_cut for turn in log.turns] == [False, True, False]
    assert len(server.received[-1].body) < 1000


@pytest.mark.parametrize(
    "body",
    [
        {"error": {"code": "context_length_exceeded", "message": "Reduce the length of the messages."}},
        [{"error": {"code": 400, "message": "The input token count (9) exceeds the maximum number of tokens allowed"}}],
        {"error": {"message": "Range of input length should be [1, 30720]"}},
        {"error": {"message": "Your request exceeded model token limit: 8192"}},
        {"error": {"message": "Prompt exceeds max length"}},
        {"error": "Input validation error: `inputs` tokens + `max_new_tokens` must be <= 8193."},
    ],
)
def test_each_wording_of_too_long_trims_the_history(engine, store, server, body):
    server.will(says("One"), Fails(400, body), says("Two"))
    turn = ask(engine, store, "Next", ask(engine, store, "word " * 900, agent=CHAT), CHAT).turns[1]
    assert (turn.answer, turn.last.forgotten_turns) == ("Two", 1)


@pytest.mark.parametrize(
    ("reason", "status", "meant"),
    [
        ("model_length", "done", "length"),
        ("content_filter: RECITATION", "done", "content_filter"),
        ("insufficient_system_resource", "failed", None),
        ("error", "failed", None),
    ],
)
def test_a_providers_own_word_for_an_early_end_is_understood(engine, store, server, reason, status, meant):
    server.will([delta(content="It is 1"), delta(finish=reason)])
    [turn] = ask(engine, store).turns
    assert (turn.status, turn.answer, turn.model_calls[-1].finish_reason) == (status, "It is 1", meant)


@pytest.mark.parametrize("model", ["scripted", "gpt-6-astra"])
def test_a_reply_that_trickles_for_ever_ends_at_the_deadline(make, server, model):
    def trickle(_):
        while True:
            yield delta(content="and ")
            time.sleep(0.02)

    engine, store = make(model=model, reply_seconds=1)
    server.will(trickle)
    turn = ask(engine, store).turns[0]
    assert "wasn't finished after 1 second," in turn.last.message
    assert turn.status == "failed"


@pytest.mark.parametrize("model", ["scripted", "gpt-6-astra"])
def test_cached_input_has_its_own_price(make, server, monkeypatch, model):
    listed = RemoteModel(Endpoint(OPENAI.address, "gpt-6-astra"))
    monkeypatch.setattr("toolglass.runs.run.price", lambda _, *tokens: price(listed, *tokens))
    server.will(reads(100_000, prompt_tokens_details={"cached_tokens": 90_000, "cache_write_tokens": 4_000}))
    step = ask(*make(model=model)).turns[0].last
    # A million tokens cost $10, or $1 from the cache, $12.50 into it, and $50 as output.
    assert (step.cached_tokens, Decimal(step.dollars)) == (90_000, Decimal("0.20005"))


def test_deepseeks_cache_hits_count_and_a_model_without_a_cache_price_pays_in_full(engine, store, server):
    server.will(reads(500, prompt_cache_hit_tokens=400))
    assert ask(engine, store).turns[0].last.cached_tokens == 400
    deepseek = RemoteModel(Endpoint(DEEPSEEK.address, "deepseek-chat"))
    old = RemoteModel(Endpoint(OPENAI.address, "gpt-4"))
    assert price(deepseek, 500, 0, 400) < price(deepseek, 500, 0)
    assert price(old, 500, 0, 400) == price(old, 500, 0)


def test_gpt_5_and_later_take_less_input_than_their_context():
    limits = [listed_input_limit(name, OPENAI.address) for name in ("gpt-5.4-mini", "gpt-6-astra", "gpt-4o")]
    assert limits == [272_000, 922_000, 128_000]


def assert_gemini_takes(schema):
    assert schema.keys() <= GEMINI_KEYWORDS
    assert schema.get("type", "string") in ("string", "number", "integer", "boolean", "array", "object")
    assert all(isinstance(each, str) for each in schema.get("enum", ()))
    for inner in (
        *schema.get("properties", {}).values(),
        *schema.get("anyOf", ()),
        *filter(None, [schema.get("items")]),
    ):
        assert_gemini_takes(inner)


def test_gemini_gets_schemas_that_it_knows(engine, store, server):
    for tool in engine.catalogue.included.values():
        assert_gemini_takes(tool_for_gemini(tool.definition)["function"].get("parameters", {}))
    schema = {
        "type": "object",
        "$defs": {"Kind": {"const": "a"}},
        "properties": {"const": {"$ref": "#/$defs/Kind"}, "size": {"type": ["integer", "null"], "multipleOf": 2}},
    }
    assert tool_for_gemini({"function": {"parameters": schema}})["function"]["parameters"]["properties"] == {
        "const": {"type": "string", "enum": ["a"]},
        "size": {"type": "integer", "nullable": True},
    }
    server.will(Fails(400, [{"error": {"message": "Unknown name at 'tools[0].function_declarations[0]'"}}]), says("Hi"))
    assert ask(engine, store).turns[0].answer == "Hi"
    assert ["additionalProperties" in json.dumps(request.json) for request in server.received] == [True, False]


def test_gemini_is_told_what_an_optional_list_holds():
    numbers = {"type": "array", "items": {"type": "integer"}}
    schema = {"properties": {"ids": {"anyOf": [numbers, {"type": "null"}]}, "anything": {"type": "array"}}}
    assert tool_for_gemini({"function": {"parameters": schema}})["function"]["parameters"]["properties"] == {
        "ids": numbers | {"nullable": True},
        "anything": {"type": "array", "items": {"type": "string"}},
    }
