"""A hosted app's storage quotas, on both databases."""

import random

import pytest
import sqlalchemy as sa

from tests.scripted_server import says
from tests.support import ask, extract, make_engine, sheet_agent
from toolglass.agent.presets import CHAT
from toolglass.conversation.export import as_json
from toolglass.conversation.steps import Attachment
from toolglass.extraction.forms import REVIEW
from toolglass.publishing.shares import SharedRun
from toolglass.refusal import Refusal
from toolglass.review.importers.files import import_file
from toolglass.storage.quota import StorageFull
from toolglass.storage.shares import share, share_of
from toolglass.storage.tables import belongings, conversations, remarks, steps
from toolglass.storage.visitor_items import VisitorItems


@pytest.fixture
def engine(tmp_path, server, database_url):
    quotas = {"public_demo": True, "visitor_megabytes": 1, "total_megabytes": 2}
    engine = make_engine(tmp_path, database_url=database_url, OPENAI_BASE_URL=server.address, **quotas)
    yield engine
    engine.close()


def fill(store, size):
    VisitorItems(store, "file").put("filler", {}, random.Random(1).randbytes(size))


def rows(store):
    tables = (conversations, steps, belongings, remarks)
    return [store.read(sa.select(sa.func.count()).select_from(table)) for table in tables]


def test_nothing_is_saved_past_a_visitors_quota_and_deleting_makes_room(engine, store, server):
    server.otherwise = says("Hello")
    log = ask(engine, store, agent=CHAT)
    share(store, log.id, 0, len(log.steps))
    # Files fill what is left, to within a hundred bytes.
    for power in range(19, 4, -1):
        try:
            VisitorItems(store, "file").put(str(power), {}, bytes(2**power))
        except StorageFull:
            continue
    before, text = rows(store), "Many words. " * 100
    attempts = [
        lambda: import_file(store, as_json(log)),
        lambda: ask(engine, store, attachments=[Attachment(name="a.txt", text=text)]),
        lambda: engine.turns.ask_in_fork(log, log.turns[0], CHAT, text),
        lambda: extract(engine, store, REVIEW, text),
        lambda: sheet_agent(engine, store, "a.csv", b"a,b\n1,2"),
        lambda: store.set_form("form", text),
    ]
    for attempt in attempts:
        with pytest.raises(Refusal, match="over the 1 MB that each visitor"):
            attempt()
    with pytest.raises(Refusal, match="owner has no storage left"):
        SharedRun.open(share_of(store, log.id, 0)).add({"text": text})
    assert rows(store) == before
    assert ask(engine, engine.store("other"), agent=CHAT).turns[0].answer == "Hello"
    VisitorItems(store, "file").delete("19")
    assert import_file(store, as_json(log))[0].log.steps == log.steps


def test_new_visitors_cannot_pass_the_quota_for_all(engine):
    first, second, third = map(engine.store, "abc")
    fill(first, 800_000)
    fill(second, 800_000)
    with pytest.raises(Refusal, match="this Toolglass has no storage left"):
        fill(third, 800_000)
    first.delete_everything()
    fill(third, 800_000)
    assert list(VisitorItems(third, "file").all()) == ["filler"]
