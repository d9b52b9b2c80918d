import json

import pytest
from langchain_core.tools import tool

from tests.scripted_server import Fails, Pause, asks, call, fills, says
from tests.support import KEY, agent_with, ask, finish, make_engine
from toolglass.conversation.export import as_json
from toolglass.conversation.log import Log
from toolglass.conversation.opinions import opinion_log
from toolglass.conversation.requests import rebuild
from toolglass.encoders.entailment import Chances
from toolglass.refusal import Refusal
from toolglass.review.check.checker import Checker
from toolglass.review.check.records import Source
from toolglass.review.check.result import Place
from toolglass.review.importers.files import import_file
from toolglass.review.index import briefs_of
from toolglass.review.opinion.by_model import find_quotation
from toolglass.review.rendering import report
from toolglass.review.story import story_of

POLICY = (
    "Personalised goods cannot be returned unless they are faulty.\n"
    "Refunds are paid to the card that was used for the purchase.\n"
    "Gift cards never expire. <script>alert(1)</script>"
)
WRONG = "Personalised goods can be returned after delivery for any reason."
RIGHT = "Refunds go back to the card that you used."
FOREIGN = "Couriers collect bulky furniture during weekends."
ANSWER = f"{WRONG} {RIGHT} {FOREIGN}"


def answered(engine, store, server, answer=ANSWER, result=POLICY, log=None):
    @tool
    async def read_policy() -> str:
        """Read the policy."""
        return result

    server.will(*([] if log else [asks(call("read_policy", {}))]), says(answer))
    return ask(engine, store, "What are the rules?", log, agent_with(read_policy))


def judges(*pairs):
    numbered = enumerate(pairs, 1)
    return fills(judgements=[{"sentence": at, "outcome": each[0], "quotation": each[1]} for at, each in numbered])


USUAL = (
    ("contradicted", "personalised goods  cannot be returned"),
    ("supported", "Refunds are paid to the card that was used"),
    ("not_mentioned", ""),
)


def checked(engine, log):
    finish(engine.opinions.start(log, log.turns[-1]))
    log = Log.open(log.store, log.id)
    return Checker(log).check(log.turns[-1])


def outcomes(check):
    return [each.outcome for each in check.opinion.judgements]


def test_an_opinion_marks_a_contradiction_and_is_stored_with_its_request(engine, store, server):
    log = answered(engine, store, server)
    assert [each.to_check for each in briefs_of(store)] == [0]
    server.will(judges(*USUAL))
    check = checked(engine, log)
    assert outcomes(check) == ["contradicted", "supported", "not_mentioned"]
    [mark] = check.marks
    assert ANSWER[mark.start : mark.end] == WRONG
    assert mark.reason == "In a model's opinion, step 2 contradicts this: “Personalised goods cannot be returned”"
    assert [each.to_check for each in briefs_of(store)] == [1]
    assert not log.refresh()

    own = opinion_log(log, log.turns[0])
    assert rebuild(own, own.turns[0].model_calls[0].requests[0]) == server.received[-1].body
    assert "tools" not in server.received[-1].json
    assert "Gift cards" not in server.received[-1].messages[0]["content"]
    assert engine.opinions.start(log, log.turns[0]) is None

    engine.opinions.remove(log, log.turns[0])
    assert [each.to_check for each in briefs_of(store)] == [0]


def test_an_opinion_without_a_real_quotation_counts_for_nothing(engine, store, server):
    log = answered(engine, store, server)
    server.will(judges(("contradicted", "Nothing may ever be returned"), ("supported", RIGHT), ("supported", "the")))
    check = checked(engine, log)
    assert outcomes(check) == ["unsure"] * 3
    assert not check.marks
    assert "Nothing may ever" not in report(story_of(log, log.turns[0]), [])


@pytest.mark.parametrize(
    ("quotation", "text", "found"),
    [
        ("within 5 days.", "Within\n5 days of delivery", "Within\n5 days"),
        ('"status": "late"', "{'status':'x'} {'status': 'late'}", "status': 'late"),
        ("Gift cards", r"Rules\nGift cards", "Gift cards"),
        ("返品できません", "この商品は返品できません。", "返品できません"),
        ("5 days", "15 days, 1.5 days or -5 days", None),
        ("costs 12", "It costs 12.50", None),
        ("paid", "unpaid", None),
        ("...", "Wait...", None),
    ],
)
def test_a_quotation_may_differ_only_in_its_spacing_marks_and_case(quotation, text, found):
    place = find_quotation(quotation, [Source(Place(origin="result", turn=0), "step 2", text)])
    assert (place and text[place[1] : place[2]]) == found


@pytest.mark.parametrize("reply", [says("They all look fine."), fills(judgements=3), Fails(500, {"error": "down"})])
def test_a_failure_is_explained_and_can_be_tried_again(engine, store, server, reply):
    log = answered(engine, store, server)
    server.will(reply)
    assert checked(engine, log).opinion is None
    assert opinion_log(log, log.turns[0]).steps[-1].status == "failed"
    assert "inside Toolglass" not in opinion_log(log, log.turns[0]).steps[-1].message
    server.will(judges(*USUAL))
    assert checked(engine, log).opinion
    assert len(store.opinions(log.id)) == 1


def test_it_holds_up_no_question_and_can_be_stopped(engine, store, server):
    log = answered(engine, store, server)
    server.will([pause := Pause()])
    run = engine.opinions.start(log, log.turns[0])
    assert pause.reached.wait(10)
    assert engine.opinions.start(log, log.turns[0]) is None
    assert answered(engine, store, server, "You're welcome.", log=log).turns[-1].status == "done"
    engine.opinions.stop(log, log.turns[0])
    assert pause.client_left.wait(10)
    assert finish(run).steps[-1].status == "stopped"


def test_long_results_are_cut_to_their_closest_parts_and_then_nothing_is_called_unmentioned(engine, store, server):
    log = answered(engine, store, server, result="Staff wear blue aprons in the shop.\n" * 200 + POLICY)
    small = make_engine(engine.settings.home, OPENAI_BASE_URL=server.address, model="scripted", context_tokens=1_500)
    server.will(judges(*USUAL))
    try:
        assert outcomes(checked(small, log)) == ["contradicted", "supported", "unsure"]
    finally:
        small.close()
    assert len(server.received[-1].text) < 4_000
    assert "Personalised goods cannot" in server.received[-1].text


def test_it_is_exported_imported_and_deleted_with_its_conversation(engine, store, server):
    log = answered(engine, store, server)
    server.will(judges(*USUAL))
    check, exported = checked(engine, log), as_json(log)
    copy = import_file(engine.store("other"), exported)[0].log
    assert Checker(copy).check(copy.turns[0]) == check
    assert KEY.encode() not in exported

    forged = json.loads(exported)
    forged["opinions"][0]["steps"][-1]["opinion"]["judgements"][0]["quotation"]["value"] = "Anything goes"
    with pytest.raises(Refusal, match="opinion in it was changed"):
        import_file(store, json.dumps(forged).encode())

    [own] = store.opinions(log.id)
    assert engine.store("other").opinions(log.id) == []
    store.delete(log.id)
    assert store.find(own.id) is None


def test_a_report_labels_the_opinion_and_quotes_no_earlier_turn(engine, store, server):
    log = answered(engine, store, server)
    server.will(judges(USUAL[0], ("supported", "<script>alert(1)</script>")))
    checked(engine, log)
    page = report(story_of(log, log.turns[0]), [])
    assert "opinion of the wording: 1 contradicted, 1 supported, 1 not sure" in page
    assert "<script>" not in page
    assert page.count('class="rv-finding" popovertarget="run-1"') == 1

    log = answered(engine, store, server, log=log)
    server.will(judges(*USUAL))
    assert "cannot be returned" in checked(engine, log).problems[0].reason
    page = report(story_of(log, log.turns[1]), [])
    assert "earlier question&#x27;s result contradicts this" in page
    assert "cannot be returned" not in page
    assert "are paid" not in page


def test_the_servers_budget_pays_for_it(tmp_path, server):
    settings = {"OPENAI_BASE_URL": server.address, "OPENAI_API_KEY": KEY, "model": "scripted", "password": "x" * 20}
    engine = make_engine(tmp_path, **settings)
    spent = make_engine(tmp_path, **settings, visitor_daily_tokens=100)
    try:
        log = answered(engine, engine.store("visitor"), server)
        asked = len(server.received)
        with pytest.raises(Refusal, match="100 tokens a day"):
            spent.opinions.start(log, log.turns[0])
        assert len(server.received) == asked
    finally:
        engine.close()
        spent.close()


class Alarmist:
    """Stands in for the entailment model at its worst."""

    def chances(self, premise, claim):
        return Chances(contradicts=1, follows=0, neither=0)


class Agreeable:
    def chances(self, premise, claim):
        return Chances(contradicts=0, follows=1, neither=0)


def without_a_key(engine, store, monkeypatch, model):
    engine.models.choose(store, "builtin")
    monkeypatch.setattr(type(engine.opinions.entailment), "needs_download", False)
    monkeypatch.setattr(engine.opinions.entailment, "load", model)


@pytest.mark.parametrize(
    ("model", "answer", "expected"),
    [
        (Alarmist, WRONG, "contradicted"),
        (Alarmist, "Faulty kettles are repaired under the maker's goods guarantee.", "unsure"),
        (Alarmist, FOREIGN, "not_mentioned"),
        (Alarmist, "Los reembolsos se pagan en la tarjeta de la compra.", "unsure"),
        (Agreeable, RIGHT, "supported"),
    ],
)
def test_with_no_key_a_statement_counts_only_if_it_is_about_the_same_thing(
    engine, store, server, monkeypatch, model, answer, expected
):
    log = answered(engine, store, server, answer)
    without_a_key(engine, store, monkeypatch, lambda *_: model())
    assert outcomes(checked(engine, log)) == [expected]
    assert len(server.received) == 2


def test_with_no_key_a_missing_runtime_or_a_failed_download_is_explained(engine, store, server, monkeypatch):
    log = answered(engine, store, server)
    without_a_key(engine, store, monkeypatch, lambda *_: 1 / 0)
    assert "couldn't be downloaded" in finish(engine.opinions.start(log, log.turns[0])).steps[-1].message
    monkeypatch.setattr(engine.opinions.entailment, "load", lambda *_: Alarmist())
    assert checked(engine, log).opinion
    engine.opinions.remove(log, log.turns[0])
    engine.opinions.entailment.is_possible = False
    with pytest.raises(Refusal, match="needs onnxruntime"):
        engine.opinions.start(log, log.turns[0])


def test_the_real_entailment_model(engine, store, server):
    if engine.opinions.entailment.needs_download or not engine.opinions.entailment.is_possible:
        pytest.skip("The entailment model hasn't been downloaded")
    log = answered(engine, store, server)
    engine.models.choose(store, "builtin")
    assert outcomes(checked(engine, log)) == ["contradicted", "supported", "not_mentioned"]
