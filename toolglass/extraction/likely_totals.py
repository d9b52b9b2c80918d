"""The few amounts on a bill that can be its total, so that the built-in model chooses among only those."""

import re
from collections.abc import Iterator
from decimal import Decimal
from itertools import pairwise

from toolglass.extraction.amounts import ADDED, CENT, PART, TOTAL, Amount, amounts_in, rates_in
from toolglass.extraction.form import Form
from toolglass.extraction.source import SourceText, plain
from toolglass.extraction.totals import REACH, is_total, likelier_total
from toolglass.fields.field import Field

# With any other word, as in “Total assets” or “Total rent”, a field may be about only a part of the document.
WORDS_FOR_THE_WHOLE = re.compile(r"amount|balance|bill|cost|final|grand|invoice|order|price|receipt|betrag|montant")
DISCOUNT = re.compile(
    r"\b(disc|coupon|rabat|remise|descuento|desconto|sconto|korting|diskon|indirim|скидк)|値引|割引|折扣|할인",
    re.IGNORECASE,
)
# A text with more totals than this is a statement or a report, and not one bill.
MOST_TOTALS = 8
# How many amounts may stand between a total and the cash, or what the total is rounded or reduced to.
NEAR = 3
SMALLEST_COIN, LARGEST_ROUNDING_SHARE = Decimal("0.05"), Decimal("0.02")


def final_total_of(form: Form) -> Field | None:
    """Return the one field that holds the final amount of a bill, if the form has one."""
    if form.sum:
        fields = [form.field(form.sum.total)]
    else:
        fields = [each for each in form.fields if is_total(form, each) and _names_the_whole(each)]
    return fields[0] if len(fields) == 1 and fields[0].is_copied and fields[0].type != "whole_number" else None


def likely_totals(field: Field, source: SourceText) -> set[Decimal]:
    """Return the unsigned amounts that can be the total, or none if the text doesn't point to any.

    An amount that is larger than all of those, and that nothing explains, is kept: its label may be unknown to us.
    """
    amounts, rates = amounts_in(source, field), rates_in(source)
    payments = list(_payments(amounts, rates))
    is_money_marked = any(each.looks_like_money for each in amounts)
    labelled = {each.size for each in amounts if each.is_total and (each.looks_like_money or not is_money_marked)}
    subtotals = list(dict.fromkeys(each.size for each in amounts if each.is_subtotal))[-MOST_TOTALS:]
    sums = {likelier[0] for size in subtotals if (likelier := likelier_total(amounts, size, rates))}
    named = (labelled or sums).union(total for total, _, _ in payments) - {Decimal(0)}
    if not 0 < len(named) <= MOST_TOTALS:
        return set()
    totals, explained = set(), {size for payment in payments for size in payment}
    for size in named:
        likelier = likelier_total(amounts, size, rates)
        total = likelier[0] if likelier else size
        reductions = list(_reductions(amounts, total, rates))
        totals |= {left.size for _, left in reductions}
        if not any(DISCOUNT.search(taken.label) and left.size in named for taken, left in reductions):
            totals.add(_rounded(amounts, total) or total)
        explained |= {size, total}
    # A table of taxes has totals of its own.
    totals = {size for size in totals if not any(_is_net_or_tax_of(gross, size, amounts, rates) for gross in totals)}
    # What the change was counted from is what was charged, whatever smaller totals there are.
    charged = [total for total, _, _ in payments if total in totals and total in labelled]
    totals = {size for size in totals if size >= min(charged, default=0)}
    for place, amount in enumerate(amounts):
        is_handed_over = amount.is_cash and any(each.size in totals for each in _before(amounts, place))
        leads_to_total = amount.is_subtotal and any(each.size in totals for each in amounts[place : place + REACH])
        if is_handed_over or leads_to_total:
            explained.add(amount.size)
    is_marked = any(each.looks_like_money for each in amounts if each.size in totals)
    others = {each.size for each in amounts if each.looks_like_money or not is_marked} - explained
    return totals | {size for size in others if size > max(totals) and not charged}


def _names_the_whole(field: Field) -> bool:
    # The pattern for a total leaves the ending of “totale”.
    return len(plain(WORDS_FOR_THE_WHOLE.sub("", TOTAL.sub("", field.label.casefold())))) <= 1


def _payments(amounts: list[Amount], rates: set[Decimal]) -> Iterator[tuple[Decimal, Decimal, Decimal]]:
    """Yield each total that is followed by the money handed over and the change, with those two."""
    for place, (paid, change) in enumerate(pairwise(amounts)):
        total = paid.size - change.size
        if not (change.size and total > 0 and any(each.size == total for each in _before(amounts, place))):
            continue
        # A net amount, a total and its tax are in the same order, and add up in the same way.
        is_tax = ADDED.search(change.label) or _is_tax(change.size, total, rates) or _is_tax(total, change.size, rates)
        is_new = all(each.size != paid.size for each in amounts[:place])
        is_note = paid.size % 5 == 0 and is_new and not paid.is_total and not is_tax
        if paid.is_cash or (is_note and not change.is_total):
            yield total, paid.size, change.size


def _rounded(amounts: list[Amount], total: Decimal) -> Decimal | None:
    """Find what a total is rounded to, on a bill that prints the rounding or calls the result a total."""
    for after in _followers(amounts, total):
        for place, later in enumerate(after):
            gap = abs(later.size - total)
            is_small = 0 < gap < 1 and gap <= max(SMALLEST_COIN, total * LARGEST_ROUNDING_SHARE)
            is_rounder = any(later.size % coin == 0 and total % coin != 0 for coin in (SMALLEST_COIN, CENT * 10, 1))
            is_shown = later.is_total or any(each.size == gap for each in after[:place])
            if is_small and is_rounder and is_shown and not later.is_cash:
                return later.size
    return None


def _reductions(amounts: list[Amount], total: Decimal, rates: set[Decimal]) -> Iterator[tuple[Amount, Amount]]:
    """Yield each discount or deposit that follows a total, with what is left after it."""
    for after in _followers(amounts, total):
        rest = total
        for taken, left in pairwise(after):
            rest -= taken.size
            is_tax = ADDED.search(taken.label) or PART.search(left.label) or left.is_subtotal
            is_split = _is_tax(taken.size, rest, rates) or _is_tax(rest, taken.size, rates)
            is_taken_off = taken.has_minus or DISCOUNT.search(taken.label) or not (is_tax or is_split)
            if rest > 0 and left.size == rest and is_taken_off and not left.is_cash:
                yield taken, left


def _is_net_or_tax_of(gross: Decimal, size: Decimal, amounts: list[Amount], rates: set[Decimal]) -> bool:
    rest = gross - size
    rests = [each for each in amounts if each.size == rest]
    if not rest or not rests or any(each.has_minus or DISCOUNT.search(each.label) for each in rests):
        return False
    return _is_tax(rest, size, rates) or _is_tax(size, rest, rates)


def _is_tax(tax: Decimal, net: Decimal, rates: set[Decimal]) -> bool:
    return any(rate and abs(net * rate / 100 - tax) <= CENT for rate in rates)


def _before(amounts: list[Amount], place: int) -> list[Amount]:
    return amounts[max(place - NEAR, 0) : place]


def _followers(amounts: list[Amount], size: Decimal) -> Iterator[list[Amount]]:
    """Yield the few amounts after each place where this one stands."""
    return (amounts[place + 1 : place + 1 + NEAR] for place, each in enumerate(amounts) if each.size == size)
