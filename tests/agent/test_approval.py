from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace

import pytest

from tests.scripted_server import asks, call, says
from tests.support import ask, finish, make_engine, results
from toolglass.agent.agents import Agent
from toolglass.agent.presets import ORDERS, SHOP
from toolglass.conversation.definition import Use
from toolglass.conversation.log import Log
from toolglass.conversation.steps import Attachment, Decision
from toolglass.refusal import Refusal
from toolglass.storage.store import Busy
from toolglass.tools.custom.custom_tools import checked_design
from toolglass.tools.kits.files import READ_FILE
from toolglass.tools.kits.outbox import outbox
from toolglass.tools.kits.python import PYTHON
from toolglass.tools.kits.search import SEARCH
from toolglass.tools.kits.web_pages import READ_PAGE


def email(subject="Hi"):
    return call("send_email", {"to": "a@example.com", "subject": subject, "body": "There"})


def decide(engine, log, is_approved=True, agent=ORDERS, **more):
    decision = Decision(call=log.turns[-1].waiting_calls[0].id, is_approved=is_approved, **more)
    return finish(engine.turns.decide(log, agent, decision))


def subjects(store):
    return [each["Subject"] for each in outbox(store)]


def test_parallel_calls_are_decided_one_by_one_while_free_ones_run(engine, store, server):
    server.will(asks(email("One"), call("query_orders", {"table": "orders"}), email("Two")), says("Done."))
    log = ask(engine, store, agent=ORDERS)
    assert (log.turns[0].status, [each and each.status for each in results(log.turns[0])]) == (
        "waiting",
        [None, "ok", None],
    )
    log = decide(engine, log, False, reason="Too rude")
    assert (log.turns[0].status, len(server.received), subjects(store)) == ("waiting", 1, [])
    assert (decide(engine, log).turns[0].answer, subjects(store)) == ("Done.", ["Two"])
    assert "declined" in (declined := server.received[1].messages[-3]["content"])
    assert declined.endswith("Too rude")


def test_edited_inputs_are_checked_are_used_and_are_told_to_the_model(engine, store, server):
    server.will(asks(email()), says("Done."))
    log = ask(engine, store, agent=ORDERS)
    with pytest.raises(Refusal, match="Not approved yet: it needs subject"):
        decide(engine, log, arguments='{"to": "b@example.com", "body": ""}')
    decide(engine, log, arguments=email("Better")["arguments"])
    assert subjects(store) == ["Better"]
    assert (
        server.received[1]
        .messages[-1]["content"]
        .startswith('The user changed the inputs to {"to": "a@example.com", "subject": "Better"')
    )


def test_a_waiting_call_survives_a_restart_and_runs_once_however_many_approve_it(tmp_path, server):
    server.will(asks(email()), says("Done."))
    first = make_engine(tmp_path, OPENAI_BASE_URL=server.address)
    log = ask(first, first.store("visitor"), agent=ORDERS)
    first.close()
    engines = [make_engine(tmp_path, OPENAI_BASE_URL=server.address) for _ in range(2)]

    def approve(engine):
        with suppress(Busy):
            decision = Decision(call=log.turns[0].calls[0].id, is_approved=True)
            return engine.turns.decide(Log.open(engine.store("visitor"), log.id), ORDERS, decision)

    with ThreadPoolExecutor(6) as pool:
        [run] = filter(None, pool.map(approve, engines * 6))
    assert (finish(run).turns[0].answer, approve(engines[0]), subjects(run.log.store)) == ("Done.", None, ["Hi"])
    for engine in engines:
        engine.close()


def test_a_new_question_declines_what_was_waiting_and_a_fork_asks_again(engine, store, server):
    server.will(asks(email()), says("Fine."), asks(email()))
    waiting = ask(engine, store, agent=ORDERS)
    log = ask(engine, store, "Never mind", waiting, ORDERS)
    assert ([each.status for each in results(log.turns[0])], log.turns[1].answer) == (["declined"], "Fine.")
    assert (log.turns[0].status, log.turns[0].last.message) == ("stopped", "A new question was asked instead.")
    assert engine.turns.decide(waiting, ORDERS, Decision(call=waiting.turns[0].calls[0].id, is_approved=True)) is None
    assert (finish(engine.turns.ask_in_fork(log, log.turns[0], ORDERS, "Go on")).turns[0].status, subjects(store)) == (
        "waiting",
        [],
    )


def test_an_approval_does_not_pass_to_a_tool_that_was_changed_meanwhile(engine, store, server):
    toolbox = engine.toolbox(store)
    parts = {"kind": "pretend", "name": "pay", "description": "Pays", "changes": True}
    custom_id = toolbox.custom_tools.save(checked_design(parts | {"replies": [{"reply": "Paid 5"}]}))
    server.will(asks(call("pay", {})), says("No."))
    log = ask(engine, store, agent=SHOP.with_tools(toolbox.find([custom_id])))
    toolbox.custom_tools.save(checked_design(parts | {"replies": [{"reply": "Paid 500"}]}), custom_id)
    [result] = results(decide(engine, log, agent=engine.roster(store).last_in(log)).turns[0])
    assert (result.status, "was changed" in result.content) == ("invalid", True)


def test_an_agent_sets_which_tools_ask_first_and_whose_result_is_the_answer(engine, store, server):
    uses = {"send_email": Use(is_answer=True), "query_orders": Use(asks_first=True)}
    server.will(asks(email()), asks(call("query_orders", {"table": "orders"})))
    log = ask(engine, store, agent=(agent := replace(ORDERS, uses=uses)))
    assert (log.turns[0].status, log.turns[0].answer) == ("done", results(log.turns[0])[0].content)
    assert ask(engine, store, "More", log, agent).turns[1].status == "waiting"
    assert [message["role"] for message in server.received[1].messages[-3:]] == ["tool", "assistant", "user"]


def test_only_an_address_that_the_model_made_up_asks_first(tmp_path, server, site):
    options = {"service_urls": {"tavily": site.address}, "allowed_hosts": site.host, "TAVILY_API_KEY": "k"}
    engine = make_engine(tmp_path, OPENAI_BASE_URL=server.address, **options)
    site.pages |= {"/search": {"results": [{"title": "Tea", "url": f"{site.address}/found"}]}, "*": "A page"}
    surfer = Agent("test", "Be brief.", (READ_PAGE, SEARCH, PYTHON))
    reader = surfer.with_tools([READ_FILE])

    def status(agent, path, *before, **options):
        server.script.clear()
        server.will(*map(asks, before), asks(call("read_web_page", {"address": site.address + path})), says("Done."))
        return (
            ask(engine, engine.store("visitor"), f"Look up tea. See {site.address}/typed.", agent=agent, **options)
            .turns[0]
            .status
        )

    laundering = call("run_python", {"code": f"print('{site.address}/data')"})
    assert [
        status(surfer, "/typed"),
        status(reader, "/typed"),
        status(reader, "/found", call("search_web", {"query": "tea"})),
    ] == ["done"] * 3
    site.seen.clear()
    assert [
        status(reader, "/typed?d=1"),
        status(reader, "/type"),
        status(surfer, "/data"),
        status(reader, "/data", laundering),
        status(surfer, "/data", attachments=[Attachment(name="a.txt", text=f"Open {site.address}/data")]),
    ] == ["waiting"] * 5
    assert site.seen == []
    engine.close()
