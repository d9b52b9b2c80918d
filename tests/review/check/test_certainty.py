"""A wrong answer gets no comfort, and a right one no alarm. The labels are a model's."""

import re

import pytest

from tests.review.check.conversations import KETTLES, ORDER, check, mistakes, step, turn

GYMS = turn(
    "Members?",
    step("sheet", "Gym,Apr,May,Jun\nQuay,410,432,455\nHill,620,598,570\nPark,275,301,330", sheet="Members"),
)
REPS = turn(
    "Who sold what?",
    step(
        "sales",
        "rep,region,deals,revenue,target\nDana Cole,North,14,52000,50000\nEli Stone,South,9,61000,65000\n"
        "Fay Wong,North,21,47500,45000\nGus Hart,West,6,18000,30000",
    ),
)
PARTS = turn("Any nails and screws?", step("stock", "340", item="nail"), step("stock", "125", item="screw"))
PIPES = turn("Any M20 or M32 pipes?", step("stock", "340", item="M20 pipe"), step("stock", "125", item="M32 pipe"))
SEEDS = turn(
    "Any seeds?",
    step(
        "catalogue",
        '<?xml version="1.0"?>\n<seeds>\n <seed name="Basil"><packets>31</packets></seed>\n'
        ' <seed name="Fennel"><packets>17</packets><note/></seed>\n</seeds>',
    ),
)
AGAIN = [
    *turn("Free seats?", step("seats", {"free": 60}, hall="main"), answer="60."),
    *turn("And now?", step("seats", {"free": 48}, hall="main")),
]
FEE = turn("The fee?", step("get_fee", {"fee_pence": 1250, "currency": "GBP"}))
HIRE = turn("Can I cancel?", step("search", "Cancel free of charge up to 20 days ahead. Deposits return in 10 days."))
BUSES = turn(
    "Buses?",
    step("buses", [{"to": "Alder", "leaves": "09:50"}, {"to": "Birch", "leaves": "07:15", "stamp": 1767225600}]),
)
JOBS = turn(
    "Jobs?", step("list_jobs", "job,status,cost\nW-101,ready,64\nW-102,waiting,142\nW-103,late,95\nW-104,ready,38")
)
WINE = turn("Prices?", step("cellar", "Wine,Bottles,Price (EUR)\nBarolo,14,88.00\nRioja,22,29.90"))
VISITS = turn(
    "How did visits go?",
    step(
        "visits",
        "date,visits\n2015,1200\n2016,1350\n2017,1500\n2018,1480\n2019,1900\n2020,640\n2021,910\n2022,1700\n"
        "2023,2100\n2024,2350",
    ),
)
ROOM = turn(
    "My booking?",
    step(
        "get_booking",
        {"id": "B-7731", "check_in": "2027-06-20", "status": "confirmed", "breakfast": False, "parking": True}
        | {"total_eur": 330, "policy": "Cancellation is free until 14 days before the day of arrival."},
    ),
)
PLANS = turn("Which plan for 12 people?", step("plans", "plan,price_usd,seats\nStarter,19,5\nTeam,49,15\nFirm,129,50"))
LEAVE = turn(
    "How much parental leave do I get after 8 months?",
    step(
        "search",
        "Employees with at least 12 months of service receive 16 weeks of paid parental leave. "
        "Employees with less service receive 6 weeks.",
    ),
)
TRAIN = turn("When should I go?", step("train", {"departs": "08:15", "platform": 4, "walk_minutes": 20}))
MOVED = turn(
    "Move the dentist to Friday",
    step("find_event", {"id": "ev9", "title": "Dentist", "date": "2027-01-06"}),
    step("update_event", {"ok": True}, id="ev9", date="2027-01-08"),
)

# Each has a right answer, then one with a mistake.
PAIRS = {
    "a month's short name": (GYMS, "Quay had 410 members in April.", "Quay had «455» members in April."),
    "the month of May": (GYMS, "Quay had 432 members in May.", "Quay had «455» members in May."),
    "a ranking in one month": (GYMS, "Park had the fewest in June.", "Quay had the «fewest» in June."),
    "a share by chance": (GYMS, "Park grew 20% from April to June.", "Park grew «25%» from April to June."),
    "a difference by chance": (HIRE, "Cancel up to 20 days ahead.", "Cancel free of charge up to «10 days» ahead."),
    "bare results": (PARTS, "There are 340 nails and 125 screws.", "There are «125» nails and «340» screws."),
    "a code like a unit": (PIPES, "There are 340 M20 pipes.", "There are «125» M20 pipes."),
    "XML": (SEEDS, "We have 31 packets of Basil.", "We have «17» packets of Basil."),
    "an outdated result": (AGAIN, "There were 60, and 48 are free now.", "There are «60» free seats."),
    "small change": (FEE, "The fee is £12.50.", "The fee is «£1,250»."),
    "one row as the average": (JOBS, "The average cost is 84.75.", "The average cost is «95»."),
    "a part of the records": (JOBS, "2 of the 4 jobs are ready.", "«3» of the 4 jobs are ready."),
    "the earliest": (BUSES, "The earliest bus is at 07:15.", "The «earliest» bus is at 09:50."),
    "a timestamp": (BUSES, "It was updated on 1 January 2026.", "It was updated on «5 January 2026»."),
    "a price for each": (WINE, "The Rioja is 29.90 euros a bottle.", "The Rioja is «88 euros» a bottle."),
    "one price for two": (WINE, "The Barolo is €88.", "The Barolo and the Rioja both cost «€88»."),
    "a denied state": (ORDER, "It isn't delivered yet.", "It hasn't been «shipped»."),
    "a move in one period": (VISITS, "Visits fell in 2020, from 1,900 to 640.", "Visits «fell» in 2022."),
    "a move over a period": (VISITS, "Visits have risen since 2020.", "Visits «declined» from 2020 to 2024."),
    "a whole trend": (VISITS, "Visits generally increased.", "Visits have «decreased» steadily."),
    "a peak": (VISITS, "Visits peaked at 1,900 in 2019 before collapsing.", "There was a «peak» in 2022."),
    "a low": (VISITS, "Visits hit a low of 640 in 2020.", "Visits hit a «low» of 910 in 2021."),
    "a period's ends": (
        VISITS,
        "From 2015 to 2024, visits rose from 1,200 to 2,350.",
        "From 2015 to 2024, visits rose from 1,200 to «2,100».",
    ),
    "a limit throughout": (
        VISITS,
        "Visits stayed above 1,000 from 2015 to 2019.",
        "Visits stayed above «1,000» from 2015 to 2024.",
    ),
}
RIGHT = {
    "a thing that is only named": (ROOM, "Breakfast is extra. No need to worry about parking."),
    "a denial that has ended": (ROOM, "There is no breakfast, and parking is included."),
    "a rule about a kind": (ROOM, "Cancelled bookings are refunded."),
    "an earlier state": (ROOM, "It was pending, and is now confirmed."),
    "a date counted back": (ROOM, "You can cancel until 6 June 2027."),
    "a time counted back": (TRAIN, "Leave by 07:55."),
    "advice": (TRAIN, "Leave at about 7:45 to be safe."),
    "another currency": (ROOM, "That's roughly $355."),
    "general knowledge": (ROOM, "Most hotels charge €25 for a cot."),
    "parts of a site": (ROOM, "Contact the Front Desk or use the Manage Stay page."),
    "a narrowed ranking": (PLANS, "Team is the cheapest plan with enough seats."),
    "a subject left behind": (PLANS, "Upgrading from Starter gets you 15 seats. After Team, the next step is $129."),
    "a later subject": (REPS, "Revenue ranges from 18,000 to 61,000, with Dana near the top."),
    "everybody's average": (REPS, "Dana brought in 52,000 against a team average of 44,625."),
    "a rule that the question settles": (LEAVE, "You get 6 weeks of paid parental leave."),
    "speaking for the business": (ORDER, "We've shipped your order, so it's too late to get it cancelled."),
    "a change's own input": (MOVED, "It has been rescheduled for January 8."),
    "a limit that was passed": (VISITS, "Visits passed 2,000 in 2023."),
    "decimals cut off": (KETTLES, "The Aero Kettle is $29.9."),
}
UNCERTAIN = {
    "a difference of other records": (REPS, "Eli made «9,000» more than Fay."),
    "one row as the total": (REPS, "The total revenue is «61,000»."),
    "a ranking with no plain field": (REPS, "Gus is the «busiest», at 18,000."),
    "a move beside right dates": (VISITS, "Visits «doubled» from 2015 to 2019."),
    "a date that was changed since": (MOVED, "It's on «January 6»."),
}


@pytest.mark.parametrize("kind", PAIRS)
def test_the_mistake_is_marked_and_the_right_answer_is_not(kind):
    messages, right, wrong = PAIRS[kind]
    assert (mistakes(messages, right), mistakes(messages, wrong)) == ([], [])


@pytest.mark.parametrize("kind", RIGHT)
def test_a_right_answer_in_other_words_is_not_marked(kind):
    assert mistakes(*RIGHT[kind]) == []


@pytest.mark.parametrize("kind", UNCERTAIN)
def test_what_is_not_certain_is_not_checked(kind):
    messages, labelled = UNCERTAIN[kind]
    found = check(messages, re.sub("[«»]", "", labelled))
    assert [each.standing for each in found.claims if each.start == labelled.index("«")] == ["not_checked"]
    assert found.summary.endswith("1 sentence not checked")


def test_marked_up_prose_is_still_read_as_prose():
    page = turn("How long?", step("fetch", "<article>Returns are open for <b>30 days</b> after delivery.</article>"))
    assert check(page, "Returns are open for 30 days.").summary == "1 value matches the data"
