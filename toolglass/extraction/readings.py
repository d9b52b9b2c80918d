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
# “kr” counts as DKK, but may be Swedish.
YEAR_FIRST_AT_TIMES = {"DKK", "SEK", "HUF", "ZAR"}
# Where these are used, the month often comes first, or the currency is used all over the world.
EITHER_ORDER_CURRENCIES = {"USD", "CAD", "PHP"} | YEAR_FIRST_CURRENCIES
# A short year that is further from this one may be meant in another way.
MOST_YEARS_AHEAD, MOST_YEARS_BACK = 10, 5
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


def date_readings(written: WrittenDate, text: str) -> dict[str, date]:
    """Return every day that a date can be read as. With a short year, 26/03/04 may be in 2026 and 03/14/45 in 1945."""
    readings = dict(written.readings)
    if not re.search(r"\d{4}", text[written.start : written.end]):
        for order, day in written.readings.items():
            if day.year > date.today().year + MOST_YEARS_AHEAD:
                readings[f"{order} in the last century"] = day.replace(year=day.year - 100)
    if parts := SHORT_DATE.fullmatch(text, written.start, written.end):
        with suppress(ValueError):
            readings["YMD"] = date(2000 + int(parts[1]), int(parts[2]), int(parts[3]))
    return readings


def likely_days(written: WrittenDate, source: SourceText) -> list[date]:
    """Return the days that a date may mean here. There is one, unless the signs are missing or disagree."""
    habits = source.habits
    readings = date_readings(written, source.text)
    if len(readings) == 1:
        return list(readings.values())
    year_first = readings.pop("YMD", None)
    if year_first and habits.date_order == "YMD":
        return [year_first]
    if year_first and not habits.date_order and _puts_year_first(habits):
        # Shops there write short dates in both ways, so only a year that is still to come rules one out.
        days = list(dict.fromkeys([*readings.values(), year_first]))
        return [day for day in days if day.year <= date.today().year + 1] or days
    order = _order(written, source) if "MDY" in readings and "DMY" in readings else ""
    days = list(dict.fromkeys(day for name, day in readings.items() if name.startswith(order)))
    is_known = habits.date_order or (_usual_order(habits) and YEAR_FIRST_AT_TIMES.isdisjoint(habits.currencies))
    if year_first and not is_known and _is_far_more_recent(year_first, days[0]):
        days.append(year_first)
    return days


def _order(written: WrittenDate, source: SourceText) -> str:
    """Return whether the day or the month comes first, or "" if nothing settles it."""
    habits, pattern = source.habits, pattern_of(written, source.text)
    if pattern in habits.date_orders:
        return habits.date_orders[pattern]
    if habits.date_order in written.readings:
        return str(habits.date_order)
    # The same day in words is only a sign: thirty days after 4 March is 3 April.
    signs = {order for order, day in written.readings.items() if day in source.days_in_words}
    signs.update(filter(None, [habits.likely_orders.get(pattern), _usual_order(habits)]))
    if not signs and pattern.startswith(".") and habits.has_signs_of_other_countries and not _may_be_american(habits):
        return "DMY"
    return signs.pop() if len(signs) == 1 and habits.likely_orders.get(pattern) != "" else ""


def _is_far_more_recent(day: date, other: date) -> bool:
    this_year = date.today().year
    return this_year - 1 <= day.year <= this_year and abs(other.year - this_year) > MOST_YEARS_BACK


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


def _may_be_american(habits: Habits) -> bool:
    return habits.has_us_address or bool(EITHER_ORDER_CURRENCIES.intersection(habits.currencies))


def _usual_order(habits: Habits) -> str | None:
    """Return the order of day and month that the language, the currency and the address agree on."""
    currencies = set(habits.currencies)
    has_other_language = habits.language not in (None, "en", "zh", "ko")
    has_other_currency = bool(currencies - EITHER_ORDER_CURRENCIES)
    if habits.has_us_address:
        return None if has_other_language or has_other_currency or habits.has_signs_of_other_countries else "MDY"
    if currencies & EITHER_ORDER_CURRENCIES:
        # Spanish and French are written beside dollars in North America too.
        is_elsewhere = has_other_language and habits.language not in ("es", "fr")
        return "DMY" if is_elsewhere or (has_other_currency and has_other_language) else None
    return "DMY" if has_other_language or has_other_currency else None
