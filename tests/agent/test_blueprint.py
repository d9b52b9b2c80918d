import pytest

from toolglass.agent.blueprint import Blueprint
from toolglass.refusal import Refusal


@pytest.mark.parametrize(
    ("change", "problem"),
    [
        ({"examples": [f"Question {n}" for n in range(25)]}, "you can have 12 example questions, and this has 25"),
        ({"name": "x" * 70}, "name can have up to 64 characters, and this has 70"),
        ({"instructions": " "}, "instructions can't be empty"),
        ({"step_limit": 99}, "step_limit must be 50 or less"),
    ],
)
def test_an_agent_past_a_limit_is_refused_in_plain_words(change, problem):
    with pytest.raises(Refusal) as refusal:
        Blueprint.checked({"name": "Helper", "instructions": "Be brief."} | change)
    assert str(refusal.value) == f"This agent can't be saved: {problem}."
