"""Finding a calculation that a number may come from, though its sentence doesn't point to it.

A guess supports nothing. It leaves the number not checked, where it would otherwise be marked.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from itertools import chain, combinations, permutations, product
from math import fsum

from toolglass.review.check.answer import Answer, Scope
from toolglass.review.check.arithmetic import Arithmetic, of_other_records
from toolglass.review.check.data import Slot, numbers_of
from toolglass.review.check.figures import Figure
from toolglass.review.check.records import Fact
from toolglass.review.check.units import converted, measure_of, units_agree
from toolglass.review.check.workings import MAX_OPERANDS, Operand, Working, of_pair, periods_in

CONCLUDES = re.compile(
    r"\b(?:so|that['’]s|that is|which (?:is|makes|leaves)|works? out|comes? to|would|all|total\w*|altogether|together"
    r"|than|left|leav\w+|remain\w*|another|more|less|extra|short|sav\w+|after|whole|apart|combined|per|each|higher"
    r"|lower|takes?|lasts?|up|down|about|roughly|above|below|over|under|by|plus)\b|(?<!km)(?<!\bm)/[a-z]|['’]d\b|[×=+]",
    re.IGNORECASE,
)
DERIVES = re.compile(
    r"\b(?:total\w*|than|more|less|higher|lower|times|difference|change|gain\w*|los[st]|up|down|averag\w+|points?"
    r"|(?:in|de)crease|rise|fall|drop|jump|growth)\b|\b(?:by|rose|fell|grew|\w+creased|dropped) (?:\w+ )?\W?\d{1,3}\b"
)
OF_OTHERS = re.compile(r"\b(?:others?|rest|remaining|than|against|versus|compared|while|whereas)\b")
# How likely a hit by chance may be, judged by the results within this share of the figure.
MAX_CHANCE, NEAR = 0.25, 0.3
MAX_FACTS = 3 * MAX_OPERANDS


def guess_for(
    answer: Answer, arithmetic: Arithmetic, figure: Figure, scope: Scope, is_elsewhere: bool
) -> Working | None:
    """Return a calculation that gives a figure. `is_elsewhere` says that the data has the figure for something else.

    If so many calculations come near it that one was bound to hit, the sentence must at least draw a conclusion.
    """
    data, value, sentence = answer.data, figure.value, figure.sentence
    facts = (
        [each for each in data.numbers if each.cell.is_figure]
        if len(data.numbers) <= MAX_FACTS
        else data.typed_numbers[:6] + numbers_of(scope.records[:3])
    )
    own = [
        Operand(each.number, each.unit, None)
        for each in sentence.values[:8]
        if each.kind == "number" and each is not value
    ]
    own += periods_in(sentence.text)
    operands = [Operand(each.number, each.value.unit, each, not each.source.is_evidence) for each in facts[:MAX_FACTS]]
    operands = list({(each.number, each.unit): each for each in [*operands, *own, *arithmetic.stated[-8:]]}.values())
    totals = [
        each
        for each in arithmetic.over(answer.scope_of([]))
        if (each.is_whole or (each.kind == "average" and "averag" in sentence.text))
        and units_agree(each.unit, value.unit)
    ]
    workings = [*totals, *_loosely(operands, value.unit), *_between_moments(data.dates[:MAX_OPERANDS], value.unit)]
    if not OF_OTHERS.search(sentence.text):
        workings = [each for each in workings if not all(of_other_records(each, figure, scope))]
    slots, is_named = figure.slots_among(scope.columns)
    if _is_a_reading(figure, scope, slots):
        return None
    for working in workings if is_named and not is_elsewhere and not figure.is_small else ():
        # It starts from the very field that the sentence names.
        fact = working.operands[0].fact if working.operands else None
        if (
            fact
            and fact.slot in slots
            and (working.is_whole or working.kind == "share")
            and figure.equals(working.number)
        ):
            return working
    is_cued = bool(CONCLUDES.search(sentence.text))
    if is_cued and not is_elsewhere:
        longer = chain(workings, _baskets(operands, figure), _continued(workings, own, figure))
        return next((each for each in longer if figure.equals(each.number)), None)
    width = max(abs(value.number) * NEAR, 1e-9)
    near = {
        round(each.number / max(figure.tolerance * 2, 1e-9))
        for each in workings
        if abs(each.number - value.number) <= width
    }
    if figure.is_small or (is_elsewhere and not is_cued) or (len(near) - 1) * figure.tolerance / width >= MAX_CHANCE:
        return None
    return next((each for each in workings if figure.equals(each.number)), None)


def _is_a_reading(figure: Figure, scope: Scope, slots: list[Slot]) -> bool:
    """Say whether a figure is given as a point of a long series, from which almost any number could be made."""
    facts = [each for slot in slots or scope.columns for each in scope.columns[slot][:1]]
    is_long = any(each.record.table.is_series and len(each.record.table.records) > MAX_FACTS for each in facts)
    start, end = figure.sentence.phrase_at(figure.value.start)
    return (
        is_long and (bool(figure.extreme) or scope.is_firm) and not DERIVES.search(figure.sentence.answer, start, end)
    )


def _continued(workings: list[Working], own: list[Operand], figure: Figure) -> Iterator[Working]:
    """Take each calculation a step further with a number of the sentence's own."""
    for working, last in product(workings, own) if not figure.is_small else ():
        if working.kind in ("sum", "difference") and len({each.unit for each in working.operands}) > 1:
            continue
        first = Operand(working.number, working.unit, None)
        for kind, number, _, how in of_pair(first, last if last.unit in ("", "%") else last._replace(unit=first.unit)):
            is_used = any(each.number == last.number for each in working.operands)
            if (
                figure.equals(number)
                and not is_used
                and kind in (("sum", "difference", "share") if last.unit else ("product",))
            ):
                yield Working(kind, number, working.unit, (first, last), how)
        if "plus" in figure.sentence.text and figure.equals(first.number + last.number):
            yield Working("sum", first.number + last.number, working.unit, (first, last), "{} + {}")


def _loosely(operands: list[Operand], unit: str) -> Iterator[Working]:
    """Combine any two numbers that are stated or belong together, in each way that could give a unit."""
    for one, other in permutations(operands, 2):
        a, b = one.number, other.number
        is_linked = (
            one.is_stated
            or other.is_stated
            or (one.fact and other.fact and (one.fact.record is other.fact.record or one.fact.slot == other.fact.slot))
        )
        if not (a and b and is_linked):
            continue
        a = converted(a, one.unit, unit) or a
        is_of_unit = units_agree(one.unit, unit) or measure_of(one.unit) == measure_of(unit) != "money"
        alike = (
            converted(b, other.unit, unit) or b
            if units_agree(other.unit, one.unit) or measure_of(one.unit) == measure_of(other.unit)
            else None
        )
        if is_of_unit and alike is not None:
            yield Working("sum", a + alike, unit, (one, other), "{} + {}")
            yield Working("difference", a - alike, unit, (one, other), "{} − {}")
        if unit == "%" and alike is not None and one.unit != "%":
            yield Working("share", a / b * 100, unit, (one, other), "{} as a share of {}")
            yield Working("share", abs(a - b) / b * 100, unit, (one, other), "the change from {1} to {0}")
        elif other.unit == "%" and is_of_unit:
            for kind, number, _, how in of_pair(one, other):
                yield Working(kind, number, unit, (one, other), how)
        elif unit != "%" and (is_of_unit or not one.unit) and (not one.unit or one.unit != other.unit or not unit):
            yield Working("product", a * b, unit, (one, other), "{} × {}")
            yield Working("ratio", a / b, unit, (one, other), "{} ÷ {}")


def _baskets(operands: list[Operand], figure: Figure) -> Iterator[Working]:
    """Add up three amounts, or so many of one and so many of another."""
    amounts = [each for each in operands if each.unit == figure.value.unit or not each.unit][-MAX_OPERANDS:]
    counts = {each.number for each in operands if each.is_stated and each.unit != "%" and each.number in range(2, 100)}
    if figure.is_small:
        return
    for three in combinations(amounts, 3):
        if len({each.unit or (each.fact and each.fact.slot) for each in three}) == 1 or all(
            each.is_stated for each in three
        ):
            yield Working("sum", fsum(each.number for each in three), figure.value.unit, three, "{} + {} + {}")
    for one, other in permutations(amounts, 2):
        for first, second in (
            product(sorted(counts)[:3], [1, *sorted(counts)[:3]])
            if one.unit == other.unit
            and (one.unit or (one.fact and other.fact and one.fact.slot == other.fact.slot))
            and not counts & {one.number, other.number}
            else ()
        ):
            how = f"{first:g} × {{}} + {second:g} × {{}}"
            yield Working("sum", first * one.number + second * other.number, figure.value.unit, (one, other), how)


def _between_moments(moments: list[Fact], unit: str) -> Iterator[Working]:
    """Return the time from each date or time of day to each other."""
    for one, other in combinations(moments if measure_of(unit) in ("time", "") else (), 2):
        first, last = one.value.when, other.value.when
        spans = []
        if first.day and first.month and last.day and last.month:
            with suppress(ValueError):
                year = first.year or last.year or 2000
                days = date(last.year or year, last.month, last.day) - date(year, first.month, first.day)
                # The last day may or may not be counted.
                spans += [(abs(days.days), "days"), (abs(days.days) + 1, "days")]
        if first.minute is not None and last.minute is not None:
            spans += [((last.minute - first.minute) % 1440, "minutes"), (abs(last.minute - first.minute), "minutes")]
        for size, own in spans:
            how = f"the time between {one.written} and {other.written}".replace("{", "(").replace("}", ")")
            yield Working("difference", converted(size, own, unit) or size, unit, (), how)
