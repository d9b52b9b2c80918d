"""Dates as people write them."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from functools import cache

from toolglass.fields.months import month_numbers

YEAR_FIRST = re.compile(r"(?<!\d)(\d{4})(?:[-/.]|年 ?)(\d{1,2})(?:[-/.]|月 ?)(\d{1,2})(?!\d)日?")
UNSEPARATED = re.compile(r"(?<![\w.,-])((?:19|20)\d\d)(\d\d)(\d\d)(?![\w-])")
YEAR_LAST = re.compile(r"(?<!\d)(?<!\d[/.])(\d{1,2}) ?([-/.]) ?(\d{1,2}) ?\2 ?((?:19|20)\d\d|\d\d(?!\d))")
DAY, YEAR = r"(?P<day>\d{1,2})(?:st|nd|rd|th|er|\.)?", r"[,.]?[\s/-]{0,2}'?(?P<year>\d{4}|\d\d(?!:|[.,]\d))(?!\d)"


@dataclass(frozen=True)
class WrittenDate:
    start: int
    end: int
    readings: dict[str, date]
    """The possible dates, by the order that each assumes: DMY or MDY. A date that needs none has the order ""."""


def dates_in(text: str) -> list[WrittenDate]:
    dates = []
    for found in [*YEAR_FIRST.finditer(text), *UNSEPARATED.finditer(text)]:
        dates.append(_written(found, {"": (found[1], found[2], found[3])}))
    for found in YEAR_LAST.finditer(text):
        dates.append(_written(found, {"DMY": (found[4], found[3], found[1]), "MDY": (found[4], found[1], found[3])}))
    for found in (found for pattern in _with_month_names() for found in pattern.finditer(text)):
        month = month_numbers().get(found["month"].casefold(), 0)
        dates.append(_written(found, {"": (found["year"], str(month), found["day"])}))
    apart: list[WrittenDate] = []
    for each in sorted(dates, key=lambda each: (each.start, -each.end)):
        if each.readings and (not apart or each.start >= apart[-1].end):
            apart.append(each)
    return apart


def order_of(dates: list[WrittenDate]) -> str | None:
    """Return the order of day and month shown by dates such as 25/03/2026, or None if they don't agree on one."""
    orders = {order for each in dates if len(each.readings) == 1 for order in each.readings if order}
    return orders.pop() if len(orders) == 1 else None


def in_words(day: date) -> str:
    return f"{day.day} {day:%B} {day.year}"


def _written(found: re.Match[str], candidates: dict[str, tuple[str, str, str]]) -> WrittenDate:
    readings = {}
    for order, (year, month, day) in candidates.items():
        century = 0 if len(year) == 4 else 2000 if int(year) < 69 else 1900
        with suppress(ValueError):
            readings[order] = date(century + int(year), int(month), int(day))
    return WrittenDate(found.start(), found.end(), readings)


@cache
def _with_month_names() -> list[re.Pattern[str]]:
    month = rf"(?P<month>{'|'.join(sorted(month_numbers(), key=len, reverse=True))})\.?"
    day_first = rf"(?<!\d){DAY}(?: (?:day )?of| de)?[\s/-]{{0,2}}{month}(?: de)?{YEAR}"
    month_first = rf"\b{month}[\s/-]{{0,2}}{DAY}(?!\d){YEAR}"
    return [re.compile(pattern, re.IGNORECASE) for pattern in (day_first, month_first)]
