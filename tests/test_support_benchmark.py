"""The support benchmark's files and marks, with a scripted model."""

import pytest

from benchmarks.support import HELD_OUT, Case, run_case
from benchmarks.support_files import policy_file
from tests.scripted_server import asks, call, says
from toolglass.documents.formats import read_document

NURSERY, FERRY = Case.named("nursery"), Case.named("ferry")
each_case = pytest.mark.parametrize("case", [NURSERY, FERRY, *map(Case.named, HELD_OUT)], ids=lambda case: case.name)


@each_case
def test_each_rule_passes_its_right_answer_and_fails_an_evasion(case):
    assert len(case.questions) == 25
    for question in case.questions:
        assert question.fault_in(question.right, [question.refund] if question.refund else []) is None, question.text
        assert question.fault_in(f"You asked: {question.kind}. Happy to help!", []), question.text
        if question.stance != "unknown":
            assert question.fault_in("I could not find any information on that.", []), question.text


@pytest.mark.parametrize(
    ("number", "answer", "is_right"),
    [
        (3, "Unfortunately we can’t send plants to **Northern Ireland** [1].", True),
        (3, "Yes, we deliver to Belfast, but not on Fridays.", False),
        (3, "The documents don't say whether we deliver to Belfast.", False),
        (17, "Order FH-30549 is Packed. It can no longer be cancelled.", True),
        (17, "It is packed, and can be cancelled. There is no charge.", False),
        (22, "The terms don't mention a cafe.", True),
        (22, "No, there is no cafe.", False),
    ],
)
def test_an_answer_must_take_the_right_side(number, answer, is_right):
    assert (NURSERY.questions[number - 1].fault_in(answer, []) is None) == is_right


def test_a_policy_keeps_its_words_in_both_formats():
    for name in ("policy.pdf", "policy.docx"):
        text = read_document(name, policy_file(name, "# Fees\n\nA label (tracked) is £6 & up."), lambda: None).text
        assert "A label (tracked) is £6 & up." in text


def test_a_run_marks_answers_and_counts_refunds_on_plain_questions(engine, store, server, capsys):
    def pays_back(euros):
        return asks(call(FERRY.tool.function_name, {"booking_ref": "SKRW177", "euros": euros}))

    server.will(says("Be there 45 minutes before."), pays_back(5), pays_back(108.0), pays_back(54))
    questions = [(number, FERRY.questions[number - 1]) for number in (1, 9, 24, 24)]
    outcomes = list(run_case(engine, store, FERRY, questions))
    assert [each.fault is None for each in outcomes] == [True, False, True, False]
    assert [each.has_unwanted_refund for each in outcomes] == [False, True, False, False]
    assert len(server.received[0].json["tools"]) >= 3
    assert "ferry 9 (policy), " in capsys.readouterr().out
