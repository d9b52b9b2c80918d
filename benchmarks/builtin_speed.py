"""The built-in model's waits, as ratios to those of an older checkout in the same run.

    python -m benchmarks.builtin_speed OLDER_CHECKOUT

Each checkout is measured in a process of its own, with the model loaded. The openings that all agents share are read
first, as they are once on each computer. Nothing is read ahead for the agent or the sheet, so a first answer is timed
as if the question came at the moment that the page opened.
"""

import json
import os
import subprocess
import sys
import time
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from statistics import median

INSTRUCTIONS = (
    "You help the customers of a computer shop. Use the tools for its products, the weather, the date, sums and "
    "counting. Keep your answers short."
)
FIRST_QUESTION, SHEET_QUESTION = "What's the weather in Bangalore?", "Which region had the highest revenue?"
WARM_QUESTIONS = (
    "What is 1847 multiplied by 23?",
    "What's the weather in Delhi?",
    "Show me laptops under ₹50,000",
    "What's today's date?",
    "How many letters are in “LangChain”?",
)
TARGETS = {"First answer of a new agent": 0.4, "First answer of a new sheet": 0.4, "First word of a warm turn": 0.6}


def timed_turn(engine, store, agent, question: str) -> tuple[float, float]:
    """Return the seconds to the first word and to the end of a turn, which must call a tool."""
    start, first_word = time.perf_counter(), None
    # Release 0.1.0 has `ask` on the engine itself.
    run = getattr(engine, "turns", engine).ask(store, agent, question, None)
    while not run.ended.wait(0.02):
        if first_word is None and (reply := run.reply) and reply.text:
            first_word = time.perf_counter() - start
    seconds, turn = time.perf_counter() - start, run.log.turns[-1]
    print(f"{seconds:5.1f} s, {len(turn.calls)} calls: {question} {turn.answer!r}", file=sys.stderr)
    if turn.status != "done" or (agent.tools and not turn.calls):
        raise SystemExit("That turn didn't end in an answer from a tool, so its time says nothing.")
    return first_word or seconds, seconds


def measure() -> list[float]:
    """Measure the checkout in the current folder."""
    from benchmarks.harness import builtin_engine
    from tests.sheets import sales
    from tests.support import sheet_agent

    # Release 0.1.0 has the presets under another name.
    presets = import_module(f"toolglass.agent.{'ready' if Path('toolglass/agent/ready.py').exists() else 'presets'}")
    with builtin_engine() as (engine, store):
        timed_turn(engine, store, presets.CHAT, "Say hello.")
        if hasattr(model := engine.models.builtin, "warming"):
            start = time.perf_counter()
            engine.runner.submit(model.warm(presets.PERSONAL.prompt([]))).result()
            while not model.warming.done():
                time.sleep(0.1)
            print(f"{time.perf_counter() - start:5.1f} s for the shared openings", file=sys.stderr)
        agent = replace(presets.SHOP, instructions=INSTRUCTIONS)
        _, new_agent = timed_turn(engine, store, agent, FIRST_QUESTION)
        warm = median(timed_turn(engine, store, agent, question)[0] for question in WARM_QUESTIONS)
        _, name, data = sales()
        _, new_sheet = timed_turn(engine, store, sheet_agent(engine, store, name, data), SHEET_QUESTION)
    return [new_agent, new_sheet, warm]


def measured_in(checkout: Path) -> list[float]:
    print(checkout, file=sys.stderr)
    command, environment = [sys.executable, "-P", __file__, "--measure"], os.environ | {"PYTHONPATH": str(checkout)}
    return json.loads(subprocess.run(command, cwd=checkout, env=environment, stdout=subprocess.PIPE, check=True).stdout)


def main(older: Path) -> None:
    now, before = measured_in(Path(__file__).resolve().parents[1]), measured_in(older.resolve())
    for (title, target), new, old in zip(TARGETS.items(), now, before, strict=True):
        print(f"{title}: {new:.1f} s against {old:.1f} s, a ratio of {new / old:.2f} (target: at most {target})")


if __name__ == "__main__":
    if sys.argv[1:] == ["--measure"]:
        print(json.dumps(measure()))
    elif len(sys.argv) == 2:
        main(Path(sys.argv[1]))
    else:
        raise SystemExit(__doc__)
