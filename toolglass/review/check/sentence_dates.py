"""Reading a sentence's dates, some of which only their neighbours or the data show to be dates."""

import itertools
import re

from toolglass.review.check.data import Data
from toolglass.review.check.sentences import Sentence
from toolglass.review.check.values import Value, When, dated

JOINED = re.compile(r"\s*(?:,|,? ?(?:and|or|&|/|y|et|und))\s*(?:the |on |in |order |#)*", re.IGNORECASE)
THROUGH = re.compile(r"\s*(?:to|through|until|till|into|[-–—])\s*(?:the |early |late |mid-?)*")


def order(when: When) -> tuple[int, ...]:
    return when.year or 0, when.month or 0, when.day or when.weekday or 0, when.minute or 0


def dates_of(sentence: Sentence, data: Data) -> list[Value]:
    """Return a sentence's dates and times, after settling the values that only their neighbours show to be dates."""
    values, text = sentence.values, sentence.answer
    has_years = any(fact.value.when.year for fact in data.dates[:200])
    for place, value in enumerate(values):
        if value.kind != "number" or value.unit or value.is_word or value.precision != 1:
            continue
        hours = {fact.value.when.minute for fact in data.dates[:200] if fact.value.when.minute is not None}
        minute = next((each for each in (value.number * 60, value.number * 60 + 720) if each in hours), None)
        if (
            minute
            and re.search(r"\b(?:at|from|until|till|or) $", sentence.before(value.start))
            and re.match(r"\s*(?:[.,;)]|$|(?:and|to|on|in|at|until|o['’]clock)\b)", sentence.after(value.end))
            and not data.numbers_near(value.number, 0)
        ):
            value.kind, value.when = "time", When(minute=int(minute))
            continue
        neighbours = [
            other
            for other in values[max(place - 1, 0) : place + 2]
            if other.kind == "date"
            and other.when.day
            and re.fullmatch(
                r" ?(?:,|,? ?and|to|through|or|[-–]) ?(?:the )?",
                text[min(other.end, value.end) : max(other.start, value.start)],
            )
        ]
        ends_phrase = re.match(r"\s*(?:[.,;:)]|$|(?:and|to|with|at|will|of)\b)", sentence.after(value.end))
        if (
            1 <= value.number <= 31
            and neighbours
            and (value.is_ordinal or (ends_phrase and "," not in sentence.before(value.start, 2)))
        ):
            value.kind, value.when = "date", dated(neighbours[0].when.year, neighbours[0].when.month, int(value.number))
        elif value.is_ordinal and value.number <= 31 and ends_phrase and sentence.before(value.start).endswith("the "):
            value.kind, value.when = "date", When(day=int(value.number))
        elif (
            has_years
            and 1800 <= value.number <= 2100
            and value.end - value.start == 4
            and (
                data.whens_in(When(int(value.number)))
                or re.search(
                    r"\b(?:in|since|by|until|from|to|year|early|late|of) $", sentence.before(value.start), re.IGNORECASE
                )
            )
        ):
            is_figure = any(fact.source.is_data for fact in data.numbers_near(value.number, 0))
            value.kind, value.when = ("number", When()) if is_figure else ("date", When(int(value.number)))
    dates = [
        each
        for each in values
        if each.kind in ("date", "time")
        and not (text.startswith("May ", each.start) and each.start == sentence.start and each.end - each.start == 3)
    ]
    for value, following in itertools.pairwise(dates):
        gap = text[value.end : following.start]
        if (
            value.when.month
            and not value.when.year
            and following.when.year
            and (JOINED.fullmatch(gap) or THROUGH.fullmatch(gap))
            and value.when.month <= (following.when.month or 0)
        ):
            value.when = dated(following.when.year, value.when.month, value.when.day)
    # In “Friday, 6 May”, the date says it all.
    return [each for each in dates if not (each.is_weekday and date_after(sentence, each))]


def date_after(sentence: Sentence, weekday: Value) -> Value | None:
    """Return the date that directly follows a weekday."""
    dates = (each for each in sentence.values if each.kind == "date" and each.when.day and each.start >= weekday.end)
    following = next(dates, None)
    is_next = following and re.fullmatch(r"[ ,(]*(?:the )?", sentence.answer[weekday.end : following.start])
    return following if is_next else None
