import sqlite3
from contextlib import closing
from pathlib import Path

from tests.scripted_server import says
from tests.support import ask, make_engine, results
from toolglass.conversation.log import Log
from toolglass.conversation.requests import is_exact, rebuild
from toolglass.extraction.batch import Batch


def test_format_1_opens_whole_and_can_be_continued(tmp_path, server):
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
