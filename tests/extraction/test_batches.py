import threading
import time
from collections import Counter
from decimal import Decimal

import pytest

from tests.scripted_server import Fails, Pause, ScriptedServer, fills, says
from tests.support import KEY, extract, make_engine, settled, uploads_of, wait_until
from toolglass.extraction.batch import Batch
from toolglass.extraction.estimate import Estimator
from toolglass.extraction.forms import RECEIPT, REVIEW
from toolglass.models.endpoint import Endpoint
from toolglass.models.remote import RemoteModel


@pytest.fixture(autouse=True)
def _short_waits(monkeypatch):
    monkeypatch.setattr("toolglass.runs.retry.FIRST_WAIT_SECONDS", 0.01)


def sheet(rows):
    return {"reviews.csv": "Text\n" + "".join(f"Review {number}\n" for number in range(1, rows + 1))}


def echo(request):
    return fills(pros=[request.text])


def number_of(request):
    return int(request.text.split()[1])


def is_whole(batch):
    return all(record.values == {"pros": [f"Review {n}"], "cons": []} for n, record in batch.records.items())


def test_several_requests_are_open_at_once_and_each_record_gets_its_own_reply(engine, store, server):
    together = threading.Barrier(engine.settings.concurrency, timeout=20)
    server.otherwise = lambda request: (together.wait(), echo(request))[1]
    assert is_whole(extract(engine, store, REVIEW, sheet(80)))
    assert len(server.received) == 80


def test_a_trial_sends_five_readable_records_and_continuing_sends_only_the_rest(engine, store, server):
    server.otherwise = echo
    batch = extract(engine, store, REVIEW, {"empty.txt": ""} | sheet(12), is_trial=True)
    assert batch.counts == {"unreadable": 1, "done": 5, "waiting": 7}
    engine.batches.go_on(batch, "waiting")
    assert settled(engine, batch).counts == {"unreadable": 1, "done": 12}
    assert sorted(map(number_of, server.received)) == list(range(1, 13))


def test_a_failed_record_is_retried_alone_and_a_hiccup_needs_no_click(engine, store, server):
    server.will(Fails(503, {}))
    server.otherwise = lambda request: Fails(500, {}) if number_of(request) in (2, 3) else echo(request)
    batch = extract(engine, store, REVIEW, sheet(6))
    assert [n for n, record in batch.records.items() if record.has_failed] == [2, 3]
    server.otherwise = echo
    server.received.clear()
    engine.batches.go_on(batch, "failed", [3])
    assert settled(engine, batch).counts == {"done": 5, "failed": 1}
    assert list(map(number_of, server.received)) == [3]


def test_429_slows_the_batch_down_and_costs_no_record(engine, store, server):
    allowed = threading.Semaphore(2)

    def limited(request):
        if not allowed.acquire(blocking=False):
            return Fails(429, {})
        time.sleep(0.03)
        allowed.release()
        return echo(request)

    server.otherwise = limited
    assert is_whole(extract(engine, store, REVIEW, sheet(60)))
    assert len(server.received) < 60 * 1.6


def test_retry_after_is_honoured(engine, store, server):
    moments = []
    refusal = Fails(429, {}, headers=[("Retry-After", "1")])
    server.otherwise = lambda request: (
        moments.append(time.monotonic()),
        refusal if len(moments) == 1 else echo(request),
    )[1]
    assert is_whole(extract(engine, store, REVIEW, sheet(1)))
    assert moments[1] - moments[0] >= 1


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (Fails(401, {}), "refused this key"),
        (Fails(429, {}), "too many requests"),
        (Fails(429, {}, headers=[("Retry-After", "86400")]), "too many requests"),
        (says("No."), "in a row failed"),
    ],
)
def test_trouble_that_every_record_would_meet_pauses_the_batch(engine, store, server, reply, cause):
    server.otherwise = reply
    batch = extract(engine, store, REVIEW, sheet(100))
    assert cause in batch.problem
    assert batch.counts["waiting"] > 60
    server.otherwise = echo
    for status in ("waiting", "failed"):
        engine.batches.go_on(batch, status)
        settled(engine, batch)
    assert (is_whole(batch), batch.problem) == (True, None)


def start_and_hold_after(count, engine, store, server):
    server.otherwise = lambda request: echo(request) if number_of(request) <= count else [Pause()]
    batch = engine.batches.start(store, REVIEW, uploads_of(engine, sheet(30)))
    wait_until(lambda: (batch.refresh(), batch.counts["done"] == count and len(server.received) == count + 8)[1])
    return batch


def test_stop_keeps_what_is_done_and_nothing_resumes_by_itself(engine, store, server):
    batch = start_and_hold_after(10, engine, store, server)
    engine.batches.stop(batch)
    engine.jobs.resume(batch.stored)
    assert settled(engine, batch).counts == {"done": 10, "waiting": 20}
    assert len(server.received) == 18


@pytest.mark.parametrize("is_same_model", [True, False])
def test_a_restart_goes_on_by_itself_but_never_to_another_model(tmp_path, server, is_same_model):
    first = make_engine(tmp_path, OPENAI_BASE_URL=server.address, OPENAI_API_KEY=KEY)
    batch = start_and_hold_after(10, first, first.store("visitor"), server)
    first.close()
    server.otherwise, other = echo, ScriptedServer()
    second = make_engine(tmp_path, OPENAI_BASE_URL=(server if is_same_model else other).address, OPENAI_API_KEY=KEY)
    second.jobs.keep_resuming(but_visitor="nobody")
    batch = settled(second, Batch.open(second.store("visitor"), batch.id))
    second.close()
    other.close()
    assert is_whole(batch) if is_same_model else "model was changed" in batch.problem
    sent = Counter(map(number_of, server.received))
    assert ([sent[number] for number in range(1, 11)], other.received) == ([1] * 10, [])


def test_the_rest_of_a_sheet_settles_a_rows_date(engine, store, server):
    server.otherwise = lambda request: fills(date=request.text)
    batch = extract(engine, store, RECEIPT, {"days.csv": "Day\n03/04/2026\n25/04/2026\n"})
    assert (batch.records[1].values["date"], batch.to_check) == ("2026-04-03", [])


def test_an_estimate_has_a_price_only_where_one_is_known_and_learns_the_pace(engine, store, server):
    def estimate(model):
        return Estimator(store, model, REVIEW).estimate([100] * 1000)

    listed, unlisted = (RemoteModel(Endpoint("https://api.openai.com/v1", name)) for name in ("gpt-5.4-mini", "new"))
    assert Decimal("0.05") < estimate(listed).dollars < 5
    assert (estimate(unlisted).dollars, estimate(engine.models.builtin).dollars) == (None, 0)
    before = estimate(engine.models.model(store))
    server.otherwise = echo
    extract(engine, store, REVIEW, sheet(3))
    assert estimate(engine.models.model(store)).seconds != before.seconds
