from dataclasses import replace

import pytest

from tests.scripted_server import says
from tests.support import ask
from toolglass.agent.presets import FILES
from toolglass.review.check.checker import Checker
from toolglass.review.check.sources import passage_at
from toolglass.review.rendering import report
from toolglass.review.story import story_alone

POLICY = """4. Returns
We want you to be happy. Shoes may be sent back within
30 days of delivery. Opened earphones can't be returned.

5. Warranty
Kettles are repaired free of charge for 2 years. Bring the receipt to any shop.

6. 退货
会员退货免收运费。食品不能退货。
"""
SHOES = "Shoes may be sent back within 30 days of delivery."


@pytest.fixture
def answered(engine, store, server):
    document = engine.files.read_document(store, "policy.txt", POLICY.encode()).result()
    agent = replace(FILES.with_documents([document]), searches_first=True)

    def answered(answer, log=None, question="Shoes, earphones, kettles, 退货?"):
        server.will(says(answer))
        log = ask(engine, store, question, log, agent)
        return log, Checker(log).check(log.turns[-1])

    return answered


def cited(log, check):
    passages = [(passage_at(log, each.place, each.passage), each.marked) for each in check.citations]
    return [passage.flowing_text[marked.start : marked.end] for passage, marked in passages]


@pytest.mark.parametrize(
    ("answer", "sentences"),
    [
        ("Sure! You have **30 days** to send shoes back.", [SHOES]),
        (
            "Under section 4, shoes go back within 30 days. Bring your receipt to a shop.",
            [SHOES, "Bring the receipt to any shop."],
        ),
        ("No, you can't return opened earphones.", ["Opened earphones can't be returned."]),
        ("会员退货是免收运费的。", ["会员退货免收运费。"]),
        ("The documents don't say whether shoes may be sent back by courier.", []),
    ],
)
def test_a_sentence_cites_the_one_that_it_stands_in(answered, answer, sentences):
    log, check = answered(answer)
    assert (cited(log, check), check.lines) == (sentences, [])


@pytest.mark.parametrize(
    "answer",
    [
        "Shoes may be sent back within 60 days of delivery.",
        "Kettles are repaired free of charge for 30 days.",
        "Opened earphones can be returned.",
        "A courier collects heavy parcels from your door every weekday.",
    ],
)
def test_a_sentence_that_the_passages_do_not_bear_out_is_marked_and_cites_nothing(answered, answer):
    _, check = answered(answer, question="Shoes, earphones, kettles?")
    assert (len(check.problems), check.citations) == (1, ())


def test_a_report_has_the_cited_passage_unless_another_question_found_it(answered):
    log, _ = answered(SHOES)
    assert f"<mark>{SHOES}</mark>" in str(report(story_alone(log, log.turns[0]), []))
    log, check = answered(SHOES, log, "Thanks")
    assert check.citations
    assert "be happy" not in str(report(story_alone(log, log.turns[1]), []))
