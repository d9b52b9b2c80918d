"""Checking a figure that is given as the highest, the lowest or a limit."""

import re
from collections.abc import Sequence

from toolglass.review.check.answer import Answer, Scope, evidence_instead, gives
from toolglass.review.check.figures import Figure
from toolglass.review.check.matches import add_claim, leave
from toolglass.review.check.mentions import DATE, TIME
from toolglass.review.check.records import Fact
from toolglass.review.check.units import units_agree
from toolglass.text import shorten

OVERALL = re.compile(r"\b(?:highest|lowest|maximum|minimum|peaking|peaked)\b", re.IGNORECASE)
ONE_OF_SEVERAL = re.compile(r"\b(?:before|until|again|first|second|initial\w*|at the time)\b", re.IGNORECASE)
STAYS = re.compile(r"\b(?:stay\w*|remain\w*|always|consistently|kept) (?:well |just )?\w+(?: than)?\s+$")
# How far a series may pass a stated end of its range, as a share of that range, before that is worth a mark.
RANGE_SLACK = 0.2


def misses_extreme(answer: Answer, figure: Figure, scope: Scope, column: list[Fact]) -> bool:
    """Object to a lowest or highest value, or an end of a range, that the data goes beyond."""
    if not column or not all(each.cell.only_value for each in column[:5]):
        return False
    is_series = column[0].record.table.is_series
    if is_series and not figure.partner and ONE_OF_SEVERAL.search(figure.sentence.text) and len(scope.records) == 1:
        return False
    if is_series and not figure.partner and OVERALL.search(figure.sentence.answer, figure.left, figure.value.start):
        # In “the lowest is 3, on Friday”, the date says when it is, and doesn't limit what it is the lowest of.
        dates = [
            each
            for each in scope.subjects
            if each.field in (DATE, TIME) and each.mentions[0].start > figure.left and not each.mentions[0].is_span
        ]
        scope = answer.scope_of([each for each in scope.subjects if each not in dates and not each.is_carried])
        column = [each for slot in dict.fromkeys(each.slot for each in column) for each in scope.columns.get(slot, [])]
    elif not is_series and (not figure.partner or figure.mentions or len({each.slot for each in column}) > 1):
        return False
    low, high = min(column, key=figure.number_of), max(column, key=figure.number_of)
    fact = low if figure.extreme == "low" else high
    slack = max(figure.tolerance * 2, (figure.number_of(high) - figure.number_of(low)) * RANGE_SLACK)
    if abs(figure.number_of(fact) - figure.value.number) <= slack:
        return False
    end = "lowest" if figure.extreme == "low" else "highest"
    where = f" ({shorten(fact.record.title, 40)})" if fact.record.title else ""
    add_claim(
        answer,
        figure,
        "problem",
        f"The {end} in {fact.source.label}{scope.suffix} is {fact.written}{where}.",
        [fact.evidence("instead")],
    )
    return True


def check_limit(answer: Answer, figure: Figure, scope: Scope, column: Sequence[Fact], is_typed: bool) -> bool:
    """Check “over 90” or “under 50”, and say whether that settled the figure."""
    number, sentence = figure.value.number, figure.sentence
    if not column:
        near = [
            each
            for each in answer.data.numbers_near(number, abs(number) / 5)
            if each.source.is_evidence
            and units_agree(each.value.unit, figure.value.unit)
            and not each.record.table.is_prose
        ]
        if not near or is_typed:
            return False
        column = near
    passing = [
        each
        for each in column
        if (figure.number_of(each) >= number) == (figure.limit == "low") or each.number == number
    ]
    if (
        sentence.is_denied(figure.value.start)
        or sentence.is_supposed(figure.value.start)
        or (is_typed and not scope.subjects)
    ):
        return True
    failing = [each for each in column if (figure.number_of(each) - number) * (1 if figure.limit == "low" else -1) < 0]
    is_throughout = STAYS.search(sentence.before(figure.value.start)) and any(
        each.mentions[0].is_span for each in scope.subjects
    )
    if (
        is_throughout
        and failing
        and len({each.slot for each in column}) == 1
        and not ONE_OF_SEVERAL.search(sentence.text)
    ):
        fact = max(failing, key=lambda each: abs(figure.number_of(each) - number))
        add_claim(answer, figure, "problem", gives([fact]), [fact.evidence("instead")])
    elif passing:
        fact = min(passing, key=lambda each: abs(each.number - number))
        if re.search(r"\bfirst\b", sentence.text) and fact.record.table.is_series:
            leave(answer, figure, f"{gives([fact])} Whether that is the first time wasn't checked.")
        elif scope.subjects or abs(fact.number - number) <= abs(number) / 5:
            add_claim(answer, figure, "worked_out", gives([fact]), [fact.evidence("operand")])
        else:
            leave(answer, figure)
    elif (
        figure.limit == "low"
        and sum(each.number for each in column) >= number
        and len(column) > 1
        and not column[0].record.table.is_series
    ):
        leave(answer, figure)
    else:
        add_claim(answer, figure, "problem", gives(column, scope.suffix), evidence_instead(column))
    return True
