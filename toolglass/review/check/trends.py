"""Checking what an answer says of a series' shape: that it rose, fell or peaked."""

import re
from itertools import pairwise
from statistics import fmean

from toolglass.review.check.answer import Answer, evidence_instead, gives
from toolglass.review.check.figures import figures_of
from toolglass.review.check.matches import add_claim
from toolglass.review.check.mentions import DATE, DataMention
from toolglass.review.check.records import Fact
from toolglass.review.check.sentence_dates import order
from toolglass.review.check.sentences import Sentence
from toolglass.review.check.values import When
from toolglass.review.check.words import content_words

MOVES = re.compile(
    r"\b(?:(increas\w+|rose|ris(?:e|es|en|ing)|grew|grow[ns]|climb\w*|upward|surg(?:e|ed|es|ing)|spik\w+|jump\w*)"
    r"|decreas\w+|fell|fall(?:en|ing|s)|drop\w*|declin\w+|downward|dip(?:s|ped)?)\b"
)
ON_THE_WHOLE = re.compile(r"\b(?:stead(?:y|ily)|general(?:ly)?|consistent(?:ly)?|continuous(?:ly)?|overall)\b")
# With one of these, it may be the speed of a change that changes, or the words may be about another time.
INDIRECT = re.compile(r"\b(?:pace|growth|slow\w*|rate of|due to|because|expect\w*|likely|may|will|if)\b")
IN_PART = re.compile(
    r"\b(?:then|since|after\w*|before|until|recent\w*|initial\w*|subsequent\w*|follow\w+|first|last|past"
    r"|end|beginning|start|early|later?|again|period|however)\b",
    re.IGNORECASE,
)
BOUNDED = re.compile(r"\b(?:from|since) $", re.IGNORECASE)
BRIEF = re.compile(r"spik|surg|jump|dip|\w+s$")
PEAK = re.compile(r"\b(?:peak(?:ed|ing)?|((?<=a )low(?= of| in| point)|trough|bottomed))\b")
ANY_MEASURE = content_words("it data chart graph line figure value number trend series")
# How far a series must go on climbing, as a share of its value, before a peak is marked as wrong.
PEAK_SLACK = 0.1


class Trends:
    """Checks sentences against the one series of one measure that the results have, if they have just one."""

    def __init__(self, answer: Answer) -> None:
        self._answer = answer
        columns = [facts for facts in answer.data.columns.values() if facts[0].record.table.is_series]
        is_one = len(columns) == 1 and len({each.record.table for each in columns[0]}) == 1
        dated = {_moment(each): each for each in columns[0]} if is_one and answer.is_english else {}
        is_plain = len(dated) > 2 and len(dated) == len(columns[0]) and not columns[0][0].record.table.is_partial
        self._points = [dated[moment] for moment in sorted(dated)] if is_plain and all(min(dated)[:1]) else []
        self._signed = {sign: [each.number * sign for each in self._points] for sign in (1, -1)}
        self._place_of = {each.record: at for at, each in enumerate(self._points)}
        source = self._points[0].source if self._points else None
        self._words = ANY_MEASURE | content_words(f"{source.about} {source.text[:500]}" if source else "")

    def check(self, sentence: Sentence) -> None:
        if not self._points or sentence.is_supposed(sentence.end) or INDIRECT.search(sentence.text):
            return
        if self._words.isdisjoint(word.stem for word in sentence.words) and not sentence.text.startswith(
            ("It ", "There ")
        ):
            return
        self._check_ends(sentence)
        dates = [each for each in self._answer.subjects.mentions(sentence) if each.field == DATE]
        for pattern, check in ((MOVES, self._check_move), (PEAK, self._check_peak)):
            for found in pattern.finditer(sentence.answer, sentence.start, sentence.end):
                start, end = sentence.phrase_at(found.start())
                if not sentence.is_denied(found.start()):
                    check(sentence, found, [each for each in dates if start <= each.start < end])

    def _check_ends(self, sentence: Sentence) -> None:
        """Check “from 2010 to 2020 it rose from 5 to 9” against the values at the period's two ends."""
        mentions = self._answer.subjects.mentions(sentence)
        dates = [each for each in sentence.values if each.kind == "date"]
        figures = [each for each in figures_of(sentence, mentions) if each.partner]
        is_one_period = len(dates) == 2 and any(
            each.start == dates[0].start and each.end == dates[1].end for each in mentions
        )
        if not is_one_period or len(figures) != 2 or figures[0].extreme or len(MOVES.findall(sentence.text)) != 1:
            return
        for figure, date in zip(figures, dates, strict=True):
            whens = self._answer.data.whens_in(date.when)
            own = [each for each in self._points if not whens.isdisjoint(each.record.keys)]
            is_found = any(
                each.standing == "supported" for each in self._answer.claims_in(figure.value.start, figure.value.end)
            )
            if own and is_found and all(abs(each.number - figure.value.number) > figure.tolerance * 2 for each in own):
                add_claim(self._answer, figure, "problem", gives(own[:1]), evidence_instead(own[:1]))

    def _places(self, dates: list[DataMention]) -> list[int]:
        records = (
            record for each in dates for key in each.keys for record in self._answer.data.records_with.get(key, ())
        )
        return sorted({self._place_of[each] for each in records if each in self._place_of})

    def _check_move(self, sentence: Sentence, found: re.Match[str], dates: list[DataMention]) -> None:
        sign, places = 1 if found[1] else -1, self._places(dates)
        phrase = sentence.answer[slice(*sentence.phrase_at(found.start()))]
        is_period = len(dates) == 1 and dates[0].is_span
        is_in = len(dates) == 1 and re.search(
            r"\b(?:in|during|throughout) (?:\w+[ -])?$", sentence.before(dates[0].start)
        )
        stretch, is_whole = slice(None), False
        if places and (is_period or (is_in and not re.search(r"\b(?:to|from|reach\w*)\b", phrase))):
            # A change in a period may be one from the point before it, or to the point after it.
            reach = 0 if is_period and len(places) > 2 else 1
            stretch = slice(max(places[0] - reach, 0), places[-1] + 1 + (reach if places[1:] else 0))
            is_whole = is_period
        elif not any(each.kind == "date" for each in sentence.values):
            is_whole = not IN_PART.search(sentence.text)
        points, numbers = self._points[stretch], self._signed[sign][stretch]
        if len(numbers) < 2:
            return
        is_lasting = ON_THE_WHOLE.search(phrase) or (
            is_period and BOUNDED.search(sentence.before(dates[0].start)) and not BRIEF.match(found[0])
        )
        third = max(len(numbers) // 3, 1)
        is_against = numbers[-1] < numbers[0] and fmean(numbers[-third:]) < fmean(numbers[:third])
        if all(after <= before for before, after in pairwise(numbers)):
            what = f"never {'rises' if sign > 0 else 'falls'}"
        elif is_whole and is_against and is_lasting and len(MOVES.findall(sentence.text)) == 1:
            what = f"{'falls' if sign > 0 else 'rises'} on the whole"
        else:
            return
        first, last = points[0], points[-1]
        reason = f"In {first.source.label} it {what}, from {_told(first)} to {_told(last)}."
        self._answer.add(
            *found.span(), "comparison", "problem", reason, [each.evidence("instead") for each in (first, last)]
        )

    def _check_peak(self, sentence: Sentence, found: re.Match[str], dates: list[DataMention]) -> None:
        """Object to a peak or a low that is only a point on a slope."""
        places = self._places(dates) if len(dates) == 1 and not dates[0].is_span else []
        if not places or dates[0].start < found.start() or places[-1] - places[0] >= len(places):
            return
        points, numbers = self._points, self._signed[-1 if found[1] else 1]
        # Where a day has many points, it has a peak of its own.
        if _moment(points[0])[:3] == _moment(points[1])[:3] or _moment(points[-1])[:3] == _moment(points[-2])[:3]:
            return
        own = max(places, key=numbers.__getitem__)
        for step in (1, -1):
            top = own
            while 0 <= top + step < len(points) and numbers[top + step] >= numbers[top]:
                top += step
            if numbers[top] - numbers[own] > abs(numbers[own]) * PEAK_SLACK:
                reason = f"{points[top].source.label} gives {_told(points[top])}, against {_told(points[own])}."
                evidence = [points[top].evidence("instead"), points[own].evidence("elsewhere")]
                self._answer.add(*found.span(), "comparison", "problem", reason, evidence)


def _moment(fact: Fact) -> tuple[int, ...]:
    return max((order(key) for key in fact.record.keys if isinstance(key, When)), default=(0,))


def _told(fact: Fact) -> str:
    return f"{fact.written} ({fact.record.title})"
