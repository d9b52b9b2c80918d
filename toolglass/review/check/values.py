"""Finding the numbers, dates, times, codes and addresses in a text."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from functools import cache, lru_cache
from typing import Literal, NamedTuple

from toolglass.addresses import bare
from toolglass.fields.dates import dates_in
from toolglass.fields.months import WEEKDAYS, months_in_prose
from toolglass.fields.numbers import SCALES, numbers_in
from toolglass.review.check.number_words import IN_WORDS, number_in_words
from toolglass.review.check.units import CURRENCY_BEFORE, SPELLINGS, unit_named
from toolglass.review.check.words import word_set

MONTHS = word_set("January February March April May June July August September October November December")
NOT_A_LETTER = re.compile(r"[\W_]+")
PLAIN_CODE = re.compile(r"[A-Z]{4,8}-\d+|(?!USD|EUR|GBP|INR|JPY|CAD|AUD)[A-Z]{1,3}-\d+")
PLAIN_NUMBER = re.compile(r"-?\d{1,15}(?:\.(\d+))?", re.ASCII)


class When(NamedTuple):
    """A date or a time, with None for each part that isn't given."""

    year: int | None = None
    month: int | None = None
    day: int | None = None
    weekday: int | None = None
    minute: int | None = None

    def fits(self, other: "When") -> bool:
        """Say whether `other` has every part that this has."""
        return all(mine is None or mine == theirs for mine, theirs in zip(self, other, strict=True))

    def agrees_with(self, other: "When") -> bool:
        """Say whether the two share a part, and differ in none."""
        shared = [mine == theirs for mine, theirs in zip(self, other, strict=True) if None not in (mine, theirs)]
        return bool(shared) and all(shared)


@dataclass(slots=True)
class Value:
    """A number, date, time, code or address, and where it is written."""

    kind: Literal["number", "date", "time", "code", "address"]
    start: int
    end: int
    number: float = 0
    precision: float = 1
    """The place of a number's last digit."""
    unit: str = ""
    key: str = ""
    """A code or an address in one spelling, or all the digits of a number that a float can't hold."""
    when: When = When()  # noqa: RUF009
    other_number: float | None = None
    other_when: When | None = None
    """These two are the second reading of 1.234 and of 03/04/2026."""
    is_word: bool = False
    is_ordinal: bool = False

    @property
    def is_weekday(self) -> bool:
        """Whether it is a day of the week with no date."""
        return self.kind == "date" and self.when[:3] == (None, None, None)

    @property
    def meaning(self) -> tuple[float, When, str]:
        """What two values share if they say the same, wherever they are written."""
        return self.number, self.when, self.key


@cache
def _pattern() -> re.Pattern[str]:
    month = "|".join(sorted(months_in_prose(), key=len, reverse=True))
    day, suffix = r"(?:3[01]|[12]\d|0?[1-9])", r"(?:st|nd|rd|th|er)?"
    digits = (
        r"\d{1,3}(?:[\u00a0\u202f\u2009 ]\d{3}){2,}(?:[.,]\d\d?)?(?!\d)"
        r"|\d{1,3}[\u00a0\u202f\u2009]\d{3}(?:[.,]\d\d?)?(?!\d)"
        r"|\d{1,3}[ ](?:0\d\d|\d{3}(?=(?:,\d\d)?[ ]?[€₹$£]))(?:,\d\d)?(?!\d)|\d+(?:[.,'’]\d+)*|\.\d+"
    )
    return re.compile(
        rf"""(?:(?<![A-Za-z\d_])|(?<=\dx))(?:
        (?=[\d.$€£¥₹A-Z−–-])(?:
          (?P<iso>[12]\d{{3}}-[01]\d(?:-[0-3]\d(?:[T ][0-2]\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:\d\d)?)?)?)(?!\d)
        | (?P<slashed>\d{{1,2}}[/.-]\d{{1,2}}[/.-](?:19|20)\d\d|\d\d?/\d\d?/\d\d|\d{{4}}/\d\d?/\d\d?)(?![\d/])
        | (?P<phone>(?:0\d{{1,4}}(?:[ -]\d{{3,6}}){{2,3}}|\d{{3}}-\d{{3}}-\d{{4}})(?!\d))
        | (?P<hour>[012]?\d)(?::(?P<minute>[0-5]\d)(?::[0-5]\d)?|(?=[ ]?[apAP]\.?[mM]\b))
          (?:[ ]?(?P<half>[apAP])\.?[mM]\b)?(?![\d:])
        | (?:(?P<year_before>[12]\d{{3}}),[ ]|(?P<day_before>{day}){suffix}\.?[ ](?:of[ ]|de[ ])?)?
          (?P<month>{month})\b
          (?(day_before)|(?:\.?[ ](?P<day>{day}){suffix}(?![.,:]?\d|\w))?)
          (?(year_before)|(?:,?[ ](?:of[ ]|de[ ])?(?P<year>[12]\d{{3}})(?!\d))?)
        | (?P<weekday>(?:{"|".join(WEEKDAYS)})s?\b|(?:{"|".join(each[:3] for each in WEEKDAYS)})(?=$|:|,?[ ]\d))
        | (?!\d+[A-Za-wyz]+\d|\d[\w.+-]*@)(?P<sign>(?<![%°)−–-])[−–-])?
          (?:(?P<currency>{CURRENCY_BEFORE})[ ]?(?P<late_sign>[−–-])?)?
          (?P<digits>{digits})
          (?:(?P<ordinal>st|nd|rd|th)\b|
            (?P<scale>[ ](?i:thousand|lakhs?|million|crores?|billion|bn)|k|K|M|bn|(?(currency)m|M))\b)?
          (?:(?![ ][A-Z]+\d)[ \u00a0\u202f\u2009-]?(?P<unit>(?i:{SPELLINGS.replace(" ", "[ ]")}))(?![A-Za-z])
            |(?P<coin>(?<!\d{{3}})p|[ ]pence|[ ]?¢|[ ]cents?)(?![A-Za-z]))?
        )
        | (?=[\w.+-]{{1,64}}[@:./])(?P<address>(?:https?://|www\.)[^\s<>"“”'\]`*|]+|[\w.+-]{{1,64}}@[\w-]+(?:\.[\w-]+)+
          |(?:[a-z0-9-]{{1,63}}\.){{1,5}}(?:com|org|net|edu|gov|io|dev|example)\b(?:/[^\s<>"“”'\]`*|]*)?)
        | (?P<code>(?:[A-Z]{{1,8}}-|[A-Za-z_]{{1,20}}|\d+[A-Za-z]+)\d\w*(?:-[A-Z\d]+\b)*)
        | (?P<word>(?i:{IN_WORDS}))(?:[ -](?P<word_unit>(?i:{SPELLINGS.replace(" ", "[ ]")}))\b|(?!-))
        )""",
        re.VERBOSE,
    )


def values_in(text: str, start: int = 0, end: int | None = None) -> list[Value]:
    """Return the values in a stretch of a text, in order."""
    end = len(text) if end is None else end
    if plain := PLAIN_NUMBER.fullmatch(text, start, end):
        return [Value("number", start, end, float(plain[0]), 10.0 ** -len(plain[1] or ""))]
    if PLAIN_CODE.fullmatch(text, start, end):
        return [Value("code", start, end, key=code_key(text[start:end]))]
    values: list[Value] = []
    for found in _pattern().finditer(text, start, end):
        values += _numbers(found) if found["digits"] else _others(found)
        if values[1:] and (values[-2].unit, values[-1].unit) == ("hours", "minutes"):
            hours, minutes = values[-2:]
            if text[hours.end : minutes.start] in (" ", " and "):
                values[-2:] = [
                    Value("number", hours.start, minutes.end, hours.number * 60 + minutes.number, unit="minutes")
                ]
    return values


def code_key(code: str) -> str:
    return NOT_A_LETTER.sub("", code).casefold()


def _numbers(found: re.Match[str]) -> list[Value]:
    digits = found["digits"]
    readings = _readings(digits)
    if not readings:
        # Numbers with only commas between them are a list, and those with several points are a version.
        if "," not in digits:
            return [Value("code", *found.span("digits"), key=code_key(digits))]
        parts = re.compile(r"[^,]+").finditer(found.string, *found.span("digits"))
        return [value for part in parts for value in values_in(found.string, *part.span())]
    factor = 10.0 ** SCALES[found["scale"].strip().casefold()] if found["scale"] else 1
    sign = -1 if found["sign"] or found["late_sign"] else 1
    (number, precision), *others = readings
    value = Value("number", *found.span(), sign * number * factor, precision * factor)
    value.unit = unit_named(found["currency"] or found["unit"] or "")
    if found["coin"]:
        value.unit = "£" if "p" in found["coin"] else "$"
        value.number, value.precision, value.other_number = value.number / 100, value.precision / 100, value.number
    value.is_ordinal = bool(found["ordinal"])
    if others and (not found["currency"] or value.unit == "€"):
        value.other_number = sign * others[0][0] * factor
    if len(digits) > 15 and number >= 1e15:
        value.key = re.sub(r"\D", "", digits)
    return [value]


@lru_cache(maxsize=10_000)
def _readings(digits: str) -> list[tuple[float, float]]:
    """Return what digits may mean, each with the place of its last digit. A decimal point is the likelier mark."""
    if (plain := PLAIN_NUMBER.fullmatch(digits)) and len(plain[1] or "") != 3:
        return [(float(digits), 10.0 ** -len(plain[1] or ""))]
    whole = next((each for each in numbers_in(digits) if (each.start, each.end) == (0, len(digits))), None)
    readings = sorted(whole.readings.items(), key=lambda reading: reading[0] == ",") if whole else []
    return [(float(number), 10.0 ** int(number.as_tuple().exponent)) for _, number in readings]


def _others(found: re.Match[str]) -> list[Value]:
    start, end = found.span()
    if iso := found["iso"]:
        minute = int(iso[11:13]) * 60 + int(iso[14:16]) if iso[11:] else None
        return [Value("date", start, end, when=dated(int(iso[:4]), int(iso[5:7]), _whole(iso[8:10]), minute))]
    if found["code"] or found["phone"]:
        return [Value("code", start, end, key=code_key(found[0]))]
    if found["word"]:
        number, unit = number_in_words(found["word"]), unit_named(found["word_unit"] or "")
        return [Value("number", start, end, number, unit=unit, is_word=True)]
    if found["month"]:
        # Alone, another language's month may well be a name.
        if found[0] == found["month"] and found[0] not in MONTHS:
            return []
        year, day = _whole(found["year"] or found["year_before"]), _whole(found["day"] or found["day_before"])
        return [Value("date", start, end, when=dated(year, months_in_prose()[found["month"]], day))]
    if found["weekday"]:
        return [Value("date", start, end, when=When(weekday=[each[:3] for each in WEEKDAYS].index(found[0][:3])))]
    if found["hour"]:
        hour, half = int(found["hour"]), (found["half"] or "").lower()
        hour = hour % 12 + (12 if half == "p" else 0) if half else hour
        minute = hour * 60 + int(found["minute"] or 0)
        is_either = not half and len(found["hour"]) == 1
        return [
            Value(
                "time",
                start,
                end,
                when=When(minute=minute),
                other_when=When(minute=minute + 720) if is_either else None,
            )
        ]
    if found["slashed"]:
        days = [dated(day.year, day.month, day.day) for each in dates_in(found[0]) for day in each.readings.values()]
        return [Value("date", start, end, when=days[0], other_when=days[-1])] if days else []
    address = found[0].rstrip(".,;:!?’")
    if (extra := address.count(")") - address.count("(")) > 0:
        address = address.rsplit(")", extra)[0]
    return [Value("address", start, start + len(address), key=address.casefold() if "@" in address else bare(address))]


def dated(year: int | None, month: int | None, day: int | None, minute: int | None = None) -> When:
    """Build a date, with its weekday if it is complete."""
    if year and month and day:
        with suppress(ValueError):
            return When(year, month, day, date(year, month, day).weekday(), minute)
    return When(year, month, day, None, minute)


def _whole(digits: str | None) -> int | None:
    return int(digits) if digits else None
