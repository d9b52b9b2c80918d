"""Choosing among the readings of a number such as 1.500, or a date such as 03/04/2026, by the document's habits."""

import re
from collections import Counter
from contextlib import suppress
from datetime import date
from decimal import Decimal

from toolglass.extraction.habits import Habits, pattern_of
from toolglass.extraction.source import SourceText
from toolglass.fields.currencies import currency_beside, decimals_of
from toolglass.fields.dates import WrittenDate
from toolglass.fields.field import Field
from toolglass.fields.languages import YEAR_FIRST, decimal_mark_in
from toolglass.fields.numbers import COLON_AND_DASH, DASH, WrittenNumber

PER_UNIT = re.compile(r" ?\S{0,3} ?(/ ?[^\W\d]|per\b)")
DASH_FOR_CENTS = re.compile(rf"[.,/]{DASH}")
SHORT_DATE = re.compile(r"(\d\d)\W(\d\d?)\W(\d\d?)")
YEAR_FIRST_CURRENCIES = {"JPY", "CNY", "KRW", "TWD"}
# Where these are used, the month often comes first, or the currency is used all over the world.
EITHER_ORDER_CURRENCIES = {"USD", "CAD", "PHP"} | YEAR_FIRST_CURRENCIES
# Weights of the evidence for a decimal mark. Language is weakest: many countries write their bills in English.
LANGUAGE, CURRENCY, MOST_FOR_AMOUNTS = 1, 2, 4


def sign_of(number: WrittenNumber, source: SourceText) -> bool | None:
    """Say whether a number is negative, or return None if it could be either."""
    if number.is_negative is None and source.habits.has_dash_after_labels:
        return False if COLON_AND_DASH.search(source.text, max(number.start - 8, 0), number.start) else None
    return number.is_negative


def likely_sizes(field: Field, number: WrittenNumber, source: SourceText) -> list[Decimal]:
    """Return the unsigned values that a number may have here. There is one, unless nothing settles it."""
    sizes = [each for each in number.readings.values() if field.type != "whole_number" or each == int(each)]
    if len(sizes) > 1 and (mark := _decimal_mark(field, number, source)):
        return [number.readings[mark]]
    return sizes


def date_readings(written: WrittenDate, text: str, habits: Habits) -> dict[str, date]:
    """Return a date's possible days. Where the year comes first, 26/03/04 may be in 2026."""
    readings = dict(written.readings)
    if _puts_year_first(habits) and (parts := SHORT_DATE.fullmatch(text, written.start, written.end)):
        with suppress(ValueError):
            readings["YMD"] = date(2000 + int(parts[1]), int(parts[2]), int(parts[3]))
    return readings


def likely_days(written: WrittenDate, source: SourceText) -> list[date]:
    """Return the days that a date may mean here. There is one, unless nothing settles it."""
    habits = source.habits
    readings = date_readings(written, source.text, habits)
    days = list(dict.fromkeys(readings.values()))
    if len(days) == 1:
        return days
    if "YMD" in readings:
        # Shops there write short dates in both ways, so only a year that is still to come rules one out.
        return [day for day in days if day.year <= date.today().year + 1] or days
    pattern = pattern_of(written, source.text)
    order = habits.date_orders.get(pattern, habits.date_order)
    spelled_out = [] if order else [day for day in days if any(each.readings.get("") == day for each in source.dates)]
    if len(spelled_out) == 1:
        return spelled_out
    if order is None:
        order = _usual_order(habits, has_dots=pattern.startswith("."))
    return [readings[order]] if order in readings else days


def _decimal_mark(field: Field, number: WrittenNumber, source: SourceText) -> str | None:
    """Weigh the evidence for a number such as 1.500, which is either whole or has three decimals."""
    habits, text = source.habits, source.text
    as_fraction, as_whole = sorted(number.readings, key=number.readings.__getitem__)
    own = currency_beside(text, number.start, number.end)
    currencies = [own] if own else habits.currencies if field.type == "money" else []
    decimals = set() if PER_UNIT.match(text, number.end) else set(map(decimals_of, currencies))
    if DASH_FOR_CENTS.match(text, number.end) or (own and decimals == {0}):
        return as_whole
    if habits.decimal_mark and not (own and len(habits.currencies) > 1):
        return habits.decimal_mark
    votes = Counter({mark: min(count + 1, MOST_FOR_AMOUNTS) for mark, count in habits.likely_marks.items()})
    if decimals == {3}:
        votes["," if "TND" in currencies and as_fraction == "," else "."] += CURRENCY
    elif decimals and 3 not in decimals:
        votes[as_whole] += CURRENCY
    if "CHF" not in habits.currencies and (mark := decimal_mark_in(habits.language)):
        votes[mark] += LANGUAGE
    loser, winner = sorted(".,", key=votes.__getitem__)
    lead = votes[winner] - votes[loser]
    return winner if lead >= CURRENCY or (lead and votes[loser] <= LANGUAGE) else None


def _puts_year_first(habits: Habits) -> bool:
    return habits.language in YEAR_FIRST or bool(YEAR_FIRST_CURRENCIES.intersection(habits.currencies))


def _usual_order(habits: Habits, has_dots: bool) -> str | None:
    """Return the order of day and month that the language, the currency and the address agree on."""
    currencies = set(habits.currencies)
    has_other_language = habits.language not in (None, "en", "zh", "ko")
    has_other_currency = bool(currencies - EITHER_ORDER_CURRENCIES)
    if habits.has_us_address:
        return None if has_other_language or has_other_currency else "MDY"
    if currencies & EITHER_ORDER_CURRENCIES:
        # Spanish and French are written beside dollars in North America too.
        is_elsewhere = has_other_language and habits.language not in ("es", "fr")
        return "DMY" if is_elsewhere or (has_other_currency and has_other_language) else None
    return "DMY" if has_other_language or has_other_currency or has_dots else None
