from decimal import Decimal
from itertools import islice

import pytest

from tests.scripted_server import Fails, asks, call, says
from tests.support import ask, retry
from toolglass.agent.presets import CHAT
from toolglass.conversation.export import as_json
from toolglass.conversation.spending import spending_of
from toolglass.conversation.steps import ModelCall
from toolglass.publishing.shares import SharedRun, add_remark
from toolglass.refusal import Refusal
from toolglass.review.check.result import VERSION
from toolglass.review.importers.files import import_file
from toolglass.review.index import briefs_of
from toolglass.review.recorded import recordings
from toolglass.review.rendering import report
from toolglass.review.story import UNVERIFIED, story_of
from toolglass.storage.checks import checks_of
from toolglass.storage.remarks import Remark, Remarks
from toolglass.storage.shares import revoke, share, share_of


@pytest.fixture
def log(engine, store, server):
    server.will(
        asks(call("search_products", {"query": "mouse"}), call("get_datetime", {"timezone": "Mars"})), says("₹1,600")
    )
    return ask(engine, store, "A mouse?")


def test_the_list_follows_new_turns_and_verdicts_and_is_one_visitors_own(engine, store, server, log):
    [brief] = briefs_of(store)
    assert (brief.agent, brief.failed_tools, brief.to_check, brief.dollars) == ("Shop", ["Date and time"], 1, None)
    server.will(says("Bye"))
    ask(engine, store, "Thanks", log)
    story = story_of(log, log.turns[0])
    add_remark(story, Remark("", "wrong"))
    add_remark(story, Remark("Fine by me", "right", name="Guest"))
    assert [(each.question, each.verdict, each.comments) for each in briefs_of(store)] == [
        ("Thanks", None, 0),
        ("A mouse?", "wrong", 1),
    ]
    other = engine.store("other")
    assert (list(briefs_of(other)), Remarks(other).about(log.id, 0)) == ([], [])


def test_the_list_works_out_only_the_runs_that_are_asked_for_and_goes_on_from_there(engine, store, server):
    server.otherwise = lambda _: says("**Yes**")
    long, short = None, []
    for number in range(25):
        long = ask(engine, store, f"Long {number}", long, CHAT)
        short += [ask(engine, store, f"Short {number}", agent=CHAT)] if number % 6 == 0 else []
    expected = [
        f"{kind} {number}" for number in range(24, -1, -1) for kind in (("Long",) if number % 6 else ("Short", "Long"))
    ]

    assert [(each.question, each.answer) for each in islice(briefs_of(store), 3)] == [(q, "Yes") for q in expected[:3]]
    assert [bool(checks_of(store, each.id, VERSION)) for each in short] == [False, False, False, False, True]
    assert len(checks_of(store, long.id, VERSION)) < len(long.turns)
    assert [[each.question for each in briefs_of(store)] for _ in range(2)] == [expected] * 2


def test_an_unknown_cost_is_never_zero():
    known = ModelCall(model="m", status="ok", seconds=1, input_tokens=1000, output_tokens=5, dollars="0.0123")
    unpriced, failed = (
        known.model_copy(update={"dollars": None}),
        ModelCall(model="m", status="failed", seconds=1, text="Half"),
    )
    assert spending_of([known, known]).dollars == Decimal("0.0246")
    assert [spending_of(steps).in_words for steps in ([known, unpriced], [known, failed], [failed])] == [
        "2,010 tokens · cost unknown",
        "at least 1,005 tokens · at least $0.0123",
        "tokens unknown · cost unknown",
    ]


def test_a_link_shows_one_run_as_it_was_and_dies_when_it_is_revoked_or_deleted(engine, store, server):
    server.will(says("Earlier answer"), Fails(400, {}), says("Later answer"))
    log = ask(engine, store, "Shared question", ask(engine, store, "Earlier question", agent=CHAT), CHAT)
    turn = log.turns[1]
    share(store, log.id, turn.seq, turn.end)
    add_remark(story_of(log, retry(engine, log, CHAT)), Remark("Private note"))
    token = share_of(store, log.id, turn.seq).token
    SharedRun.open(engine.find_share(token)).add({"name": "<i>Guest", "text": "Hm", "verdict": "unsure"})
    page = SharedRun.open(engine.find_share(token)).page({})
    assert [words in page for words in ("Shared question", "&lt;i&gt;Guest", "Earlier", "Later", "Private note")] == [
        True,
        True,
        False,
        False,
        False,
    ]

    revoke(engine.store("other"), log.id, turn.seq)
    assert engine.find_share(token)
    revoke(store, log.id, turn.seq)
    share(store, log.id, turn.seq, turn.end)
    second = share_of(store, log.id, turn.seq)
    assert (engine.find_share(token), "Hm" in SharedRun.open(second).page({})) == (None, False)
    store.delete(log.id)
    assert engine.find_share(second.token) is None


def test_an_import_reads_as_its_original_did_and_is_labelled(engine, log):
    other = engine.store("other")
    imported = import_file(other, as_json(log))[0].log
    assert (imported.steps, other.recent("playground", 9)) == (log.steps, [])
    assert UNVERIFIED in report(story_of(imported, imported.turns[0]), [])
    assert next(briefs_of(other)).labels == ["Imported, unverified"]
    with pytest.raises(Refusal, match="newer Toolglass"):
        import_file(other, b'{"version": 2}')


def test_comments_travel_with_an_export_and_no_verdict_is_credited_to_the_wrong_person(engine, store, server, log):
    share(store, log.id, 0, len(log.steps))
    link = share_of(store, log.id, 0)
    add_remark(story_of(log, log.turns[0]), Remark("Too dear", "wrong", step="1"))
    SharedRun.open(link).add({"name": "Guest", "text": "I agree"})
    server.will(says("Bye"))
    longer = ask(engine, store, "Thanks", log)
    add_remark(story_of(longer, longer.turns[1]), Remark("About a later run"))
    exported = as_json(longer.until(log.turns[0].end))
    assert (link.token.encode() in exported, b"later run" in exported) == (False, False)

    other = engine.store("other")
    imported = import_file(other, exported)[0].log
    add_remark(story := story_of(imported, imported.turns[0]), Remark("", "right"))
    page = report(story, Remarks(other).about(imported.id, 0))
    credits = ["Wrong</b>, says the imported file", "Looks right</b>, says the person who imported it"]
    assert [words for words in (*credits, "Too dear", "on step 1", "I agree") if words not in page] == []
    assert [(each.verdict, each.comments) for each in briefs_of(other)] == [("right", 2)]


def test_four_recordings_come_with_it_and_the_check_marks_only_the_mistake(store):
    checks = [story_of(log, log.turns[-1]).check for log in recordings(store).values()]
    assert [bool(each.marks) for each in checks] == [False, False, True, False]
    assert [mark.reason for mark in checks[2].marks] == ["The sum that it writes out comes to 100,300."]


def test_a_run_that_is_broken_json_is_refused_with_the_line(store):
    with pytest.raises(Refusal, match="isn't readable JSON at line 2"):
        import_file(store, b'{"version": 1,\n"title" "A"}')
