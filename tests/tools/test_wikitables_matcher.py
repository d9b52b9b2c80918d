import pytest

from benchmarks.wikitables import Question, is_right


@pytest.mark.parametrize(
    ("question", "expected", "answer", "verdict"),
    [
        ("who won?", "Perú (PER)", "Peru won, with 1,200 points.", True),
        ("who won?", "Perú (PER)", "The teams are Peru, Chad and Fiji.", False),
        ("who came after chad?", "Fiji", "After Chad came Fiji.", True),
        ("chad or fiji?", "Fiji", "Fiji had more than Chad.", True),
        ("chad or fiji?", "Fiji", "Chad had more than Fiji.", False),
        ("which two?", "Chad|Fiji", "Chad.", False),
        ("how many points?", "1200", "It had 1,200.00 points.", True),
        ("how many points?", "12", "It had 1,200 points.", False),
        ("how many teams?", "3", "Three teams.", True),
        ("how many points?", "7", "The points are 1200, 7, 9 and 4.", False),
        ("how many had over 3?", "3", "2 teams had over 3.", False),
        ("more or less?", "less", "It has more.", False),
    ],
)
def test_the_benchmark_accepts_an_answer_and_not_a_list_of_everything(tmp_path, question, expected, answer, verdict):
    (table := tmp_path / "a.csv").write_text("Team,Points\nPerú (PER),1200\nChad,7\nFiji,9", encoding="utf-8")
    assert is_right(answer, Question(table, question, expected.split("|"))) is verdict
