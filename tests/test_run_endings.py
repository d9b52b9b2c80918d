"""A page that reads a conversation just as its run ends must still show how it ended."""

import pytest

from components.conversation import live, turns
from tests.scripted_server import Pause, says
from tests.support import ask, finish
from toolglass.agent.presets import CHAT
from toolglass.conversation.log import Log


@pytest.fixture
def held(engine, store, server, monkeypatch):
    """Gives a turn, a page's copy of its running aside, that run, and a function that lets it end."""
    for module in (live, turns):
        monkeypatch.setattr(module, "engine", lambda: engine)
    pause = Pause()
    server.will(says("It is Kit"), [pause, *says("Who knows")])
    log = ask(engine, store, "What is my name?", None, CHAT)
    run = engine.turns.ask_without_memory(log, log.turns[0], CHAT)
    assert pause.reached.wait(10)

    def let_it_end():
        pause.set()
        finish(run)

    return log.turns[0], Log.open(store, run.log.id), run, let_it_end


def test_an_aside_that_ends_after_the_page_read_it_is_not_called_interrupted(held):
    turn, aside, _, let_it_end = held
    let_it_end()
    assert "Who knows" in turns._both_answers(turn, "It is Kit", aside)


def test_a_watch_that_sees_a_run_end_has_its_last_step(held, monkeypatch):
    _, aside, run, let_it_end = held
    follow = aside.follow

    def follow_just_before_the_end(writer):
        follow(writer)
        let_it_end()

    monkeypatch.setattr(aside, "follow", follow_just_before_the_end)
    while live._catch_up(aside, run):
        pass
    assert aside.turns[0].answer == "Who knows"
