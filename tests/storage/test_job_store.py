import pytest
import sqlalchemy as sa

from tests.scripted_server import fills
from tests.support import extract
from toolglass.extraction.batch import Batch
from toolglass.extraction.forms import REVIEW
from toolglass.refusal import Refusal
from toolglass.storage.job_store import JobStore
from toolglass.storage.tables import metadata


@pytest.fixture
def batch(engine, store, server):
    server.otherwise = fills(pros=["a\0b \ud800"])
    return extract(
        engine, store, REVIEW, {"one.txt": "Good, and quiet", "two\0.csv": "Text\nFine\0 thing indeed\nFair\n"}
    )


def test_records_files_and_corrections_come_back_as_they_were(batch, store):
    batch.correct({1: {"cons": ["x\0"]}})
    again = Batch.open(store, batch.id)
    assert again.records[1].values == {"pros": ["a\0b \ufffd"], "cons": ["x\0"]}
    assert again.stored.original(again.records[1].origin.original) == b"Good, and quiet"


def test_another_visitor_can_neither_read_nor_change_a_batch(batch, engine):
    stranger = engine.store("stranger")
    stored = JobStore(stranger, batch.id, batch.stored.kind)
    assert (Batch.open(stranger, batch.id), stored.changed_records(-1), stored.text(1)) == (None, [], "")
    assert stored.original(batch.records[1].origin.original) is None
    for change in (
        lambda: stored.review({1: lambda _: "{}"}),
        lambda: stored.hold(None),
        lambda: stored.queue("", "done"),
    ):
        with pytest.raises(Refusal):
            change()
    stranger.delete(batch.id)
    assert not batch.refresh()


def test_deleting_a_batch_leaves_nothing_of_it(batch, store):
    store.delete(batch.id)
    tables = [table for table in metadata.sorted_tables if table.name != "preferences"]
    assert [table.name for table in tables if store.read(sa.select(table))] == []
