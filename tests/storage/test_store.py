import time
from concurrent.futures import ThreadPoolExecutor

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from tests.scripted_server import asks, call, says
from tests.support import ask, free_port, make_engine
from toolglass.conversation.log import Log
from toolglass.refusal import Refusal
from toolglass.storage import tables
from toolglass.storage.leases import LeaseLost, NewSteps
from toolglass.storage.store import Busy


def test_the_migrations_give_the_tables_that_the_code_uses(store):
    with store.database.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), tables.metadata) == []
        if store.database.name == "sqlite":
            assert connection.exec_driver_sql("PRAGMA journal_mode").scalar() == "wal"


def test_awkward_text_and_numbers_survive_a_restart(engine, store, server, database_url):
    arguments = '{"operation": "add", "a": 1e999, "b": NaN, "c": "\\ud800\\u0000"}'
    server.will(asks(call("calculator", arguments)), says("a\x00b 😀"))
    before = ask(engine, store, "nul\x00 and \ud800 and ₹")
    restarted = make_engine(engine.settings.home, database_url=database_url)
    after = Log.open(restarted.store(store.visitor), before.id)
    restarted.close()
    assert after.steps == before.steps
    [turn] = after.turns
    assert (turn.question.text, turn.calls[0].arguments, turn.answer) == ("nul\x00 and � and ₹", arguments, "a\x00b 😀")
    assert all(payload.isascii() for payload in store.payloads(after.id, 0))


def test_a_visitor_reaches_nothing_of_anothers(engine, store, server):
    server.will(says("Private."))
    log = ask(engine, store)
    store.set_preference("model", {"source": "builtin"})
    lease, stranger = store.lease(log.id), engine.store("second-visitor")
    assert Log.open(stranger, log.id) is None
    assert Log.open(stranger, "\x00' OR 1=1") is None
    assert (stranger.recent("playground", 10), stranger.payloads(log.id, 0)) == ([], [])
    assert (stranger.is_running(log.id), stranger.preference("model")) == (False, None)
    with pytest.raises(Refusal, match="no longer exists"):
        stranger.blob(log.id, log.turns[0].question.definition)
    with pytest.raises(Refusal, match="no longer exists"):
        stranger.lease(log.id)
    stranger.request_stop(log.id)
    assert not lease.beat()


def test_of_many_writers_at_once_exactly_one_gets_the_conversation(store):
    conversation = store.create("chat", "Title").id
    with ThreadPoolExecutor(8) as pool:
        attempts = [pool.submit(store.lease, conversation) for _ in range(8)]
    assert sorted(type(attempt.exception()).__name__ for attempt in attempts) == ["Busy"] * 7 + ["NoneType"]


def test_a_dead_run_is_taken_over_and_can_write_no_more(store):
    conversation = store.create("chat", "Title").id
    old = store.lease(conversation)
    with pytest.raises(Busy):
        store.lease(conversation)
    with store.database.begin() as connection:
        connection.execute(tables.runs.update().values(heartbeat=time.time() - 60))
    assert not store.is_running(conversation)
    new = store.lease(conversation)
    with pytest.raises(LeaseLost):
        old.append(NewSteps(conversation, [(0, "halt", "{}")]))
    old.release()
    new.append(NewSteps(conversation, [(0, "halt", "{}")]))
    with pytest.raises(sa.exc.IntegrityError):
        new.append(NewSteps(conversation, [(0, "halt", "{}")]))


def test_data_from_a_newer_toolglass_is_refused_untouched(engine, store, database_url):
    conversation = store.create("chat", "Title").id
    store.lease(conversation).append(NewSteps(conversation, [(0, "question", '{"v": 2}')]))
    with pytest.raises(Refusal, match="newer Toolglass"):
        Log.open(store, conversation)
    with store.database.begin() as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(Refusal, match="newer Toolglass"):
        make_engine(engine.settings.home, database_url=database_url)


def test_a_database_that_cannot_be_opened_names_the_setting_and_not_the_password(tmp_path):
    (tmp_path / "toolglass.db").write_text("This is not a database. " * 100)
    with pytest.raises(Refusal, match="not a database"):
        make_engine(tmp_path)
    with pytest.raises(Refusal, match="TOOLGLASS_HOME"):
        make_engine(tmp_path / "toolglass.db" / "folder")
    for url in ("nonsense hunter2", f"postgresql://me:hunter2@127.0.0.1:{free_port()}/db"):
        with pytest.raises(Refusal, match="TOOLGLASS_DATABASE_URL") as refusal:
            make_engine(tmp_path, database_url=url)
        assert "hunter2" not in str(refusal.value)
