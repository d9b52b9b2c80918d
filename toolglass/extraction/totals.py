"""Noticing that a value taken for the total is a subtotal, the cash handed over, or some other number.

Arithmetic finds most of these in any language. Labels add to it where they are known.
"""

from collections.abc import Iterator
from decimal import Decimal
from itertools import combinations

from toolglass.extraction.amounts import ADDED, CENT, INCLUDING, PART, Amount, amounts_in, rates_in
from toolglass.extraction.evidence import MAX_PLACES, Finding
from toolglass.extraction.form import Form
from toolglass.extraction.source import SourceText
from toolglass.fields.field import Field
from toolglass.fields.values import written

# How many amounts may stand between a subtotal and its total, and how many of them may be added to it.
REACH, MOST_ADDED = 8, 4


def is_total(form: Form, field: Field) -> bool:
    """Say whether a field is meant to hold a document's final amount."""
    is_named_as_total = Amount(Decimal(0), field.label, True, True).is_total
    return field.type in ("money", "number") and (is_named_as_total or bool(form.sum and form.sum.total == field.name))


def flag_other_total(field: Field, finding: Finding, source: SourceText) -> None:
    """Flag a total if the text holds a likelier one, and offer that."""
    value = str(finding.value)
    size = abs(Decimal(value))
    if not (likelier := likelier_total(amounts_in(source, field, size), size, rates_in(source))):
        return
    other, words = likelier
    option = f"-{other:f}" if value.startswith("-") else f"{other:f}"
    if option not in finding.options:
        finding.flags.append(words.format(written(field, option)))
        finding.options.append(option)


def likelier_total(amounts: list[Amount], size: Decimal, rates: set[Decimal]) -> tuple[Decimal, str] | None:
    """Return an amount that is likelier to be the total than this one, and a flag with `{}` where it goes."""
    own = [place for place, each in enumerate(amounts) if each.size == size][-MAX_PLACES:]
    if larger := _larger_sum(amounts, own, rates) or _total_above(amounts, own):
        return larger, "This may be a subtotal: the text also has the larger sum {}."
    if paid := _paid_in_cash(amounts, own):
        return paid, "This may be the cash handed over: less the change, it is {}."
    if labelled := _labelled_total(amounts, own, size):
        return labelled, "The text seems to give {} as its total."
    return None


def _larger_sum(amounts: list[Amount], own: list[int], rates: set[Decimal]) -> Decimal | None:
    """Find a later amount that is this one plus those between them, such as tax and shipping, or plus a rate."""
    sizes = {each.size for each in amounts}
    for place in own:
        size = amounts[place].size
        between: list[Decimal] = []
        for later in amounts[place + 1 : place + 1 + REACH]:
            if later.size == size:
                break
            gap = later.size - size
            is_rate = (
                not between
                and not amounts[place].is_total
                and any(abs(size * rate / 100 - gap) <= CENT for rate in rates)
            )
            adds_up = gap > 0 and (is_rate or gap in _sums(between) or (later.is_total and gap in sizes))
            is_sum = adds_up and not later.is_cash
            # A discount or a deposit may bring a larger sum back down to this one.
            if is_sum and not (own[-1] > place and amounts[own[-1]].is_total and not amounts[place].is_subtotal):
                return later.size
            is_taken_off = later.has_minus != amounts[place].has_minus
            between.append(-later.size if is_taken_off else later.size)
    return None


def _total_above(amounts: list[Amount], own: list[int]) -> Decimal | None:
    """Find an amount due at the top of a bill that is this one plus the last few after it."""
    if not own:
        return None
    size, after = amounts[own[-1]].size, amounts[own[-1] + 1 :][:MOST_ADDED]
    is_labelled = amounts[own[-1]].is_total
    # Below a labelled total, only a tax or a fee counts: a deposit or a discount has already been taken off.
    sums = set(_sums([each.size for each in after if each.size and (not is_labelled or ADDED.search(each.label))]))
    above = amounts[: min(own[0], REACH)]
    return next((each.size for each in above if each.is_total and each.size - size in sums), None)


def _sums(sizes: list[Decimal]) -> Iterator[Decimal]:
    return (sum(chosen, Decimal(0)) for count in range(MOST_ADDED) for chosen in combinations(sizes, count + 1))


def _paid_in_cash(amounts: list[Amount], own: list[int]) -> Decimal | None:
    if any(amounts[place].is_total for place in own):
        return None
    for place in own:
        if amounts[place].is_cash and (change := next((each.size for each in amounts[place + 1 : place + 2]), None)):
            rest = amounts[place].size - change
            if any(each.size == rest for each in amounts[max(place - REACH, 0) : place]):
                return rest
    return None


def _labelled_total(amounts: list[Amount], own: list[int], size: Decimal) -> Decimal | None:
    """Return the last amount that is labelled as the total, if this one isn't and seems to be something else."""
    money = [each for each in amounts if each.looks_like_money] or amounts
    totals = [each for each in money if each.is_beside_label and each.size and each.is_total]
    mine = [amounts[place] for place in own]
    if not totals or any(each.is_total for each in mine):
        return None
    is_other = not any(each.looks_like_money for each in mine) or all(each.is_subtotal for each in mine)
    # An amount after a larger total may be what is left to pay, or that total rounded.
    is_before_larger = totals[-1].size > size and (not own or own[-1] < amounts.index(totals[-1]))
    is_part = all(PART.search(each.label) and not INCLUDING.search(each.label) for each in mine)
    return totals[-1].size if is_other or is_before_larger or (is_part and totals[-1].size > size) else None
