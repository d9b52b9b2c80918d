"""`toolglass check` on model-labelled answers about shops, orders, sheets and policies.

A mistake is marked if a warning overlaps a wrong sentence. A right answer is marked, falsely, if it has any warning.
"""

import argparse
import hashlib
import json
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

FOLDER = Path(__file__).with_name("labelled_answers")
TARGETED = ("swapped value", "wrong name", "false claim of action")
ROWS = {
    **{label: (label,) for label in TARGETED},
    "those three (target: at least 90%)": TARGETED,
    "other mistake": ("other mistake",),
    "right (target: at most 5%)": ("right",),
}


@dataclass(frozen=True)
class Case:
    id: str
    topic: str
    author: str
    label: str
    wrong: list[list[int]]
    messages: list[dict[str, Any]]

    @property
    def answer(self) -> str:
        return self.messages[-1]["content"]

    @property
    def is_in_first_half(self) -> bool:
        """Split by the opening question, so that the turns of one conversation stay in one half."""
        question = next(message["content"] for message in self.messages if message["role"] == "user")
        return hashlib.sha256(question.encode()).digest()[0] % 2 == 0


@dataclass(frozen=True)
class Outcome:
    case: Case
    warnings: list[dict[str, Any]]

    @property
    def is_marked_in_place(self) -> bool:
        return any(
            warning["start"] < end and start < warning["end"]
            for warning in self.warnings
            for start, end in self.case.wrong
        )

    @property
    def is_marked(self) -> bool:
        if self.case.label == "right":
            return bool(self.warnings)
        # A warning about the whole answer starts and ends at 0, and covers the wrong sentence too.
        return self.is_marked_in_place or any(warning["end"] == 0 for warning in self.warnings)

    @property
    def is_miss(self) -> bool:
        return self.is_marked == (self.case.label == "right")


def read_cases() -> list[Case]:
    files = sorted(FOLDER.glob("*.jsonl"))
    return [Case(**json.loads(line)) for file in files for line in file.read_bytes().splitlines()]


def run_check(cases: list[Case]) -> list[Outcome]:
    """Check all the cases with one command, and keep the warnings for each one's last answer."""
    with tempfile.TemporaryDirectory() as folder:
        names = [f"{case.id}.json" for case in cases]
        for name, case in zip(names, cases, strict=True):
            Path(folder, name).write_text(json.dumps(case.messages))
        command = [Path(sys.executable).with_name("toolglass"), "check", "--json", *names]
        finished = subprocess.run(command, cwd=folder, capture_output=True, check=False)
    # It exits with 1 whenever it gives a warning, so its output is what shows that it worked.
    last_turns = {Path(turn["source"]).stem: turn for turn in map(json.loads, finished.stdout.splitlines())}
    if unread := [case.id for case in cases if last_turns.get(case.id, {}).get("answer") != case.answer]:
        sys.exit(f"The check didn't read {len(unread)} answers, such as {unread[0]}.\n{finished.stderr.decode()}")
    return [Outcome(case, last_turns[case.id]["warnings"]) for case in cases]


def share_marked(outcomes: list[Outcome]) -> str:
    marked = sum(outcome.is_marked for outcome in outcomes)
    return f"{marked} of {len(outcomes)} ({marked / len(outcomes):.0%})" if outcomes else "no cases"


def print_totals(outcomes: list[Outcome]) -> None:
    authors = sorted({outcome.case.author for outcome in outcomes})
    columns = {
        "all": outcomes,
        **{author: [each for each in outcomes if each.case.author == author] for author in authors},
        "first half": [each for each in outcomes if each.case.is_in_first_half],
        "second half": [each for each in outcomes if not each.case.is_in_first_half],
    }
    print(f"{'Marked':36}", *(f"{heading:>20}" for heading in columns))
    for heading, labels in ROWS.items():
        cells = (share_marked([each for each in column if each.case.label in labels]) for column in columns.values())
        print(f"{heading:36}", *(f"{cell:>20}" for cell in cells))
    unplaced = sum(each.is_marked and not each.is_marked_in_place for each in outcomes if each.case.wrong)
    print(f"\nMistakes that were marked only by a warning about the whole answer: {unplaced}")


def print_miss(outcome: Outcome) -> None:
    case = outcome.case
    print(f"\n{case.id}: {case.label}, {case.author}")
    for message in case.messages:
        calls = (
            f"{call['function']['name']} {call['function']['arguments']}" for call in message.get("tool_calls", [])
        )
        print(f"  {message['role']}: {message['content'] or '; '.join(calls)}".replace("\n", "\n    "))
    for start, end in case.wrong:
        print(f"  not marked: {case.answer[start:end]}")
    for warning in outcome.warnings:
        print(f"  warning at “{case.answer[warning['start'] : warning['end']]}”: {warning['reason']}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--misses", action="store_true", help="list the first half's misses; the second is held out")
    options = parser.parse_args()
    outcomes = run_check(read_cases())
    print_totals(outcomes)
    if options.misses:
        for outcome in outcomes:
            if outcome.is_miss and outcome.case.is_in_first_half:
                print_miss(outcome)


if __name__ == "__main__":
    main()
