"""Makes the recordings that come with Toolglass, from real runs of the built-in model: python -m docs.record"""

from benchmarks.harness import builtin_engine
from tests.support import finish
from toolglass.agent.presets import ORDERS, SHOP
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


def save(log: Log, name: str, title: str) -> None:
    assert log.turns[-1].status == "done"
    log.store.rename(log.id, title)
    (RECORDINGS / f"{name}.json").write_bytes(as_json(Log.open(log.store, log.id)))
    print(name, log.turns[-1].answer, flush=True)


with builtin_engine() as (engine, store):
    save(finish(engine.turns.ask(store, SHOP, SHOP.examples[-1]), 600), "1-two-tools", "One question, two tools")

    log = finish(engine.turns.ask(store, ORDERS, ORDERS.examples[2]), 600)
    while waiting := log.turns[-1].waiting_calls:
        log = finish(engine.turns.decide(log, ORDERS, Decision(call=waiting[0].id, is_approved=True)), 600)
    save(log, "2-approval", "An agent that asks before it acts")

    for question, right in HARD_QUESTIONS.items():
        [turn] = (log := finish(engine.turns.ask(store, SHOP, question), 600)).turns
        check = Checker(log).check(turn)
        if check.marks and right.replace(",", "") not in turn.answer.replace(",", ""):
            save(log, "3-mistake", "A mistake that the answer check catches")
            break
    else:
        raise SystemExit("The model made no such mistake. Add harder questions.")
