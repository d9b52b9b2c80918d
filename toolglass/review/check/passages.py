"""Checking a value against prose, where it counts only in a clause about the same thing."""

import re
from collections import defaultdict
from functools import cached_property
from typing import NamedTuple

from toolglass.review.check.answer import Answer
from toolglass.review.check.number_words import NUMBER_WORDS
from toolglass.review.check.records import Fact, Record
from toolglass.review.check.sentences import Sentence
from toolglass.review.check.units import measure_of, unit_named
from toolglass.review.check.values import Value
from toolglass.review.check.words import NEGATION, WORD, content_words, stem, stems
from toolglass.text import shorten

# A word in more clauses than this tells none of them apart.
MAX_CLAUSES = 100
QUALIFIED = re.compile(
    r"\b(?:if|unless|only|except|after|before|without|when|until|but|other|than|however)\b", re.IGNORECASE
)
FILLERS = content_words("unfortunately sorry according policy document says actually indeed")


class Verdict(NamedTuple):
    """The clause that has a value, or else one that is about the same thing but has another, or neither."""

    match: Fact | None
    rival: Fact | None


class Passages:
    def __init__(self, answer: Answer) -> None:
        self._answer = answer
        self._words: dict[Record, frozenset[str]] = {}

    @cached_property
    def _clauses_with(self) -> dict[str, list[Record]]:
        clauses = defaultdict(list)
        for table in self._answer.data.tables:
            for record in table.records if table.is_prose and table.source.is_evidence else ():
                for word in self._words_of(record):
                    clauses[word].append(record)
        return clauses

    def _words_of(self, record: Record) -> frozenset[str]:
        if record not in self._words:
            self._words[record] = content_words(
                " ".join([record.heading, record.title, *(cell.text for cell in record.cells)])
            )
        return self._words[record]

    def check_denial(self, sentence: Sentence) -> None:
        """Object to a statement that a passage makes in the same words, but with the opposite sense."""
        words = content_words(NEGATION.sub(" ", sentence.text)) - FILLERS
        if sentence.is_heading or sentence.is_supposed(sentence.end) or QUALIFIED.search(sentence.text):
            return
        shared = (self._clauses_with.get(word, [])[:MAX_CLAUSES] for word in sorted(words))
        is_denied, opposite = bool(NEGATION.search(sentence.text)), []
        for cell in dict.fromkeys(record.cells[0] for records in shared for record in records):
            rule, *exceptions = QUALIFIED.split(cell.text)
            theirs, is_ruled_out = content_words(NEGATION.sub(" ", rule)), bool(NEGATION.search(rule))
            says_no_more = len(words) > 2 and words <= theirs and not exceptions and not sentence.values
            # What is ruled out altogether is ruled out with any detail too, unless that is its exception.
            says_it_all = (
                is_ruled_out
                and len(theirs) > (1 if stems(rule)[:1] == stems(sentence.text)[:1] else 2)
                and theirs <= words
                and words.isdisjoint(content_words(" ".join(exceptions)))
            )
            if is_ruled_out == is_denied and len(words & theirs) >= len(words) - 1:
                return
            if is_ruled_out != is_denied and not cell.values and (says_no_more or says_it_all):
                opposite.append(Fact.of(cell))
        for fact in opposite[:1]:
            self._answer.add(
                sentence.start, sentence.end, "category", "problem", says(fact), [fact.evidence("instead")]
            )

    def judge(self, sentence: Sentence, value: Value, matches: list[Fact]) -> Verdict:
        """Compare the clauses that have a value with those that have another of its kind."""
        start, end = sentence.clause_at(value.start)
        if (
            sum(
                each.kind == value.kind and each.unit == value.unit and start <= each.start < end
                for each in sentence.values
            )
            > 1
        ):
            start, end = sentence.phrase_at(value.start)
        near = _topic(sentence.answer[start:end])
        wide = near | _topic(" ".join(each.text for each in [sentence, *sentence.above[:2]]))
        asked = _topic(" ".join(each.text for each in self._answer.question))

        def closeness(fact: Fact) -> tuple[float, int]:
            words = self._words_of(fact.record)
            return len(words & near) + len(words & wide - near) / 2, len(words & asked)

        match = max(matches[:MAX_CLAUSES], key=closeness, default=None)
        shared = (self._clauses_with.get(word, []) for word in sorted(wide | asked))
        clauses = dict.fromkeys(record for records in shared if len(records) <= MAX_CLAUSES for record in records)
        kind = _kind(sentence.answer, value)
        stated = {each.meaning for each in sentence.values if start <= each.start < end}
        rivals = [
            Fact(cell, other)
            for record in clauses
            for cell in record.cells
            for other in cell.values
            if kind and other.meaning not in stated and _kind(cell.source.text, other) == kind
        ]
        rival = max(rivals, key=closeness, default=None)
        if match is None:
            return Verdict(None, rival if rival and closeness(rival)[0] >= 1 else None)
        is_about_it = (
            closeness(match) > (0, 0)
            or (bool(kind) and not self._answer.is_english)
            or abs(value.number) / value.precision > 100
        )
        return Verdict(match if is_about_it else None, None)


def says(fact: Fact) -> str:
    """Quote the clause that a fact is in."""
    start = max(fact.value.start - (fact.cell.start or 0) - 100, 0)
    return f"{fact.source.label} says: “{'…' if start else ''}{shorten(fact.cell.text[start:], 200)}”"


def _topic(text: str) -> frozenset[str]:
    return content_words(
        " ".join(word for word in WORD.findall(text) if word not in NUMBER_WORDS and not unit_named(word))
    )


def _kind(text: str, value: Value) -> str:
    """Return what a value measures or counts, as only another of that kind can contradict it."""
    if value.kind != "number":
        return value.kind
    if value.unit:
        return measure_of(value.unit)
    if 1500 < value.number < 2100 and value.end - value.start == 4:
        return "year"
    noun = WORD.match(text, value.end + 1) if text[value.end : value.end + 1] == " " else None
    return stem(noun[0]) if noun and content_words(noun[0]) else ""
