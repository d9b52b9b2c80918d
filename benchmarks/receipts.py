"""The built-in model on labelled receipts: how many values are right, and how well the flags point to the wrong ones.

A value is right when it equals its label apart from letter case, spacing and punctuation. A date that was kept as
written must be written as the label is.

The SROIE receipts on the file's even lines and our own model-labelled samples are for tuning. Those on its odd lines
are held out.
"""

import argparse
import json
import os
from collections import Counter
from decimal import Decimal
from pathlib import Path
from statistics import median

from benchmarks.harness import builtin_engine, report_flags
from tests.support import extract
from toolglass.conversation.log import Log
from toolglass.extraction.forms import RECEIPT
from toolglass.extraction.source import plain
from toolglass.fields.dates import dates_in

SCORED = ("company", "date", "total")
SAMPLES = Path(__file__).with_name("sample_receipts.jsonl")
SROIE_LINES = {"all": slice(None), "held-out": slice(0, None, 2), "tuning": slice(1, None, 2)}


def is_right(name: str, value: str | None, label: str) -> bool:
    if value is None:
        return False
    if name == "total":
        return Decimal(value) == Decimal("".join(each for each in label if each in "-.0123456789"))
    if name == "date" and (dates := dates_in(label)):
        # The receipts are Malaysian, so a label that could be read both ways has its day first.
        return value == next(iter(dates[0].readings.values())).isoformat() or plain(value) == plain(label)
    return plain(value) == plain(label)


def receipts_in(source: str) -> list[dict]:
    """Read a part of the SROIE receipts, our own samples, or any file of the same form."""
    if source in SROIE_LINES:
        file = Path(os.environ["TOOLGLASS_TEST_DATA"], "sroie", "receipts.jsonl")
    else:
        file = SAMPLES if source == "samples" else Path(source)
    return [json.loads(line) for line in file.read_text("utf-8").splitlines()[SROIE_LINES.get(source, slice(None))]]


def main(receipts: list[dict]) -> None:
    right, outcomes, seconds = Counter(), [], []
    with builtin_engine() as (engine, store):
        for receipt in receipts:
            record = extract(engine, store, RECEIPT, receipt["text"], 600).records[1]
            turn = Log.open(store, record.log).turns[0]
            seconds += [call.compute_seconds or 0 for call in turn.model_calls]
            for name in receipt["fields"]:
                value, label = record.values.get(name), receipt["fields"][name]
                flags = record.outcome.findings[name].flags if record.status == "done" else [record.outcome.error]
                is_correct = is_right(name, value, label)
                right[name] += is_correct
                if name in SCORED:
                    outcomes.append((is_correct, bool(flags)))
                chance = getattr(turn.last, "chances", {}).get(name)
                print(
                    receipt["id"], name, "right" if is_correct else f"WRONG ({label})", value, chance, flags, flush=True
                )
    print(f"\n{dict(right)} of {len(receipts)} each, at a median of {median(seconds):.0f} s a receipt")
    both = right["company"] + right["total"]
    print(f"Company and total: {both} of {2 * len(receipts)} ({both / (2 * len(receipts)):.0%})")
    report_flags(outcomes)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("receipts", nargs="?", default="all", help="all, held-out, tuning, samples, or a file")
    parser.add_argument("--only", nargs="+", metavar="ID", help="run only the receipts with these ids")
    options = parser.parse_args()
    main([each for each in receipts_in(options.receipts) if not options.only or each["id"] in options.only])
