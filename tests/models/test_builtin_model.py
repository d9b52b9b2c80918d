"""The mechanics of the built-in model, on a real model that is too small to be judged by its answers."""

import asyncio
import os
import shutil
import signal
from dataclasses import replace

import httpx2
import pytest
from langchain_core.messages import HumanMessage

from tests.prepare import SMALL_MODEL_FOLDER
from tests.small_model import serving_small_model
from tests.support import extract, finish, make_engine, results, sheet_agent, wait_until
from toolglass.agent.agents import Limits
from toolglass.agent.presets import CHAT, SHOP
from toolglass.conversation.log import Log
from toolglass.conversation.requests import is_exact, rebuild
from toolglass.extraction.forms import RECEIPT
from toolglass.models.builtin import calling, passes
from toolglass.models.builtin.download import CONVERTED_SHARE
from toolglass.models.builtin.prompt_cache import PromptCache
from toolglass.models.builtin.tool_format import calls_grammar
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
    only_the_calculator = lambda offered, *_, **__: calls_grammar(offered[:1], ())  # noqa: E731
    monkeypatch.setattr(calling, "calls_grammar", only_the_calculator)
    monkeypatch.setitem(passes.OPTIONS, "max_tokens", 60)
    log = finish(engine.turns.ask(store, AGENT, "What is 371 times 29?"), 120)
    [turn] = log.turns
    assert (turn.calls[0].name, results(turn)[0].status) == ("calculator", "ok")
    requests = turn.model_calls[0].requests
    assert [is_exact(request, rebuild(log, request)) for request in requests] == [True]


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


def test_the_grammar_forces_a_query_that_the_sheet_can_take(engine, store):
    agent = sheet_agent(engine, store, "pets.csv", b"Name,Kind,Weight (kg)\nRex,dog,30\nTom,cat,4\nBo,dog,12\n")
    agent = replace(agent, limits=Limits(model_calls=1))
    [turn] = finish(engine.turns.ask(store, agent, "How many rows are there?"), 240).turns
    assert results(turn)[0].status == "ok"


def test_the_shared_opening_is_not_read_again_after_a_restart_and_a_visitors_own_is_not_saved(engine, store):
    process = engine.models.builtin.process

    def ask(instructions):
        run = engine.turns.ask(store, replace(AGENT, instructions=instructions), "Hi")
        return finish(run, 120).turns[0].model_calls[0], set(process.prompt_folder.iterdir())

    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(passes.OPTIONS, "max_tokens", 8)
        _, saved = ask("A visitor's own instructions.")
        engine.runner.submit(process.close()).result()
        patch.setattr(PromptCache, "read", None)
        step, saved_after = ask("Another visitor's instructions.")
    assert saved_after == saved
    assert step.cached_tokens > 0.6 * step.input_tokens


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
