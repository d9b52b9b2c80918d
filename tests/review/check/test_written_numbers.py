import pytest

from toolglass.review.check.values import values_in


@pytest.mark.parametrize("written", ["1 234 567,50 €", "1\u202f234\u202f567.50", "₹ 1 234 567,5"])
def test_a_number_with_spaces_between_its_thousands_keeps_its_decimals(written):
    assert [each.number for each in values_in(f"It came to {written} in all.")] == [1_234_567.5]


@pytest.mark.parametrize(
    ("written", "number"),
    [
        ("six", 6),
        ("sixteen", 16),
        ("Sixty", 60),
        ("eighty", 80),
        ("twenty-five", 25),
        ("fifty five", 55),
        ("one hundred", 100),
        ("two thousand three hundred and six", 2306),
    ],
)
def test_a_number_in_words_is_a_value(written, number):
    assert [each.number for each in values_in(f"You have {written} days to send it back.")] == [number]
