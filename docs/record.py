"""Makes the recordings that come with Toolglass, from real runs of the built-in model: python -m docs.record [NAME]"""

import sys

from benchmarks.harness import builtin_engine
from tests.support import finish
from toolglass.agent.presets import ORDERS, SHOP, SUPPORT
from toolglass.conversation.export import as_json
from toolglass.conversation.log import Log
from toolglass.conversation.steps import Decision
from toolglass.review.check.checker import Checker
from toolglass.review.recorded import RECORDINGS

# Each with its right answer. The first that the model gets wrong, in a way that the check catches, is kept.
HARD_QUESTIONS = {
    "What would three 4K monitors and a mechanical keyboard cost?": "140,000",
    "How much do seven budget monitors cost?": "105,000",
    "What does the Laptop Pro X1 cost with 18% tax?": "100,300",
    "What is the average price of your monitors and laptops?": "45,000",
    "How much would 23 wireless mice and 17 keyboards be?": "119,500",
}


def ask(engine, store, agent, *questions) -> Log:
    """Ask the questions in one conversation, approving every call."""
    log = None
    for question in questions:
        log = finish(engine.turns.ask(store, agent, question, log), 600)
        while waiting := log.turns[-1].waiting_calls:
            log = finish(engine.turns.decide(log, agent, Decision(call=waiting[0].id, is_approved=True)), 600)
    return log


def two_tools(engine, store) -> Log:
    return ask(engine, store, SHOP, SHOP.examples[-1])


def approval(engine, store) -> Log:
    return ask(engine, store, ORDERS, ORDERS.examples[2])


def mistake(engine, store) -> Log:
    for question, right in HARD_QUESTIONS.items():
        [turn] = (log := ask(engine, store, SHOP, question)).turns
        if Checker(log).check(turn).marks and right.replace(",", "") not in turn.answer.replace(",", ""):
            return log
    raise SystemExit("The model made no such mistake. Add harder questions.")


def support(engine, store) -> Log:
    return ask(engine, store, engine.roster(store).find(SUPPORT.name), SUPPORT.examples[0], *SUPPORT.examples[-2:])


RUNS = {
    "1-two-tools": ("One question, two tools", two_tools),
    "2-approval": ("An agent that asks before it acts", approval),
    "3-mistake": ("A mistake that the answer check catches", mistake),
    "4-support": ("A support agent with a policy and orders", support),
}

with builtin_engine() as (engine, store):
    for name in sys.argv[1:] or RUNS:
        title, run = RUNS[name]
        log = run(engine, store)
        assert log.turns[-1].status == "done"
        store.rename(log.id, title)
        (RECORDINGS / f"{name}.json").write_bytes(as_json(Log.open(store, log.id)))
        print(name, [turn.answer for turn in log.turns], flush=True)
