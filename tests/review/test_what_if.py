import json
from dataclasses import replace

import pytest

from tests.scripted_server import asks, call, says
from tests.support import ask, finish, results
from toolglass.agent.presets import ORDERS, SHOP
from toolglass.conversation.definition import Use
from toolglass.conversation.export import as_json, as_markdown
from toolglass.conversation.requests import is_exact, rebuild
from toolglass.refusal import Refusal
from toolglass.review.compare import compare
from toolglass.review.index import briefs_of
from toolglass.review.rendering import report
from toolglass.review.story import story_of
from toolglass.tools.kits.outbox import outbox
from toolglass.tools.kits.summary import SUMMARISE


def what_if(engine, log, change, text, agent=SHOP, place=0):
    return finish(engine.turns.what_if(log, log.turns[-1], agent, log.turns[-1].calls[place], change, text))


@pytest.fixture
def log(engine, store, server):
    server.will(asks(call("get_weather", {"city": "Delhi"}), call("get_weather", {"city": "Paris"})), says("Hot."))
    server.otherwise = says("So.")
    return ask(engine, store)


@pytest.mark.parametrize(
    ("change", "text", "city", "told", "label"),
    [
        ("inputs", '{"city": "Tokyo"}', "Tokyo", "Tokyo: 20 °C, breezy (sample data)", "Edited inputs"),
        ("result", "Snow", "Delhi", "Snow", "Edited result"),
        ("failure", "It broke", "Delhi", "It broke", "Edited to fail"),
    ],
)
def test_a_fork_runs_on_from_the_change_which_stays_labelled(
    engine, store, server, log, change, text, city, told, label
):
    fork = what_if(engine, log, change, text)
    asked, first, second = server.received[-1].messages[2:]
    assert (json.loads(asked["tool_calls"][0]["function"]["arguments"])["city"], first["content"]) == (city, told)
    assert (second["content"], fork.turns[0].answer, log.refresh()) == (results(log.turns[0])[1].content, "So.", False)
    story = story_of(fork, fork.turns[0])
    for exported in (as_json(fork).decode(), as_markdown(fork).decode(), report(story, [])):
        assert label.lower() in exported.lower()
    assert [each.labels for each in briefs_of(store)] == [["Fork 1", "Edited"], []]
    comparison = compare(story_of(log, log.turns[0]), story)
    differences = {row.title: row.difference for row in comparison.steps}
    changed = "Other inputs and result" if change == "inputs" else "Other result"
    assert [differences[name] for name in ("Question", "Call 1", "Call 2")] == ["", changed, ""]
    assert comparison.answer_difference == "Differs"


def test_inputs_that_would_not_run_make_no_fork(engine, store, log):
    with pytest.raises(Refusal, match="it needs city"):
        what_if(engine, log, "inputs", "{}")
    assert len(store.recent("playground", 9)) == 1


def test_a_tool_that_changes_things_asks_again_even_if_it_ran_freely_and_others_are_not_repeated(engine, store, server):
    emails = [call("send_email", {"to": "a@example.com", "subject": each, "body": ""}) for each in "AB"]
    server.will(asks(*emails), says("Sent."))
    log = ask(engine, store, agent=(agent := replace(ORDERS, uses={"send_email": Use()})))
    [turn] = what_if(engine, log, "inputs", emails[1]["arguments"], agent).turns
    assert (turn.status, turn.waiting_calls, len(outbox(store))) == ("waiting", turn.calls[:1], 2)


def test_requests_still_rebuild_after_a_call_with_a_model_call_of_its_own_is_changed(engine, store, server):
    server.will(asks(call("summarise", {"text": "One"}), call("summarise", {"text": "Two"})))
    server.otherwise = says("Short")
    log = ask(engine, store, agent=(agent := SHOP.with_tools([SUMMARISE])))
    for place in range(2):
        fork = what_if(engine, log, "result", "Other", agent, place)
        requests = [each for step in fork.steps if step.kind == "model_call" for each in step.requests]
        assert [is_exact(each, rebuild(fork, each)) for each in requests] == [True] * 4
