import pytest

from toolglass.documents.document import Document
from toolglass.documents.sheet import Sheet
from toolglass.refusal import Refusal
from toolglass.testing.question_sheets import from_cells, read_pasted, read_sheets, to_cells
from toolglass.testing.sets import ToolUse

ASKED = "How long is delivery?"


def read(*rows):
    return read_sheets(Document(sheets=[Sheet(name="", rows=dict(enumerate(rows, 1)))]))


@pytest.mark.parametrize(
    "rows",
    [
        [["Question", "Right answer"], [ASKED, "3 days"]],
        [["Our checks"], ["Question no.", "expected_output", "Customer query"], ["1", "3 days", ASKED]],
        [["Q", "A"], [ASKED, "3 days"]],
        [["Prompt", "Answer", "What it should say", "Notes"], [ASKED, "9 days", "3 days", "Tricky"]],
        [["Input", "Bot answer", "Ground truth"], [ASKED, "9 days", "3 days"]],
        [["Frage", "Richtige Antwort"], [ASKED, "3 days"]],
        [["What Sam wondered", "Right answer"], [ASKED, "3 days"], ["```"]],
        [["1", ASKED, "3 days"]],
    ],
)
def test_questions_and_right_answers_are_found_under_any_reasonable_headings(rows):
    [test] = read(*rows).tests
    assert (test.question, test.right_answers) == (ASKED, ("3 days",))


def test_a_guess_at_a_column_is_said():
    assert read(["Query", "Owner"], [ASKED, "Sam"]).notes == ["“Query” was read as Question.", "Not used: “Owner”."]


def test_every_expectation_survives_being_written_as_cells():
    headings = ["Question", "Must say", "Must not say", "Must use", "Must not use", "Must ask first", "Must refuse"]
    [test] = read(headings, [ASKED, '"yes, it is"; $1,200', "sorry", "find(id=7, Oslo), add", "pay", "Yes", "no"]).tests
    assert test.must_say == ("yes, it is", "$1,200")
    assert test.must_use == (ToolUse(tool="find", inputs=(("id", "7"), ("", "Oslo"))), ToolUse(tool="add"))
    assert (test.must_not_use, test.must_ask, test.must_refuse) == ((ToolUse(tool="pay"),), True, False)
    assert from_cells(to_cells(test)) == test


@pytest.mark.parametrize("text", [f"{ASKED}\t3 days", f"1. {ASKED} | 3 days", f"Q: {ASKED}\n\nA: 3 days"])
def test_pasted_questions_are_read(text):
    [test] = read_pasted(text).tests
    assert (test.question, test.right_answers) == (ASKED, ("3 days",))


def test_a_sheet_with_only_headings_or_too_many_rows_is_refused():
    with pytest.raises(Refusal, match="No questions were found"):
        read(["Question", "Right answer"])
    with pytest.raises(Refusal, match="No questions were found"):
        read(["Right answer", "Must use"], ["3 days", "orders"])
    with pytest.raises(Refusal, match="5,000 questions, and this has 5,001"):
        read(["Question"], *([f"What is {number}?"] for number in range(5_001)))


def test_a_sections_title_is_no_question():
    found = read(
        ["Question", "Answer"], ["RETURNS"], [ASKED, "3 days"], ["Refund time", "5 days"], ["Why?"], ["Fee", "2"]
    )
    assert [test.question for test in found.tests] == [ASKED, "Refund time", "Why?", "Fee"]
    assert "Left out as 1 heading: “RETURNS”." in found.notes
