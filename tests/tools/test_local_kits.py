import pytest

from tests.scripted_server import asks, call, says
from tests.support import ask, results, save_file, try_tool
from toolglass.agent.agents import Agent
from toolglass.agent.blueprint import Blueprint
from toolglass.conversation.definition import Use
from toolglass.conversation.requests import rebuild
from toolglass.conversation.timeline import timeline
from toolglass.tools.kits import python
from toolglass.tools.kits.orders import tables
from toolglass.tools.kits.outbox import outbox
from toolglass.tools.kits.summary import SUMMARISE


@pytest.mark.parametrize(
    ("code", "status", "words"),
    [
        ("print('a')\nsum(\n  range(101))", "ok", "a\n5050"),
        ("x = 1", "ok", "printed nothing"),
        (f"open({__file__!r}).read()", "failed", "Permission"),
        ("import socket", "failed", "No module"),
        ("print('so far')\nwhile True: pass", "failed", "so far"),
        ("[0] * 10**10", "failed", "memory limit"),
        ("def f(:", "failed", "Expected"),
    ],
)
def test_python_runs_within_its_sandbox(engine, store, monkeypatch, code, status, words):
    monkeypatch.setattr(python, "SECONDS", 0.5)
    result, _ = try_tool(engine, store, "run_python", code=code)
    assert (result.status, words in result.content) == (status, True)
    assert "Error" not in result.sentence


def test_only_the_visitors_own_files_can_be_read(engine, store):
    save_file(store, "Lease.pdf", "x" * 6000 + "No pets")
    assert try_tool(engine, store, "read_file", name="lease", part=2)[0].content == "Lease.pdf, part 2 of 2\n\nNo pets"
    assert try_tool(engine, store, "read_file", name=__file__)[0].status == "failed"
    other = engine.store("other")
    assert (
        try_tool(engine, other, "read_file", name="Lease.pdf")[0].status,
        try_tool(engine, other, "list_files")[1],
    ) == ("failed", [])


def test_an_agent_reads_its_own_documents_whole_and_no_others(engine, store, server):
    given, _ = (engine.files.read_document(store, name, b"No pets").result() for name in ("lease.txt", "diary.txt"))
    roster = engine.roster(store)
    blueprint = Blueprint(name="Reader", instructions="Read.", tools={"read_file": Use()}, documents=[given.id])
    server.will(asks(call("read_file", {"name": "lease"}), call("read_file", {"name": "diary"})), says("Done"))
    ask(engine, store, agent=roster.find(roster.save(blueprint)))
    lease, diary = (each["content"] for each in server.received[-1].messages[-2:])
    assert ("No pets" in lease, "isn't one of the user's files" in diary) == (True, True)


def test_orders_change_the_stock_for_one_visitor_until_they_are_reset(engine, store):
    def mice(store):
        return try_tool(engine, store, "query_orders", table="inventory", search="wireless mouse")[1][0]["In stock"]

    first = tables(store)
    placed, _ = try_tool(engine, store, "insert_order", customer="Corner Shop", product="mice", quantity=8)
    assert (placed.content, mice(store)) == ("Placed order 106 for Corner Shop: 8 × Wireless Mouse, ₹12,000", 50)
    assert mice(engine.store("other")) == 58
    assert try_tool(engine, store, "update_order", order=106, quantity=100)[0].status == "failed"
    assert try_tool(engine, store, "query_orders", table="orders", search="order 106")[1][0]["Quantity"] == 8
    try_tool(engine, store, "update_order", order=106, status="cancelled")
    assert mice(store) == 58
    assert try_tool(engine, store, "insert_order", customer="A", product="laptop", quantity=1)[0].status == "invalid"
    try_tool(engine, store, "update_stock", product="mouse", in_stock=2)
    assert mice(store) == 2
    try_tool(engine, store, "reset_orders")
    assert tables(store) == first


def test_an_email_goes_only_to_the_outbox(engine, store):
    result, _ = try_tool(engine, store, "send_email", to="a@example.com", subject="Hi", body="There")
    assert "No real email was sent" in result.content
    assert try_tool(engine, store, "send_email", to="Kit", subject="Hi", body="There")[0].status == "invalid"
    assert (outbox(store), outbox(engine.store("other"))) == (
        [{"To": "a@example.com", "Subject": "Hi", "Message": "There"}],
        [],
    )


def test_a_summarys_model_call_is_inside_its_step_and_is_not_the_answer(engine, store, server):
    server.will(asks(call("summarise", {"text": "A long tale"})), says("Short"), says("The answer"))
    log = ask(engine, store, agent=Agent("test", "Be brief.", (SUMMARISE,)))
    [turn] = log.turns
    _, step, _ = timeline(log, turn, is_live=False)
    assert (results(turn)[0].content, turn.answer) == ("Short", "The answer")
    assert rebuild(log, step.model_calls[0].requests[0]) == server.received[1].body
    assert [message["role"] for message in server.received[2].messages] == ["system", "user", "assistant", "tool"]
