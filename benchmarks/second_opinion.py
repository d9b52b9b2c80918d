"""What “Check the wording” adds with no key, on the sentences that code leaves undecided.

It uses the two halves of benchmarks.answer_check and of benchmarks.labelled. The thresholds were tuned on the first.
"""

import argparse
import asyncio
import hashlib
import json
import os
import random
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from benchmarks.answer_check import HALVES, messages_of
from benchmarks.harness import builtin_engine
from benchmarks.labelled import read_cases
from toolglass.engine import Engine
from toolglass.models.reply import Reply
from toolglass.review.check.result import OUTCOME_WORDS
from toolglass.review.importers.files import read_conversation
from toolglass.review.opinion.by_entailment import EntailmentJudge
from toolglass.review.opinion.by_model import SCHEMA, judgements_in, prompt_for
from toolglass.review.opinion.wording import Wording, wording_of
from toolglass.storage.kinds import ConversationKind
from toolglass.storage.store import Store

# The built-in model reads slowly, so it is given about this much of the results for a sentence.
BUILTIN_TOKENS = 330


@dataclass(frozen=True)
class Sample:
    """One undecided sentence that has a label."""

    data: str
    half: str
    label: str
    wording: Wording


def conversations() -> Iterator[tuple[str, str, list[dict], dict[str, list]]]:
    for case in read_cases():
        spans = {"wrong": case.wrong, "clean": [[0, len(case.answer)]] if case.label == "right" else []}
        yield "labelled", HALVES[not case.is_in_first_half], case.messages, spans
    for line in Path(os.environ["TOOLGLASS_TEST_DATA"], "quintd", "cases.jsonl").read_bytes().splitlines():
        case = json.loads(line)
        yield "Quintd", HALVES[hashlib.sha256(case["result"].encode()).digest()[0] % 2], messages_of(case), case


def samples(store: Store) -> Iterator[Sample]:
    for data, half, messages, spans in conversations():
        log, stories = read_conversation(store, json.dumps(messages).encode(), ConversationKind.IMPORTED)
        check = stories[-1].check
        wording = wording_of(log, log.turns[-1]) if check.unchecked else None
        for sentence in wording.sentences if wording else ():
            for label in ("wrong", "clean"):
                own = [(start, end) for start, end in spans[label] if start < sentence.end and sentence.start < end]
                # A wrong sentence that code marked elsewhere in the same span is nothing added.
                is_marked = any(each.start < end and start < each.end for each in check.marks for start, end in own)
                if own and not (label == "wrong" and is_marked):
                    yield Sample(data, half, label, replace(wording, sentences=[sentence]))
                    break


def by_entailment(engine: Engine, wording: Wording) -> str:
    return EntailmentJudge(engine.opinions.entailment.encoder().result(), wording).judge(wording.sentences[0]).outcome


def by_builtin(engine: Engine, wording: Wording) -> str:
    prompt, reply = prompt_for(wording, BUILTIN_TOKENS)[0], Reply()
    one = SCHEMA["properties"]["judgements"] | {"minItems": 1, "maxItems": 1}
    schema = SCHEMA | {"properties": {"judgements": one}, "x-guidance": {"whitespace_flexible": False}}
    prompt = replace(prompt, grammar=lambda: f"%llguidance {{}}\nstart: %json {json.dumps(schema)}")
    try:
        engine.runner.submit(asyncio.wait_for(engine.models.builtin.respond(prompt, reply), 90)).result()
    except TimeoutError:
        return "unsure"
    return judgements_in(reply.text, wording, has_read_all=True)[0].outcome


def report(engine: Engine, name: str, judge, chosen: list[Sample]) -> None:
    counts, started, processor = Counter(), time.perf_counter(), time.process_time()
    for sample in chosen:
        counts[sample.data, sample.half, sample.label, judge(engine, sample.wording)] += 1
    seconds, own = (time.perf_counter() - started) / len(chosen), (time.process_time() - processor) / len(chosen)
    print(f"\n{name}: {seconds:.2f} s a sentence, and {own:.2f} s of this process's CPU time")
    print(f"| Data | Half | Sentences | {' | '.join(OUTCOME_WORDS.values())} |")
    for row in sorted({key[:3] for key in counts}):
        cells = [counts[*row, outcome] for outcome in OUTCOME_WORDS]
        print(f"| {row[0]} | {row[1]} | {sum(cells)} {row[2]} | {' | '.join(map(str, cells))} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--builtin", type=int, default=0, help="compare the built-in model, on this many sentences")
    count = parser.parse_args().builtin
    with builtin_engine() as (engine, store):
        chosen = list(samples(store))
        engine.opinions.entailment.encoder().result()
        report(engine, "The entailment model", by_entailment, chosen)
        if count:
            held_out = [each for each in chosen if each.half == HALVES[1]]
            random.Random(0).shuffle(held_out)
            wrong, clean = ([each for each in held_out if each.label == label] for label in ("wrong", "clean"))
            few = wrong[: count // 2] + clean[: count // 2]
            report(engine, "The entailment model, on the sample", by_entailment, few)
            engine.runner.submit(engine.models.builtin.process.endpoint()).result()
            report(engine, "The built-in model, on the sample", by_builtin, few)


if __name__ == "__main__":
    main()
