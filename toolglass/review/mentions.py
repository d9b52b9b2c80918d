"""The numbers, dates, times and web addresses in a text, each with what it could mean."""

import re
from dataclasses import dataclass
from decimal import Decimal
from functools import cache
from typing import Any, Literal

from toolglass.addresses import bare
from toolglass.fields.dates import dates_in, order_of
from toolglass.fields.months import months_in_prose
from toolglass.fields.numbers import SCALE, WrittenNumber, decimal_mark_of, numbers_in

ADDRESS = re.compile(
    r"(?:https?://|www\.)[^\s<>\"“”\]`*|]+|(?<![\w@./-])(?:[a-z0-9-]{1,63}\.){1,5}(?:com|org|net|edu|gov|io|dev|example)\b(?:/[^\s<>\"“”\]`*|]*)?",
    re.IGNORECASE,
)
TIME = re.compile(
    r"(?<![\d:.,])(\d\d?)(?::([0-5]\d)(?::[0-5]\d)?(?: ?([ap])\.?m\b)?| ?([ap])\.?m\b)(?![\d:])", re.IGNORECASE
)
YEAR_AND_MONTH = re.compile(r"(?<![\d-])([12]\d{3})-(0[1-9]|1[0-2])(?![\d-])")
NUMBERING = re.compile(
    r"^[ \t>#*_|]*(?:(?:step|option|part) )?\(?\d{1,2}[.):](?=[*_]*\s)|(?<!\w)\[\d{1,2}\]", re.IGNORECASE | re.MULTILINE
)
HEDGE = re.compile(
    r"(about|around|roughly|approx\w*\.?|nearly|almost|over|under|than|close to|some|~|≈)\W{0,4}(\w{2,3} ?)?$",
    re.IGNORECASE,
)
PERCENT = re.compile(r" ?(%|per ?cent)", re.IGNORECASE)

Kind = Literal["number", "date", "time", "address"]


@dataclass(frozen=True)
class Mention:
    kind: Kind
    start: int
    end: int
    meanings: tuple[Any, ...]
    """Decimals; (year, month, day) with None for what isn't said; minutes after midnight; or a bare address."""
    unit: Decimal = Decimal(1)
    """The place of a number's last digit."""
    is_rough: bool = False
    is_percent: bool = False
    is_ordinal: bool = False
    is_incidental: bool = False
    """A word or a list's number. It can be a source, but needs none."""


def mentions_in(text: str, *, is_typed: bool = False) -> list[Mention]:
    """Find a text's mentions, in order.

    Typed by a person, 1.234 may mean either number, but a program uses a decimal point.
    """
    found: list[Mention] = []
    for find in (_addresses, _whole_dates, _times, _part_dates):
        new = find(text)
        found += new
        text = _blanked(text, new)
    return sorted(found + _numbers(text, is_typed), key=lambda each: each.start)


def _blanked(text: str, mentions: list[Mention]) -> str:
    letters = list(text)
    for each in mentions:
        letters[each.start : each.end] = "_" * (each.end - each.start)
    return "".join(letters)


def _addresses(text: str) -> list[Mention]:
    mentions = []
    for found in ADDRESS.finditer(text):
        address = found[0].rstrip(".,;:!?'’")
        if (extra := address.count(")") - address.count("(")) > 0:
            address = address.rsplit(")", extra)[0]
        mentions.append(Mention("address", found.start(), found.start() + len(address), (bare(address),)))
    return mentions


def _whole_dates(text: str) -> list[Mention]:
    dates = [each for each in dates_in(text) if not text[each.start : each.end].isdigit()]
    order = order_of(dates)
    days = ([each.readings[order]] if order in each.readings else each.readings.values() for each in dates)
    return [
        Mention("date", each.start, each.end, tuple((day.year, day.month, day.day) for day in readings))
        for each, readings in zip(dates, days, strict=True)
    ]


def _part_dates(text: str) -> list[Mention]:
    mentions = [
        Mention("date", *each.span(), ((int(each[1]), int(each[2]), None),)) for each in YEAR_AND_MONTH.finditer(text)
    ]
    for each in _with_a_month().finditer(text):
        if day_or_year := each["before"] or each["after"] or each["year"]:
            month = months_in_prose()[each["month"]]
            meaning = (int(day_or_year), month, None) if each["year"] else (None, month, int(day_or_year))
            mentions.append(Mention("date", *each.span(), (meaning,)))
    return mentions


@cache
def _with_a_month() -> re.Pattern[str]:
    names = "|".join(months_in_prose())
    day, suffix = r"3[01]|[12]\d|0?[1-9]", r"(?:st|nd|rd|th|er)?"
    after = rf"\.?,? (?P<year>[12]\d{{3}})|\.? (?P<after>{day}){suffix}"
    before = rf"(?<![\d.,])(?P<before>{day}){suffix}\.? (?:of |de )?"
    return re.compile(rf"(?:{before})?\b(?P<month>{names})\b(?(before)|(?:{after})(?![.,]?\d))")


def _times(text: str) -> list[Mention]:
    mentions = []
    for found in TIME.finditer(text):
        hour, half = int(found[1]), (found[3] or found[4] or "").lower()
        hours = [hour % 12 + (12 if half == "p" else 0)] if half else [hour]
        if hour < 24:
            mentions.append(Mention("time", *found.span(), tuple(each * 60 + int(found[2] or 0) for each in hours)))
    return mentions


def _numbers(text: str, is_typed: bool) -> list[Mention]:
    numbers = numbers_in(text)
    mark = decimal_mark_of(numbers) or (None if is_typed else ".")
    numbering = {place for found in NUMBERING.finditer(text) for place in range(*found.span())}
    mentions, reach = [], 0
    # Of overlapping readings, such as 2 and 2 million, the longest is the one that is meant.
    for number in sorted(numbers, key=lambda each: (each.start, -each.end)):
        written, before = text[number.start : number.end], text[max(number.start - 24, 0) : number.start]
        values = [number.readings[mark]] if mark in number.readings else list(number.readings.values())
        is_in_a_name = before[-1:].swapcase() != before[-1:] and not re.search(r"\b([A-Z]{3}|Rs|RM|x)$", before)
        # 330 m is metres, and the 1 of X1 is no number at all.
        if re.search(r" [mk]$", written) or is_in_a_name:
            continue
        is_incidental = not written[-1].isdigit() and not written[0].isdigit()
        signs = {True: [-1], False: [1], None: [1, -1]}[number.is_negative]
        mentions.append(
            Mention(
                "number",
                number.start,
                number.end,
                tuple(value.copy_sign(sign) for value in values for sign in signs),
                _unit(number, text, values[0]),
                is_rough=bool(HEDGE.search(before)) or not written[-1].isdigit(),
                is_percent=bool(PERCENT.match(text, number.end)),
                is_ordinal=text.startswith(("st", "nd", "rd", "th"), number.end),
                is_incidental=is_incidental or number.start in numbering or number.start < reach,
            )
        )
        reach = max(reach, number.end)
    return mentions


def _unit(number: WrittenNumber, text: str, value: Decimal) -> Decimal:
    if not SCALE.search(text, number.start, number.end):
        return Decimal(1).scaleb(int(value.as_tuple().exponent))
    digits = re.sub(r"\D", "", text[number.start : number.end]).lstrip("0")
    return Decimal(1).scaleb(value.adjusted() + 1 - len(digits))
