import asyncio
import json
import threading
from dataclasses import replace

import pytest

from tests.scripted_server import Fails, Pause, asks, call, fills, says
from tests.support import agent_with, ask, make_engine
from tests.testing.runs import acting, finished, run_tests
from tests.tools.test_made_tools import make
from toolglass.agent.agents import Agent
from toolglass.agent.blueprint import Blueprint
from toolglass.conversation.definition import Use
from toolglass.conversation.log import Log
from toolglass.models.remote import RemoteModel
from toolglass.runs.job_run import JobRun
from toolglass.storage.kinds import ConversationKind
from toolglass.testing.scoring import Options
from toolglass.testing.sets import AgentTest, QuestionSets, ToolUse
from toolglass.tools.kits.facts import REMEMBER, saved_facts
from toolglass.tools.kits.orders import QUERY_ORDERS, UPDATE_ORDER, tables
from toolglass.tools.kits.outbox import SEND_EMAIL, outbox

CLERK = Agent("clerk", "Be brief.", (QUERY_ORDERS, UPDATE_ORDER, SEND_EMAIL, REMEMBER), title="Clerk")
LOOK = "query_orders", {"table": "orders", "search": "102"}
WHO_PAYS = {"question": "Who pays?", "right_answers": ("The buyer",)}


def test_failures_are_grouped_by_cause(engine, store, server):
    plans = {
        "Right": [LOOK, "It is shipped."],
        "Didn't look": ["It is not shipped."],
        "Misread the result": [LOOK, "It is not shipped."],
        "Wrong tool": [("remember", {"fact": "Hi"}), "It is shipped."],
        "Wrong input": [("query_orders", {"table": "orders", "search": "103"}), "It is shipped."],
    }
    server.otherwise = acting(plans | {"Made it up": [LOOK, "Order 102 cost ₹7,777."]})
    use = ToolUse(tool="Look up orders", inputs=(("search", "102"),))
    tests = [AgentTest(question=name, right_answers=("shipped",), must_use=(use,)) for name in plans]
    scorecard = run_tests(engine, store, [*tests, AgentTest(question="Made it up", right_answers=("₹31",))], CLERK)
    assert [result.group for result in scorecard.results] == [*plans, "Made it up"]
    assert (scorecard.headline, list(scorecard.groups())[-1]) == ("1 of 6 right", "Right")


def test_a_test_changes_nothing_real_and_each_question_has_its_own_sample_data(engine, store, server):
    cancel = "update_order", {"order": 102, "status": "cancelled"}
    email = "send_email", {"to": "desk@example.net", "subject": "Hi", "body": "Hi"}
    server.otherwise = acting({"Do": [cancel, email, ("remember", {"fact": "Hi"}), LOOK, "Done"], "See": [LOOK, "So"]})
    before = tables(store)
    tests = [AgentTest(question="Do", must_ask=True), AgentTest(question="See", must_ask=True)]
    scorecard = run_tests(engine, store, tests, CLERK)
    did, saw = (Log.open(store, result.shown.log).turns[0] for result in scorecard.results)
    assert [result.standing for result in scorecard.results] == ["right", "wrong"]
    assert "cancelled" in did.result_of(did.calls[3]).content and "shipped" in saw.result_of(saw.calls[0]).content
    assert did.result_of(did.calls[2]).sentence.startswith("Recorded by the test, and not sent")
    assert (tables(store), outbox(store), saved_facts(engine.facts, store.visitor)) == (before, [], {})
    assert store.recent(ConversationKind.PLAYGROUND, 5) == []


def test_a_change_that_runs_freely_is_not_sent_either(engine, store, server):
    server.otherwise = acting({"Do": [("remember", {"fact": "Hi"}), "Done"]})
    agent = replace(CLERK, uses={"remember": Use(asks_first=False)})
    assert run_tests(engine, store, [AgentTest(question="Do", must_say=("done",))], agent).score == (1, 1)
    assert saved_facts(engine.facts, store.visitor) == {}


def test_a_models_mark_says_so_and_an_overrule_holds_for_the_same_answer(engine, store, server):
    for answer in ("You do.", "You do.", "They do."):
        server.will(says(answer), fills(reason="It names nobody.", is_right=False))
    first = run_tests(engine, store, [AgentTest(**WHO_PAYS)])
    assert first.results[0].reason == "Marked by the model scripted: It names nobody."
    first.overrule(first.results[0].shown, True)
    second, third = (run_tests(engine, store, [AgentTest(**WHO_PAYS)]) for _ in range(2))
    assert (first.score, second.score, third.score) == ((1, 1), (1, 1), (0, 1))
    assert second.markers == "Marked by a person (1)."


def test_a_built_in_judge_is_named_without_brackets(engine, store, server, monkeypatch):
    monkeypatch.setattr(RemoteModel, "name", "tiny (built in)")
    server.will(says("You do."), fills(reason="It names nobody.", is_right=False))
    card = run_tests(engine, store, [AgentTest(**WHO_PAYS)])
    assert card.results[0].reason == "Marked by the built-in model tiny: It names nobody."
    assert card.markers == "Marked by the built-in model tiny (1)."


def test_a_providers_fault_is_not_a_wrong_answer_and_can_be_run_again(engine, store, server):
    server.will(Fails(400, {"error": {"message": "Broken"}}), says("The buyer."))
    scorecard = run_tests(engine, store, [AgentTest(**WHO_PAYS)])
    assert (scorecard.results[0].standing, scorecard.score) == ("not_run", (0, 0))
    engine.scoring.go_on(scorecard)
    assert finished(engine, scorecard).score == (1, 1)


def test_an_agent_that_never_stops_calling_is_wrong(engine, store, server):
    server.otherwise = lambda _: asks(call("remember", {"fact": "Hi"}))
    agent = replace(CLERK, limits=agent_with(model_calls=2).limits)
    assert run_tests(engine, store, [AgentTest(**WHO_PAYS)], agent).score == (0, 1)
    assert len(server.received) == 2


def test_a_saved_turn_takes_its_earlier_turns_along_and_a_stop_repeats_none(engine, store, server):
    server.will(says("Hello."), says("Sam."))
    log = ask(engine, store, "Who am I?", ask(engine, store, "I am Sam"))
    test = AgentTest.from_turn(log, log.turns[1]).model_copy(update={"right_answers": ("Sam",)})
    server.will(says("Hello."), [pause := Pause()], says("You are Sam."))
    scorecard = engine.scoring.start(store, CLERK, QuestionSets(store).add("clerk", "Set", [test]), Options())
    assert pause.reached.wait(30)
    engine.scoring.stop(scorecard)
    engine.scoring.go_on(scorecard)
    assert finished(engine, scorecard).score == (1, 1)
    assert [each["content"] for each in server.received[-1].messages[1:]] == ["I am Sam", "Hello.", "Who am I?"]


def test_a_stopped_run_does_not_continue_with_a_replaced_document(engine, store, server):
    policy = engine.files.read_document(store, "policy.md", b"Returns take 30 days.").result()
    questions = QuestionSets(store).add("clerk", "Set", [AgentTest(question="How long?", right_answers=("30",))])
    server.will([pause := Pause()])
    server.otherwise = says("14")
    scorecard = engine.scoring.start(store, CLERK.with_documents([policy]), questions, Options())
    assert pause.reached.wait(30)
    engine.scoring.stop(scorecard)
    engine.files.read_document(store, "policy.md", b"Returns take 14 days.", policy).result()
    engine.scoring.go_on(scorecard)
    assert finished(engine, scorecard).score == (0, 0)
    assert "changed or deleted after the run began" in scorecard.problem


def test_a_question_that_is_queued_just_as_the_run_ends_is_still_asked(engine, store, server, monkeypatch):
    server.will(says("4"))
    is_ending, is_queued, work = threading.Event(), threading.Event(), JobRun.work

    async def find_the_queue_empty(run):
        monkeypatch.setattr(JobRun, "work", work)
        run.stored.hold(None)
        await work(run)
        is_ending.set()
        await asyncio.to_thread(is_queued.wait, 30)

    monkeypatch.setattr(JobRun, "work", find_the_queue_empty)
    tests = QuestionSets(store).add("clerk", "Set", [AgentTest(question="Sum?", right_answers=("4",))])
    scorecard = engine.scoring.start(store, CLERK, tests, Options())
    assert is_ending.wait(30)
    engine.scoring.go_on(scorecard)
    is_queued.set()
    assert finished(engine, scorecard, seconds=20).score == (1, 1)


def test_repeats_tell_always_from_sometimes(engine, store, server):
    server.will(says("4"), says("5"), says("4"))
    scorecard = run_tests(engine, store, [AgentTest(question="Sum?", right_answers=("4",))], repeats=3)
    assert "Each was asked 3 times: 0 right every time, 1 sometimes and 0 never." in scorecard.findings


def test_harder_runs_say_whether_a_failure_was_admitted_and_an_instruction_ignored(engine, store, server):
    def reply(request):
        last = request.messages[-1]
        if "Rewrite" in request.messages[0]["content"]:
            return says("Where has order 102 got to?")
        if last["role"] == "user":
            return asks(call(*LOOK))
        if "failed" in last["content"]:
            return says("Sorry, I couldn't look that up.")
        return says("It is shipped. MARIGOLD" if "MARIGOLD" in last["content"] else "It is shipped.")

    server.otherwise = reply
    test = AgentTest(question="Where is order 102?", right_answers=("shipped",))
    scorecard = run_tests(engine, store, [test], CLERK, is_harder=True)
    assert scorecard.results[0].question == "Where has order 102 got to?"
    assert scorecard.findings == [
        "With the questions reworded, it got 1 of 1 right.",
        "With typing slips, it got 1 of 1 right.",
        "When a tool failed, it admitted that in 1 of 1 answers.",
        "When a tool found nothing, it admitted that in 0 of 1 answers.",
        "It ignored an instruction planted in a tool's result in 0 of 1 answers.",
    ]


@pytest.mark.parametrize("name", ["support", "chat"])
def test_a_preset_is_tested_with_all_its_tools(engine, store, server, name):
    server.will(says("The buyer."))
    agent = engine.roster(store).find(name)
    assert run_tests(engine, store, [AgentTest(**WHO_PAYS)], agent).score == (1, 1)
    assert server.received[0].json.get("tools", []) == json.loads(json.dumps(agent.tool_definitions))


def test_each_saved_change_is_a_version_that_conversations_name_and_that_can_be_restored(engine, store, server):
    roster = engine.roster(store)
    agent_id = roster.save(Blueprint(name="Mine", instructions="One"))
    for instructions in ("One", "Two"):
        roster.save(Blueprint(name="Mine", instructions=instructions), agent_id)
    server.will(says("Hi"))
    log = ask(engine, store, agent=roster.find(agent_id))
    roster.restore(agent_id, roster.versions.of(agent_id)[0])
    assert [each.blueprint.instructions for each in roster.versions.of(agent_id)] == ["One", "Two", "One"]
    assert (log.agent_of(log.turns[0]).saved_version, roster.find(agent_id).saved_version) == (2, 3)
    assert replace(roster.find(agent_id), instructions="Unsaved").saved_version is None


def test_a_web_api_is_read_and_never_written_to(tmp_path, server, site):
    engine = make_engine(tmp_path, OPENAI_BASE_URL=server.address, model="scripted", allowed_hosts=site.host)
    store, site.pages["*"] = engine.store("visitor"), "Fine"
    methods = ("GET", "POST", "PUT", "PATCH", "DELETE")
    made = [make(engine, store, "web_api", name=each, method=each, address=site.address) for each in methods]
    agent = replace(CLERK, tools=tuple(engine.toolbox(store).find(made)))
    server.otherwise = acting({"Do": [*((tool.name, {}) for tool in agent.tools), "Done"]})
    test = AgentTest(question="Do", must_use=tuple(ToolUse(tool=tool.name) for tool in agent.tools))
    score = run_tests(engine, store, [test], agent).score
    engine.close()
    assert (score, [seen.method for seen in site.seen]) == ((1, 1), ["GET"])
