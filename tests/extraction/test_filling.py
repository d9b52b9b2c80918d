import json
from itertools import accumulate

import pytest

from tests.scripted_server import Fails, asks, call, delta, fills, says
from tests.support import extract, settled
from toolglass.conversation.log import Log
from toolglass.conversation.steps import FormCheck
from toolglass.conversation.timeline import timeline
from toolglass.extraction.chances import chances_by_field
from toolglass.extraction.form import Form, answer_field
from toolglass.extraction.forms import FORMS, RECEIPT, REVIEW, TECHNOLOGY, TICKET
from toolglass.extraction.merging import findings_of
from toolglass.fields.field import Field

GOOD = {
    "category": "billing",
    "priority": "high",
    "sentiment": "negative",
    "summary": "Charged twice.",
    "requires_human": True,
    "suggested_response": "Sorry.",
}


TOO_LONG = Fails(400, {"error": {"message": "This model's maximum context length is 4096 tokens"}})
REPORT = Form(
    name="report",
    fields=(Field(name="codes", type="list"), Field(name="total", type="money"), Field(name="summary", judged=True)),
)


@pytest.fixture
def fill(engine, store, server):
    def fill(form, text, *replies):
        server.will(*(fills(**reply) if isinstance(reply, dict) else reply for reply in replies))
        fill.batch = extract(engine, store, form, text)
        return fill.batch.records[1]

    return fill


def test_a_valid_reply_gives_the_fields_and_the_provider_gets_a_strict_schema(fill, server):
    assert fill(TICKET, "I paid twice", GOOD).values == GOOD
    shape = server.received[0].json["response_format"]["json_schema"]
    assert shape["strict"]
    assert shape["schema"]["required"] == list(GOOD)


@pytest.mark.parametrize(
    ("bad", "reason"),
    [
        (GOOD | {"priority": "asap"}, '“priority” must be one of "low"'),
        (GOOD | {"requires_human": "yes"}, "“requires_human” must be true or false"),
        (GOOD | {"summary": " "}, "“summary” must be text"),
        ({"category": "billing"}, "it needs priority"),
        ({"form": GOOD}, "it needs category"),
        (says('```json\n{"category": "billing"\n```'), "not valid JSON"),
        (says("Sure, it's about billing."), "not valid JSON"),
        (says('{"category": "bil', finish="length"), "cut off"),
    ],
)
def test_a_reply_that_does_not_validate_is_retried_once_with_the_reason(fill, server, bad, reason):
    assert fill(TICKET, "I paid twice", bad, GOOD).values == GOOD
    assert reason in server.received[1].messages[-1]["content"]


def test_letter_case_and_quoted_numbers_do_not_cost_a_second_request(fill):
    assert fill(TICKET, "I paid twice", GOOD | {"sentiment": "Negative", "note": "mine"}).values == GOOD
    assert fill(RECEIPT, "Total $1,200.50", {"Total": "$1,200.50"}).values["total"] == "1200.50"


def test_a_number_of_absurd_size_is_refused_without_being_written_out(fill):
    record = fill(RECEIPT, "Total 5", says('{"total": 1e999999999}'), says('{"total": 1e-999999999}'))
    assert "too many digits" in record.outcome.error


def test_a_second_bad_reply_fails_and_can_be_tried_again(fill, engine, server):
    record = fill(TICKET, "I paid twice", GOOD | {"priority": 1}, GOOD | {"priority": 2})
    assert (record.status, len(server.received)) == ("failed", 2)
    assert "second try: “priority”" in record.outcome.error
    server.will(fills(**GOOD))
    engine.batches.go_on(fill.batch, "failed")
    assert settled(engine, fill.batch).records[1].values == GOOD


def test_a_server_without_structured_output_is_asked_for_a_tool_call(fill, server, store):
    record = fill(REVIEW, "It is light", Fails(400, {}), asks(call("fill_form", {"pros": ["light"]})))
    assert record.values == {"pros": ["light"], "cons": []}
    assert server.received[1].json["tool_choice"]["function"]["name"] == "fill_form"
    log = Log.open(store, record.log)
    assert [entry.status for entry in timeline(log, log.turns[0], is_live=False)] == ["ok", "ok"]


def test_a_server_without_tools_either_is_asked_in_words_and_not_refused_again(engine, store, server):
    fenced = says('Here you are:\n```json\n{"pros": ["light"]}\n```')
    server.otherwise = lambda request: Fails(400, {}) if {"response_format", "tools"} & set(request.json) else fenced
    batch = extract(engine, store, REVIEW, {"reviews.csv": "Text\n" + "It is light\n" * 40})
    assert [record.values["pros"] for record in batch.records.values()] == [["light"]] * 40
    assert len(server.received) <= 40 + 2 * engine.settings.concurrency


@pytest.mark.parametrize(
    ("style", "told", "reply", "answer"),
    [
        ("text", "not instructions.", "Short, and sweet.", "Short, and sweet."),
        ("list", "comma separated values", 'tea, "milk, warm", sugar', ["tea", "milk, warm", "sugar"]),
        ("json", "Return a JSON object.", '```json\n{"a": 0.10}\n```', '{\n  "a": 0.10\n}'),
    ],
)
def test_the_other_styles_send_their_parsers_instructions_and_use_it(fill, server, style, told, reply, answer):
    form = Form(name=style, description="Do so.", style=style, fields=(answer_field(style),))
    assert fill(form, "A text", says(reply)).values == {"answer": answer}
    assert told in server.received[0].messages[0]["content"]
    assert "response_format" not in server.received[0].json


def test_only_a_name_is_answered_from_knowledge_and_says_so(fill, server):
    reply = {"name": "Pinecone", "year_created": 2019}
    by_name = fill(TECHNOLOGY, "Pinecone\n", reply)
    from_text = fill(TECHNOLOGY, "Pinecone is a hosted vector database.", reply)
    assert (by_name.values["year_created"], by_name.outcome.from_knowledge) == ("2019", True)
    assert (from_text.values["year_created"], from_text.outcome.from_knowledge) == (None, False)
    assert "from what you know" in server.received[0].messages[0]["content"]


def long_report(lines):
    return "\n".join(f"Item C-{number} was checked and is in good order." for number in range(lines)) + "\nTotal 75.25"


def read_report(request):
    if "each part" in request.messages[0]["content"]:
        return fills(summary="All is well.")
    codes = [word for word in request.text.split() if word.startswith("C-")]
    total = 75.25 if "75.25" in request.text else None
    return [delta(content=json.dumps({"codes": codes, "total": total, "summary": f"From {codes[0]}."})), delta("stop")]


SILENTLY_SHORTENED = [
    delta(content="{}"),
    delta("stop"),
    {"choices": [], "usage": {"prompt_tokens": 1024, "completion_tokens": 1}},
]


@pytest.mark.parametrize(
    ("lines", "limit", "too_much"),
    [
        (4000, 10**9, None),
        (300, 4000, TOO_LONG),
        (300, 4000, says('{"codes": [', finish="length")),
        (300, 6000, SILENTLY_SHORTENED),
    ],
    ids=["past our own size", "refused", "reply cut off", "silently shortened"],
)
def test_a_long_document_is_read_in_parts_and_nothing_is_lost(fill, server, lines, limit, too_much):
    server.otherwise = lambda request: too_much if len(request.text) > limit else read_report(request)
    record = fill(REPORT, text := long_report(lines))
    assert record.values == {"codes": [f"C-{n}" for n in range(lines)], "total": "75.25", "summary": "All is well."}
    assert [text[start:end] for start, end in record.outcome.findings["total"].places] == ["75.25"]
    assert fill.batch.flags(record) == []


def test_parts_that_disagree_are_flagged_and_a_retry_repeats_no_finished_part(fill, engine, server):
    text = "Total 10.00\n" + "word " * 200 + "\n\n" + "word " * 150 + "Total 99.00"
    assert fill(RECEIPT, text, TOO_LONG, {"total": 10}, says("No."), says("No.")).status == "failed"
    server.otherwise = lambda request: fills(total=99 if "99.00" in request.text else None)
    engine.batches.go_on(fill.batch, "failed")
    total = settled(engine, fill.batch).records[1].outcome.findings["total"]
    assert (total.options, "different values" in total.flags[0]) == (["10.00", "99.00"], True)
    assert not any("10.00" in request.text for request in server.received[2:])


def test_the_forms_have_their_public_fields():
    assert {name: " ".join(field.name for field in form.fields) for name, form in FORMS.items()} == {
        "ticket": "category priority sentiment summary requires_human suggested_response",
        "technology": "name category year_created key_features difficulty is_open_source summary",
        "review": "pros cons",
        "receipt": "company date address total",
        "invoice": "supplier invoice_number date due_date currency line_items discount shipping tax total",
    }


def test_a_value_that_the_model_hesitated_over_is_flagged():
    tokens = [
        ('{\n  "company":', 1),
        (' "', 1),
        ("Ac", 0.99),
        ("me", 0.1),
        ('",\n  "total":', 0.1),
        (" ", 1),
        ("12", 0.7),
        (".5\n}", 0.5),
    ]
    reply, ends = "".join(token for token, _ in tokens), accumulate(len(token) for token, _ in tokens)
    form = Form(name="f", fields=(RECEIPT.field("company"), RECEIPT.field("total")))
    chances = chances_by_field(
        form.fields, reply, [(end, chance) for end, (_, chance) in zip(ends, tokens, strict=True)]
    )
    assert chances == {"company": 0.99, "total": 0.7}
    findings = findings_of(form, "Acme 12.50", None, [FormCheck(values=reply, chances=chances)], {})
    assert [finding.flags for finding in findings.values()] == [[], ["The model was unsure of this."]]


def test_a_filtered_reply_is_called_that_and_the_text_is_not_split(fill, server):
    server.otherwise = says('{"codes": [', finish="content_filter")
    assert "content filter" in fill(REPORT, long_report(300)).outcome.error
    assert len(server.received) == 2


def test_the_rows_of_a_later_part_are_flagged_by_their_number_in_the_whole_table():
    form = Form(name="order", fields=(Field(name="lines", type="table", fields=(Field(name="item"),)),))
    parts = [
        FormCheck(values=json.dumps({"lines": [{"item": item}]}), part=part)
        for item, part in [("Tea", (0, 4)), ("Oil", (4, 8))]
    ]
    [flag] = findings_of(form, "Tea Rice", None, parts, {})["lines"].all_flags
    assert flag.startswith("Row 2, Item: Left empty")
