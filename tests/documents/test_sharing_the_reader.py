"""A long file holds up nobody else, says how far it has come, and can be stopped."""

import gc

import psutil
import pytest

from tests.documents.files import scan
from tests.support import wait_until
from toolglass.reading.reader import Lane
from toolglass.refusal import Refusal


@pytest.fixture
def long_scan():
    return scan(500)


def is_alive(worker):
    return psutil.pid_exists(worker.process.pid)


def test_long_files_take_turns_while_short_ones_pass_and_stopping_ends_the_worker(engine, long_scan):
    engine.reader.lanes = (Lane(0.5, 1), Lane(None, 1))
    first = engine.files.read("a.pdf", long_scan, "first")
    wait_until(lambda: first.progress.page_count == 500 and any(each.is_low_priority for each in engine.reader._busy))
    [worker] = engine.reader._busy
    second = engine.files.read("b.pdf", long_scan, "second")
    wait_until(lambda: second.progress.is_waiting)
    engine.reader.lanes[0].seconds = 30
    for visitor in ("first", "third"):
        assert engine.files.read("note.txt", b"Hello", visitor).future.result(30).text == "Hello"
    assert first.progress.in_words.endswith(" of 500")

    first.future.cancel()
    wait_until(lambda: not is_alive(worker) and not second.progress.is_waiting and engine.reader._busy)
    second = None
    gc.collect()
    wait_until(lambda: not engine.reader._busy)


def test_one_visitor_cannot_fill_a_lane(engine, long_scan):
    engine.reader.lanes = (Lane(None, 2),)
    scans = [engine.files.read("a.pdf", long_scan, "first") for _ in range(3)]
    assert engine.files.read("note.txt", b"Hello", "second").future.result(30).text == "Hello"
    assert not any(each.future.done() for each in scans)


def test_a_reader_that_cannot_start_does_not_blame_the_file(engine, tmp_path, monkeypatch):
    with monkeypatch.context() as broken:
        broken.setenv("PYTHONHOME", str(tmp_path))
        with pytest.raises(Refusal, match="couldn't start its file reader"):
            engine.runner.submit(engine.reader.read("note.txt", b"Hello")).result()
    assert engine.runner.submit(engine.reader.read("note.txt", b"Hello")).result().whole_text == "Hello"
