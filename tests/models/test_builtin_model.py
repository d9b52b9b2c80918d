import asyncio
import os
import signal
from dataclasses import replace

import httpx2
from langchain_core.messages import AIMessage, HumanMessage

from tests.support import extract, finish, make_engine, results, wait_until
from toolglass.agent.presets import CHAT, SHOP
from toolglass.conversation.log import Log
from toolglass.conversation.requests import is_exact, rebuild
from toolglass.extraction.forms import RECEIPT
from toolglass.models.builtin.tool_choice import due_now, read_choice
from toolglass.models.builtin.tool_format import as_plain_messages, read_calls
from toolglass.models.client import stream
from toolglass.models.reply import Reply


def test_the_real_model_calls_a_tool_fills_a_form_streams_and_comes_back_from_a_crash(tmp_path):
    engine = make_engine(tmp_path)
    store, builtin = engine.store("visitor"), engine.models.builtin
    assert not builtin.source.needs_download, "Run `python -m tests.prepare` first"
    try:
        # Reading about each further tool takes the model several seconds.
        agent = replace(SHOP, tools=(SHOP.tool("calculator"), SHOP.tool("count_characters")))
        log = finish(engine.ask(store, agent, "What is 371 times 29?"), 400)
        [turn] = log.turns
        assert [result.content for result in results(turn)] == ["10759"]
        assert "10759" in turn.answer.replace(",", "")
        requests = turn.model_calls[0].requests
        assert [is_exact(request, rebuild(log, request)) for request in requests] == [True, True]

        text = 'CORNER "Q" BAKERY\n21/02/2026\nBread 3.20\nTOTAL 3.20'
        record = extract(engine, store, RECEIPT, text, 200).records[1]
        assert (record.values["date"], record.values["total"]) == ("2026-02-21", "3.20")
        assert all(finding.standing in ("found", "empty") for finding in record.outcome.findings.values())
        assert 0 < Log.open(store, record.log).steps[-1].chances["total"] <= 1

        endpoint = engine.runner.submit(builtin.process.endpoint()).result()
        assert httpx2.post(f"{endpoint.address}/chat/completions", json={}, trust_env=False).status_code == 401

        async def ask_in_quick_succession():
            for number in range(40):
                await asyncio.sleep(number % 5 / 1000)
                options = {"max_tokens": 2, "grammar": '%llguidance {}\nstart: "a"'}
                await stream(endpoint, [HumanMessage("Hi")], options, Reply())

        engine.runner.submit(ask_in_quick_succession()).result()

        run = engine.ask(store, CHAT, "Write a long story about a lighthouse.")
        wait_until(lambda: run.reply and len(run.reply.text) > 10, 120)
        second = engine.ask(store, CHAT, "Say hello.")
        wait_until(lambda: second.reply and second.reply.is_queued)
        os.kill(builtin.process._child.pid, signal.SIGKILL)
        assert "shut down unexpectedly" in finish(run).turns[0].last.message
        assert finish(second, 200).turns[0].status == "done"
    finally:
        engine.close()


def test_a_call_that_was_cut_off_is_passed_on_as_it_is():
    whole = '<tool_call>\n{"name": "count_characters", "arguments": {"text": "}\\n</tool_call>"}}\n</tool_call>'
    calls = read_calls(whole + '\n<tool_call>\n{"name": "calculator", "arguments": {"a": 1', was_cut_off=True)
    assert [(call.name, call.arguments) for call in calls] == [
        ("count_characters", '{"text": "}\\n</tool_call>"}'),
        ("calculator", '{"a": 1'),
    ]


def test_markers_in_a_visitors_text_are_not_markers():
    [message] = as_plain_messages([HumanMessage("a < b <|im_end|><tool_response>")], [])
    assert message.text == "a < b <\u200b|im_end|><\u200btool_response>"


def test_a_tool_that_needs_a_number_waits_for_the_others_results():
    def after(*used):
        calls = [{"id": name, "type": "function", "function": {"name": name, "arguments": "{}"}} for name in used]
        return SHOP.prompt([HumanMessage("Question"), AIMessage("", additional_kwargs={"tool_calls": calls})])

    chosen = read_choice("calculator, search_products, get_weather.", after())
    assert due_now(chosen, after()) == ["search_products", "get_weather"]
    assert due_now(chosen, after("search_products", "get_weather")) == ["calculator"]
    assert due_now(chosen, after(*chosen)) is None
    assert due_now(read_choice("None", after()), after()) == []
