import random

import pytest

from tests.review.check import conversations, test_claims
from tests.review.check.conversations import SHOP, WEATHER, check, mistakes, step, turn
from tests.scripted_server import asks, call, says
from tests.support import ask
from toolglass.agent.presets import CHAT, ORDERS
from toolglass.conversation.log import Log
from toolglass.review.check import checker
from toolglass.review.check.checker import NO_LOOKUP, Checker
from toolglass.review.check.sources import text_at
from toolglass.review.rendering import report
from toolglass.review.story import story_of


def standings(found):
    return {claim.written: claim.standing for claim in found.claims}


def test_a_problem_says_what_the_data_has_and_whose_the_value_is():
    [problem] = check(WEATHER, "It is 15 °C in Delhi.").problems
    assert problem.reason == "Step 2 gives 38 °C for Delhi. 15 °C is London's."
    assert [(each.role, each.record, each.value) for each in problem.evidence] == [
        ("instead", "Delhi", "38 °C"),
        ("elsewhere", "London", "15 °C"),
    ]


@pytest.mark.parametrize(
    ("answer", "summary"),
    [
        ("Delhi is 15 °C and London is 38 °C.", "2 things to check"),
        (
            "Delhi is 38 °C and London is 15 °C. Summers there are long.",
            "2 values match the data; 1 sentence not checked",
        ),
        ("The difference is 23 °C.", "1 value worked out"),
        ("Anything else?", ""),
    ],
)
def test_one_line_says_what_matters(answer, summary):
    assert check(WEATHER, answer).summary == summary


@pytest.mark.parametrize(
    ("result", "answer"),
    [
        (
            step("get", [{"name": f"Part {letter}x", "bin": number} for number, letter in enumerate("ABCDEFGH")]),
            "Delivery takes 2 tries.",
        ),
        (step("search", {"max_price": 777, "hits": 0}, max_price=777), "A lamp costs 777."),
        (step("search", "No results for a lamp at 777.", query="lamp"), "A lamp costs 777."),
        (step("search_documents", "Parcels weigh up to 30 kg. Staff get 28 days of leave."), "Refunds take 28 days."),
    ],
)
def test_a_coincidence_or_an_echo_supports_nothing(result, answer):
    assert "supported" not in standings(check(turn("Tell me", result), answer)).values()


@pytest.mark.parametrize(
    ("question", "answer", "is_marked"),
    [
        ("How long do returns take?", "Returns take 45 days.", True),
        ("Can I return shoes?", "Shoes can always be returned for free.", True),
        ("Hello!", "Hello! How can I help you today?", False),
        ("Thanks, bye", "You're welcome. Have a nice day!", False),
        ("What can you do?", "I can search the documents. This includes your policies and manuals.", False),
        ("Where is my order?", "Could you give me the order number? It has 6 digits.", False),
    ],
)
def test_facts_that_were_not_looked_up_are_marked_and_small_talk_is_not(question, answer, is_marked):
    assert (NO_LOOKUP in check(turn(question), answer, ["search_documents"]).lines) == is_marked
    assert check(turn(question), answer).summary == ""


def test_an_answer_that_passes_over_a_failure_is_marked():
    failed = turn("Is it open?", step("opening_hours", "Error: timed out"))
    assert [each.kind for each in check(failed, "The shop is open all day.").warnings] == ["failed_step"]
    assert not check(failed, "Sorry, I couldn't find out.").marks


def test_a_calculation_on_a_made_up_number_is_marked():
    messages = [*SHOP, *turn("13 mice?", step("calculator", "15600", a=1200, b=13))]
    assert check(messages, "That is 15,600.").lines == [
        "In step 2, a 1200 is from nowhere: no result or question has it."
    ]


def test_evidence_names_its_row_its_column_and_its_place_in_the_text(engine, store, server):
    server.will(asks(call("search_products", {"query": "laptop"})), says("The Budget Laptop Z costs **₹35,000**."))
    log = ask(engine, store, "Laptops?")
    [claim] = Checker(log).check(log.turns[0]).claims
    [evidence] = claim.evidence
    assert (claim.written, evidence.row, evidence.column, evidence.field) == ("₹35,000", 1, 1, "Price (₹)")
    assert text_at(log, evidence.place)[evidence.span.start : evidence.span.end] == "₹35,000"


def test_a_waiting_call_says_where_each_input_came_from(engine, store, server):
    order = {"customer": "Hilltop School", "product": "Wireless Mouse", "quantity": 77}
    server.will(asks(call("query_orders", {"table": "orders", "search": "103"})), asks(call("insert_order", order)))
    log = ask(engine, store, "Repeat order 103 for Hilltop School", agent=ORDERS)
    [waiting] = log.turns[0].waiting_calls
    assert [(each.standing, each.reason) for each in Checker(log).check(log.turns[0]).inputs_of(waiting.id)] == [
        ("supported", "customer “Hilltop School” is from the question."),
        ("supported", "product “Wireless Mouse” is the Product of Order 103, in step 2."),
        ("problem", "quantity 77 is from nowhere: no result or question has it."),
    ]


@pytest.mark.parametrize(
    ("question", "standing"),
    [("Order a mouse for Joanna", "not_checked"), ("It is Ann's mouse", "supported"), ("给Ann订鼠标", "supported")],
)
def test_an_input_is_not_found_inside_another_word(engine, store, server, question, standing):
    server.will(asks(call("insert_order", {"customer": "Ann", "product": "Wireless Mouse", "quantity": 1})))
    log = ask(engine, store, question, agent=ORDERS)
    assert Checker(log).check(log.turns[0]).inputs[0].standing == standing


@pytest.mark.parametrize(("question", "is_marked"), [("How much did we charge?", False), ("Charge them for it", True)])
def test_what_the_question_takes_as_done_is_no_false_claim(engine, store, server, question, is_marked):
    server.will(asks(call("search_products", {"query": "laptop"})), says("We charged ₹35,000."))
    log = ask(engine, store, question)
    claims = Checker(log).check(log.turns[0]).claims
    assert any(each.standing == "problem" for each in claims) == is_marked


def test_a_finished_turn_is_checked_once_for_each_version(engine, store, server, monkeypatch):
    server.will(asks(call("get_weather", {"city": "Delhi"})), says("Delhi is 41 °C."))
    log = ask(engine, store, "Delhi?")
    first, runs, work = Checker(log).check(log.turns[0]), [], Checker._check
    monkeypatch.setattr(Checker, "_check", lambda self, each: runs.append(each) or work(self, each))
    again = Log.open(store, log.id)
    assert (Checker(again).check(again.turns[0]), len(runs)) == (first, 0)
    monkeypatch.setattr(checker, "VERSION", checker.VERSION + 1)
    assert (Checker(again).check(again.turns[0]), len(runs)) == (first, 1)


def test_a_report_has_the_same_marks_but_quotes_no_other_turn(engine, store, server):
    server.will(asks(call("get_weather", {"city": "Delhi"})), says("Hot."), says("Delhi is 41 °C."))
    log = ask(engine, store, "How hot, again?", ask(engine, store, "Delhi?"))
    story = story_of(log, log.turns[1])
    assert "38 °C" in story.check.lines[0]
    page = report(story, [])
    assert ("1 thing to check" in page, "38 °C" in page) == (True, False)


def test_a_chat_is_marked_only_for_what_it_says_it_did(engine, store, server):
    server.will(says("Paris has 2,100,000 people. I've added a title. I have emailed this to you."))
    log = ask(engine, store, "Paris?", agent=CHAT)
    assert standings(Checker(log).check(log.turns[0])) == {"emailed": "problem"}


def test_any_answer_to_any_result_gives_claims_in_order_that_never_overlap():
    chance = random.Random(0)
    lines = [line.split(" ", 1) for cases in test_claims.KINDS.values() for line in cases.strip().splitlines()]
    odd = [
        "{",
        "|",
        "\n",
        "$",
        "\\(",
        "9" * 400,
        "0",
        "-",
        "**",
        "31 February 2026",
        "25:99",
        "%",
        "\ud800",
        ": ",
        "0000-00-00",
    ]

    def damaged(text):
        for _ in range(chance.randrange(4)):
            at = chance.randrange(len(text) + 1)
            text = text[:at] + chance.choice(odd) + text[at + chance.randrange(9) :]
        return text

    for _ in range(400):
        name, line = chance.choice(lines)
        messages = [
            each | {"content": damaged(each["content"])} if each["role"] == "tool" else each
            for each in getattr(conversations, name)
        ]
        answer = damaged(f"{line} {chance.choice(lines)[1]}".replace("\\n", "\n"))
        ends = [end for claim in check(messages, answer).claims for end in (claim.start, claim.end)]
        assert ends == sorted(ends) and all(0 <= end <= len(answer) for end in ends)


@pytest.mark.parametrize("piece", ["1 ", "a", "1,", "Aa ", "a: 1\n", "| 1 ", "[", " ", "a.", "$"])
def test_a_long_run_of_one_piece_hides_no_mistake(piece):
    filler = piece * 1000
    assert not mistakes(turn("?", step("get", f"The fee is 5 days.\n{filler}")), f"The fee is «7 days».\n\n{filler}")
