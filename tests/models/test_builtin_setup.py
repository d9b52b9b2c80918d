"""The file that this hub serves is no model, so a download that worked ends in "couldn't be loaded"."""

import json
import subprocess
import sys
from subprocess import PIPE

import pytest

from tests.hub import Hub
from tests.support import ask, finish, make_engine, wait_until
from toolglass.agent.presets import CHAT
from toolglass.models.builtin.source import ModelSource
from toolglass.parents import PACKAGE_PARENT
from toolglass.refusal import Refusal


@pytest.fixture
def hub(tmp_path, monkeypatch):
    with Hub() as hub:
        for name, value in hub.settings(tmp_path / "cache").items():
            monkeypatch.setenv(name, value)
        yield hub


@pytest.fixture
def engine(tmp_path, hub, request):
    setting = {"builtin_model": request.param} if hasattr(request, "param") else {}
    engine = make_engine(tmp_path / "home", **setting)
    yield engine
    engine.close()


def failure(engine, store):
    return ask(engine, store, agent=CHAT).turns[0].last.message


def test_stop_pauses_the_download_and_the_next_question_carries_on_from_there(engine, store, hub):
    builtin = engine.models.builtin
    run = engine.turns.ask(store, CHAT, "Hello")
    wait_until(lambda: (progress := builtin.process.progress) and progress.done == hub.first_bytes)
    assert builtin.process.progress.sentence == "Downloading the built-in model: 3.1 of 6.0 MB"
    engine.runner.stop(run.log)
    assert finish(run).turns[0].status == "stopped"
    assert (builtin.source.needs_download, builtin.process.progress) == (True, None)

    hub.go_on.set()
    assert "couldn't be loaded" in failure(engine, store)
    assert hub.starts == [0, hub.first_bytes]
    assert builtin.source.path.read_bytes() == hub.content


def test_a_lost_connection_says_so_and_loses_nothing(engine, store, hub):
    hub.may_finish = False
    hub.go_on.set()
    assert "Check the internet connection" in failure(engine, store)
    hub.may_finish = True
    failure(engine, store)
    assert hub.starts == [0, hub.first_bytes]
    assert engine.models.builtin.source.path.read_bytes() == hub.content


def test_a_damaged_download_is_never_used(engine, store, hub):
    hub.content = bytes(len(hub.content))
    hub.go_on.set()
    assert "arrived damaged" in failure(engine, store)
    assert engine.models.builtin.source.needs_download


def test_opening_a_page_starts_no_download(engine, store, hub):
    engine.runner.submit(engine.models.builtin.warm(CHAT.prompt([]))).result()
    assert hub.starts == []


@pytest.mark.parametrize(
    ("engine", "reason"),
    [
        ("maker/other", "no public model"),
        ("maker/tiny/other.gguf", "has no file"),
        ("models/gone.gguf", "no model file"),
    ],
    indirect=["engine"],
)
def test_a_mistyped_model_name_points_to_the_setting(engine, store, reason):
    message = failure(engine, store)
    assert reason in message
    assert "TOOLGLASS_BUILTIN_MODEL" in message


def test_a_question_that_the_model_cannot_hold_is_refused_before_any_download(engine, store, hub):
    with pytest.raises(Refusal, match="too long for the built-in model"):
        engine.turns.ask(store, CHAT, "1234567890" * 1500)


def test_a_file_that_exists_wins_over_a_repository_of_that_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert ModelSource.named("maker/tiny").repository == "maker/tiny"
    (tmp_path / "maker").mkdir()
    (tmp_path / "maker" / "tiny").touch()
    assert ModelSource.named("maker/tiny") == ModelSource("tiny", tmp_path / "maker" / "tiny")


def test_the_models_process_ends_with_the_app_even_if_a_launcher_started_it(tmp_path):
    command = [sys.executable, "-m", "toolglass.models.builtin.child"]
    with (
        subprocess.Popen([sys.executable, "-c", "import sys; sys.stdin.read()"], stdin=PIPE) as app,
        subprocess.Popen(command, stdin=PIPE, stdout=PIPE, text=True, cwd=PACKAGE_PARENT) as child,
    ):
        try:
            print(json.dumps({"model": str(tmp_path / "gone.gguf"), "app": app.pid}), file=child.stdin, flush=True)
            assert (json.loads(child.stdout.readline()), child.poll()) == ({"stage": "loading"}, None)
            app.stdin.close()
            assert child.wait(20) == 0
        finally:
            child.kill()
