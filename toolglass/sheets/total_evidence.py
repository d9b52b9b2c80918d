"""The signs that a row is a total, each measured on its own. `totals.py` weighs them."""

import re
from dataclasses import dataclass
from itertools import accumulate, takewhile

from toolglass.sheets import total_words

ROUNDING = 0.0051


@dataclass(slots=True)
class Row:
    """What a row offers as evidence."""

    numbers: tuple[float, ...]
    """One for each column of numbers, with 0 for an empty cell."""
    words: tuple[str, ...]
    """Its cells that are neither numbers nor dates."""
    labels: int
    """How many it fills of the text and date columns that are usually filled."""
    is_sparse: bool
    """Whether it leaves one of those empty."""
    follows_break: bool = False
    has_formula: bool = False


def summed_groups(values: list[float]) -> list[range]:
    """Split values into runs that each end in the sum of the rest, or return nothing if they don't all fit."""
    cents = [round(value * 100) for value in values]
    before = [0, *accumulate(cents)]
    starts, start_of = {0: 0}, {}
    for at, value in enumerate(cents):
        start = starts.get(before[at] - value)
        if start is not None and start < at and (value or cents[at - 1]):
            starts[before[at + 1]], start_of[at + 1] = at + 1, start
    groups, end = [], len(values)
    while end in start_of:
        groups.append(range(start_of[end], end))
        end = start_of[end]
    return groups[::-1]


def headed_groups(values: list[float], longest: int) -> list[range]:
    """Return the runs that begin with the sum of their two or more other values. Other values may lie between them."""
    groups, at = [], 0
    while at < len(values):
        sums = enumerate(accumulate(values[at + 1 : at + 1 + longest]), 1)
        terms = next((count for count, total in sums if values[at] and is_near(total, values[at])), 0)
        if terms > 1:
            groups.append(range(at, at + terms + 1))
            at += terms
        at += 1
    return groups


def holds_sums(row: Row, sums: tuple[float, ...]) -> bool:
    """Say whether a row has figures, and each is the sum for its column."""
    return any(row.numbers) and all(is_near(own, total) for own, total in zip(row.numbers, sums, strict=True) if own)


def points_for_word(word: str) -> int:
    if total_words.HAS_ANY.search(word):
        if total_words.IS_TOTAL.fullmatch(word):
            return 4
        return 3 if len(word) < 60 and total_words.NAMES_A_TOTAL.fullmatch(word) else 2
    return 2 if total_words.MEANS_ALL.match(word) else 0


def pieces_of(words: tuple[str, ...]) -> set[str]:
    """Return the words of some labels, and their endings for scripts that have no spaces."""
    text = " ".join(words).casefold()
    return set(re.findall(r"[^\W\d]{2,}", text)) | (set() if text.isascii() else {text[-1:]})


def significant_digits(value: float) -> int:
    return len(str(round(abs(value) * 100)).rstrip("0"))


def is_near(one: float, other: float, terms: int = 2) -> bool:
    return abs(one - other) < ROUNDING * terms


def shared_end(one: str, other: str) -> str:
    """Return what two labels both begin with or both end with, whichever is longer."""

    def start(left: str, right: str) -> str:
        return "".join(a for a, _ in takewhile(lambda pair: pair[0] == pair[1], zip(left, right, strict=False)))

    return max(start(one, other), start(one[::-1], other[::-1])[::-1], key=len).strip()
