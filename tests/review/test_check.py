import pytest

from tests.scripted_server import asks, call, says
from tests.support import ask
from toolglass.review.check import Checker, ValueSource, _is_implied, trace
from toolglass.review.mentions import mentions_in


def unsourced(answer, result):
    said = [each for each in mentions_in(answer) if not each.is_incidental]
    return [
        found.written for each in said if not (found := trace(each, answer, [ValueSource("step 2", "", result)])).source
    ]


@pytest.mark.parametrize(
    ("answer", "result"),
    [
        ("It is 42,481.", "42481"),
        ("₹1,00,000 in all", "100000"),
        ("Das macht 1.234,5 €", "1234.5"),
        ("1 234 567 people", "1234567"),
        ("3.14, or about 3", "3.14159"),
        ("About 42,000, or 42.5k", "42481"),
        ("1.2 million", '{"population": 1234567}'),
        ("A share of 12.5%", "0.125"),
        ("A loss of 300", "-300"),
        ("It is −4 °C", "-4.0"),
        ("1. Tea\n2. Rice\n**3.** Oil [4]", "nothing"),
        ("The X1 in Q2", "nothing"),
        ("330 m tall", "330 metres"),
        ("On March 5th, 2026, so in March 2026", "2026-03-05"),
        ("On 5 March, the 5th, in 2026", "2026-03-05T10:00"),
        ("Am 5. März, le 5 mars, el 5 de marzo, im März 2026", "2026-03-05"),
        ("At 2:30 PM", "14:30"),
        ("See [this](https://www.a.example/b/) or a.example.", "http://a.example/b"),
        ("(https://w.example/Go_(game))", "https://w.example/Go_(game)"),
    ],
)
def test_a_value_is_found_however_it_is_written(answer, result):
    assert unsourced(answer, result) == []


@pytest.mark.parametrize(
    ("answer", "result", "missing"),
    [
        ("It is 42,418.", "42481", ["42,418"]),
        ("It is 2,481", "42481", ["2,481"]),
        ("It is 42.481", "42,481", ["42.481"]),
        ("It costs 150", "153", ["150"]),
        ("About 50,000", "42481", ["50,000"]),
        ("3.15", "3.14159", ["3.15"]),
        ("Up 12%", "1.2", ["12%"]),
        ("It is -4", "4", ["-4"]),
        ("価格は700円", "128", ["700"]),
        ("It costs 1", "The X1", ["1"]),
        ("On 3 May 2026", "2026-03-05", ["3 May 2026"]),
        ("It took 5 days", "2026-03-05", ["5"]),
        ("Am 5. Mai", "2026-03-05", ["5. Mai"]),
        ("At 2:30 AM", "14:30", ["2:30 AM"]),
        ("See https://a.example/c.", "https://a.example/b", ["https://a.example/c"]),
        ("1. Tea costs 7", "8", ["7"]),
    ],
)
def test_a_value_that_only_looks_like_its_source_is_marked(answer, result, missing):
    assert unsourced(answer, result) == missing


def test_values_are_traced_to_steps_and_questions_and_an_invented_input_is_marked(engine, store, server):
    server.will(asks(call("search_products", {"query": "mouse"})), says("It is ₹1,500."))
    log = ask(engine, store, "A mouse?")
    invented, known = (call("calculator", {"operation": "multiply", "a": price, "b": 13}) for price in (1200, 1500))
    server.will(
        asks(invented, known, call("calculator", {"operation": "divide", "a": 13, "b": 0})),
        says("13 at 1,500 are 19,500, less 99."),
    )
    log = ask(engine, store, "And 13 of them?", log)
    check = Checker(log).check(log.turns[1])
    assert [(each.written, each.words) for each in check.values] == [
        ("13", "appears in your question"),
        ("1,500", "appears in step 2 of question 1"),
        ("19,500", "appears in step 3"),
        ("99", "No tool returned this"),
    ]
    assert [(each.step, each.name, each.written) for each in check.inputs] == [(2, "a", "1200")]
    assert check.cautions == ["This answer came after step 4 failed."]


@pytest.mark.parametrize(
    ("question", "answer", "signs"),
    [
        ("What is 6 times 7?", "That is $42.", "$"),
        ("What is 6 times 7?", "Either £6 or 42 €.", "€£"),
        ("What are 6 teas at $7?", "They are $42, at $7 each.", ""),
        ("What are 6 teas at 7 euros?", "They are €42.", ""),
        ("What are 6 teas at Rs.7?", "They are ₹42, or $42.", "$"),
        ("What are 6 hours times 7?", "They are ₹42.", "₹"),
        ("What is 6 times 7?", "So $6 * 7 = 42$.", ""),
    ],
)
def test_a_currency_that_the_model_chose_itself_is_pointed_out(engine, store, server, question, answer, signs):
    server.will(asks(call("calculator", {"operation": "multiply", "a": 6, "b": 7})), says(answer))
    log = ask(engine, store, question)
    assert Checker(log).check(log.turns[0]).cautions == [
        f"The answer gives an amount in {sign}, but no result or question names that currency." for sign in signs
    ]


def test_an_input_cannot_come_from_a_result_that_the_model_had_not_seen(engine, store, server):
    taxed = call("calculator", {"operation": "multiply", "a": 1500, "b": 1.18})
    server.will(asks(call("search_products", {"query": "mouse"}), taxed), says("So."))
    log = ask(engine, store, "A mouse, plus 18%?")
    assert [each.written for each in Checker(log).check(log.turns[0]).inputs] == ["1500"]


@pytest.mark.parametrize(
    ("given", "question", "is_implied"),
    [
        ("2026-03-01", "How is the market?", False),
        ("2026-12-01", "Why the decline?", False),
        ("2", "Ask on my behalf", False),
        ("2026-03-01", "Sales since March", True),
        ("2026-12-01", "Sales since Dec.", True),
        ("2026-09-01", "Sales since Sept", True),
        ("2", "What if it doubled?", True),
        ("100", "As a percentage", True),
    ],
)
def test_only_a_whole_word_implies_an_input(given, question, is_implied):
    assert _is_implied(mentions_in(given)[0], [ValueSource("your question", "", question, is_typed=True)]) == is_implied
