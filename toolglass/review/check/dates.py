"""Checking an answer's dates and times."""

import itertools
import re
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta

from toolglass.fields.months import WEEKDAYS
from toolglass.review.check.answer import NOT_COVERED, Answer, evidence_instead, gives
from toolglass.review.check.figures import named_words
from toolglass.review.check.mentions import DATE, TIME
from toolglass.review.check.passages import Passages, says
from toolglass.review.check.records import Fact
from toolglass.review.check.sentence_dates import THROUGH, date_after, dates_of, order
from toolglass.review.check.sentences import Sentence
from toolglass.review.check.units import converted, measure_of
from toolglass.review.check.values import Value, When, dated

DESCRIBES_THE_DATA = re.compile(
    r"\b(?:data(?:set)?|chart|graph|table|series|records|sheet|file|report|covers?|spans?)\b", re.IGNORECASE
)
MIGHT = re.compile(r"\b(?:would|could|might|suggest|recommend|aim)\b|['’]d\b")
BEFOREHAND = re.compile(r"\b(?:before|by|ahead|prior|advance|until|earl\w+|ago|latest|deadline)\b")
RANGE_START = re.compile(r"\b\d\d?[-–]$")
# Seconds since 1970, from 2001 to 2065.
EPOCH_MIDDLE, EPOCH_REACH = 2e9, 1e9


def check_dates(answer: Answer, passages: Passages, sentence: Sentence, today: date) -> None:
    for value in sentence.values:
        if value.is_weekday:
            _check_weekday(answer, sentence, value)
    values = dates_of(sentence, answer.data)
    for first, last in itertools.pairwise(values):
        _check_period(answer, sentence, first, last)
    names = [each for each in answer.subjects.mentions(sentence) if each.cells]
    for value in values:
        if not any(each.start <= value.start and value.end <= each.end for each in names):
            _check_date(answer, passages, sentence, value, today)


def is_same_date(said: Value, fact: Value) -> bool:
    for mine in filter(None, (said.when, said.other_when)):
        for theirs in filter(None, (fact.when, fact.other_when)):
            wanted = mine._replace(
                year=mine.year if theirs.year or not theirs.month else None, weekday=None if mine.day else mine.weekday
            )
            if wanted.fits(theirs):
                return True
    return False


def dates_matching(answer: Answer, value: Value) -> list[Fact]:
    return [fact for fact in answer.data.dates_like(value) if is_same_date(value, fact.value)]


def _check_weekday(answer: Answer, sentence: Sentence, weekday: Value) -> None:
    """Object to “Friday, 6 May” if that date is another day of the week."""
    if (following := date_after(sentence, weekday)) is None:
        return
    dates = [following] if following.when.year else [each.value for each in dates_matching(answer, following)]
    days = {each.when.weekday for each in dates}
    if len(days) == 1 and (day := days.pop()) is not None and day != weekday.when.weekday:
        answer.add(weekday.start, weekday.end, "date", "problem", f"That date is a {WEEKDAYS[day]}.")


def _check_period(answer: Answer, sentence: Sentence, first: Value, last: Value) -> None:
    """Object if the data is said to run from one date to another, and it runs further."""
    gap = sentence.answer[first.end : last.start].replace(",", "")
    series = [each for each in answer.data.tables if each.is_series]
    has_figures = any(
        each.kind == "number"
        and (each.precision < 1 or each.unit)
        and "-" not in sentence.answer[each.start : each.end]
        for each in sentence.values
    )
    if (
        len(series) != 1
        or has_figures
        or not (THROUGH.fullmatch(gap) or (gap == " and " and sentence.before(first.start).endswith("between ")))
        or not DESCRIBES_THE_DATA.search(sentence.before(first.start, 200))
    ):
        return
    if (
        re.search(
            r"\b(?:increas|decreas|ris|rose|f[ae]ll|drop|declin|gr[eo]w|peak|stable|steady|spik|surg|jump|dip|gap)",
            sentence.text,
        )
        or series[0].is_partial
    ):
        return
    facts = [each for each in answer.data.dates if each.record.table is series[0]]
    for value, pick, verb in ((first, min, "begins"), (last, max, "ends")) if facts else ():
        end = pick(facts, key=lambda each: order(each.value.when))
        if value.when.year and not is_same_date(value, end.value):
            answer.add(
                value.start,
                value.end,
                "date",
                "problem",
                f"The data in {end.source.label} {verb} at {end.written}.",
                [end.evidence("instead")],
            )


def _check_date(answer: Answer, passages: Passages, sentence: Sentence, value: Value, today: date) -> None:
    matches = dates_matching(answer, value)
    found = [each for each in matches if each.source.is_evidence]
    scope = answer.scope_of(
        [each for each in answer.subjects_at(sentence, value.start, value.end) if each.field not in (DATE, TIME)]
    )
    is_stated = (
        not sentence.is_conditional(value.start)
        and not sentence.is_denied(value.start)
        and not MIGHT.search(sentence.clause_before(value.start))
    )
    own = [
        Fact(cell, each)
        for record in (scope.records if scope.subjects else answer.data.only_records)[:20]
        if not record.table.is_prose and not record.table.is_series
        for cell in record.cells
        for each in cell.values
        if each.kind in ("date", "time")
        and (each.when.minute is not None if value.kind == "time" else each.kind == "date")
    ]
    said = frozenset(word.stem for word in sentence.words_in(sentence.phrase_at(value.start)[0], value.start)[-5:])
    if value.kind == "time":
        said = frozenset(word.stem for word in sentence.words_in(*sentence.phrase_at(value.start)))
    named = (
        [each for each in own if named_words(each.cell.field, said) - {"dat", "date", "tim", "time"}]
        if len(sentence.values) < 6
        else []
    )
    fitting = (
        [each for each in found if each in named]
        if named and (value.kind == "time" or all(each.cell.only_value for each in own))
        else [each for each in found if not each.record.table.is_prose and (scope.holds(each.record) or not own)]
    )
    in_prose = [each for each in found if each.record.table.is_prose]
    verdict = passages.judge(sentence, value, in_prose) if not fitting else None
    span, written = (value.start, value.end), answer.text[value.start : value.end]
    # In “It is on Friday”, a weekday stands for the record's one date.
    weekdays = {each.value.when.weekday for each in own}
    is_the_day = (
        value.when.weekday is not None
        and sentence.starts_with_pronoun
        and len(weekdays) == 1
        and None not in weekdays
        and sentence.phrase_at(value.start)[0] == sentence.start
    )
    if fitting:
        answer.add(
            *span,
            "date",
            "supported",
            gives(fitting[:1], "" if fitting[0].record.table.is_series else None),
            [fitting[0].evidence()],
        )
    elif verdict and verdict.match:
        answer.add(*span, "date", "supported", says(verdict.match), [verdict.match.evidence()])
    elif (
        (matches and not found)
        or not is_stated
        or is_same_date(value, Value("date", 0, 0, when=dated(today.year, today.month, today.day)))
    ):
        return
    elif not found and (how := _worked_out(answer, sentence, value, today)):
        answer.add(*span, "date", "worked_out", how[0], [each.evidence("operand") for each in how[1]])
    elif not found and (
        any(
            is_same_date(said, each.value)
            for said in sentence.values
            if said.kind == value.kind
            for each in named or own
        )
        or RANGE_START.search(sentence.before(value.start))
        or (
            not value.when.month
            and any(each.value.is_ordinal for each in answer.data.numbers_near(value.when.day or 0, 0))
        )
    ):
        # The sentence has the record's own date too, so this one is another, such as the end of a stay.
        answer.add(*span, "date", "not_checked", NOT_COVERED)
    elif own and (value.when.day or value.when.year or found or value.kind == "time" or is_the_day):
        instead = named or own
        other = (
            f" {written} is for {found[0].record.title}."
            if found and found[0].record.title and not scope.holds(found[0].record)
            else ""
        )
        answer.add(
            *span,
            "date",
            "problem",
            gives(instead, scope.suffix) + other,
            evidence_instead(instead, found[0] if found else None),
        )
    elif verdict and verdict.rival:
        answer.add(*span, "date", "problem", says(verdict.rival), evidence_instead([verdict.rival]))
    elif (
        not found
        and answer.data.has_results
        and (value.when.day or value.when.year)
        and not _is_within_series(answer, value.when)
        and not answer.data.is_in_remarks(written)
    ):
        answer.add(*span, "date", "problem", f"No result has the date {written}.")
    elif value.when.day or value.kind == "time":
        answer.add(*span, "date", "not_checked", NOT_COVERED)


def _is_within_series(answer: Answer, when: When) -> bool:
    """Say whether a month or a year lies in a gap of the records' dates."""
    whens = [order(each) for each in answer.data.whens if each.year]
    return bool(whens and when.year and not when.day) and min(whens) <= order(when) <= max(whens)


def _worked_out(answer: Answer, sentence: Sentence, value: Value, today: date) -> tuple[str, list[Fact]] | None:
    """Return how a date follows from a timestamp, or from another date and a number of days."""
    data, when = answer.data, value.when
    for fact in data.numbers_near(EPOCH_MIDDLE, EPOCH_REACH)[:50]:
        moment = datetime.fromtimestamp(abs(fact.number), UTC)
        if when._replace(weekday=None).fits(
            dated(moment.year, moment.month, moment.day, moment.hour * 60 + moment.minute)
        ):
            return f"Worked out from the timestamp in {fact.source.label}.", [fact]
    periods = [each for each in data.numbers[:200] if measure_of(each.value.unit) == "time"]
    signs = {1: "after", -1: "before"} if BEFOREHAND.search(sentence.text) else {1: "after"}
    for start, period, sign in itertools.product([*data.dates[:20], None], periods, signs):
        if _follows(when, start.value.when if start else When(today.year, today.month, today.day), period, sign, today):
            origin = start.written if start else "the day of the question"
            return f"Worked out: {period.written} {signs[sign]} {origin}.", [*filter(None, [start]), period]
    return None


def _follows(when: When, start: When, period: Fact, sign: int, today: date) -> bool:
    """Say whether a date or a time of day lies a period after another, or with a negative sign, before it."""
    unit = period.value.unit
    if unit in ("minutes", "hours"):
        minutes = sign * (converted(period.number, unit, "minutes") or period.number)
        return start.minute is not None and not when.day and (start.minute + minutes) % 1440 == when.minute
    if not (when.day and when.month and start.day and start.month) or unit not in ("days", "weeks", "months", "years"):
        return False
    days = round(sign * (converted(period.number, unit, "days") or period.number))
    slack = 0 if unit in ("days", "weeks") else 2
    with suppress(ValueError, OverflowError):
        first = date(start.year or today.year, start.month, start.day)
        ends = (first + timedelta(days + extra) for extra in range(-slack, slack + 1))
        return any((last.month, last.day) == (when.month, when.day) and when.year in (None, last.year) for last in ends)
    return False
