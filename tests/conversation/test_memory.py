from dataclasses import replace

import pytest

from tests.scripted_server import Fails, asks, call, says
from tests.support import KEY, ask, finish, make_engine, retry
from toolglass.agent.presets import CHAT
from toolglass.conversation.memory import Policy, remember
from toolglass.conversation.steps import Attachment
from toolglass.refusal import Refusal

TOO_LONG = Fails(400, {"error": {"message": "This model's maximum context length is 4096 tokens"}})


def keeping(*policy):
    return replace(CHAT, memory=Policy(*policy))


def sent(request):
    return [message["content"].strip() for message in request.messages[1:]]


def talk(engine, store, server, count, agent=CHAT, padding=""):
    log = None
    for number in range(count):
        server.will(says(f"A{number}"))
        log = ask(engine, store, f"Q{number}{padding}", log, agent)
    return log


def test_a_conversation_is_remembered_and_kept_apart_from_others(engine, store, server):
    server.will(says("Hello."), says("Elsewhere."), says("Kit."))
    log = ask(engine, store, "Call me Kit", agent=CHAT)
    ask(engine, store, "Another conversation", agent=CHAT)
    ask(engine, store, "Who am I?", log, CHAT)
    assert [message["content"] for message in server.received[1].messages[1:]] == ["Another conversation"]
    assert [message["content"] for message in server.received[2].messages[1:]] == ["Call me Kit", "Hello.", "Who am I?"]


def test_when_room_runs_out_whole_turns_leave_and_the_start_moves_rarely(engine, store, server):
    log = None
    for number in range(20):
        server.will(asks(call("get_weather", {"city": "Delhi"})), says("Hot."))
        log = ask(engine, store, f"Question {number}", log)
    memories = [remember(log.turns[:length], log.turns[length], Policy(), room=1000) for length in range(20)]
    for memory in memories:
        assert memory.messages[0].text == f"Question {memory.forgotten_turns}"
        assert [message.type for message in memory.messages[-4:]] == ["human", "ai", "tool", "ai"]
    assert memories[-1].forgotten_turns > 0
    assert len({memory.forgotten_turns for memory in memories}) <= 6
    assert remember(log.turns[:-1], log.turns[-1], Policy(), room=None).forgotten_turns == 0
    assert remember(log.turns[:-1], log.turns[-1], Policy(), room=1).forgotten_turns == 19


@pytest.mark.parametrize(
    ("policy", "messages"),
    [
        (("recent", 2), ["Q1", "A1", "Q2", "A2", "Now"]),
        (("none",), ["Now"]),
        (("recent", 9), ["Q0", "A0", "Q1", "A1", "Q2", "A2", "Now"]),
    ],
)
def test_a_policy_changes_what_is_sent_and_not_what_is_stored(engine, store, server, policy, messages):
    log = talk(engine, store, server, 3)
    server.will(says("So."), says("Yes."))
    log = ask(engine, store, "Now", log, keeping(*policy))
    assert (sent(server.received[-1]), server.received[-1].messages[0]["content"]) == (messages, CHAT.instructions)
    ask(engine, store, "Again", log, CHAT)
    assert len(sent(server.received[-1])) == 9


def test_a_summary_is_a_step_that_runs_on_and_is_never_taken_for_the_answer(engine, store, server):
    agent = keeping("summary", 1)
    log = talk(engine, store, server, 2, agent)
    server.will(says("Notes one"), says("A2"), says("Notes two"), Fails(500, {}), says("A3"))
    log = ask(engine, store, "Q3", ask(engine, store, "Q2", log, agent), agent)
    assert (log.turns[-1].status, log.turns[-1].answer) == ("failed", "")
    assert retry(engine, log, CHAT).answer == "A3"
    [second_notes] = sent(server.received[4])
    assert [part in second_notes for part in ("Notes one", "Q0", "Q1", "Q2")] == [True, False, True, False]
    summary, _, *recent = sent(server.received[-1])
    assert (summary.endswith("Notes two"), recent) == (True, ["Q2", "A2", "Q3"])
    assert [(step.summarises, step.text) for turn in log.turns for step in turn.summaries] == [
        (1, "Notes one"),
        (2, "Notes two"),
    ]


def test_a_long_past_is_summarised_in_pieces_that_fit(tmp_path, server):
    engine = make_engine(tmp_path, OPENAI_BASE_URL=server.address, OPENAI_API_KEY=KEY, context_tokens=2000)
    store = engine.store("visitor")
    log = talk(engine, store, server, 8, padding=" word" * 300)
    assert (log.turns[-1].model_calls[0].is_context_full, log.turns[1].model_calls[0].is_context_full) == (True, False)
    server.received.clear()
    server.otherwise = says("Notes")
    ask(engine, store, "Now", log, keeping("summary", 1))
    assert all(len(request.body) < 2000 * 4 for request in server.received)
    assert [sum(f"Q{number} ".encode() in request.body for request in server.received) for number in range(8)] == [
        1
    ] * 8
    with pytest.raises(Refusal, match="with its documents, is too long for this model"):
        engine.turns.ask(store, CHAT, "word " * 2000, log, attachments=[Attachment(name="a.txt", text="Short")])
    engine.close()


def test_context_too_long_is_retried_once_with_less_and_the_lesson_is_kept(engine, store, server):
    log = talk(engine, store, server, 8, padding=" word" * 300)
    server.will(TOO_LONG, says("Shorter"), says("Again"), TOO_LONG, TOO_LONG)
    log = ask(engine, store, "Now", log, CHAT)
    refused, accepted = server.received[-2:]
    assert (log.turns[-1].answer, log.turns[-1].model_calls[-1].is_context_full) == ("Shorter", True)
    assert 1 < len(sent(accepted)) <= len(sent(refused)) // 2 + 1
    log = ask(engine, store, "Next", log, CHAT)
    assert sent(server.received[-1])[0] == sent(accepted)[0]
    assert "more text than the model can read" in ask(engine, store, "Last", log, CHAT).turns[-1].last.message
    assert not server.script


def test_asking_again_without_memory_sends_only_the_question_and_leaves_no_trace_in_the_conversation(
    engine, store, server
):
    log = talk(engine, store, server, 2, replace(CHAT, instructions="Be kind.", creativity=0.0))
    server.will(says("Who?"))
    aside = finish(engine.turns.ask_without_memory(log, log.turns[1], CHAT))
    request = server.received[-1]
    assert ([message["content"] for message in request.messages], request.json["temperature"]) == (
        ["Be kind.", "Q1"],
        0,
    )
    assert (aside.turns[0].answer, log.refresh(), len(store.recent("chat", 9))) == ("Who?", False, 1)
    store.delete(log.id)
    assert store.find(aside.id) is None


@pytest.mark.parametrize("policy", [("all",), ("recent", 2), ("summary", 2)])
def test_a_question_that_was_too_long_is_not_remembered_and_pushes_nothing_out(engine, store, server, policy):
    agent = keeping(*policy)
    log = talk(engine, store, server, 2, agent)
    server.otherwise = lambda request: TOO_LONG if len(request.body) > 5000 else says("Fine")
    log = ask(engine, store, "word " * 3000, log, agent)
    assert log.turns[-1].was_too_long
    assert ask(engine, store, "Now", log, agent).turns[-1].answer == "Fine"
    assert sent(server.received[-1]) == ["Q0", "A0", "Q1", "A1", "Now"]


def test_a_summary_that_is_too_long_for_the_provider_shrinks_until_it_fits(engine, store, server):
    log = talk(engine, store, server, 12, keeping("none"), padding=" word" * 300)
    server.otherwise = lambda request: TOO_LONG if len(request.body) > 5000 else says("Fine")
    log = ask(engine, store, "Now", log, keeping("summary", 1))
    assert (log.turns[-1].status, retry(engine, log, CHAT).answer) == ("failed", "Fine")


def test_a_deleted_conversation_gets_no_fork(engine, store, server):
    log = talk(engine, store, server, 2)
    server.otherwise = says("Again")
    forks = [finish(engine.turns.ask_in_fork(log, log.turns[1], CHAT, "Q1")) for _ in range(2)]
    assert [each.listing.title for each in forks] == ["Fork 1: Q0", "Fork 2: Q0"]
    store.delete(log.id)
    with pytest.raises(Refusal, match="no longer exists"):
        engine.turns.ask_in_fork(log, log.turns[1], CHAT, "Q1")
    assert len(store.recent("chat", 9)) == 2
