import pytest
from hypothesis import given
from hypothesis import strategies as st

from toolglass.documents.document import Document, Line, document_of
from toolglass.documents.markup import read_markdown
from toolglass.knowledge.in_document import InDocument
from toolglass.knowledge.passages import MAX_SIZE, cut_into_passages
from toolglass.knowledge.questions import is_follow_up, is_small_talk
from toolglass.knowledge.running_lines import without_running_lines

FILLER = "This sentence is here to give the clause the length of a real one, which runs on for a line or two. "


def cut(document):
    document = Document(text=document) if isinstance(document, str) else document
    document = without_running_lines(document)
    return [(each.heading, document.text[each.start : each.end]) for each in cut_into_passages(document)]


def test_a_passage_stays_under_its_heading_and_on_its_page():
    pages = [
        [Line("Returns", 1), Line("Shoes", 2), Line("Within 30 days."), Line("Food", 2), Line("Never.")],
        [],
        [Line("Not even sealed."), Line("Delivery", 1), Line("It is free.")],
    ]
    document = document_of(pages, are_pages=True)
    assert cut(document) == [
        ("Returns › Shoes", "Within 30 days."),
        ("Returns › Food", "Never."),
        ("Returns › Food", "Not even sealed."),
        ("Delivery", "It is free."),
    ]
    assert [each.page for each in cut_into_passages(document)] == [1, 1, 3, 3]


def test_a_running_header_is_a_passage_only_once():
    pages = [[Line(f"Staff handbook, page {n} of 4"), Line(f"Part {n}", 1), Line(f"Pay {n}0.")] for n in range(1, 5)]
    passages = [words for _, words in cut(document_of(pages, are_pages=True))]
    assert passages == ["Staff handbook, page 1 of 4", "Pay 10.", "Pay 20.", "Pay 30.", "Pay 40."]


def test_a_sentence_stays_whole_across_a_footer_and_a_header():
    bodies = ["Seeds can be sent to every part of the country except", "Orkney. Bulbs are sent in May.", "Pay by card."]
    pages = [map(Line, ["Terms of sale", "", body, "", f"Page {n} of 3"]) for n, body in enumerate(bodies, 1)]
    passages = [" ".join(words.split()) for _, words in cut(document_of(pages, are_pages=True))]
    assert passages == [f"{bodies[0]} {bodies[1]}", "Pay by card. Page 3 of 3"]


def test_a_line_that_ends_every_pages_own_text_is_kept():
    pages = [[Line(f"Model {name} weighs little."), Line("It has a warranty of 2 years.")] for name in "ABCD"]
    assert sum("warranty" in words for _, words in cut(document_of(pages, are_pages=True))) == 4


def test_rules_are_no_passages_and_settings_are_no_headings():
    text = "---\ntitle: Help\n---\nCards\n-----\nThey expire.\n\n* * *\n\n## Post\nIt is free."
    assert cut(read_markdown(text)) == [("", "title: Help"), ("Cards", "They expire."), ("Post", "It is free.")]


def test_a_row_deep_in_a_table_opens_near_the_top_and_under_its_column_names():
    document = read_markdown("\n".join(["| Item | Days |", *map("| Item {} | 30 |".format, range(100))]))
    passage = cut_into_passages(document)[-1]
    lines = InDocument.of(passage, document.text).before.splitlines()
    assert (lines[0], len(lines)) == ("| Item | Days |", 4)


def test_a_sentence_that_runs_over_a_page_stays_whole():
    document = document_of([[Line("A refund is paid within")], [Line("five days.")]], are_pages=True)
    assert cut(document) == [("", "A refund is paid within  five days.")]


def test_plain_text_is_cut_at_its_numbered_headings_and_clauses():
    text = (
        f"1. Returns\n1.1 Shoes go back\nwithin 30 days. {FILLER}\n1.2 Food stays. {FILLER}\n2. Delivery\nIt is free."
    )
    assert [(heading, words[:8]) for heading, words in cut(text)] == [
        ("1. Returns", "1.1 Shoe"),
        ("1. Returns", "1.2 Food"),
        ("2. Delivery", "It is fr"),
    ]


def test_bare_paragraphs_are_passages_and_a_long_one_is_cut_between_sentences():
    passages = cut(f"First. {FILLER * 2}\n\nSecond. {FILLER * 12}")
    assert [words[:6] for _, words in passages[:2]] == ["First.", "Second"]
    assert len(passages) > 3
    assert all(words.endswith("two.") for _, words in passages)


@pytest.mark.parametrize(
    ("opening", "item"),
    [("These can't be returned:\n", "- Item {}"), ("| Item | Days |\n| --- | --- |", "| Item {} | 30 |")],
)
def test_the_rest_of_a_long_list_or_table_keeps_its_opening(opening, item):
    first, *rest = cut_into_passages(read_markdown("\n".join([opening, *map(item.format, range(100))])))
    assert (first.start, first.lead) == (0, "")
    assert {each.lead for each in rest} == {opening.splitlines()[0]}


@given(
    st.lists(
        st.sampled_from(
            ["\n", "\n\n", " ", "1. ", "# ", "- ", "TITLE", "a | b", ":", "。", "字" * 90, "x" * 700, FILLER]
        )
    )
)
def test_passages_are_short_and_in_order_and_lose_no_word(parts):
    text, end, between = "".join(parts), 0, []
    passages = cut_into_passages(Document(text=text))
    for passage in passages:
        assert end <= passage.start < passage.end <= passage.start + MAX_SIZE
        between += text[end : passage.start].splitlines()
        end = passage.end
    assert not text[end:].strip()
    # All that is left out is headings, which are short.
    assert all(len(line.strip()) <= 120 for line in between)


@pytest.mark.parametrize(
    "text", ["Hi there!", "Thanks a lot, that's all", "谢谢", "Danke schön", "What can you do?", "👍"]
)
def test_small_talk_is_recognised(text):
    assert is_small_talk(text)
    assert not is_small_talk(f"{text} Is delivery free?")


def test_a_follow_up_is_told_from_a_question_that_stands_alone():
    assert all(map(is_follow_up, ["And for members of the club?", "Why?", "How long does that take?", "那会员呢"]))
    assert not any(map(is_follow_up, ["How long is the warranty on kettles?", "水壶的保修期是多长时间"]))
