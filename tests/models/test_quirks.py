from dataclasses import replace

import keyring
import pytest
from keyring.backend import KeyringBackend
from keyring.backends import fail

from tests.scripted_server import HANG_UP, Fails, asks, call, delta, says
from tests.support import ask
from toolglass.agent.presets import CHAT
from toolglass.conversation.requests import rebuild
from toolglass.models.connection import check_connection
from toolglass.models.providers import DEEPSEEK, GEMINI
from toolglass.models.quirks import Quirks
from toolglass.refusal import Refusal

WEATHER = call("get_weather", {"city": "Delhi"})


def test_reasoning_and_signatures_go_back_to_the_model_that_made_them_and_to_no_other(make, server):
    signature, text = {"google": {"thought_signature": "abc"}}, {"type": "reasoning.text", "index": 0}
    details = [delta(reasoning_details=[text | each]) for each in ({"text": "Hm"}, {"text": "m"}, {"signature": "s"})]
    signed = delta(tool_calls=[{"index": 0, "extra_content": signature}])
    server.will(
        [*details, *(asking := asks(WEATHER, reasoning="Hmm"))[:-2], signed, *asking[-2:]], says("Hot."), says("Yes.")
    )
    log = ask(*make(model="first"))
    sent = server.received[1].messages[2]
    assert (sent["reasoning_content"], sent["reasoning_details"]) == ("Hmm", [text | {"text": "Hmm", "signature": "s"}])
    assert (sent["tool_calls"][0]["extra_content"], rebuild(log, log.steps[-1].requests[0])) == (
        signature,
        server.received[1].body,
    )
    ask(*make(model="second"), "Sure?", log)
    assert not any(word in server.received[2].body for word in (b"reasoning", b"signature"))


@pytest.mark.parametrize(
    ("name", "complaint"),
    [
        ("temperature", Fails(400, {"error": {"message": "Unsupported value", "param": "temperature"}})),
        ("stream_options", Fails(422, {"detail": [{"type": "extra_forbidden", "loc": ["body", "stream_options"]}]})),
    ],
)
def test_a_parameter_that_is_refused_is_left_out_from_then_on(engine, store, server, name, complaint):
    server.otherwise = lambda request: complaint if name in request.json else says("Fine")
    for _ in range(2):
        [turn] = ask(engine, store, agent=replace(CHAT, creativity=1)).turns
    assert (turn.answer, len(server.received), turn.last.left_out) == (
        "Fine",
        3,
        ("temperature",) * (name == "temperature"),
    )


def test_a_model_that_insists_on_reasoning_gets_the_field(engine, store, server):
    def strict(request):
        if all("reasoning_content" in each for each in request.messages if each["role"] == "assistant"):
            return says("Hot.")
        return Fails(400, {"error": {"message": "The `reasoning_content` in the thinking mode must be passed back"}})

    server.will(asks(WEATHER), strict, strict)
    assert ask(engine, store).turns[0].answer == "Hot."


def test_what_is_known_of_a_provider_needs_no_refusal():
    assert Quirks.known_for(DEEPSEEK.address, "any").wants_reasoning
    assert Quirks.known_for(GEMINI.address, "any").wants_signatures
    assert Quirks.known_for("https://openrouter.ai/api/v1", "openai/gpt-5.5-pro").refuses == {"temperature"}


def test_the_connection_test_says_whether_tools_work_and_why_not(engine, store, server):
    refusal = Fails(404, {"error": {"message": "No endpoints found that support tool use."}})
    server.will(asks(call("get_code", {})), refusal, says("ready"), says("I have no doors."))
    assert [engine.runner.submit(check_connection(engine.models.model(store))).result() for _ in range(3)] == [
        None,
        "The provider refused a request with tools. It said: “No endpoints found that support tool use.”",
        "It didn't call a tool when it was asked to. It said: “I have no doors.”",
    ]


def test_a_busy_provider_is_asked_again_after_the_time_that_it_names_and_a_broken_reply_is_not(
    make, server, monkeypatch
):
    monkeypatch.setattr("toolglass.runs.retry.FIRST_WAIT_SECONDS", 0.01)
    engine, store = make(retries=2)
    server.will(Fails(429, {}, [("Retry-After", "1")]), Fails(503, {}), says("At last"))
    first, second, third = ask(engine, store).turns[0].model_calls
    assert (second.at - first.at >= 1, third.text) == (True, "At last")
    for replies, cause in [
        ([Fails(500, {})] * 3, "problem of its own"),
        ([Fails(429, {}, [("Retry-After", "3600")])], "Wait about 60 minutes"),
        ([[delta(content="Half"), HANG_UP]], "broke off"),
    ]:
        server.will(*replies)
        assert cause in ask(engine, store).turns[0].last.message
        assert not server.script


def test_the_servers_key_has_a_budget_for_each_visitor_and_for_all(make, server):
    engine, store = make(password="x", visitor_daily_tokens=3000, daily_tokens=4500)
    server.otherwise = [delta("stop", content="word " * 1600)]
    assert ask(engine, store, agent=CHAT).turns[0].status == "done"
    engine.deletion.delete_everything(store)
    with pytest.raises(Refusal, match="your 3,000 tokens a day"):
        engine.turns.ask(store, CHAT, "Again")
    ask(engine, engine.store("second"), agent=CHAT)
    with pytest.raises(Refusal, match="all its visitors share"):
        engine.turns.ask(engine.store("third"), CHAT, "Hello")
    assert len(server.received) == 2


def test_questions_in_quick_succession_are_refused_on_a_hosted_app(make, server):
    engine, store = make(public_demo=True, questions_a_minute=2)
    server.otherwise = says("Hi")
    assert [ask(engine, store).turns[0].answer for _ in range(2)] == ["Hi", "Hi"]
    with pytest.raises(Refusal, match="2 runs a minute"):
        ask(engine, store)


class Ring(KeyringBackend):
    priority = 1

    def __init__(self):
        self.kept = {}

    def get_password(self, service, name):
        return self.kept.get(name)

    def set_password(self, service, name, password):
        self.kept[name] = password

    def delete_password(self, service, name):
        del self.kept[name]


@pytest.mark.parametrize("ring", [Ring(), fail.Keyring()])
def test_a_remembered_key_is_in_the_keyring_or_else_a_private_file_until_it_is_deleted(
    make, server, tmp_path, monkeypatch, ring
):
    def files():
        return [each for each in tmp_path.rglob("*") if each.is_file() and b"visitors-key" in each.read_bytes()]

    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    monkeypatch.setattr(keyring.core, "_keyring_backend", ring)
    engine, store = make()
    engine.models.connect(
        store, engine.models.own_endpoint(store, server.address, "m", "visitors-key"), is_remembered=True
    )
    assert [each.stat().st_mode & 0o777 for each in files()] == ([] if isinstance(ring, Ring) else [0o600])
    server.will(says("Hi"))
    ask(*(restarted := make()))
    assert server.received[0].authorization == "Bearer visitors-key"
    restarted[0].deletion.delete_everything(restarted[1])
    assert (files(), getattr(ring, "kept", {})) == ([], {})
