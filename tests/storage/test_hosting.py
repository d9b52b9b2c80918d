"""What a hosted app keeps, on both databases."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import sqlalchemy as sa

from tests.scripted_server import fills, says
from tests.support import ask, extract, sheet_agent
from toolglass.extraction.forms import REVIEW
from toolglass.models.budget import Budget
from toolglass.refusal import Refusal
from toolglass.review.index import briefs_of
from toolglass.review.sharing import SharedRun
from toolglass.storage.retention import DAY_SECONDS, TIMES, delete_older_than
from toolglass.storage.shares import share, share_of
from toolglass.storage.tables import conversations


def test_requests_at_once_cannot_pass_on_the_same_allowance(store):
    budget = Budget(store, for_a_visitor=550, in_all=9999)

    def reserve(_):
        with suppress(Refusal):
            return budget.reserve(100) is None

    with ThreadPoolExecutor(6) as pool:
        assert (sum(map(bool, pool.map(reserve, range(12)))), budget.left) == (5, 50)


def test_a_guests_verdict_reaches_the_owners_list(engine, store, server):
    server.will(says("Hi"))
    log = ask(engine, store)
    share(store, log.id, 0, len(log.steps))
    SharedRun.open(engine.find_share(share_of(store, log.id, 0).token)).add({"verdict": "wrong", "text": "\0"})
    assert [briefs_of(store)[0].verdict for _ in range(2)] == ["wrong"] * 2


def test_retention_deletes_what_is_old_and_all_of_a_visitor_who_has_gone(engine, store, server):
    gone = engine.store("gone")
    server.otherwise = fills(pros=["good"])
    for each in (store, gone):
        ask(engine, each, "Old")
        extract(engine, each, REVIEW, "Good")
        sheet_agent(engine, each, "a.csv", b"a,b\n1,2")
    with store.database.begin() as connection:
        for at in TIMES:
            connection.execute(at.table.update().values({at: time.time() - 31 * DAY_SECONDS}))
    ask(engine, store, "New")
    delete_older_than(store.database, 30)
    assert [title for (title,) in store.read(sa.select(conversations.c.title))] == ["New"]
    assert [len(engine.toolbox(each).workshop.tools()) for each in (store, gone)] == [1, 0]
