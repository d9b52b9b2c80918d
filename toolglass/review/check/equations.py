"""Sums that an answer writes out, with their result."""

import re
from dataclasses import dataclass
from itertools import pairwise

from toolglass.review.check.sentences import Sentence
from toolglass.review.check.values import Value

SIGN_BETWEEN = re.compile(r" *([+×=]) *[$€£₹¥]?")
# A number this close before the first may belong to the sum, as in “18% of 500 + 500”.
CLEAR_CHARACTERS = 15


@dataclass(frozen=True)
class Equation:
    operands: list[Value]
    result: Value
    comes_to: float


def equation_in(sentence: Sentence) -> Equation | None:
    """Return the first sum of products that a sentence writes out in full."""
    values = [each for each in sentence.values if each.kind == "number"]
    first, terms, is_whole = 0, [each.number for each in values[:1]], True
    for place, (before, value) in enumerate(pairwise(values), 1):
        between = sentence.answer[before.end : value.start]
        if not (sign := SIGN_BETWEEN.fullmatch(between)):
            first, terms, is_whole = place, [value.number], len(between) >= CLEAR_CHARACTERS
        elif sign[1] == "+":
            terms.append(value.number)
        elif sign[1] == "×":
            terms[-1] *= value.number
        else:
            operands = values[first:place]
            goes_on = re.match(r" *[-−+×*/÷(]", sentence.answer[value.end : sentence.end])
            is_plain = len({each.unit for each in (*operands, value)} - {""}) < 2 and value.unit != "%"
            if is_whole and is_plain and len(operands) > 1 and not goes_on:
                return Equation(operands, value, sum(terms))
            return None
    return None
