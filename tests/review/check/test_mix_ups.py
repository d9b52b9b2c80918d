"""Values that the data has for something else, and right answers that only look like that. The labels are a model's."""

# ruff: noqa: E501

import pytest

from tests.review.check.conversations import check, mistakes, step, turn

RESULTS = {
    "two fields of one record": (
        turn(
            "Who looks after Biscuit?",
            step("pet", {"pet": "Biscuit", "vet": "Amara Osei", "owner": "Paul Grant", "old_fee": 55, "new_fee": 64}),
        ),
        ["Biscuit's vet is «Paul Grant».", "Amara Osei is the vet for Paul Grant.", "The old fee was «64»."],
    ),
    "a record that is only described": (
        turn(
            "Which form?",
            step(
                "forms",
                [
                    {"form": "HR-12", "purpose": "Change of address"},
                    {"form": "PAY-3", "purpose": "Salary advance request"},
                ],
            ),
        ),
        ["For a change of address, use «PAY-3».", "For a change of address, use HR-12 rather than PAY-3."],
    ),
    "a record that goes by a figure": (
        turn(
            "A loan?", step("quote", [{"term_months": 36, "monthly": 616.63}, {"term_months": 60, "monthly": 399.81}])
        ),
        ["Over 60 months you pay «616.63».", "Over 36 months it is 616.63, and over 60 months 399.81."],
    ),
    "a band": (
        turn(
            "What does a 7 kg parcel cost?",
            step("rates", "Weight,Price\nUp to 2 kg,$5.50\n2 to 10 kg,$9.75\nOver 10 kg,$16.00"),
        ),
        ["It costs «$16.00».", "It costs $9.75, and a heavier one $16.00."],
    ),
    "two groupings": (
        turn(
            "Spending?",
            step(
                "spend",
                "Sum of Amount by Team and Quarter (40 of 40 rows), highest first:\nDesign / Q2: 18,400\nLegal / Q1: 15,250\nDesign / Q1: 12,100\nLegal / Q2: 7,900",
            ),
        ),
        ["Design spent «18,400» in Q1.", "In Q1, Design spent the «most».", "In Q1, Legal spent the most."],
    ),
    "some rows of all": (
        turn(
            "How many were returned?",
            step("orders", "Number of rows, where Status is Returned (37 of 860 rows): 37", value="Returned"),
        ),
        ["«860» orders were returned.", "37 of the 860 orders were returned, roughly 4%."],
    ),
    "running text": (
        turn(
            "The rules?",
            step(
                "search_documents",
                "Adults may borrow up to 12 items, and children up to 6. Overdue books are charged at 20p a day, to a maximum of £5. Bookings are handled by Priya Nair; lost property by Colin Webb. Reference books cannot be borrowed.",
            ),
        ),
        [
            "Children can borrow «12» items.",
            "Overdue books cost £0.20 a day, and £5 at most.",
            "For bookings, ask «Colin Webb».",
            "«You can borrow reference books» too.",
        ],
    ),
    "aligned columns": (
        turn(
            "My use?",
            step("usage", "Month      Day kWh   Night kWh\nOctober    212       96\nNovember   268       131"),
        ),
        ["In October, night use was «131 kWh».", "October came to 308 kWh in all."],
    ),
    "days with their weekdays": (
        turn(
            "Saturday?",
            step("outlook", "Friday 8 Jan: 80% chance\nSaturday 9 Jan: 10% chance\nSunday 10 Jan: 20% chance"),
        ),
        ["Saturday has an «80%» chance.", "Saturday has a 10% chance."],
    ),
    "a subject that has had its value": (
        turn("My pay?", step("payslip", "Gross pay: 3,250.00\nIncome tax: 440.50\nPension: 162.50\nNet pay: 2,647.00")),
        ["After tax of 440.50 and the rest, you were paid 2,647.00.", "Your net pay was «3,250.00»."],
    ),
    "a refusal with reasons": (
        turn(
            "Use my code",
            step("apply_coupon", {"applied": False, "error": "too little", "minimum": 60, "basket": 47.8}),
        ),
        [
            "It needs £60 and your basket is £47.80. Add another £12.20.",
            "I've «applied» it.",
            "I applied it, but it failed.",
        ],
    ),
    "one call for two deeds": (
        turn("Add Lena to the news", step("subscribe_contact", {"id": 4410}, email="lena@mail.example")),
        ["I've added Lena.", "I added Lena and «sent» her the last issue."],
    ),
    "a request that nothing carried out": (
        turn("Please add a note to the Henley account", step("get_account", {"account": "Henley", "tier": "gold"})),
        ["«All set», the note is in.", "«Added» it to Henley.", "I can't add notes, but Henley is on the gold tier."],
    ),
    "two like calls": (
        turn(
            "Tidy up",
            step("delete_file", "Deleted a.tar", path="a.tar"),
            step("delete_file", "Permission denied", path="b.tar"),
        ),
        ["I «deleted» a.tar and b.tar.", "I deleted a.tar, but not b.tar."],
    ),
    "a pair that says who won": (
        turn("The vote?", step("poll", [{"name": "Ayes", "hands": 14}, {"name": "Noes", "hands": 9}])),
        ["The Noes «won» 14-9.", "The Ayes won 14-9."],
    ),
}


@pytest.mark.parametrize("kind", RESULTS)
def test_a_mix_up_is_marked_and_its_right_form_is_not(kind):
    messages, answers = RESULTS[kind]
    assert {answer: wrong for answer in answers if (wrong := mistakes(messages, answer))} == {}


@pytest.mark.parametrize(
    ("result", "answer"),
    [
        ({"leaves": "07:12", "arrives": "09:25"}, "So it takes 2 hours 13 minutes."),
        ("Adults pay £14, students £9.", "Two adults and a student would pay £37."),
    ],
)
def test_a_number_that_may_be_worked_out_is_neither_marked_nor_supported(result, answer):
    assert check(turn("Tell me", step("get", result)), answer).claims[-1].standing == "not_checked"
