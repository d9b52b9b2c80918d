"""The mechanics of the built-in model, on a real model that is too small to be judged by its answers."""

import asyncio
import os
import shutil
import signal
from dataclasses import replace

import httpx2
import pytest
from langchain_core.messages import AIMessage, HumanMessage, SystemMessage

from tests.prepare import SMALL_MODEL_FOLDER
from tests.small_model import serving_small_model
from tests.support import extract, finish, make_engine, results, wait_until
from toolglass.agent.agents import Limits
from toolglass.agent.presets import CHAT, SHOP
from toolglass.conversation.log import Log
from toolglass.conversation.requests import is_exact, rebuild
from toolglass.extraction.forms import RECEIPT
from toolglass.models.builtin import model
from toolglass.models.builtin.download import CONVERTED_SHARE
from toolglass.models.builtin.prompt_cache import PromptCache
from toolglass.models.builtin.tool_choice import due_now, read_choice
from toolglass.models.builtin.tool_format import as_plain_messages, read_calls
from toolglass.models.reply import Reply

# It would otherwise answer differently each time.
STEADY_CHAT = replace(CHAT, creativity=0)
AGENT = replace(SHOP, tools=(SHOP.tool("calculator"), SHOP.tool("count_characters")), limits=Limits(model_calls=1))


@pytest.fixture(scope="module")
def engine(tmp_path_factory):
    folder = tmp_path_factory.mktemp("builtin")
    with serving_small_model(folder / "cache") as settings, pytest.MonkeyPatch.context() as patch:
        for name, value in settings.items():
            patch.setenv(name, value)
        engine = make_engine(folder / "home")
        assert engine.models.builtin.source.needs_download
        try:
            endpoint_of(engine)
            yield engine
        finally:
            engine.close()
    shutil.rmtree(folder / "cache")


def endpoint_of(engine):
    return engine.runner.submit(engine.models.builtin.process.endpoint()).result()


def start_story(engine, store):
    run = engine.turns.ask(store, STEADY_CHAT, "Write a long story about a lighthouse.")
    wait_until(lambda: run.reply and len(run.reply.text) > 10, 60)
    return run


def test_the_publishers_files_become_one_smaller_file_that_still_knows_things(engine, store):
    path = engine.models.builtin.source.path
    assert path.stat().st_size < (SMALL_MODEL_FOLDER / "model.safetensors").stat().st_size * CONVERTED_SHARE
    assert not path.with_suffix(".parts").exists()
    [turn] = finish(engine.turns.ask(store, STEADY_CHAT, "What is the capital of France?")).turns
    assert "Paris" in turn.answer


def test_the_grammar_forces_a_valid_call_of_the_chosen_tool(engine, store, monkeypatch):
    # This model chooses no tool by itself.
    monkeypatch.setattr(model, "read_choice", lambda *_: ["calculator"])
    monkeypatch.setitem(model.OPTIONS, "max_tokens", 60)
    log = finish(engine.turns.ask(store, AGENT, "What is 371 times 29?"), 120)
    [turn] = log.turns
    assert (turn.calls[0].name, results(turn)[0].status) == ("calculator", "ok")
    requests = turn.model_calls[0].requests
    assert [is_exact(request, rebuild(log, request)) for request in requests] == [True, True]


def test_the_grammar_forces_a_whole_form_with_values_from_the_text(engine, store):
    text = 'CORNER "Q" BAKERY\n21/02/2026\nBread 3.20\nTOTAL 3.20'
    record = extract(engine, store, RECEIPT, text, 120).records[1]
    assert (record.values["date"], record.values["total"]) == ("2026-02-21", "3.20")
    assert all(finding.standing in ("found", "empty") for finding in record.outcome.findings.values())
    assert 0 < Log.open(store, record.log).steps[-1].chances["total"] <= 1


def test_the_grammar_keeps_the_cash_and_a_registration_number_out_of_a_receipt(engine, store):
    text = "Corner Hill Bakery (123456-X)\nBread 3.20\nTOTAL 3.20\nCash 10.00\nChange 6.80"
    record = extract(engine, store, RECEIPT, text, 120).records[1]
    assert (record.values["company"], record.values["total"]) == ("Corner Hill Bakery", "3.20")


def test_a_saved_opening_is_not_read_again_after_a_restart_and_a_private_one_is_not_saved(engine):
    process = engine.models.builtin.process

    def load(instructions, may_save):
        opening = [SystemMessage(instructions)]
        engine.runner.submit(
            PromptCache(process, engine.models.client).load(endpoint_of(engine), 0, opening, may_save=may_save)
        ).result()
        return {file: file.stat().st_mtime_ns for file in process.prompt_folder.iterdir()}

    before = set(process.prompt_folder.iterdir())
    assert set(load("A visitor's own instructions.", may_save=False)) == before
    instructions = "Answer like the keeper of a lighthouse. " * 10
    saved = load(instructions, may_save=True)
    assert len(saved) == len(before) + 1

    engine.runner.submit(process.close()).result()
    assert load(instructions, may_save=True) == saved
    endpoint = endpoint_of(engine)
    messages = [{"role": "system", "content": instructions}, {"role": "user", "content": "Hi"}]
    usage = httpx2.post(
        f"{endpoint.address}/chat/completions",
        json={"messages": messages, "id_slot": 0, "max_tokens": 1},
        headers={"Authorization": f"Bearer {endpoint.key}"},
        trust_env=False,
        timeout=60,
    ).json()["usage"]
    assert usage["prompt_tokens_details"]["cached_tokens"] > 0.8 * usage["prompt_tokens"]


def test_the_model_answers_only_with_its_key_and_takes_requests_in_quick_succession(engine):
    endpoint = endpoint_of(engine)
    assert httpx2.post(f"{endpoint.address}/chat/completions", json={}, trust_env=False).status_code == 401

    async def ask(number):
        await asyncio.sleep(number % 5 / 1000)
        options = {"max_tokens": 2, "grammar": '%llguidance {}\nstart: "a"'}
        await engine.models.client.stream(endpoint, [HumanMessage("Hi")], options, reply := Reply())
        return reply.text

    async def ask_all():
        return [await ask(number) for number in range(40)]

    assert engine.runner.submit(ask_all()).result() == ["a"] * 40


def test_stop_ends_an_answer_and_the_same_process_takes_the_next_question(engine, store):
    endpoint = endpoint_of(engine)
    run = start_story(engine, store)
    engine.runner.stop(run.log)
    assert finish(run).turns[0].status == "stopped"
    assert finish(engine.turns.ask(store, STEADY_CHAT, "What is the capital of France?")).turns[0].status == "done"
    assert endpoint_of(engine) == endpoint


def test_a_crash_fails_one_answer_and_the_model_restarts_for_the_one_that_waited(engine, store):
    run = start_story(engine, store)
    second = engine.turns.ask(store, STEADY_CHAT, "What is the capital of France?")
    wait_until(lambda: second.reply and second.reply.is_queued)
    os.kill(engine.models.builtin.process._child.pid, signal.SIGKILL)
    assert "shut down unexpectedly" in finish(run).turns[0].last.message
    assert finish(second, 60).turns[0].status == "done"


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
