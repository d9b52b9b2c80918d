"""What is deleted is gone from the files and from memory, and nothing else is."""

import sqlite3
import time
from contextlib import closing

import pytest
from langchain_core.messages import HumanMessage

from tests.scripted_server import says
from tests.support import ask, make_engine
from toolglass.agent.graph import _compile
from toolglass.models.chat_model import chat_model
from toolglass.storage.retention import DAY_SECONDS, delete_older_than
from toolglass.storage.visitor_items import VisitorItems
from toolglass.tools.custom.custom_tools import _tool, checked_design


@pytest.fixture
def database_url():
    return None


def test_deleting_everything_empties_the_caches(engine, store, server):
    server.will(says("Hi"))
    ask(engine, store)
    custom_tools = engine.toolbox(store).custom_tools
    custom_tools.save(checked_design({"kind": "pretend", "name": "A", "description": "B", "replies": [{"reply": "C"}]}))
    custom_tools.tools()
    engine.models.builtin._last_choice = ([HumanMessage("Private")], "none")
    engine.delete_everything(store)
    assert [each.cache_info().currsize for each in (chat_model, _tool, _compile)] == [0, 0, 0]
    assert engine.models.builtin._last_choice == ([], "")


def test_a_deleted_form_is_in_no_file(store, tmp_path):
    store.set_form("form", "planted words")
    store.set_form("form", None)
    assert not any(b"planted words" in file.read_bytes() for file in tmp_path.glob("toolglass.db*"))


def test_what_was_saved_before_changes_were_timed_counts_as_recent(tmp_path):
    make_engine(tmp_path).close()
    with closing(sqlite3.connect(tmp_path / "toolglass.db")) as connection:
        connection.executescript(f"""
            ALTER TABLE belongings DROP COLUMN changed_at;
            ALTER TABLE forms DROP COLUMN changed_at;
            ALTER TABLE preferences DROP COLUMN changed_at;
            UPDATE alembic_version SET version_num = '0006';
            INSERT INTO belongings VALUES ('a', 'agent', 'mine', '1', {time.time() - 99 * DAY_SECONDS}, NULL);
            INSERT INTO forms VALUES ('b', 'mine', '2');
            INSERT INTO preferences VALUES ('c', 'mine', '3');
        """)
    with closing(make_engine(tmp_path)) as engine:
        first, second = engine.store("a"), engine.store("b")
        delete_older_than(first.database, 30, engine.delete_everything)
        assert (VisitorItems(first, "agent").all(), second.forms()) == ({"mine": 1}, {"mine": "2"})
        assert engine.store("c").preference("mine") == 3
