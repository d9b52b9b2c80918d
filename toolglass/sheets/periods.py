"""The stretch of time that a filter's value means: a day, a month, a quarter, a year, or some days of the week."""

import re
from calendar import monthrange
from dataclasses import dataclass
from datetime import date, timedelta

from toolglass.documents.cells import read_date
from toolglass.fields.months import MONTHS, WEEKDAYS, month_numbers
from toolglass.refusal import Refusal
from toolglass.text import shorten

YEAR = re.compile(r"(?<!\d)[12]\d{3}(?!\d)")
RANGE = re.compile(r" (?:to|until|through|-|–) ")
OPEN_ENDS = {"before": "<", "after": ">", "since": ">=", "from": ">=", "until": "<="}
DAYS_OF_THE_WEEK = {"weekday": (1, 5), "weekend": (6, 7)}
DAYS_OF_THE_WEEK |= {name[:size].lower(): (at, at) for at, name in enumerate(WEEKDAYS, 1) for size in (3, None)}
MONTHS_IN = {"q": 3, "h": 6}


@dataclass(frozen=True)
class Period:
    first: date | int
    last: date | int
    """Both are months' numbers where no year was given, and the days' numbers, from Monday, in a weekly period."""
    is_weekly: bool = False

    def condition(self, column: str, test: str) -> str:
        """Return the SQL that compares a column of dates with this. It holds nothing but dates and numbers."""
        if isinstance(self.first, int):
            column = f"{'isodow' if self.is_weekly else 'month'}({column})"
        first, last = (f"DATE '{end}'" if isinstance(end, date) else end for end in (self.first, self.last))
        if test in ("=", "!=", "contains"):
            return f"({column} BETWEEN {first} AND {last}) {'IS NOT' if test == '!=' else 'IS'} TRUE"
        return f"{column} {test} {first if test in ('>=', '<') else last}"

    def overlaps(self, other: "Period") -> bool:
        if isinstance(self.first, date) and isinstance(other.first, date):
            return not (_is_after(self, other) or _is_after(other, self))
        return not self._numbers().isdisjoint(other._numbers())

    def _numbers(self) -> set[int]:
        first, last = self.first, self.last
        if isinstance(first, int) and isinstance(last, int):
            return set(range(first, last + 1))
        assert isinstance(first, date) and isinstance(last, date)
        return {(first + timedelta(days)).month for days in range(min((last - first).days, 366) + 1)}

    @property
    def name(self) -> str:
        first, last = self.first, self.last
        if isinstance(first, date) and isinstance(last, date):
            is_whole_months = first.day == 1 and last.day == monthrange(last.year, last.month)[1]
            if not is_whole_months or first.year != last.year:
                return _from_to(str(first), str(last))
            months = Period(first.month, last.month)
            return str(first.year) if months == Period(1, 12) else f"{months.name} {first.year}"
        assert isinstance(first, int) and isinstance(last, int)
        if self.is_weekly:
            named = {(1, 5): "Weekdays", (6, 7): "Weekends"}.get((first, last))
            return named or _from_to(WEEKDAYS[first - 1], WEEKDAYS[last - 1])
        is_a_quarter = last % 3 == 0 and first == last - 2
        return f"Q{last // 3}" if is_a_quarter else _from_to(MONTHS[first - 1], MONTHS[last - 1])


def _from_to(first: str, last: str) -> str:
    return first if first == last else f"{first} to {last}"


def tests_for(words: str) -> list[tuple[str, str]]:
    """Return the comparisons that a period in words stands for."""
    word, _, rest = (words := " ".join(words.split())).partition(" ")
    if words.casefold() in ("", "all", "null", "none"):
        return []
    if word.casefold() in OPEN_ENDS and not (word.casefold() == "from" and RANGE.search(rest)):
        return [(OPEN_ENDS[word.casefold()], rest)]
    words = re.sub("^[Ff]rom ", "", words)
    # As two bounds, a range narrows a filter on the same column. Another “=” would widen it.
    if len(ends := _ends(words)) == 2 and not period_of(words).is_weekly:
        return [(">=", ends[0]), ("<=", ends[1])]
    return [("=", each) for each in re.split(r" (?:and|or) ", words)]


def _ends(text: str) -> list[str]:
    """Split a range. In “January to March 2031”, the year is that of both ends."""
    years = YEAR.findall(text)
    return [f"{each} {years[0]}" if years and not YEAR.search(each) else each for each in RANGE.split(text)]


def _is_after(start: Period, end: Period) -> bool:
    return f"{start.first!s:0>10}" > f"{end.last!s:0>10}"


def period_of(text: str) -> Period:
    if len(ends := _ends(text)) != 2:
        return _one_period(text)
    start, end = map(_one_period, ends)
    if start.is_weekly != end.is_weekly or type(start.first) is not type(end.last):
        raise _not_a_period(text)
    if _is_after(start, end):
        raise Refusal(f"“{shorten(text, 60)}” ends before it begins. Give each end with its year")
    return Period(start.first, end.last, start.is_weekly)


def _one_period(text: str) -> Period:
    text = text.strip()
    if days := DAYS_OF_THE_WEEK.get(text.casefold().removesuffix("s")):
        return Period(*days, is_weekly=True)
    if len(re.findall(r"\d+|[^\W\d]+", text)) > 2 and (day := read_date(text)) and not day.is_doubtful:
        meaning = day.meaning("")
        assert isinstance(meaning, date)
        return Period(meaning, meaning)
    # A month's end is often written as its 31st, whether it has one or not.
    if late := re.fullmatch(r"(\d{4}-\d\d)-(29|30|31)", text):
        end = _one_period(late[1]).last
        return Period(end, end)
    year = YEAR.search(text)
    rest = YEAR.sub("", text, 1).strip(" -/.,").casefold()
    if re.fullmatch(r"q[1-4]|h[12]", rest):
        last = int(rest[1]) * MONTHS_IN[rest[0]]
        first = last - MONTHS_IN[rest[0]] + 1
    elif month := month_numbers().get(rest) or (re.fullmatch(r"0?[1-9]|1[0-2]", rest) and int(rest)):
        first = last = month
    elif year and not rest:
        first, last = 1, 12
    else:
        raise _not_a_period(text)
    if year is None:
        return Period(first, last)
    return Period(date(int(year[0]), first, 1), date(int(year[0]), last, monthrange(int(year[0]), last)[1]))


def _not_a_period(text: str) -> Refusal:
    examples = "2031-07-04, July, Q3, 2031 or Monday"
    return Refusal(f"“{shorten(text, 40)}” isn't a day, month, quarter, year or day of the week, such as {examples}")
