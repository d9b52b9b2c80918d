"""The stretch of time that a filter's value means: a day, a month, a quarter or a year."""

import re
from calendar import monthrange
from dataclasses import dataclass
from datetime import date

from toolglass.documents.cells import read_date
from toolglass.fields.dates import month_numbers
from toolglass.refusal import Refusal
from toolglass.text import shorten

YEAR = re.compile(r"(?<!\d)[12]\d{3}(?!\d)")


@dataclass(frozen=True)
class Period:
    first: date | int
    last: date | int
    """Both are months' numbers where no year was given."""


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
