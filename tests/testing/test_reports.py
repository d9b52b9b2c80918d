import io
from dataclasses import replace

import openpyxl
import pytest

from tests.scripted_server import fills, says
from tests.support import extract, settled
from tests.testing.runs import acting, run_tests
from toolglass.agent.presets import SHOP
from toolglass.extraction.forms import RECEIPT
from toolglass.publishing.sign_off import WHOLE_RUN, SignOff
from toolglass.refusal import Refusal
from toolglass.storage.kinds import ConversationKind
from toolglass.storage.remarks import Remark
from toolglass.storage.shares import share, share_of
from toolglass.testing.changes import ScoreChange
from toolglass.testing.form_tests import field_scores, start_form_test
from toolglass.testing.sets import AgentTest
from toolglass.testing.suggestions import passages_to_ask_about, suggest_tests
from toolglass.testing.workbook import as_workbook

TESTS = [AgentTest(question=question, right_answers=("4",)) for question in ("=A1", "<script>B")]


def test_a_comparison_names_the_change_and_the_questions_that_moved(engine, store, server):
    server.otherwise = acting({"=A1": ["4"], "<script>B": ["5"]})
    before = run_tests(engine, store, TESTS, replace(SHOP, instructions="Be brief."))
    server.otherwise = acting({"=A1": ["5"], "<script>B": ["4"]})
    change = ScoreChange.between(before, run_tests(engine, store, TESTS, replace(SHOP, instructions="Be kind.")))
    assert (change.headline, change.worse[0].question, change.better[0].question) == ("1 → 1 of 2", "=A1", "<script>B")
    assert change.differences == ["Instructions: “brief.” became “kind.”"]


def test_the_document_and_the_workbook_keep_text_as_text_and_a_link_hides_other_comments(engine, store, server):
    server.otherwise = acting({"=A1": ["4"], "<script>B": ["<img src=x> 5"]})
    scorecard = run_tests(engine, store, TESTS, engine.roster(store).find("support"))
    cell = openpyxl.load_workbook(io.BytesIO(as_workbook(scorecard)))["Results"]["A3"]
    assert (cell.value, cell.data_type) == ("=A1", "s")
    SignOff(scorecard).save(Remark("Between ourselves"))
    share(store, scorecard.id, WHOLE_RUN, 0)
    shared = SignOff.shared(share_of(store, scorecard.id, WHOLE_RUN))
    shared.add({"name": "Sam", "text": "Fine by me", "verdict": "right"})
    own, guests = SignOff(scorecard).page(), shared.page({})
    assert "<script" not in own and "<img" not in own and "1 of 2 right" in own
    assert "Refund an order (pretend): asks first" in own
    assert "Between ourselves" in own and "Fine by me" in own
    assert "Between ourselves" not in guests and "Fine by me" in guests


def test_the_document_tells_browsers_not_to_look_up_a_models_links(engine, store, server):
    server.otherwise = says("See [this](https://order-1042.example).")
    page = SignOff(run_tests(engine, store, TESTS[:1])).page()
    assert page.index('"x-dns-prefetch-control" content="off"') < page.index('href="https://order-1042.example"')


def test_feedback_from_before_a_document_was_replaced_is_not_about_the_tested_version(engine, store, server):
    server.otherwise = says("4")
    old = engine.files.read_document(store, "policy.md", b"Returns take 30 days.").result()
    engine.links.publish(store, SHOP.with_documents([old])).start_conversation("a guest", "How long?")
    assert "On this version" in SignOff(run_tests(engine, store, TESTS[:1], SHOP.with_documents([old]))).page()
    new = engine.files.read_document(store, "policy.md", b"Returns take 14 days.", old).result()
    assert "On this version" not in SignOff(run_tests(engine, store, TESTS[:1], SHOP.with_documents([new]))).page()


def test_a_suggested_question_is_kept_only_if_a_passage_has_its_answer(engine, store, server):
    model = engine.models.model(store)
    assert passages_to_ask_about(store, engine.roster(store).find("support"), model)
    server.will(fills(tests=[{"question": "How long?", "answer": days} for days in ("30 days", "99 days")]), says("No"))
    [test] = engine.runner.submit(suggest_tests(store, model, ["Return it within 30 days."])).result()
    assert test.right_answers == ("30 days",)
    with pytest.raises(Refusal, match="suggested no question"):
        engine.runner.submit(suggest_tests(store, model, ["Return it within 30 days."])).result()


def test_a_form_is_scored_by_field_against_its_confirmed_records(engine, store, server):
    server.otherwise = fills(total="10.00")
    batch = extract(engine, store, RECEIPT, {"a.txt": "Subtotal 10.00\nTotal 12.50", "b.txt": "Total 10.00"})
    with pytest.raises(Refusal, match="No record of this form is confirmed"):
        start_form_test(engine.jobs, store, "receipt", RECEIPT)
    batch.correct({1: {"total": "12.5"}})
    batch.confirm(1)
    worst, *others = field_scores(settled(engine, start_form_test(engine.jobs, store, "receipt", RECEIPT)))
    assert (worst.field.name, worst.right, worst.marked) == ("total", 0, 1)
    assert others and all(score.right == 1 for score in others)
    server.otherwise = fills(total="12.50")
    assert not field_scores(settled(engine, start_form_test(engine.jobs, store, "receipt", RECEIPT)))[0].wrong
    assert len(store.recent(ConversationKind.EXTRACT, 5)) == 1


def test_the_document_formats_answers_as_the_page_does(engine, store, server):
    server.otherwise = says("It is **5**.\n\n| Item | Left |\n|---|---|\n| Tea | 5 |")
    page = SignOff(run_tests(engine, store, TESTS[:1])).page()
    assert "It answered “It is 5." in page and "<strong>5</strong>" in page and "<td>Tea</td>" in page
    assert "**" not in page and "|---" not in page
