"""The stretch of time that a filter's value means: a day, a month, a quarter or a year."""

import re
from calendar import monthrange
from dataclasses import dataclass
from datetime import date

from toolglass.documents.cells import read_date
from toolglass.fields.months import month_numbers
from toolglass.refusal import Refusal
from toolglass.text import shorten

YEAR = re.compile(r"(?<!\d)[12]\d{3}(?!\d)")
OPEN_ENDS = {"before": "<", "after": ">", "since": ">=", "from": ">=", "until": "<="}


@dataclass(frozen=True)
class Period:
    first: date | int
    last: date | int
    """Both are months' numbers where no year was given."""


def tests_for(words: str) -> list[tuple[str, str]]:
    """Return the comparisons that a period in words stands for."""
    word, _, rest = (words := " ".join(words.split())).partition(" ")
    if words.casefold() in ("", "all", "null", "none"):
        return []
    if len(ends := re.split(r" (?:to|until|through|-|–) ", words.removeprefix("from "))) == 2:
        # In “January to March 2031”, the year is that of both.
        year = YEAR.search(ends[1])
        first = f"{ends[0]} {year[0]}" if year and not YEAR.search(ends[0]) else ends[0]
        if type((start := period_of(first)).first) is type((end := period_of(ends[1])).last) and _is_after(start, end):
            raise Refusal(f"“{shorten(words, 60)}” ends before it begins. Give each end with its year")
        return [(">=", first), ("<=", ends[1])]
    if word.casefold() in OPEN_ENDS:
        return [(OPEN_ENDS[word.casefold()], rest)]
    return [("=", each) for each in re.split(r" (?:and|or) ", words)]


def _is_after(start: Period, end: Period) -> bool:
    return f"{start.first!s:0>10}" > f"{end.last!s:0>10}"


def period_of(text: str) -> Period:
    text = text.strip()
    if len(re.findall(r"\d+|[^\W\d]+", text)) > 2 and (day := read_date(text)) and not day.is_doubtful:
        meaning = day.meaning("")
        assert isinstance(meaning, date)
        return Period(meaning, meaning)
    # A month's end is often written as its 31st, whether it has one or not.
    if late := re.fullmatch(r"(\d{4}-\d\d)-(29|30|31)", text):
        return Period(*[period_of(late[1]).last] * 2)
    year = YEAR.search(text)
    rest = YEAR.sub("", text, 1).strip(" -/.,").casefold()
    if quarter := re.fullmatch(r"q([1-4])", rest):
        first, last = int(quarter[1]) * 3 - 2, int(quarter[1]) * 3
    elif month := month_numbers().get(rest) or (re.fullmatch(r"0?[1-9]|1[0-2]", rest) and int(rest)):
        first = last = month
    elif year and not rest:
        first, last = 1, 12
    else:
        raise Refusal(
            f"“{shorten(text, 40)}” isn't a day, month, quarter or year, such as 2031-07-04, July, Q3 or 2031"
        )
    if year is None:
        return Period(first, last)
    return Period(date(int(year[0]), first, 1), date(int(year[0]), last, monthrange(int(year[0]), last)[1]))
