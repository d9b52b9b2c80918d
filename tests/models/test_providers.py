import json

import pytest
from langchain_core.messages import HumanMessage

from tests.scripted_server import Fails, Pause, ScriptedServer, delta, ending, says
from tests.support import KEY, ask, free_port, make_engine, try_tool
from toolglass.agent.presets import CHAT
from toolglass.models.connection import check_connection, list_models
from toolglass.models.endpoint import Endpoint
from toolglass.models.remote import RemoteModel
from toolglass.models.reply import Reply
from toolglass.refusal import Refusal


def first_reply(engine, store, server, reply):
    server.script.clear()
    server.will(reply, says("Done."))
    return ask(engine, store).turns[0]


def part(name=None, arguments=None, **fields):
    return {"function": {"name": name, "arguments": arguments}, **fields}


@pytest.mark.parametrize(
    "parts",
    [
        [[part("a", '{"x": 1}', id=""), part("b", "{}", id="")]],
        [[part("a", '{"x": 1}', id="1", index=0)], [part("b", "{}", id="2", index=0)]],
        [
            [part("a", '{"x"', id="1", index=1)],
            [part("a", ": 1}", id="1", index=1)],
            [part("b", "{}", id="2", index=2)],
        ],
        [[part("a", '{"x"', id="1", index=0)], [part("b", "{}", id="2", index=1)], [part("", ": 1}", id="", index=0)]],
        [[part("a", {"x": 1}, id="1", index=0)], [part("b", "{}", id="2", index=1)]],
    ],
    ids=["no index or id", "always index 0", "repeated name", "interleaved", "arguments as an object"],
)
def test_calls_are_assembled_however_a_provider_splits_them(engine, store, server, parts):
    turn = first_reply(engine, store, server, [*(delta(tool_calls=each) for each in parts), *ending("stop")])
    assert [(call.name, call.arguments) for call in turn.calls] == [("a", '{"x": 1}'), ("b", "{}")]


def test_reasoning_tokens_and_an_emoji_split_in_two_are_kept(engine, store, server):
    thinking = [{"type": "thinking", "thinking": [{"type": "text", "text": "c"}]}, {"type": "text", "text": "Hi "}]
    chunks = [delta(reasoning="a"), delta(reasoning_content="b"), delta(content=thinking)]
    chunks += [delta(content="\ud83d"), delta(content="\ude00"), *ending("stop")]
    [step] = first_reply(engine, store, server, chunks).model_calls
    assert (step.reasoning, step.text, step.input_tokens, step.output_tokens) == ("abc", "Hi 😀", 41, 7)


def test_recorded_streams_mean_what_their_labels_say(engine, store, server, outside_data):
    recordings = sorted((outside_data / "streams").glob("*.sse"))
    assert recordings
    for recording in recordings:
        meant = json.loads(recording.with_suffix(".expected.json").read_bytes())
        step = first_reply(engine, store, server, recording.read_bytes()).model_calls[0]
        calls = [(call.name, json.loads(call.arguments or "{}")) for call in step.calls]
        assert calls == [(call["name"], call["args"]) for call in meant["tool_calls"]], recording.name
        assert (step.text, step.reasoning) == (meant["text"], meant["reasoning"]), recording.name
        assert step.status == ("failed" if meant["error"] else "ok"), recording.name


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (Fails(401, {"error": {"message": f"Bad key {KEY}"}}), "refused this key"),
        (Fails(400, {"error": {"message": f"Odd key {KEY}"}}), "It said: “Odd key [key]”"),
        (Fails(401, {"error": {"message": "Wrong key: sk-plant******1e5b."}}), "It said: “Wrong key: [key].”"),
        (Fails(404, {"detail": "Not Found"}), "Check the address"),
        (Fails(404, {"error": {"message": "model not found"}}), "no model “scripted”"),
        (Fails(429, {"error": {"message": "Slow down"}}), "too many requests"),
        (Fails(429, {"error": {"code": "insufficient_quota"}}), "no credit left"),
        (
            Fails(429, {"error": {"code": "credit_balance_exhausted", "message": "Top up"}}),
            "Settings. It said: “Top up”",
        ),
        (Fails(429, {"error": {"code": "project_spend_limit_exceeded"}}), "no credit left"),
        (Fails(429, {"error": {"type": "insufficient_quota", "code": None}}), "no credit left"),
        (Fails(400, {"error": {"message": "Your credit balance is too low"}}), "no credit left"),
        (Fails(429, [{"error": {"message": "You exceeded your current quota. Retry in 9s."}}]), "too many requests"),
        (Fails(429, {"error": {"message": "Error", "metadata": {"raw": "Busy"}}}), "It said: “Error: Busy”"),
        (Fails(404, {"error": {"message": "No endpoints found that support tool use."}}), "can't call tools here"),
        (Fails(404, {"error": {"message": "No endpoints match your data policy"}}), "can't serve this request"),
        (Fails(404, {"error": {"code": "DeploymentNotFound", "message": "None"}}), "no deployment “scripted”"),
        (Fails(400, {"error": {"message": "The maximum context length is 8192"}}), "more text than the model can read"),
        (Fails(503, "<html>Bad gateway</html>"), "problem of its own. Try again in a moment."),
        (b"data: {not json\n\n", "didn't answer as a model does"),
        (b"data: [1]\n\n", "didn't answer as a model does"),
        (b"<html>A web page</html>", "didn't answer as a model does"),
        (says(""), "empty reply"),
        ([delta(content="x" * 300_000)] * 2, "passed 500,000 characters"),
    ],
)
def test_a_providers_failure_gives_a_plain_cause_and_no_key(engine, store, server, reply, message):
    turn = first_reply(engine, store, server, reply)
    assert turn.status == "failed"
    assert message in turn.last.message
    assert len(server.received) == 1
    assert not any(KEY.encode() in file.read_bytes() for file in engine.settings.home.iterdir())


def test_recorded_errors_get_their_cause(engine, store, server, outside_data):
    causes = {
        "401": "refused this key",
        "404": "no model",
        "429": "too many",
        "context": "more text",
        "tool": "rejected",
    }
    recordings = sorted((outside_data / "errors").glob("*.json"))
    assert recordings
    for recording in recordings:
        [cause] = [cause for word, cause in causes.items() if word in recording.name]
        turn = first_reply(engine, store, server, Fails(**json.loads(recording.read_bytes())))
        assert cause in turn.last.message, recording.name


def test_a_silent_or_absent_server_is_named(engine, server):
    def check(endpoint):
        engine.runner.submit(check_connection(RemoteModel(endpoint))).result()

    server.will([delta(content="Hm"), Pause()])
    with pytest.raises(Refusal, match="stopped responding"):
        check(Endpoint(server.address, "scripted", silence_seconds=0.3))
    with pytest.raises(Refusal, match=r"connection to 127\.0\.0\.1:\d+ failed"):
        check(Endpoint(f"http://127.0.0.1:{free_port()}/v1", "scripted"))


def test_each_key_goes_only_to_its_own_address(engine, store, server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    other, models = ScriptedServer(), engine.models
    other.will(says("One."), says("Two."))
    server.will(says("Three."), says("Four."))
    for address, key in [(other.address, ""), (other.address + "/", " mine\n"), (server.address, "")]:
        models.connect(store, models.own_endpoint(store, address, "model", key))
        ask(engine, store, agent=CHAT)
    ask(engine, engine.store("second-visitor"), agent=CHAT)
    other.close()
    keys = [request.authorization.removeprefix("Bearer ") for request in other.received + server.received]
    assert keys == ["none", "mine", "none", KEY]


def test_after_a_restart_a_visitors_key_is_asked_for_and_no_other_model_steps_in(engine, store, server):
    engine.models.connect(store, engine.models.own_endpoint(store, server.address, "model", "visitors-key"))
    restarted = make_engine(engine.settings.home, OPENAI_BASE_URL=server.address, OPENAI_API_KEY=KEY)
    with pytest.raises(Refusal, match="Enter it again"):
        restarted.turns.ask(restarted.store(store.visitor), CHAT, "Hello")
    restarted.close()
    assert not any(b"visitors-key" in file.read_bytes() for file in engine.settings.home.iterdir())


@pytest.mark.parametrize(
    ("address", "model", "key", "reason"),
    [
        ("localhost:11434", "m", "", "should look like"),
        ("file:///etc/passwd", "m", "", "should look like"),
        ("http://user:secret@127.0.0.1/v1", "m", "", "should look like"),
        ("http://127.0.0.1:99999/v1", "m", "", "should look like"),
        ("http://127.0.0.1/v1", " ", "", "no name"),
        ("http://127.0.0.1/v1", "m", "sk-…", "unusual character"),
        ("https://api.openai.com/v1", "m", "", "needs a key"),
    ],
)
def test_mistyped_settings_are_refused_before_any_request(engine, store, address, model, key, reason):
    with pytest.raises(Refusal, match=reason):
        engine.models.own_endpoint(store, address, model, key)


def test_on_a_hosted_app_a_visitors_address_passes_the_guard(tmp_path, server):
    engine = make_engine(tmp_path, password="shared")
    store = engine.store("visitor")
    engine.models.connect(store, endpoint := engine.models.own_endpoint(store, server.address, "model", "key"))
    assert "private network" in ask(engine, store).turns[0].last.message
    assert "private network" in try_tool(engine, store, "generate_image", description="tea")[0].content
    assert "private network" in try_tool(engine, store, "generate_speech", text="tea")[0].content
    with pytest.raises(Refusal, match="private network"):
        engine.runner.submit(list_models(endpoint)).result()
    assert server.received == []
    engine.services.web.guard.allowed_hosts = {endpoint.host}
    server.will(says("Reached"))
    assert ask(engine, store).turns[0].answer == "Reached"
    engine.close()


@pytest.mark.parametrize("reply", [Fails(500, {}), Fails(400, {}), Fails(404, {})])
def test_the_builtin_models_failures_name_no_provider_or_address(engine, server, reply):
    server.will(reply)
    model = RemoteModel(Endpoint(server.address, "scripted", is_builtin=True))
    with pytest.raises(Refusal, match=r"^The built-in model couldn't"):
        engine.runner.submit(model.respond(CHAT.prompt([HumanMessage("Hi")]), Reply())).result()
