"""Checking a pair of numbers such as 3-1."""

import re

from toolglass.review.check.answer import Answer, evidence_instead, gives
from toolglass.review.check.data import numbers_of
from toolglass.review.check.figures import Figure
from toolglass.review.check.records import Fact
from toolglass.review.check.words import key_words


def check_tally(answer: Answer, figure: Figure) -> bool:
    """Check a pair such as 3-1 against the fields that exactly two records have. Say whether there are any."""
    pairs = {
        slot: facts
        for slot, facts in answer.data.columns.items()
        if len(facts) == 2 and not slot[1] and facts[0].record is not facts[1].record
    }
    if figure.partner and (side_by_side := _side_by_side(answer, figure.value.number, figure.partner.value.number)):
        answer.add(
            *figure.span,
            "number",
            "not_checked",
            "A record has both numbers.",
            [each.evidence("operand") for each in side_by_side],
        )
        return True
    slots, _ = figure.slots_among(pairs)
    slots = slots or list(pairs)
    if not slots or not figure.partner:
        return False
    said = sorted((figure.value.number, figure.partner.value.number))
    is_running = not re.search(r"\b(?:final|end(?:ed|ing))\b", figure.sentence.text) or "after" in figure.sentence.text
    totals = [
        sorted(
            sum(
                pairs[slot][side].number
                for slot in pairs
                if key_words(slot[0])[:-1] == key_words(last[0])[:-1] and slot <= last
            )
            for side in (0, 1)
        )
        for last in pairs
        if last[0][-1:].isdigit()
    ]
    if facts := next((pairs[slot] for slot in slots if sorted(each.number for each in pairs[slot]) == said), None):
        answer.add(*figure.span, "number", "supported", gives(facts, ""), [each.evidence() for each in facts])
    elif said in totals or (is_running and not any(slot[0][-1:].isdigit() for slot in slots)):
        answer.add(*figure.span, "number", "not_checked", "It may be a running total, and not the final one.")
    else:
        answer.add(*figure.span, "number", "problem", gives(pairs[slots[0]], ""), evidence_instead(pairs[slots[0]]))
    return True


def _side_by_side(answer: Answer, one: float, other: float) -> list[Fact]:
    """Return two fields of one record of several that have the two numbers of a pair."""
    for first in answer.data.numbers_near(one, 0)[:50]:
        for second in numbers_of([first.record]) if len(first.record.table.records) > 2 else ():
            if second.number == other and second.cell is not first.cell and second.cell.only_value:
                return [first, second]
    return []
