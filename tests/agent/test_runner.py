import asyncio
import threading

import pytest
from langchain_core.tools import tool

from tests.scripted_server import HANG_UP, Fails, Pause, asks, call, delta, says
from tests.support import KEY, agent_with, ask, finish, make_engine, results, retry, wait_until
from toolglass.agent.graph import Graphs
from toolglass.agent.presets import CHAT, SHOP
from toolglass.conversation.log import LeasedWriter, Log
from toolglass.conversation.steps import Call, CallStarted, ModelCall, Question
from toolglass.conversation.timeline import timeline
from toolglass.refusal import Refusal
from toolglass.runs.run import Run
from toolglass.storage.store import Busy


def test_stop_closes_the_request_and_keeps_the_partial_text(engine, store, server):
    pause = Pause()
    server.will([delta(content="Once upon"), pause], says("Next."))
    run = engine.turns.ask(store, CHAT, "Tell a story")
    wait_until(lambda: run.reply and run.reply.text)
    engine.runner.stop(run.log)
    log = finish(run)
    assert pause.client_left.wait(5)
    assert (log.turns[0].status, log.turns[0].answer) == ("stopped", "Once upon")

    assert ask(engine, store, "Another", log, CHAT).turns[1].answer == "Next."
    assert server.received[1].messages[2]["content"] == "Once upon\n\n[This answer was not finished.]"


def test_stop_is_never_lost_in_a_fast_stream(engine, store, server):
    for _ in range(15):
        server.will([*[delta(content="word ")] * 2000, Pause()])
        run = engine.turns.ask(store, CHAT, "Go on and on")
        wait_until(lambda run=run: run.reply and run.reply.text)
        engine.runner.stop(run.log)
        assert finish(run, 10).turns[0].status == "stopped"


def test_stop_keeps_the_parallel_call_that_had_finished(engine, store, server):
    cancelled = threading.Event()

    @tool
    async def work(forever: bool) -> str:
        """Waits, or doesn't."""
        try:
            await asyncio.sleep(1000 * forever)
        except asyncio.CancelledError:
            cancelled.set()
            raise
        return "finished"

    agent = agent_with(work)
    server.will(asks(call("work", {"forever": True}), call("work", {"forever": False})), says("Carrying on."))
    run = engine.turns.ask(store, agent, "Go")
    wait_until(lambda: run.log.steps[-1].kind == "tool_result")
    engine.runner.stop(run.log)
    log = finish(run)
    assert [result.status for result in results(log.turns[0])] == ["stopped", "ok"]
    assert cancelled.is_set()
    assert retry(engine, log, agent).answer == "Carrying on."


def test_a_stop_that_comes_just_after_the_answer_leaves_it_done(engine, store, server):
    async def answer_then_linger(run):
        await Graphs(store.database, engine.services).answer(run, CHAT)
        run.stop.set()
        await asyncio.Event().wait()

    server.will(says("Hi."))
    log = LeasedWriter(Log(store, store.create("chat", "Hello")))
    log.append(Question(text="Hello", definition=log.attach(CHAT.definition().dump())))
    engine.runner.start(run := Run(log, engine.models.model(store)), log.lease, answer_then_linger)
    assert finish(run).turns[0].status == "done"


def test_a_stop_before_the_run_has_begun_still_ends_the_turn(engine, store, server):
    server.will([Pause()])
    run = engine.turns.ask(store, CHAT, "Hello")
    engine.runner.stop(run.log)
    log = finish(run)
    assert log.turns[0].status == "stopped"
    assert not engine.runner.is_running(log)


def test_another_process_watches_and_can_stop_but_never_starts_a_second_run(engine, store, server):
    pause = Pause()
    server.will([pause])
    run = engine.turns.ask(store, CHAT, "Hello")
    assert pause.reached.wait(10)
    other = make_engine(engine.settings.home, OPENAI_BASE_URL=server.address, OPENAI_API_KEY=KEY)
    watched = Log.open(other.store(store.visitor), run.log.id)
    assert other.runner.is_running(watched)
    with pytest.raises(Busy):
        other.turns.ask(watched.store, CHAT, "Hello again", watched)
    other.runner.stop(watched)
    assert [turn.status for turn in finish(run).turns] == ["stopped"]
    assert len(server.received) == 1
    other.close()


def interrupted(store, agent):
    """A conversation as a killed process leaves it: one call started, and one not yet."""
    log = LeasedWriter(Log(store, store.create("playground", "Go")))
    calls = tuple(Call(id=name, wire_id=name, name="note", arguments=f'{{"word": "{name}"}}') for name in ("a", "b"))
    log.append(Question(text="Go", definition=log.attach(agent.definition().dump())))
    log.append(ModelCall(model="scripted", status="ok", calls=calls, seconds=1))
    log.append(CallStarted(call="a"))
    log.lease.release()
    return Log.open(store, log.id)


@pytest.mark.parametrize(
    ("click", "statuses", "ran"), [(True, ["unknown", "ok"], ["b"]), (False, ["unknown", "stopped"], [])]
)
def test_a_started_call_with_no_result_is_unknown_and_never_repeated(engine, store, server, click, statuses, ran):
    noted = []

    @tool
    async def note(word: str) -> str:
        """Changes something."""
        noted.append(word)
        return "noted"

    agent = agent_with(note)
    log = interrupted(store, agent)
    assert [entry.status for entry in timeline(log, log.turns[0], is_live=False)] == ["ok", "unknown", "stopped"]
    server.will(says("Done."))
    turn = retry(engine, log, agent) if click else ask(engine, store, "Something else", log, agent).turns[0]
    assert [result.status for result in results(turn)] == statuses
    assert noted == ran


def test_a_broken_stream_runs_none_of_its_calls(engine, store, server):
    server.will([*asks(call("get_weather", {"city": "Delhi"}))[:2], HANG_UP], says("Better."))
    log = ask(engine, store)
    assert (log.turns[0].status, log.turns[0].calls) == ("failed", [])
    assert "broke off" in log.turns[0].last.message
    assert retry(engine, log).answer == "Better."


def test_a_failed_retry_keeps_the_partial_answer_and_each_failure_keeps_its_cause(engine, store, server):
    server.will([*says("Half of it")[:2], HANG_UP], Fails(400, {"error": {"message": "Not today"}}), says("Whole"))
    log = ask(engine, store)
    assert retry(engine, log).answer == "Half of "
    assert retry(engine, log).answer == "Whole"
    broken, refused, answered = (entry.problem for entry in timeline(log, log.turns[0], is_live=False))
    assert ("broke off" in broken, "Not today" in refused, answered) == (True, True, "")


def test_retrying_an_answered_turn_asks_nothing(engine, store, server):
    server.will(says("Hi."))
    assert retry(engine, ask(engine, store)).status == "done"
    assert len(server.received) == 1


@pytest.mark.parametrize(
    ("text", "reason"), [(" \n", "empty"), ("x" * 20_001, "the limit is 20,000")], ids=["empty", "long"]
)
def test_a_refused_question_leaves_nothing_behind(engine, store, text, reason):
    with pytest.raises(Refusal, match=reason):
        engine.turns.ask(store, SHOP, text)
    assert store.recent("playground", 10) == []


def test_a_turn_keeps_the_agent_that_it_ran_under(engine, store, server):
    server.will(says("One."), says("Two."))
    log = ask(engine, store, "Second", ask(engine, store, "First"), CHAT)
    first, second = (log.blob(turn.question.definition) for turn in log.turns)
    assert (first["name"], len(first["tools"]), first["limits"]["model_calls"]) == ("shop", 5, 10)
    assert (second["name"], second["tools"]) == ("chat", [])
