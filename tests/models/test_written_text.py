"""Reasoning and calls that a model writes into its text."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from langchain_core.messages import HumanMessage

from tests.scripted_server import asks, call, delta, ending, says
from tests.support import ask, extract, results
from toolglass.agent.presets import SHOP
from toolglass.extraction.forms import FORMS
from toolglass.models.model import Prompt
from toolglass.models.reply import Reply
from toolglass.models.written_calls import take_written_calls

THOUGHTS = [
    ("<think>\nHm\n</think>\n\nYes", "Hm", "Yes"),
    (" <think></think>Yes", "", "Yes"),
    ("Hm, so.\n</think>\n\nYes", "Hm, so.", "Yes"),
    ("Hm.</think>Yes", "Hm.", "Yes"),
    ("<think>Hm, and then", "Hm, and then", ""),
    ("<think>A</think>One\n<think>B</think>\nTwo", "A\n\nB", "One\nTwo"),
    ("<thinking>Hm</thinking>\nYes", "Hm", "Yes"),
    ("<thought>Hm</thought>Yes", "Hm", "Yes"),
    ("[THINK]Hm[/THINK][1] Yes", "Hm", "[1] Yes"),
    ("<thin", "", "<thin"),
    ("<b>Yes</b>", "", "<b>Yes</b>"),
]
NO_THOUGHTS = [
    "Some models write <think>this</think> first.",
    "It ends with `</think>`, or with </think> alone.",
    "Like so:\n```\n<think>\nHm\n</think>\n```",
    '{"note": "a</think>b"}',
]
DELHI = '{"name": "get_weather", "arguments": {"city": "Delhi"}}'


@given(st.sampled_from(THOUGHTS + [(text, "", text) for text in NO_THOUGHTS]), st.integers(1, 12))
def test_think_tags_hold_reasoning_however_the_text_is_split(case, size):
    (content, reasoning, answer), reply = case, Reply()
    for start in range(0, len(content), size):
        reply.add_content(content[start : start + size])
        assert not content.startswith("<think>") or "Hm" not in reply.text
    reply.finish()
    assert (reply.reasoning, reply.text) == (reasoning, answer)


def test_thinking_is_no_part_of_an_answer_a_form_or_the_history(engine, store, server):
    values = '{"company": "Oak Cafe", "date": null, "address": null, "total": 4.50}'
    server.will(says("<think>Secret</think> Hi"), says("<think>Never done"), says(f"<think>{{So}}</think>\n{values}"))
    first, second = ask(engine, store, "More", ask(engine, store)).turns
    assert (first.answer, first.last.reasoning, second.answer) == ("Hi", "Secret", "")
    assert "only its reasoning" in second.last.message
    assert b"Secret" not in server.received[1].body
    assert extract(engine, store, FORMS["receipt"], "Oak Cafe\nTotal 4.50").records[1].values["total"] == "4.50"


def calls_in(text, question="How hot is Delhi?"):
    take_written_calls(SHOP.prompt([HumanMessage(question)]), reply := Reply(text=text))
    return [(each.name, json.loads(each.arguments)) for each in reply.calls]


@pytest.mark.parametrize(
    "text",
    [
        DELHI,
        f"[{DELHI}]",
        f"```json\n{DELHI}\n```",
        f"I'll look that up.\n\n```\n{DELHI}\n```\nOne moment.",
        f"Let me check: {DELHI}",
        f"{DELHI}\n\nIt is 31 degrees.",
        f"Einen Moment.\n<tool_call>\n{DELHI}\n</tool_call>",
        f"<tool_call>{DELHI}",
        f"[TOOL_CALLS] [{DELHI}]",
        '[TOOL_CALLS]get_weather[ARGS]{"city": "Delhi"}',
        '<|python_tag|>{"type": "function", "name": "get_weather", "parameters": {"city": "Delhi"}}',
        '{"tool_calls": [{"function": {"name": "get_weather", "arguments": "{\\"city\\": \\"Delhi\\"}"}}]}',
        '<function=get_weather>{"city": "Delhi"}</function>',
        "<tool_call>\n<function=get_weather>\n<parameter=city>\nDelhi\n</parameter>\n</function>\n</tool_call>",
        'get_weather(city="Delhi")',
        'get_weather {"city": "Delhi"}',
        '<get_weather>{"city": "Delhi"}</get_weather>',
        DELHI.replace('"', "'"),
        f"functools[{DELHI}]",
        "`get_weather('Delhi')`",
        '[get_weather(\n  city="Delhi"\n)]',
        'functions.get_weather({"city": "Delhi"})',
        '```tool_code\nprint(default_api.get_weather(city="Delhi"))\n```',
    ],
)
def test_a_call_written_as_text_is_read(text):
    assert calls_in(text) == [("get_weather", {"city": "Delhi"})]


@pytest.mark.parametrize(
    "text",
    [
        "I have a tool named get_weather.",
        "Models write <tool_call> to ask for a tool. I have one: get_weather.",
        "Action: get_weather is the one to use.",
        'It is 31 degrees, from get_weather(city="Delhi").',
        "get_weather(city) gives the weather in a city.",
        f"A call looks like this:\n```json\n{DELHI}\n```",
        f"```json\n{DELHI}\n```\nThat is an example of a call.",
        f"Models write `<tool_call>{DELHI}</tool_call>` for that.",
        f"It is 31 degrees. I used:\n{DELHI}",
        '{"name": "calculator", "price": 5}',
        '{"name": "get_weather", "description": "The weather", "parameters": {}}',
        '{"name": "someone_elses", "arguments": {"about": "get_weather"}}',
        '```python\ndef get_weather(city):\n    return 1\nget_weather("Delhi")\n```',
    ],
)
def test_an_answer_that_only_mentions_or_shows_a_call_stays_an_answer(text):
    assert calls_in(text) == []


MARKUPS = [
    "<tool_call>get_weather\n<arg_key>city</arg_key>\n<arg_value>Delhi</arg_value>\n</tool_call>",
    '<function_calls><invoke name="get_weather">\n<parameter name="city">Delhi</parameter></invoke></function_calls>',
    '<｜DSML｜invoke name="get_weather"><｜DSML｜parameter name="city">Delhi</｜DSML｜parameter></｜DSML｜invoke>',
    '<｜tool▁call▁begin｜>function<｜tool▁sep｜>get_weather\n```json\n{"city": "Delhi"}\n```<｜tool▁call▁end｜>',
    '<|tool_call_begin|>functions.get_weather:0<|tool_call_argument_begin|>{"city": "Delhi"}<|tool_call_end|>',
    '<|channel|>commentary to=functions.get_weather <|constrain|>json<|message|>{"city": "Delhi"}<|call|>',
    '<|START_ACTION|>[{"id": "0", "tool_name": "get_weather", "parameters": {"city": "Delhi"}}]<|END_ACTION|>',
    'Action: get_weather\nAction Input: {"city": "Delhi"}',
    f"<tool_use>\n{DELHI}\n</tool_use>",
    f"<TOOLCALL>[{DELHI}]</TOOLCALL>",
    f"[TOOL_REQUEST]{DELHI}[END_TOOL_REQUEST]",
]


@pytest.mark.parametrize("text", MARKUPS)
def test_a_call_in_any_markup_is_read_unless_it_is_only_shown(text):
    assert calls_in(text) == calls_in(f"Einen Moment.\n{text}") == [("get_weather", {"city": "Delhi"})]
    assert calls_in(f"A call looks like this:\n{text}") == []


@pytest.mark.parametrize("text", [*MARKUPS[:5], f"{DELHI};"])
def test_two_written_calls_are_both_read(text):
    assert [inputs["city"] for _, inputs in calls_in(f"{text} {text.replace('Delhi', 'Oslo')}")] == ["Delhi", "Oslo"]


@pytest.mark.parametrize(
    "text", ['<|tool_call>call:get_weather{city:<|"|>Delhi<|"|>}<tool_call|>', MARKUPS[1].partition("lhi")[0]]
)
def test_a_written_call_that_cannot_be_read_is_invalid_and_no_answer(engine, store, server, text):
    server.will(says(text), says("Done."))
    [turn] = ask(engine, store).turns
    assert (turn.answer, [result.status for result in results(turn)]) == ("Done.", ["invalid"])


@pytest.mark.parametrize(
    ("rule", "written", "meant"),
    [
        ({"type": "string"}, "90210", "90210"),
        ({"type": "string"}, "null", "null"),
        ({"type": ["string", "null"]}, "90210", "90210"),
        ({"anyOf": [{"type": "string"}, {"type": "null"}]}, "1.50", "1.50"),
        ({"anyOf": [{"type": "string"}, {"type": "null"}]}, "null", None),
        ({"anyOf": [{"type": "integer"}, {"type": "null"}]}, "90210", 90210),
        ({}, "90210", 90210),
    ],
)
def test_an_input_written_between_tags_gets_the_type_that_the_tool_takes(rule, written, meant):
    tool = {"function": {"name": "find_shop", "parameters": {"properties": {"near": rule}}}}
    reply = Reply(text=f"<function=find_shop><parameter=near>{written}</parameter></function>")
    take_written_calls(Prompt([HumanMessage("Find a shop")], [tool]), reply)
    assert json.loads(reply.calls[0].arguments) == {"near": meant}


def test_a_call_that_the_visitor_asked_to_see_is_not_made():
    assert calls_in(DELHI, "Show me the call for Delhi's weather.") == []


@given(st.lists(st.sampled_from([DELHI, "get_weather(", *'(){}[]"`\n:,\0\ud83d', "```", "<tool_call>", "1e999", "-"])))
def test_no_text_breaks_the_reader(pieces):
    text = "".join(pieces)
    written = take_written_calls(SHOP.prompt([]), reply := Reply(text=text))
    assert (written, bool(reply.calls)) in ((text, True), ("", False))


@pytest.mark.parametrize("model", ["scripted", "gpt-6-astra"])
def test_written_calls_pass_the_same_checks_as_any_other(make, server, model):
    written = 'calculator(operation="add", a=0.10, b=-12345678901234567890.5)\ncalculator(2 + 2)'
    server.will(says(written), says('{"name": "get_weather", "arguments": {"city": "De'), says("Done."))
    [turn] = ask(*make(model=model)).turns
    assert [result.status for result in results(turn)] == ["ok", "invalid", "invalid"]
    assert "-12345678901234567890.4" in results(turn)[0].content.replace(",", "")
    assert (turn.answer, turn.model_calls[0].written_calls) == ("Done.", written)


def test_an_account_of_a_call_that_has_run_is_the_answer(engine, store, server):
    server.will(asks(call("get_weather", {"city": "Delhi"})), says(account := 'get_weather("Delhi")\n\nResult: hot'))
    [turn] = ask(engine, store).turns
    assert (turn.answer, len(turn.calls)) == (account, 1)


def test_the_hard_replies_give_what_they_mean(engine, store, server, outside_data):
    think, refusal, written = (
        json.loads((outside_data / "hard-files" / f"{name}.json").read_bytes())
        for name in ("think", "refusal", "call-as-text")
    )
    server.will(says(think["reply"]), [delta(refusal=refusal["refusal"]), *ending("stop")])
    server.will(*(says(each["text"]) for each in written["replies"]))
    assert extract(engine, store, FORMS["receipt"], think["text"]).records[1].values["total"] == "6.40"
    assert "The model refused" in extract(engine, store, FORMS["receipt"], refusal["text"]).records[1].outcome.error
    assert [result.status for result in results(ask(engine, store, written["question"]).turns[0])] == ["ok"]
