"""What is deleted is gone from the files and from memory, and nothing else is."""

import sqlite3
import time
from contextlib import closing

import pytest
import sqlalchemy as sa
from alembic import command
from alembic.config import Config

from tests.scripted_server import says
from tests.support import ask, make_engine
from toolglass.models.builtin.calling import TurnPlan
from toolglass.storage.database import MIGRATIONS
from toolglass.storage.retention import DAY_SECONDS, delete_older_than
from toolglass.storage.visitor_items import VisitorItems
from toolglass.tools.custom.custom_tools import checked_design


@pytest.fixture
def database_url():
    return None


def test_deleting_everything_empties_the_caches(engine, store, server):
    server.will(says("Hi"))
    ask(engine, store)
    custom_tools = engine.toolbox(store).custom_tools
    custom_tools.save(checked_design({"kind": "pretend", "name": "A", "description": "B", "replies": [{"reply": "C"}]}))
    custom_tools.tools()
    engine.models.builtin._plans = {1: TurnPlan(waiting=["private_tool"])}
    assert engine.models.client._quirks
    caches = engine.models.client._chat_model, custom_tools.built.get, engine.turns._graphs._graph_for
    assert all(each.cache_info().currsize for each in caches)
    engine.deletion.delete_everything(store)
    assert [each.cache_info().currsize for each in caches] == [0, 0, 0]
    assert (engine.models.builtin._plans, engine.models.client._quirks) == ({}, {})


def test_a_deleted_form_is_in_no_file(store, tmp_path):
    store.set_form("form", "planted words")
    store.set_form("form", None)
    assert not any(b"planted words" in file.read_bytes() for file in tmp_path.glob("toolglass.db*"))


def test_what_was_saved_before_changes_were_timed_counts_as_recent(tmp_path):
    with sa.create_engine(f"sqlite:///{tmp_path}/toolglass.db", poolclass=sa.NullPool).begin() as connection:
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", str(MIGRATIONS))
        command.upgrade(config, "0006")
    with closing(sqlite3.connect(tmp_path / "toolglass.db")) as connection:
        connection.executescript(f"""
            INSERT INTO belongings VALUES ('a', 'agent', 'mine', '1', {time.time() - 99 * DAY_SECONDS}, NULL);
            INSERT INTO forms VALUES ('b', 'mine', '2');
            INSERT INTO preferences VALUES ('c', 'mine', '3');
        """)
    with closing(make_engine(tmp_path)) as engine:
        first, second = engine.store("a"), engine.store("b")
        delete_older_than(first.database, 30, engine.deletion.delete_everything)
        assert (VisitorItems(first, "agent").all(), second.forms()) == ({"mine": 1}, {"mine": "2"})
        assert engine.store("c").preference("mine") == 3
