"""What a hosted app keeps, on both databases."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import sqlalchemy as sa

from tests.scripted_server import Pause, asks, call, fills, says
from tests.support import KEY, ask, extract, finish, make_engine, sheet_agent, wait_until
from toolglass.agent.presets import CHAT, ORDERS
from toolglass.extraction.forms import REVIEW
from toolglass.models.budget import Budget
from toolglass.models.endpoint import Endpoint
from toolglass.publishing.demos import Demos
from toolglass.publishing.feedback import LinkFeedback
from toolglass.publishing.guests import Guest
from toolglass.publishing.shares import SharedRun
from toolglass.refusal import Refusal
from toolglass.review.index import briefs_of
from toolglass.storage.agent_links import conversations_with_undecided_calls
from toolglass.storage.remarks import Remark, Remarks
from toolglass.storage.retention import DAY_SECONDS, TIMES, delete_older_than
from toolglass.storage.shares import share, share_of
from toolglass.storage.spending import tokens_used
from toolglass.storage.tables import conversations
from toolglass.storage.visitor_items import VisitorItems


def let_a_month_pass(store):
    with store.database.begin() as connection:
        for at in TIMES:
            connection.execute(at.table.update().values({at: time.time() - 31 * DAY_SECONDS}))


def test_requests_at_once_cannot_pass_on_the_same_allowance(store):
    budget = Budget(store, for_a_visitor=550, in_all=9999)

    def reserve(_):
        with suppress(Refusal):
            return budget.reserve(100)

    with ThreadPoolExecutor(6) as pool:
        assert (sum(map(bool, pool.map(reserve, range(12)))), budget.left) == (5, 50)


def test_a_guests_verdict_reaches_the_owners_list(engine, store, server):
    server.will(says("Hi"))
    log = ask(engine, store)
    share(store, log.id, 0, len(log.steps))
    SharedRun.open(engine.find_share(share_of(store, log.id, 0).token)).add({"verdict": "wrong", "text": "\0"})
    assert [next(briefs_of(store)).guests_verdicts for _ in range(2)] == [("wrong",)] * 2


def test_a_published_agents_guest_is_stored_counted_and_deleted(engine, store, server):
    link = engine.links.publish(store, ORDERS)
    guest = Guest(engine.find_link(link.token), "a browser")
    server.will(asks(call("reset_orders", {})), says("Done"))
    log = engine.guests.ask(guest, "Start \0 again")
    wait_until(lambda: not engine.runner.is_running(log))
    assert conversations_with_undecided_calls(store) == [log.listing]
    log = guest.conversation()
    engine.guests.decide(log, log.turns[-1].waiting_calls[0].id, True)
    wait_until(lambda: not engine.runner.is_running(log))
    engine.guests.give_feedback(guest, log, "0", {"verdict": "right", "text": "\0"})
    assert (conversations_with_undecided_calls(store), engine.find_link(link.token).tokens_used) == ([], 96)
    assert [each.verdict for each in LinkFeedback.of(link).given] == ["right"]
    link.delete()
    assert (engine.find_link(link.token), store.find(log.id)) == (None, None)


def test_retention_deletes_what_is_old_and_all_of_a_visitor_who_has_gone(engine, store, server):
    gone = engine.store("gone")
    server.otherwise = fills(pros=["good"])
    for each in (store, gone):
        ask(engine, each, "Old")
        extract(engine, each, REVIEW, "Good")
        sheet_agent(engine, each, "a.csv", b"a,b\n1,2")
    let_a_month_pass(store)
    ask(engine, store, "New")
    delete_older_than(store.database, 30, engine.deletion.delete_everything)
    assert [title for (title,) in store.read(sa.select(conversations.c.title))] == ["New"]
    assert [len(engine.toolbox(each).custom_tools.tools()) for each in (store, gone)] == [1, 0]


def test_retention_counts_a_new_comment_or_verdict_as_activity(engine, store, server):
    server.otherwise = says("Hello")
    judged, forgotten = ask(engine, store, "Judged"), ask(engine, store, "Forgotten")
    Remarks(store).add(forgotten.id, 0, Remark("Long ago", at=1))
    let_a_month_pass(store)
    Remarks(store).add(judged.id, 0, Remark("", "right", name="Guest"))
    delete_older_than(store.database, 30, engine.deletion.delete_everything)
    assert [title for (title,) in store.read(sa.select(conversations.c.title))] == ["Judged"]


def test_retention_spares_the_runs_of_a_demo_that_was_changed_lately(engine, store, server):
    server.otherwise = says("Hello")
    shown, forgotten, demos = ask(engine, store, "Shown"), ask(engine, store, "Forgotten"), Demos(store)
    demos.add(demos.create().id, f"{forgotten.id}-0")
    let_a_month_pass(store)
    demos.add(demos.create().id, f"{shown.id}-0")
    delete_older_than(store.database, 30, engine.deletion.delete_everything)
    assert [title for (title,) in store.read(sa.select(conversations.c.title))] == ["Shown"]


def test_retention_spares_a_visitor_who_only_changed_a_belonging_or_a_form(engine, store):
    visitors = edits, changes, saves_a_form, _ = [engine.store(name) for name in "abcd"]
    for each in visitors:
        VisitorItems(each, "agent").put("first", [])
        VisitorItems(each, "agent").put("second", [])
        each.set_form("form", "{}")
    let_a_month_pass(store)
    VisitorItems(edits, "agent").put("first", [1])
    VisitorItems(changes, "agent").change("first", [], list.clear)
    saves_a_form.set_form("form", "{}")
    delete_older_than(store.database, 30, engine.deletion.delete_everything)
    assert [list(VisitorItems(each, "agent").all()) for each in visitors] == [["first", "second"]] * 3 + [[]]


def test_retention_forgets_a_visitor_who_only_entered_a_key_but_keeps_the_accounts_salt(engine, store, server):
    salt, newcomer = engine.salt, engine.store("newcomer")
    engine.models.connect(store, Endpoint(server.address, "scripted", KEY))
    let_a_month_pass(store)
    engine.models.connect(newcomer, Endpoint(server.address, "scripted", KEY))
    delete_older_than(store.database, 30, engine.deletion.delete_everything)
    assert [engine.models.holds_key(each, server.address) for each in (store, newcomer)] == [False, True]
    assert (store.preference("model"), engine.salt) == (None, salt)


def test_a_request_that_ends_after_midnight_counts_for_the_day_it_began(store, monkeypatch):
    monkeypatch.setattr("toolglass.models.budget._today", lambda: "2030-01-01")
    settle = Budget(store, for_a_visitor=550, in_all=9999).reserve(500)
    monkeypatch.setattr("toolglass.models.budget._today", lambda: "2030-01-02")
    settle(120)
    assert [tokens_used(store, day) for day in ("2030-01-01", "2030-01-02")] == [(120, 120), (0, 0)]


def test_a_run_on_a_budget_outwaits_a_restart_of_the_database(tmp_path, server, postgresql):
    hosted = {"database_url": postgresql.new_database(), "public_demo": True, "OPENAI_BASE_URL": server.address}
    with closing(make_engine(tmp_path, **hosted)) as engine:
        server.will([pause := Pause(), *says("Whole.")])
        run = engine.turns.ask(store := engine.store("visitor"), CHAT, "Hi")
        assert pause.reached.wait(10)
        postgresql.stop()
        pause.set()
        time.sleep(0.5)
        postgresql.start()
        assert (finish(run).turns[0].status, engine.models.budget(store).left) == ("done", 200_000 - 48)
