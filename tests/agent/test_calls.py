import asyncio

import pytest
from langchain_core.tools import tool

from tests.scripted_server import asks, call, says
from tests.support import agent_with, ask, results, retry
from toolglass.conversation.steps import CallStarted

MULTIPLY = {"operation": "multiply", "a": 1847, "b": 23}


def test_a_tool_result_goes_back_to_the_model_under_the_providers_id(engine, store, server):
    server.will(asks(call("calculator", MULTIPLY, id="call_abc")), says("It is 42,481."))
    log = ask(engine, store)
    assert [step.kind for step in log.steps] == ["question", "model_call", "call_started", "tool_result", "model_call"]
    assert server.received[1].messages[-1] == {"role": "tool", "tool_call_id": "call_abc", "content": "42481"}
    assert results(log.turns[0])[0].sentence == "Multiplied 1,847 by 23: 42,481"
    assert (log.turns[0].status, log.turns[0].answer) == ("done", "It is 42,481.")


@pytest.mark.parametrize(
    ("name", "arguments", "finish", "reason"),
    [
        ("calculator", '{"operation":"add","a":1,"b":12', "length", "cut off"),
        ("get_datetime", "", "length", "cut off"),
        ("calculator", '{"operation":"add","a":1,"b":12', "tool_calls", "not valid JSON"),
        ("calculator", "{'operation': 'add'}", "tool_calls", "not valid JSON"),
        ("calculator", "[1, 2]", "tool_calls", "not a JSON object"),
        ("calculator", '{"operation":"add","a":NaN,"b":1}', "tool_calls", "NaN is not a number"),
        ("calculator", '{"operation":"add","a":1,"a":2,"b":1}', "tool_calls", "given twice"),
        ("calculator", '{"operation":"add","a":1e99999999999999999999,"b":1}', "tool_calls", "too large"),
        ("calculator", '{"a":' + "[" * 5000 + "]" * 5000 + "}", "tool_calls", "nested too deeply"),
        ("calculator", {"operation": "add", "a": "12", "b": 1}, "tool_calls", '“a” must be a number, not "12"'),
        ("calculator", {"operation": "add", "a": True, "b": 1}, "tool_calls", "“a” must be a number, not true"),
        ("calculator", {"operation": "power", "a": 2, "b": 1}, "tool_calls", 'must be one of "add"'),
        ("calculator", {"operation": "add", "a": 1}, "tool_calls", "it needs b"),
        ("calculator", {"operation": "add", "a": 1, "b": 2, "c": 3}, "tool_calls", "it has no input c"),
        ("get_datetime", {"runtime": "mine"}, "tool_calls", "it has no input runtime"),
        ("count_characters", {"text": 5}, "tool_calls", "“text” must be text, not 5"),
        ("launch rocket!", {}, "tool_calls", "there is no tool “launch rocket!”"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_bad_arguments_never_run_and_the_model_may_try_again(engine, store, server, name, arguments, finish, reason):
    bad = call(name, arguments)
    server.will(asks(bad, finish=finish), asks(call("calculator", MULTIPLY)), says("Done."))
    [turn] = ask(engine, store).turns
    assert [result.status for result in results(turn)] == ["invalid", "ok"]
    assert not turn.has_started(turn.calls[0])
    assert turn.calls[0].arguments == bad["arguments"]
    assert reason in server.received[1].messages[-1]["content"]
    assert turn.status == "done"


def test_a_cut_off_call_does_not_hold_back_the_whole_one_before_it(engine, store, server):
    server.will(asks(call("calculator", MULTIPLY), call("get_weather", '{"city": "Del'), finish="length"), says("Ok."))
    assert [result.status for result in results(ask(engine, store).turns[0])] == ["ok", "invalid"]


def test_tools_that_raise_or_time_out_fail_alone_and_the_turn_goes_on(engine, store, server):
    @tool
    async def broken() -> str:
        """Raises."""
        raise RuntimeError("secret detail")

    @tool
    async def slow() -> str:
        """Never ends."""
        await asyncio.Event().wait()

    @tool
    async def fine() -> str:
        """Works."""
        return "fine"

    server.will(asks(call("broken", {}), call("slow", {}), call("fine", {})), says("One of three."))
    [turn] = ask(engine, store, agent=agent_with(broken, slow, fine, timeout=0.5)).turns
    assert [(result.status, result.content) for result in results(turn)] == [
        ("failed", "Broken failed with an unexpected error (RuntimeError)."),
        ("failed", "Slow failed: it gave no result within 0.5 seconds."),
        ("ok", "fine"),
    ]
    assert turn.answer == "One of three."


def test_parallel_calls_run_together_and_keep_their_own_results_even_under_one_id(engine, store, server):
    everyone = asyncio.Barrier(3)

    @tool
    async def echo(word: str) -> str:
        """Answers only when all three calls are running."""
        await everyone.wait()
        return word

    words = ["one", "two", "three"]
    server.will(asks(*(call("echo", {"word": word}, id="same") for word in words)), says("Done."))
    ask(engine, store, agent=agent_with(echo, timeout=10))
    *_, request, first, second, third = server.received[1].messages
    assert [message["content"] for message in (first, second, third)] == words
    assert [each["id"] for each in request["tool_calls"]] == [each["tool_call_id"] for each in (first, second, third)]


def test_the_start_of_a_call_is_committed_before_the_tool_runs(engine, store, server):
    @tool
    async def look() -> str:
        """Reads the database."""
        return store.payloads(store.recent("playground", 1)[0].id, 0)[-1]

    server.will(asks(call("look", {})), says("Done."))
    assert '"kind":"call_started"' in results(ask(engine, store, agent=agent_with(look)).turns[0])[0].content


def test_a_model_that_never_answers_is_ended_politely_after_ten_calls(engine, store, server):
    server.will(*(asks(call("calculator", MULTIPLY)) for _ in range(10)))
    log = ask(engine, store)
    [turn] = log.turns
    assert (turn.status, len(server.received), turn.unresolved_calls) == ("failed", 10, [])
    assert "no answer after 10 model calls" in turn.last.message

    server.will(says("At last."))
    assert retry(engine, log).answer == "At last."


def test_calls_past_the_limit_of_a_reply_are_answered_but_not_run(engine, store, server):
    server.will(asks(*(call("calculator", MULTIPLY) for _ in range(10))), says("Done."))
    log = ask(engine, store)
    assert [result.status for result in results(log.turns[0])] == ["ok"] * 8 + ["invalid"] * 2
    assert sum(isinstance(step, CallStarted) for step in log.steps) == 8
    assert "up to 8 calls" in server.received[1].messages[-1]["content"]


def test_a_long_result_is_shortened_and_says_so_and_a_huge_artifact_fails(engine, store, server):
    @tool(response_format="content_and_artifact")
    async def big(size: int) -> tuple[str, list]:
        """Returns a lot."""
        return "x" * 9000, [{"cell": "y" * size, "odd": float("nan")}]

    server.will(asks(call("big", {"size": 1}), call("big", {"size": 6_000_000})), says("Done."))
    log = ask(engine, store, agent=agent_with(big))
    long, huge = results(log.turns[0])
    assert long.content == "x" * 8000 + "\n[Shortened: these are the first 8,000 of 9,000 characters.]"
    assert log.blob(long.artifact) == [{"cell": "y", "odd": "NaN"}]
    assert (huge.status, huge.artifact) == ("failed", None)
    assert "over 5 MB" in huge.content
