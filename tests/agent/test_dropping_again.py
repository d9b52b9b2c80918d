"""Dropping a spreadsheet with the name of one that is already saved."""

import pytest

from tests.support import try_tool
from toolglass.agent.blueprint import Blueprint
from toolglass.conversation.definition import Use

FIRST, NEWER = b"Tea,Cups\nGreen,1\nBlack,2", b"Tea,Cups,Note\nGreen,10,hot\nBlack,20,cold"


@pytest.fixture
def drop(engine, store):
    return lambda data, name="teas.csv", agent=None: engine.files.read_sheets(
        engine.roster(store), name, data, agent
    ).result()


def cups(engine, store, saved):
    [tool] = engine.toolbox(store).find(saved.tool_ids)
    return int(try_tool(engine, store, tool, calculate="sum", column="Cups")[1]["rows"][0][0])


def test_a_newer_version_takes_the_place_of_the_first(engine, store, drop):
    first, newer = drop(FIRST), drop(NEWER)
    assert newer.is_replacement and newer.tool_ids == first.tool_ids and cups(engine, store, first) == 30
    assert not drop(NEWER).is_replacement


@pytest.mark.parametrize(("name", "data"), [("teas.csv", b"Shop,Cups\nNorth,5\nSouth,6"), ("more.csv", NEWER)])
def test_a_file_with_other_columns_or_another_name_is_added(engine, store, drop, name, data):
    first, other = drop(FIRST), drop(data, name)
    assert not other.is_replacement and other.tool_ids != first.tool_ids and cups(engine, store, first) == 3


@pytest.mark.parametrize(("is_dropped_on_it", "total"), [(True, 30), (False, 3)])
def test_a_saved_agents_sheet_is_replaced_only_by_a_drop_on_that_agent(engine, store, drop, is_dropped_on_it, total):
    first = drop(FIRST)
    agent = engine.roster(store).save(Blueprint(name="Teas", instructions="Help.", tools={first.tool_ids[0]: Use()}))
    drop(NEWER, agent=agent if is_dropped_on_it else None)
    assert cups(engine, store, first) == total
