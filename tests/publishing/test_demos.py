import pytest

from tests.scripted_server import asks, call, says
from tests.support import ask
from toolglass.publishing.demos import Demos
from toolglass.refusal import Refusal
from toolglass.review.index import run_id
from toolglass.review.replay import replay_of


def demo_of(store, *runs):
    demos = Demos(store)
    demo = demos.create().id
    for run in runs:
        demos.add(demo, run)
    return demo


def replay(store, demo):
    return (demos := Demos(store)).replay(demos.find(demo))


def played(store, demo):
    return [(each.story.title, each.line) for each in replay(store, demo).runs]


def test_runs_play_once_each_in_their_order_with_their_lines(engine, store, server):
    server.otherwise = says("Hello")
    first, second = (run_id(ask(engine, store, text).id, 0) for text in ("First", "Second"))
    demo, demos = demo_of(store, first, second, first, "2-approval-0"), Demos(store)
    demos.set_line(demo, second, " Watch\0this ")
    for _ in range(2):
        demos.move(demo, second, -1)
    demos.move(demo, first, 1)
    assert played(store, demo) == [
        ("Second", "Watch this"),
        ("Order 2 wireless mice for Harbour Cafe", ""),
        ("First", ""),
    ]
    demos.remove(demo, "2-approval-0")
    assert played(store, demo) == [("Second", "Watch this"), ("First", "")]


def test_the_file_has_no_question_that_was_not_chosen(engine, store, server):
    server.will(
        asks(call("get_weather", {"city": "Delhi"})), says("Quokka"), says("Delhi is at 38 °C."), says("Quokka")
    )
    log = None
    for question in ("Quokka?", "And again?", "Quokka!"):
        log = ask(engine, store, question, log)
    file = replay(store, demo_of(store, run_id(log.id, log.turns[1].seq))).file()
    assert ("Quokka" in file, "And again?" in file, "Asked after 1 earlier question." in file) == (False, True, True)


def test_a_deleted_run_is_left_out_and_its_line_is_kept(engine, store, server):
    server.otherwise = says("Hello")
    kept, deleted = ask(engine, store, "Kept"), ask(engine, store, "Deleted")
    demo = demo_of(store, run_id(deleted.id, 0), run_id(kept.id, 0))
    Demos(store).set_line(demo, run_id(deleted.id, 0), "My line")
    assert [each.id for each in Demos(store).playing(deleted.id)] == [demo]
    store.delete(deleted.id)
    [stored] = Demos(store).all()
    assert (played(store, demo), Demos(store).deleted_runs(stored)) == ([("Kept", "")], 1)
    assert stored.runs[0].line == "My line"
    store.delete(kept.id)
    with pytest.raises(Refusal, match="have been deleted"):
        replay(store, demo)


def test_a_demo_belongs_to_its_visitor_and_goes_with_their_data(engine, store, server):
    server.otherwise = says("Hello")
    run, other = run_id(ask(engine, store).id, 0), engine.store("another")
    demo = demo_of(store, run)
    with pytest.raises(Refusal, match="isn't here"):
        Demos(other).rename(demo, "Mine")
    assert (Demos(other).find(demo), Demos(other).all()) == (None, [])
    with pytest.raises(Refusal, match="Choose another"):
        demo_of(other, run)
    engine.deletion.delete_everything(store)
    assert Demos(store).find(demo) is None


def test_what_is_past_a_limit_is_refused_and_nothing_is_lost(store, monkeypatch):
    monkeypatch.setattr("toolglass.publishing.demos.MAX_RUNS", 1)
    demo, demos = demo_of(store, "1-two-tools-0"), Demos(store)
    before = demos.find(demo)
    with pytest.raises(Refusal, match="Remove one"):
        demos.add(demo, "2-approval-0")
    with pytest.raises(Refusal, match="this has 201"):
        demos.set_line(demo, "1-two-tools-0", "a" * 201)
    assert demos.find(demo) == before


def test_a_demo_that_was_left_blank_is_not_listed_and_is_used_again(store):
    demos = Demos(store)
    assert (demos.create() == demos.create(), demos.all()) == (True, [])


def test_a_replay_holds_each_result_once(engine, store, server):
    cities = ("Delhi", "London", "Mumbai")
    server.will(*(asks(call("get_weather", {"city": each})) for each in cities), says("Done."))
    log = ask(engine, store)
    markup, [turn] = replay_of(log).markup(), log.turns
    assert [markup.count(f">{turn.result_of(each).content}<") for each in turn.calls] == [1, 1, 1]
