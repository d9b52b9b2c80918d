"""What people saved with an earlier Toolglass still opens, and means the same.

Commit cc10267 wrote everything in `release_cc10267/`, with a scripted model: a dump of its database, its schema on
PostgreSQL, and its exports. `shown.json` is what that commit read back through `saved_content.py`, and what it sent to
the model when the work went on. These files stand for people's data, so never change them to make a test pass.
"""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
import sqlalchemy as sa

from tests.scripted_server import asks, call, fills, says
from tests.storage import saved_content
from tests.support import KEY, ask, finish, make_engine, results, retry, settled
from toolglass.agent.agent_files import import_agent
from toolglass.conversation.log import Log
from toolglass.conversation.requests import is_exact, rebuild
from toolglass.conversation.steps import ApprovalAsked, Decision
from toolglass.extraction.batch import Batch
from toolglass.extraction.form import Form
from toolglass.publishing.shares import SharedRun
from toolglass.review.importers.files import import_file
from toolglass.review.index import briefs_of
from toolglass.review.story import story_of
from toolglass.sheets.dataset import Layout
from toolglass.storage.spending import tokens_used

RELEASE = Path(__file__).with_name("release_cc10267")
SHOWN = json.loads((RELEASE / "shown.json").read_bytes())
IDS, SAVED = SHOWN["ids"], SHOWN["visitors"]["visitor"]


@pytest.fixture
def engine(tmp_path, server, database_url):
    """Today's engine, started on the release's database."""
    with closing(sqlite3.connect(tmp_path / "toolglass.db")) as connection:
        connection.executescript(f"PRAGMA synchronous = OFF; {(RELEASE / 'database.sql').read_text('utf-8')}")
        # A batch goes on by itself only at the address where it began, and the scripted server's port differs.
        connection.execute("UPDATE batches SET model = replace(model, ?, ?)", (SHOWN["address"], server.address))
        connection.commit()
    if database_url:
        copy_to_postgresql(tmp_path / "toolglass.db", database_url)
    model = {"OPENAI_BASE_URL": server.address, "OPENAI_API_KEY": KEY, "model": "scripted"}
    engine = make_engine(tmp_path, database_url=database_url, TAVILY_API_KEY="unused", **model)
    yield engine
    engine.close()


@pytest.fixture
def store(engine):
    return engine.store("visitor")


def copy_to_postgresql(file, url):
    source = sa.create_engine(f"sqlite:///{file}", poolclass=sa.NullPool)
    target = sa.create_engine(sa.make_url(url).set(drivername="postgresql+psycopg"), poolclass=sa.NullPool)
    with source.connect() as reading, target.begin() as writing:
        writing.exec_driver_sql((RELEASE / "postgresql_schema.sql").read_text("utf-8"))
        (schema := sa.MetaData()).reflect(reading)
        for table in schema.sorted_tables:
            writing.execute(table.insert(), [row._asdict() for row in reading.execute(table.select())])


def opened(engine, name):
    """A conversation, and the agent that it goes on with."""
    log = Log.open(store := engine.store("visitor"), IDS[name])
    return log, engine.roster(store).last_in(log)


def test_everything_that_was_saved_reads_as_it_did_in_the_release(engine, store):
    for visitor, shown in SHOWN["visitors"].items():
        today = saved_content.everything(engine, visitor)
        for part in shown:
            assert today[part] == shown[part], f"{visitor}: {part}"

    # Accounts' ids are made from the salt.
    assert engine.salt == SHOWN["salt"]
    assert list(tokens_used(store, SHOWN["spending"]["day"])) == SHOWN["spending"]["tokens"]
    for words, found in SHOWN["searches"].items():
        assert sorted(each.id for each in store.recent("chat", 99, words)) == found
    for name, number in SHOWN["fork_numbers"].items():
        log, _ = opened(engine, name)
        assert str(number) in story_of(log, log.turns[-1]).fork
    log, _ = opened(engine, "no fork")
    assert not story_of(log, log.turns[-1]).fork

    assert sorted(map(saved_content.brief, briefs_of(store))) == SHOWN["runs"]
    share = SHOWN["share"]
    page = SharedRun.open(engine.find_share(share["token"])).page({})
    page = page.replace("<mark>", "").replace("</mark>", "")
    assert [words for words in share["has"] + share["lacks"] if words in page] == share["has"]


def with_numbered_ids(messages):
    text = json.dumps(messages, sort_keys=True)
    for number, each in enumerate(each for message in messages for each in message.get("tool_calls", ())):
        text = text.replace(json.dumps(each["id"]), f'"#{number}"')
    return json.loads(text)


def test_conversations_go_on_as_they_would_have_in_the_release(engine, store, server):
    server.otherwise = says("Going on.")
    for name, shown in SHOWN["follow_ups"].items():
        log, agent = opened(engine, name)
        assert saved_content.agent(agent) == shown["agent"], name
        log = ask(engine, store, "And now?", log, agent)
        assert log.turns[-1].answer == "Going on.", name
        # Reasoning and calls' ids go back only to the host that wrote them, and the scripted server's port differs.
        messages = [{key: each[key] for key in each if key != "reasoning_content"} for each in shown["messages"]]
        assert with_numbered_ids(server.received[-1].messages) == with_numbered_ids(messages), name
        assert rebuild(log, log.turns[-1].model_calls[-1].requests[-1]) == server.received[-1].body
    for name in ("failed", "stopped", "interrupted"):
        assert retry(engine, *opened(engine, name)).answer == "Going on."

    log, agent = opened(engine, "waiting")
    for waiting in log.turns[0].waiting_calls:
        log = finish(engine.turns.decide(log, agent, Decision(call=waiting.id, is_approved=True)))
    outcome = saved_content.outcome(log.turns[0])
    # A sheet's result now also accounts for the row that was left out.
    outcome[3][1], omissions = outcome[3][1].split("\n")
    assert (outcome, omissions) == (SHOWN["approved"], "Left out: 1 hand-picked row.")

    # This agent asks before it reads any page, but only an address that no search found is called made up.
    addresses = ("https://tea.example/green", "https://tea.example/other")
    server.will(asks(*(call("read_web_page", {"address": address}) for address in addresses)))
    turn = ask(engine, store, "Read it", *opened(engine, "search")).turns[-1]
    assert ["made" in turn.step_for(each, ApprovalAsked).reason for each in turn.calls] == [False, True]


def test_the_sheet_answers_as_it_did_and_batches_go_on(engine, store, server):
    sheet = SHOWN["sheet"]["tool"]
    for inputs, rows in SHOWN["sheet"]["answers"]:
        assert saved_content.sheet_answer(engine, store, sheet, inputs) == rows
    # Undoing the corrections reads the saved workbook again, and brings back the row that was left out.
    engine.runner.submit(engine.toolbox(store).custom_tools.lay_out(sheet, Layout())).result()
    assert saved_content.sheet_answer(engine, store, sheet, {"calculate": "sum", "column": "Amount"}) == [["934.50"]]

    server.otherwise = lambda request: fills(count=int(request.text.split()[-1]))
    trial, queued = Batch.open(store, IDS["trial"]), Batch.open(store, IDS["queued"])
    engine.batches.go_on(trial, "waiting")
    engine.jobs.resume(queued.stored)
    records = [record for batch in (trial, queued) for record in settled(engine, batch).records.values()]
    assert [int(record.values["count"]) for record in records] == [11, 12, 13, 14, 15, 16, 8]
    assert len(server.received) == 2

    bills = Batch.open(store, IDS["bills"])
    bills.undo(3, "total")
    assert bills.records[3].values["total"] == "9.00"


def test_exported_agents_forms_and_runs_open_whole(tmp_path):
    with closing(make_engine(tmp_path)) as engine:
        roster = engine.roster(store := engine.store("visitor"))
        agent = roster.find(import_agent(roster, (RELEASE / "agent.json").read_bytes())[0])
        assert saved_content.agent(agent) == SHOWN["agent_file"]["agent"]
        assert saved_content.custom_tools(engine, store) == SHOWN["agent_file"]["tools"]

        form = Form.from_json((RELEASE / "form.json").read_text("utf-8"))
        assert [saved_content.form(form)] == list(SAVED["forms"].values())

        runs = {"tools": "tools", "decided": "decided", "chat": "chat", "what_if": "what-if inputs"}
        for file, name in runs.items():
            log = import_file(store, (RELEASE / f"run_{file}.json").read_bytes())[0].log
            assert saved_content.transcript(log) == SAVED["conversations"][IDS[name]]["turns"], name


def test_a_database_of_the_first_revision_opens_whole_and_can_be_continued(tmp_path, server):
    with closing(sqlite3.connect(tmp_path / "toolglass.db")) as connection:
        connection.executescript(Path(__file__).with_name("format_1.sql").read_text("utf-8"))
    engine = make_engine(tmp_path, OPENAI_BASE_URL=server.address)
    store = engine.store("visitor")
    log = Log.open(store, store.recent("playground", 1)[0].id)
    batch = Batch.open(store, store.recent("extract", 1)[0].id)

    assert [each.id for each in store.recent("playground", 9, "ONE, ₹35,000")] == [log.id]
    answered, broken = log.turns
    assert (answered.answer, answered.model_calls[0].reasoning) == ("One, at ₹35,000.", "Look it up.")
    assert [result.status for result in results(answered)] == ["ok", "invalid"]
    assert log.blob(results(answered)[0].artifact)[0]["Product"] == "Budget Laptop Z"
    assert (broken.status, broken.answer) == ("failed", "Half")
    requests = [request for turn in log.turns for step in turn.model_calls for request in step.requests]
    assert [is_exact(request, rebuild(log, request)) for request in requests] == [True] * 3
    [record] = batch.records.values()
    assert (batch.form.name, record.values["total"], record.outcome.findings["total"].standing) == (
        "receipt",
        "6.50",
        "found",
    )
    assert "Nowhere" in record.outcome.findings["address"].flags[0]
    steps = Log.open(store, record.log).turns[0]
    assert (batch.stored.text(1), len(steps.model_calls)) == (steps.question.text, 1)
    assert engine.models.choice(store).source == "builtin"

    engine.models.choose(store, "server")
    server.will(says("Still here."))
    assert ask(engine, store, "Go on", log).turns[2].answer == "Still here."
    engine.close()
