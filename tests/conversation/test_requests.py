import json
from dataclasses import replace
from itertools import pairwise

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.scripted_server import HANG_UP, Fails, Pause, asks, call, delta, says
from tests.support import ask, wait_until
from toolglass.agent.context_window import SUMMARISING
from toolglass.agent.presets import CHAT, SHOP
from toolglass.conversation.log import Log
from toolglass.conversation.memory import Policy
from toolglass.conversation.requests import is_exact, rebuild

AWKWARD = ["yes", "\x00", "\ud83d", "😀", "₹5", '"\\', "\u2028", "<b>", "1e999", "NaN"]
texts = st.lists(st.sampled_from(AWKWARD), min_size=1, max_size=3).map("".join).filter(str.strip)
calls = st.builds(
    call,
    st.sampled_from(["calculator", "count_characters", "nothing here", ""]),
    st.one_of(texts, st.builds(dict, text=texts), st.just('{"operation": "add", "a": 1e999, "b": 0.10}')),
    st.sampled_from([None, "", "same"]),
)
STOP = "stop"
TOO_LONG = Fails(400, {"error": {"message": "The prompt is too long"}})
endings = st.one_of(
    texts.map(says),
    texts.map(says),
    st.sampled_from([Fails(500, {}), TOO_LONG, says(""), STOP]),
    texts.map(lambda text: [delta(content=text), HANG_UP]),
)
replies = st.tuples(
    st.lists(st.lists(calls, min_size=1, max_size=3).map(lambda each: asks(*each)), max_size=2), endings
)
policies = st.builds(Policy, st.sampled_from(["all", "recent", "summary", "none"]), st.integers(1, 2))
moves = st.tuples(
    st.sampled_from(["ask", "ask", "ask", "ask", "fork", "retry", "without memory"]),
    texts,
    st.integers(0, 9),
    replies,
    st.one_of(st.just(says("Notes")), st.just(says("Notes")), endings),
)


def requests_of(log, start=0):
    return [request for step in log.steps[start:] if step.kind == "model_call" for request in step.requests]


def make_move(engine, store, agent, log, move, text, place):
    """The conversation that the move writes to, and the step at which it starts to."""
    if log is None or move == "ask" or (move == "retry" and log.turns[-1].status == "done"):
        return engine.turns.ask(store, agent, text, log).log, len(log.steps) if log else 0
    if move == "retry":
        engine.turns.retry(log, agent)
        return log, len(log.steps)
    turn = log.turns[place % len(log.turns)]
    if move == "fork":
        return engine.turns.ask_in_fork(log, turn, agent, text).log, turn.seq
    return engine.turns.ask_without_memory(log, turn, agent).log, 0


@settings(max_examples=30, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(policies, min_size=1, max_size=2), st.lists(moves, min_size=3, max_size=7))
def test_any_policy_on_any_history_gives_requests_that_a_strict_server_takes_and_the_log_rebuilds(
    engine, store, server, chosen, script
):
    log = None
    for number, (move, text, place, (asking, ending), summary) in enumerate(script):
        server.received.clear()
        pause, queue = Pause(), [*asking, ending]

        def reply(request, pause=pause, queue=queue, summary=summary):
            given = summary if request.messages[0]["content"] == SUMMARISING else queue.pop(0) if queue else says("So")
            return [delta(content="Half"), pause] if given == STOP else given

        server.otherwise = reply
        agent = replace(SHOP, memory=chosen[number % len(chosen)])
        written, start = make_move(engine, store, agent, log, move, text, place)
        wait_until(lambda: pause.reached.is_set() or not engine.runner.is_running(written))  # noqa: B023
        engine.runner.stop(written)
        written = Log.open(store, written.id)
        log = log if written.listing.kind == "aside" else written

        assert server.complaints == []
        assert [rebuild(written, each) for each in requests_of(written, start)] == [
            each.body for each in server.received
        ]
        assert all(is_exact(request, rebuild(written, request)) for request in requests_of(written))
        for request in server.received:
            roles = [message["role"] for message in request.messages]
            assert request.messages[0]["content"] in (SHOP.instructions, SUMMARISING)
            assert roles[1] == "user"
            assert all(before == "assistant" for before, role in pairwise(roles[1:]) if role == "user")
        result_ids = sorted(step.call for step in written.steps if step.kind == "tool_result")
        assert result_ids == sorted(each.id for turn in written.turns for each in turn.calls)


def test_a_turn_costs_the_same_space_however_long_and_repetitive_the_conversation(engine, store, server):
    log, sizes = None, []
    for _ in range(40):
        server.will(says("y" * 500))
        before = len(log.steps) if log else 0
        log = ask(engine, store, "x" * 500, log, CHAT)
        sizes.append(sum(map(len, store.payloads(log.id, before))))
    assert sizes[-1] <= sizes[1] + 20
    assert requests_of(log)[-1].ranges == ((0, 80),)
    assert len({request.envelope for request in requests_of(log)}) == 1


def test_a_request_that_was_tampered_with_is_noticed(engine, store, server):
    server.will(says("Hi."))
    log = ask(engine, store, "Hello", agent=CHAT)
    [request] = requests_of(log)
    assert not is_exact(request, rebuild(log, request).replace(b"Hello", b"Jello"))
    assert json.loads(rebuild(log, request))["messages"][1] == {"content": "Hello", "role": "user"}
