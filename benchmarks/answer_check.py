"""The answer check on model-labelled answers, with a wrong value planted in every second one.

A value is what a plain pattern finds, apart from lists' numbers, and has a source unless its label says otherwise.
"""

import json
import random
import re
from collections import Counter
from pathlib import Path

from toolglass.review.mentions import mentions_in

from toolglass.review.check import ValueSource, trace

VALUE = re.compile(r"https?://[^\s>]*[^\s>.,)]|(?<![A-Za-z\d])\d+(?:[.,:']\d+)*")
LIST_NUMBER = re.compile(r"^[#* ]*\d\d?[.)](?=\s)", re.MULTILINE)


def values_in(answer: str) -> list[re.Match]:
    numbering = {place for found in LIST_NUMBER.finditer(answer) for place in range(*found.span())}
    return [found for found in VALUE.finditer(answer) if found.start() not in numbering]


def wrong(value: str, chance: random.Random) -> str:
    """Change a value as a model might: another page, a changed digit, two digits swapped, or one too many."""
    if value.startswith("http"):
        return f"{value.rstrip('/')}{chance.choice(['/index', '-2', 's'])}"
    letters = list(value)
    while "".join(letters) == value or (letters[0] == "0" and value[0] != "0"):
        letters, digits = list(value), [place for place, letter in enumerate(value) if letter.isdigit()]
        place, slip = chance.choice(digits), chance.choice(["digit", "digit", "swap", "extra"])
        if slip == "swap" and place + 1 in digits:
            letters[place : place + 2] = letters[place + 1], letters[place]
        elif slip == "extra" and value.isdigit():
            letters.append("0")
        else:
            letters[place] = str(chance.randrange(10))
    return "".join(letters)


def main() -> None:
    cases = [json.loads(line) for line in Path(__file__).with_name("answers.jsonl").read_text("utf-8").splitlines()]
    chance, counts = random.Random(0), Counter()
    for number, case in enumerate(cases):
        answer, planted_at = case["answer"], None
        if number % 2:
            target = chance.choice(
                [each for each in values_in(answer) if each[0] not in case["unsourced"]] or values_in(answer)
            )
            answer, planted_at = (
                answer[: target.start()] + wrong(target[0], chance) + answer[target.end() :],
                target.start(),
            )
        sources = [
            *(ValueSource("", "", each) for each in case["results"]),
            ValueSource("", "", case["question"], is_typed=True),
        ]
        traces = [trace(each, answer, sources) for each in mentions_in(answer) if not each.is_incidental]
        marks = [range(*each.span) for each in traces if each.source is None]
        for value in values_in(answer):
            mark = next((each for each in marks if each.start < value.end() and value.start() < each.stop), None)
            kind = (
                "planted"
                if value.start() == planted_at
                else "unsourced"
                if value[0] in case["unsourced"]
                else "sourced"
            )
            # The year of a date whose day was changed is marked with it.
            if kind != "sourced" or not (mark and planted_at in mark):
                counts[kind] += 1
                counts[kind, "marked"] += mark is not None
                if (mark is None) != (kind == "sourced"):
                    print(f"{kind} {value[0]} | {answer!r} | {case['results']}"[:260])
    print(f"\n{len(cases)} answers: {dict(Counter(case['by'] for case in cases))}")
    for kind in ("planted", "unsourced", "sourced"):
        marked = counts[kind, "marked"]
        print(f"{kind} values marked: {marked} of {counts[kind]} ({marked / counts[kind]:.1%})")


if __name__ == "__main__":
    main()
