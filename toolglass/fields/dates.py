"""Dates as people write them."""

from __future__ import annotations

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from functools import cache

import regex

from toolglass.fields.months import month_numbers, more_month_numbers
from toolglass.fields.numbers import with_plain_digits

YEAR_FIRST = re.compile(
    r"(?<!\d)(\d{4})(?:[-/–]|\. ?| ?[年년] ?)(\d{1,2})(?:[-/–]|\. ?| ?[月월] ?)(\d{1,2})(?!\d)[日일]?"
)
REIWA = re.compile(r"令和 ?(\d{1,2}) ?年 ?(\d{1,2}) ?月 ?(\d{1,2}) ?日")
VIETNAMESE = re.compile(r"(?<!\d)(\d{1,2}) tháng (\d{1,2})(?: năm|,) (\d{4})", re.IGNORECASE)
UNSEPARATED = re.compile(r"(?<![\w.,-])((?:19|20)\d\d)(\d\d)(\d\d)(?![\w-])")
# A longer chain of short numbers, such as 01.23.45.67.89, is a phone number or a code.
YEAR_LAST = re.compile(
    r"(?<!\d)(?<!\d[/.])(?!(?<=\d-)\d\d?-\d\d?-\d\d(?!\d))"
    r"(\d{1,2}) ?([-/.–‐‑]) ?(\d{1,2}) ?\2 ?((?:19|20)\d\d|25[4-9]\d(?!\d)|\d\d(?!\d|\2\d))"
)
DAY = r"(?P<day>\d{1,2})(?:st|nd|rd|th|er|\.?[º°]|\.)?"
MONTH = r"(?P<month>\p{L}[\p{L}\p{M}.]{1,11}(?<!\.))\.?"
YEAR = r"(?: ?,|\.)? {0,3}[\s/-]{0,2}['’]?(?P<year>\d{4}|\d\d(?!:|[.,]\d))(?!\d)"
WITH_MONTH_NAMES = [
    rf"(?<!\d){DAY}(?: (?:(?:day )?of|de)\b)? {{0,3}}[\s/-]{{0,2}}{MONTH}(?: del?)?{YEAR}",
    rf"(?<!\p{{L}})(?P<month>\p{{L}}{{3,12}}+)\.? {{0,3}}[\s/-]{{0,2}}{DAY}(?!\d){YEAR}",
    rf"(?<!\d)(?P<year>(?:19|20)\d\d)(?:\. |[/-]){MONTH}[ /-](?P<day>\d{{1,2}})(?!\d|,? \d{{4}})",
]
# Thailand counts years from 543 BC, and Japan from the start of the Reiwa era.
BUDDHIST_YEARS, BUDDHIST_OFFSET, REIWA_OFFSET = range(2540, 2600), 543, 2018


@dataclass(frozen=True)
class WrittenDate:
    start: int
    end: int
    readings: dict[str, date]
    """The possible dates, by the order that each assumes: DMY or MDY. A date that needs none has the order ""."""


def dates_in(text: str) -> list[WrittenDate]:
    text, dates = with_plain_digits(text), []
    for found in [*YEAR_FIRST.finditer(text), *UNSEPARATED.finditer(text)]:
        dates.append(_written(found, {"": (found[1], found[2], found[3])}))
    for found in YEAR_LAST.finditer(text):
        dates.append(_written(found, {"DMY": (found[4], found[3], found[1]), "MDY": (found[4], found[1], found[3])}))
    for found in REIWA.finditer(text):
        dates.append(_written(found, {"": (str(REIWA_OFFSET + int(found[1])), found[2], found[3])}))
    for found in VIETNAMESE.finditer(text):
        dates.append(_written(found, {"": (found[3], found[2], found[1])}))
    for pattern in _with_month_names() if any(map(str.isalpha, text)) else []:
        for named in pattern.finditer(text, overlapped=True):
            if month := _month_number(named["month"], named["year"]):
                dates.append(_written(named, {"": (named["year"], str(month), named["day"])}))
    apart: list[WrittenDate] = []
    for each in sorted(dates, key=lambda each: (each.start, -each.end)):
        if each.readings and (not apart or each.start >= apart[-1].end):
            apart.append(each)
    return apart


def in_words(day: date) -> str:
    return f"{day.day} {day:%B} {day.year}"


def _month_number(name: str, year: str) -> int | None:
    name = name.casefold()
    if name in month_numbers():
        return month_numbers()[name]
    return more_month_numbers().get(name) if len(year) == 4 and year.startswith(("19", "20", "25")) else None


def _written(found: re.Match[str] | regex.Match[str], candidates: dict[str, tuple[str, str, str]]) -> WrittenDate:
    readings = {}
    for order, (year, month, day) in candidates.items():
        century = 0 if len(year) == 4 else 2000 if int(year) < 69 else 1900
        offset = BUDDHIST_OFFSET if int(year) in BUDDHIST_YEARS else 0
        with suppress(ValueError):
            readings[order] = date(century + int(year) - offset, int(month), int(day))
    return WrittenDate(found.start(), found.end(), readings)


@cache
def _with_month_names() -> list[regex.Pattern[str]]:
    return [regex.compile(pattern, regex.IGNORECASE) for pattern in WITH_MONTH_NAMES]
