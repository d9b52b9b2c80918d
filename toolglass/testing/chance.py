"""How much of a score, or of a change in one, could be due to chance."""

import math

from toolglass.text import counted

# 95 times in 100, a normal value is within this many deviations of its mean.
DEVIATIONS = 1.96
UNLIKELY = 0.05


def likely_range(right: int, marked: int) -> tuple[float, float]:
    """Return the Wilson interval of a share."""
    square = DEVIATIONS**2
    middle = (right + square / 2) / (marked + square)
    half = DEVIATIONS * math.sqrt(right * (marked - right) / marked + square / 4) / (marked + square)
    return max(middle - half, 0), min(middle + half, 1)


def how_sure(right: int, marked: int, noun: str = "question") -> str:
    if not marked:
        return ""
    low, high = likely_range(right, marked)
    bounds = f"{math.floor(low * 100)}% and {math.ceil(round(high * 100, 6))}%"
    return f"Going by {counted(marked, noun)}, it is probably right on between {bounds} of {noun}s like these."


def chance_of_change(better: int, worse: int) -> float:
    """Return how often equally good agents would differ this much, by the two-sided sign test."""
    changed = better + worse
    ways = term = 1
    for fewer in range(min(better, worse)):
        term = term * (changed - fewer) // (fewer + 1)
        ways += term
    return min(2 * ways / (1 << changed), 1)


def could_be_chance(better: int, worse: int) -> str:
    if not better + worse:
        return "No question changed."
    if chance_of_change(better, worse) < UNLIKELY:
        return f"That is unlikely to be chance: it really is {'better' if better > worse else 'worse'}."
    return "That could be chance. More questions would tell."
