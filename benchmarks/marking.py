"""How often the marks that need no key agree with labelled answers.

    python -m benchmarks.marking FILE.jsonl [--half tuning|held-out] [--show]

Each line has `question`, `right_answers`, `answer` and `acceptable`. The tuning half is the first line, the third and
so on.
"""

import argparse
import asyncio
import json
from collections import Counter
from pathlib import Path

from toolglass.encoders.entailment import EntailmentModel
from toolglass.models.builtin.source import cache_folder
from toolglass.testing.judges import SmallJudge
from toolglass.testing.marking import mark_answer

HALVES = {"tuning": slice(0, None, 2), "held-out": slice(1, None, 2), "both": slice(None)}


async def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("file", type=Path)
    parser.add_argument("--half", choices=HALVES, default="held-out")
    parser.add_argument("--show", action="store_true", help="print each disagreement")
    options = parser.parse_args()
    cases = [json.loads(line) for line in options.file.read_text("utf-8").splitlines()][HALVES[options.half]]
    judge, counts = SmallJudge(EntailmentModel(cache_folder())), Counter[str]()
    for case in cases:
        mark = await mark_answer(case["question"], case["right_answers"], case["answer"], judge)
        assert mark and mark.is_right is not None, "The entailment model isn't available"
        who, agrees = "the model" if mark.judge else "code", mark.is_right == case["acceptable"]
        contains = any(right.casefold() in case["answer"].casefold() for right in case["right_answers"])
        counts.update([f"marked by {who}", *(["plain matching agrees"] if contains == case["acceptable"] else [])])
        counts.update(["agree", f"{who} agrees"] if agrees else [f"wrongly {'passed' if mark.is_right else 'failed'}"])
        if options.show and not agrees:
            print(f"{who}: {mark.reason}\n  {case}")
    print(f"{len(cases)} answers")
    for name, count in sorted(counts.items()):
        print(f"{name}: {count} ({count / len(cases):.0%})")


if __name__ == "__main__":
    asyncio.run(main())
