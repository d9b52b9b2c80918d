"""How often the built-in model picks the right tools and arguments, and how fast a turn is.

    python -m benchmarks.tool_choice [QUESTIONS.jsonl]

A line of the file holds a `question`, perhaps some to ask `before` it, and the expected `calls`, each with the sets of
arguments that count as right. The labels in questions.jsonl are model-labelled. A turn is right when it ends in an
answer and its calls are exactly the expected ones.
"""

import json
import sys
import time
from decimal import Decimal
from pathlib import Path
from statistics import median

from benchmarks.harness import builtin_engine, pair_off
from toolglass.agent.presets import SHOP
from toolglass.conversation.steps import Call
from toolglass.exact_json import parse_object


def fits(call: Call, expected: dict) -> bool:
    try:
        given = comparable(call.name, parse_object(call.arguments))
    except ValueError:
        return False
    return call.name == expected["name"] and given in [comparable(call.name, each) for each in expected["arguments"]]


def comparable(tool: str, arguments: dict) -> dict:
    """Normalise arguments for comparison.

    Null is the same as left out, and letter case matters only in a text to be counted.
    """
    return {
        name: value.casefold() if isinstance(value, str) and tool != "count_characters" else value
        for name, value in arguments.items()
        if value not in (None, "")
    }


def timed_turn(engine, store, question, log):
    start, first_word = time.perf_counter(), None
    run = engine.turns.ask(store, SHOP, question, log)
    while not run.ended.wait(0.02):
        if first_word is None and (reply := run.reply) and reply.text:
            first_word = time.perf_counter() - start
    seconds = time.perf_counter() - start
    return run.log, first_word or seconds, seconds


def main(path: Path) -> None:
    cases = [json.loads(line, parse_float=Decimal) for line in path.read_text("utf-8").splitlines()]
    right, first_words, ratios = 0, {}, []
    with builtin_engine() as (engine, store):
        timed_turn(engine, store, "Warm up.", None)
        for case in cases:
            log = None
            for question in [*case.get("before", []), case["question"]]:
                log, first_word, seconds = timed_turn(engine, store, question, log)
            turn = log.turn
            is_right = turn.status == "done" and pair_off(turn.calls, case["calls"], fits)
            right += is_right
            first_words.setdefault(len(turn.calls), []).append(first_word)
            if len(turn.calls) == 1 and turn.status == "done":
                ratios.append(seconds / sum(step.compute_seconds for step in turn.model_calls))
            calls = ", ".join(f"{call.name} {call.arguments}" for call in turn.calls)
            print(f"{'right' if is_right else 'WRONG'} {case['question']} | {calls} | {turn.answer!r}", flush=True)

    print(f"\nRight tools and arguments: {right} of {len(cases)} ({right / len(cases):.0%})")
    for calls, seconds in sorted(first_words.items()):
        print(f"Seconds to first word with {calls} calls: median {median(seconds):.1f} of {len(seconds)} turns")
    print(f"One-tool turn / the model's own time: median {median(ratios):.2f}, worst {max(ratios):.2f}")


if __name__ == "__main__":
    main(Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).with_name("questions.jsonl"))
