import subprocess
import sys
from collections import Counter

from tests.crashing import ROWS, approve_all, paying_agent
from tests.scripted_server import asks, call, fills, says
from tests.support import ROOT, ask, finish, make_engine, results, settled
from toolglass.conversation.log import Log
from toolglass.extraction.batch import Batch
from toolglass.storage import store as stores

KILLS = 100


def reply(request):
    if "response_format" in request.json:
        return fills(pros=["good"])
    if request.messages[-1]["content"] != "Pay the bills":
        return says("Done.")
    return asks(
        call("pay", {"bill": "gas"}),
        call("calculator", {"operation": "add", "a": 1, "b": 2}),
        call("pay", {"bill": "rent"}),
    )


def test_after_a_kill_at_any_point_everything_goes_on_nothing_is_lost_and_nothing_is_paid_twice(
    tmp_path, server, monkeypatch
):
    server.otherwise = reply
    subprocess.run([sys.executable, "-m", "tests.crashing", tmp_path, server.address, str(KILLS)], cwd=ROOT, check=True)
    server.received.clear()
    monkeypatch.setattr(stores, "STALE_SECONDS", 0)
    engine, agent, seen = make_engine(tmp_path, OPENAI_BASE_URL=server.address), paying_agent(), Counter()

    for store in (engine.store(f"killed{number}") for number in range(KILLS)):
        (file := tmp_path / f"{store.visitor}.notes").touch()
        notes = [line.split() for line in file.read_text().splitlines()]
        for log in (Log.open(store, listing.id) for listing in store.recent("playground", 9)):
            assert len(log.steps) > max((int(seq) for word, seq in notes if word == "committed"), default=-1)
            if log.turns:
                seen[log.turns[0].status] += 1
                log = approve_all(engine, finish(run) if (run := engine.turns.retry(log, agent)) else log, agent)
                assert log.turns[0].answer == "Done."
                seen.update(result.status for result in results(log.turns[0]))
            assert ask(engine, store, "More", log, agent).turns[-1].answer == "Done."
        assert max(Counter(line for line in file.read_text().splitlines() if "paid" in line).values(), default=1) == 1

        for batch in (Batch.open(store, listing.id) for listing in store.recent("extract", 9)):
            seen["batch"] += 1
            engine.batches.go_on(batch, "waiting")
            assert settled(engine, batch).counts["done"] == ROWS
            for number in (number for word, number in notes if word == "finished"):
                assert not any(f"{store.visitor} number {number}".encode() in each.body for each in server.received)
    engine.close()
    assert all(seen[each] for each in ("open", "waiting", "done", "unknown", "batch")), seen
