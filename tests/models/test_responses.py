import json
from dataclasses import replace

import pytest
from langchain_core.messages import HumanMessage

from tests.scripted_server import HANG_UP, Fails, ScriptedServer, asks, call, delta, fills, says
from tests.support import ask, extract, results
from toolglass.agent.presets import CHAT
from toolglass.conversation.requests import rebuild
from toolglass.extraction.forms import FORMS
from toolglass.models.model import Prompt
from toolglass.models.providers import OPENAI
from toolglass.models.quirks import Quirks
from toolglass.models.reply import Reply

ASTRA = "gpt-6-astra"
PRODUCT = '{"operation": "multiply", "a": 0.10, "b": 12345678901234567890.5}'


def kinds(request):
    return [item.get("role", item["type"]) for item in request.messages]


def paths(server):
    return [request.path.removeprefix("/v1/") for request in server.received]


def bodies_in(log):
    return [rebuild(log, each) for step in log.steps if step.kind == "model_call" for each in step.requests]


def test_reasoning_goes_back_in_front_of_its_calls_and_every_request_rebuilds(make, server):
    engine, store = make(model=ASTRA)
    calls = call("calculator", PRODUCT), call("get_weather", {"city": "Delhi"})
    server.will(asks(*calls, reasoning="Both are needed."), says("Hot ₹ 😀"), says("Yes."))
    log = ask(engine, store, "Sure?", ask(engine, store))
    assert [turn.answer for turn in log.turns] == ["Hot ₹ 😀", "Yes."]
    assert log.turns[0].model_calls[0].reasoning == "Both are needed."
    assert kinds(last := server.received[-1]) == [
        *("system", "user", "reasoning", "function_call", "function_call"),
        *("function_call_output", "function_call_output", "reasoning", "assistant", "user"),
    ]
    assert (last.messages[3]["arguments"], last.messages[3]["call_id"]) == (PRODUCT, calls[0]["id"])
    assert last.messages[-2]["phase"] == "final_answer"
    assert bodies_in(log) == [request.body for request in server.received]


def test_a_turn_costs_the_same_space_however_long_the_conversation(make, server):
    (engine, store), log, sizes = make(model=ASTRA), None, []
    server.otherwise = says("y" * 500, reasoning="Hm")
    for _ in range(12):
        before = len(log.steps) if log else 0
        log = ask(engine, store, "x" * 500, log, CHAT)
        sizes.append(sum(map(len, store.payloads(log.id, before))))
    assert sizes[-1] <= sizes[1] + 20


@pytest.mark.parametrize(
    ("address", "model", "uses_responses"),
    [
        (OPENAI.address, "gpt-4o", True),
        ("https://mine.openai.azure.com/openai/v1", "my-deployment", True),
        ("https://gateway.example/v1", "gpt-5.6-luna", True),
        ("https://gateway.example/v1", "gpt-5.4-mini", False),
        ("https://openrouter.ai/api/v1", "openai/gpt-6-astra", False),
    ],
)
def test_the_wire_follows_from_the_provider_and_the_model(address, model, uses_responses):
    assert Quirks.known_for(address, model).uses_responses == uses_responses


def test_a_refusal_that_asks_for_responses_is_needed_only_once(make, server):
    engine, store = make(model="our-deployment")
    server.refuses_chat_tools, server.otherwise = True, says("Fine", reasoning="Easy")
    log = ask(engine, store, "Again", ask(engine, store))
    assert paths(server) == ["chat/completions", "responses", "responses"]
    assert (log.turns[1].answer, log.turns[1].last.reasoning) == ("Fine", "Easy")
    assert bodies_in(log) == [request.body for request in server.received]


def test_a_gateway_without_responses_is_asked_on_chat_completions(make, server):
    engine, store = make(model=ASTRA)
    server.will(Fails(404, {"detail": "Not Found"}), says("One"), says("Two"))
    assert [ask(engine, store, agent=CHAT).turns[0].answer for _ in range(2)] == ["One", "Two"]
    assert paths(server) == ["responses", "chat/completions", "chat/completions"]


def test_a_server_that_asks_for_responses_and_has_none_is_quoted(make, server):
    server.refuses_chat_tools = True
    server.will(Fails(404, {"error": {"message": "Nothing handles /v1/responses"}}))
    assert "takes no function tools" in ask(*make(model="odd")).turns[0].last.message


def test_a_conversation_moves_between_providers_without_their_reasoning_or_ids(make, server):
    server.will(asks(call("get_weather", {"city": "Delhi"}, "call_" + "x" * 50), reasoning="Private"), says("Hot."))
    log, other = ask(*make(model=ASTRA)), ScriptedServer()
    other.will(asks(call("get_weather", {"city": "Pune"}, "D681PevKs")), says("Mild."), says("Yes."))
    log = ask(*make(model="mistral-small", OPENAI_BASE_URL=other.address), "And Pune?", log)
    log = ask(*make(model=ASTRA, OPENAI_BASE_URL=other.address), "Same model, other host", log)
    other.close()
    assert not any(word in request.body for request in other.received for word in (b"encrypted-", b"Private", b"fc_"))
    sent_id = other.received[0].messages[2]["tool_calls"][0]["id"]
    assert (len(sent_id), sent_id.isalnum(), other.complaints) == (9, True, [])
    server.will(says("Back."))
    assert ask(*make(model=ASTRA), "And back", log).turns[-1].answer == "Back."
    assert kinds(server.received[-1]).count("reasoning") == 2


def test_reasoning_from_another_account_is_dropped_once_it_is_refused(make, server):
    engine, store = make(model=ASTRA)
    refusal = Fails(400, {"error": {"code": "invalid_encrypted_content", "message": "It could not be verified."}})
    server.will(asks(call("get_weather", {"city": "Delhi"})), refusal, says("Hot."), says("Yes."))
    assert ask(engine, store, "Sure?", ask(engine, store)).turns[1].answer == "Yes."
    assert [kinds(request).count("reasoning") for request in server.received] == [0, 1, 0, 1]


def test_an_account_that_may_not_have_summaries_keeps_its_effort(make, server):
    error = {"message": "Verify your organisation to get summaries.", "param": "reasoning.summary"}
    server.will(Fails(400, {"error": error}), says("Fine"))
    turn = ask(*make(model=ASTRA, effort="high"), agent=replace(CHAT, creativity=1)).turns[0]
    assert (turn.answer, turn.last.left_out) == ("Fine", ("temperature",))
    assert server.received[1].json["reasoning"] == {"effort": "high"}


def test_a_visitors_effort_is_for_one_model_and_overrides_the_servers(make, server):
    server.otherwise = says("Fine")
    engine, store = make(model="gpt-oss-20b", effort="high")
    engine.models.choose_effort(store, engine.models.model(store), "low")
    ask(engine, store)
    ask(engine, engine.store("other"))
    ask(*make(model="llama"))
    ask(*make(model="gpt-4o", effort="high"))
    assert [request.json.get("reasoning_effort") for request in server.received] == ["low", "high", None, None]


@pytest.mark.parametrize("ending", ["length", "content_filter", HANG_UP])
def test_a_cut_off_call_never_runs_even_if_its_inputs_parse(make, server, ending):
    asking = asks(call("calculator", PRODUCT), finish=ending)
    server.will([*asking[:-2], HANG_UP] if ending is HANG_UP else asking, says("Sorry."))
    log = ask(*make(model=ASTRA))
    assert [result.status for result in results(log.turns[0])] == ([] if ending is HANG_UP else ["invalid"])
    assert not any(step.kind == "call_started" for step in log.steps)


def test_a_form_is_filled_by_structured_output_or_else_by_a_call(make, server):
    engine, store = make(model=ASTRA)
    values = {"company": "Oak Cafe", "date": None, "address": None, "total": 4.5}
    refusal = Fails(400, {"error": {"message": "Invalid parameter: 'text.format'"}})
    server.will(fills(**values), refusal, asks(call("fill_form", values)))
    for _ in range(2):
        assert extract(engine, store, FORMS["receipt"], "Oak Cafe\nTotal 4.50").records[1].values["total"] == "4.50"
    assert server.received[0].json["text"]["format"]["strict"] is True
    assert server.received[2].json["tool_choice"] == {"type": "function", "name": "fill_form"}


@pytest.mark.parametrize(
    ("model", "sent"),
    [
        (ASTRA, {"type": "input_image", "image_url": "data:image/png;base64,AAAA"}),
        ("scripted", {"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}}),
    ],
)
def test_both_wires_carry_a_picture(make, server, model, sent):
    engine, store = make(model=model)
    server.will(says("A dot"))
    blocks = [{"type": "text", "text": "What?"}, {"type": "image", "base64": "AAAA", "mime_type": "image/png"}]
    engine.runner.submit(engine.models.model(store).respond(Prompt([HumanMessage(blocks)]), Reply())).result()
    assert server.received[0].messages[0]["content"][1] == sent


@pytest.mark.parametrize("model", [ASTRA, "scripted"])
def test_a_refusal_is_reported_as_one_in_an_answer_and_in_a_form(make, server, model):
    engine, store = make(model=model)
    server.otherwise = [delta(refusal="I won't "), delta(refusal="do that."), delta("stop")]
    turn = ask(engine, store).turns[0]
    assert (turn.status, turn.answer, turn.last.message) == (
        "failed",
        "",
        "The model refused. It said: “I won't do that.”",
    )
    assert "The model refused" in extract(engine, store, FORMS["receipt"], "Total 4.50").records[1].outcome.error
    assert len(server.received) == 2


@pytest.mark.parametrize(
    ("event", "message"),
    [
        ({"type": "error", "code": "rate_limit_exceeded", "message": "Slow down"}, "too many requests"),
        ({"type": "response.failed", "response": {"error": {"code": "server_error", "message": "Oops"}}}, "“Oops”"),
        ({"type": "error", "error": {"code": "context_length_exceeded", "message": "No"}}, "more text"),
        ({"type": "response.output_text.delta"}, "didn't answer as a model does"),
    ],
)
def test_a_failure_inside_a_stream_gets_its_cause(make, server, event, message):
    server.will(f"data: {json.dumps(event)}\n\n".encode())
    assert message in ask(*make(model=ASTRA)).turns[0].last.message


def test_recorded_responses_mean_what_their_labels_say(make, server, outside_data):
    engine, store = make(model=ASTRA)
    recordings = sorted((outside_data / "responses").glob("*.sse"))
    assert recordings
    for recording in recordings:
        meant = json.loads(recording.with_suffix(".expected.json").read_bytes())
        server.script.clear()
        server.will(recording.read_bytes(), says("Done."))
        server.checks_encryption = False
        turn = ask(engine, store).turns[0]
        step, usage = turn.model_calls[0], meant["usage"] or {}
        calls = [(each.name, None if each.cut_off else json.loads(each.arguments), each.wire_id) for each in step.calls]
        assert calls == [(each["name"], each["args"], each["id"]) for each in meant["tool_calls"]], recording.name
        assert (step.text, step.reasoning) == (meant["text"], meant["reasoning"]), recording.name
        assert step.finish_reason == meant["finish_reason"], recording.name
        assert (step.input_tokens, step.output_tokens) == (usage.get("prompt_tokens"), usage.get("completion_tokens"))
        if meant["error"]:
            assert "no credit left" in turn.last.message
        elif not (meant["text"] or calls):
            assert "length limit" in turn.last.message
        else:
            assert turn.status == "done", recording.name


def test_a_form_is_read_from_the_final_answer_and_not_from_the_commentary_before_it(make, server):
    def message(phase, total):
        text = json.dumps({"company": "Oak Cafe", "date": None, "address": None, "total": total})
        return {"type": "message", "phase": phase, "content": [{"type": "output_text", "text": text}]}

    output = [message("commentary", 4), message("final_answer", 4.5)]
    server.will(f"data: {json.dumps({'type': 'response.completed', 'response': {'output': output}})}\n\n".encode())
    filled = extract(*make(model=ASTRA), FORMS["receipt"], "Oak Cafe\nTax 4\nTotal 4.5")
    assert (float(filled.records[1].values["total"]), len(server.received)) == (4.5, 1)
