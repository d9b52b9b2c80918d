import pytest
from bs4 import BeautifulSoup

from tests.review.check import conversations
from tests.review.check.conversations import step, turn
from toolglass.review.compare import compare
from toolglass.review.importers.files import read_items
from toolglass.review.rendering import part
from toolglass.review.story import story_of

HOSTILE = "<img src=x onerror=a()>\"'"


def story(messages, answer=None):
    ending = [{"role": "assistant", "content": answer}] if answer else []
    [log] = read_items(None, [*messages, *ending], "imported")
    return story_of(log, log.turns[-1])


def shown(name, *given):
    return BeautifulSoup(part(name, *given), "html.parser")


def card_of(page, written):
    [mark] = [each for each in page.select(".rv-mark") if each.text == written]
    return page.find(id=page.find(id=mark["for"])["popovertarget"])


def texts(page, selector):
    return [each.get_text(" ", strip=True) for each in page.select(selector)]


@pytest.mark.parametrize(
    ("messages", "answer", "written", "row", "field", "value"),
    [
        (conversations.KETTLES, "The Aero Kettle costs **$72**.", "$72", "Aero Kettle", ["price"], "29.99"),
        (conversations.FORECAST, "On 5 May the high is 24.", "24", "2026-05-05", ["high"], "18"),
        (
            conversations.STAFF,
            "| Who | Salary |\n|--|--|\n| Mei Tan | 52000 |",
            "52000",
            "Mei Tan",
            ["Salary"],
            "61000",
        ),
        (conversations.CITIES, "Humidity in Oslo is 55%.", "55%", "humidity", [], "81"),
        (conversations.SEARCH, "The Karsk Bridge opened in 1998.", "1998", "It was designed", [], "1974"),
        (conversations.POLICY, "Electronics must be returned within 30 days.", "30 days", "Electronics", [], "14 days"),
    ],
)
def test_a_mark_opens_the_row_and_field_that_the_data_has(messages, answer, written, row, field, value):
    card = card_of(shown("answer", story(messages, answer)), written)
    instead = card.select_one(".rv-data .rv-instead")
    assert (instead.text, texts(card, "th.rv-used")) == (value, field)
    assert '":' not in card.text
    assert row in instead.find_parent(class_="rv-used").text


def test_the_line_counts_the_numbered_marks_and_each_kind_of_mark_is_named():
    answer = "Delhi is at 38 °C and London at 21 °C. Delhi is warmer than London."
    page = shown("answer", story(conversations.WEATHER, answer))
    assert [each["aria-label"] for each in page.select(".rv-mark button")] == [
        "Matches the data: 38 °C",
        "To check: 21 °C",
        "Worked out: warmer",
    ]
    assert (texts(page, ".rv-line"), page.select_one(".tg-prose").text.strip()) == (["1 thing to check"], answer)


def test_a_long_result_is_shown_only_around_its_evidence():
    rows = [{"name": f"Item {number}x", "price": 1000 + number * 7} for number in range(900)]
    card = card_of(shown("answer", story(turn("Prices?", step("list", rows)), "Item 450x costs 4150.")), "4150")
    assert (texts(card, "tr.rv-used"), "5 of 900 rows" in card.text) == (["Item 450x 4150"], True)


def test_markup_in_results_inputs_and_answers_stays_text():
    rows = [{"name": f"Alder {HOSTILE}", HOSTILE: 4150}, {"name": "Birch", HOSTILE: 7312}]
    messages = turn("?", step("list", rows, query=HOSTILE), step("read", f"The fee is 9,911 in all. {HOSTILE}"))
    page = shown("answer", story(messages, f"Birch has 7312. The fee is 9,911. It is a fine {HOSTILE} day."))
    assert [HOSTILE[:8] in each.text for each in page.select(".rv-card")] == [True, True]
    assert page.select("img, [onerror]") == []


def test_a_comparison_marks_the_words_that_differ_only_in_answers_that_are_alike():
    answers = [
        "Delhi is **dry** and at 38 °C now.",
        "Delhi is **hot** and at 38 °C now.",
        "It is 38 °C, so take a hat.",
    ]
    first, alike, unlike = (story(conversations.WEATHER, each) for each in answers)
    page = shown("comparison", compare(first, alike))
    assert texts(page, "strong .rv-difference") == texts(page, ".rv-difference") == ["dry", "hot"]
    ids = [each["id"] for each in page.select("[id]")]
    assert len(ids) == len(set(ids)) > 0
    page = shown("comparison", compare(first, unlike))
    assert (texts(page, ".rv-difference"), texts(page, ".rv-differs")) == ([], ["Differs"])


def test_a_running_comparison_shows_no_difference_or_failure_yet():
    done, begun = story(conversations.WEATHER, "Delhi is at 38 °C."), story(conversations.WEATHER[:2])
    page = shown("comparison", compare(done, begun, (False, True)))
    assert (page.select(".rv-differs"), "Still working" in page.text) == ([], True)
    assert [words for words in ("interrupted", "Not checked", "stopped", "None was") if words in page.text] == []
