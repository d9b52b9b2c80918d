"""A large deletion lets others write meanwhile, and is never seen half done."""

from itertools import pairwise

import pytest
import sqlalchemy as sa

from tests.storage.large_batch import add_batch
from toolglass.storage import purge, shares
from toolglass.storage.job_store import abandoned_jobs
from toolglass.storage.kinds import ConversationKind
from toolglass.storage.tables import conversations, files, records, steps


def row_counts(store):
    tables = (conversations, steps, records, files)
    return [store.read(sa.select(sa.func.count()).select_from(table))[0][0] for table in tables]


def test_no_transaction_removes_more_than_a_slice_and_others_keep_their_data(engine, store):
    add_batch(engine.store("other"), 3)
    kept, counts = row_counts(store), []
    add_batch(store, 350)
    sa.event.listen(store.database.engine, "commit", lambda _: counts.append(row_counts(store)))
    store.delete_everything()
    assert row_counts(store) == kept
    drops = [a - b for before, after in pairwise(counts) for a, b in zip(before, after, strict=True)]
    assert max(drops) == purge.SLICE_ROWS


def test_an_interrupted_deletion_shows_nothing_and_is_finished_later(store, monkeypatch):
    batch = add_batch(store, 3, status="queued")
    shares.share(store, batch, 0, 1)
    token = shares.share_of(store, batch, 0).token
    with monkeypatch.context() as patch:
        patch.setattr(purge, "checkpoint", lambda _: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            store.delete(batch)
    assert any(row_counts(store))
    assert store.recent(ConversationKind.EXTRACT, 10) == abandoned_jobs(store.database) == []
    assert shares.find_share(store.database, token) is None
    purge.finish_purges(store.database)
    assert not any(row_counts(store))
