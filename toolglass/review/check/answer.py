"""An answer that is being checked: its sentences, what they are about, and the claims found so far."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property

from toolglass.review.check.data import Data, Slot, numbers_of
from toolglass.review.check.records import Fact, Key, Record
from toolglass.review.check.result import Claim, ClaimKind, Evidence, Standing
from toolglass.review.check.sentences import Sentence, sentences_of
from toolglass.review.check.subjects import Subject, Subjects
from toolglass.text import listed, shorten

ENGLISH = re.compile(r"\b(?:the|is|are|and|of|with|for|has|have|it|you|your|were|at|to|by|from|costs)\b", re.IGNORECASE)
NOT_ENGLISH = re.compile(
    r"\b(?:der|das|und|ist|sind|mit|für|wurde|kostet|el|la|los|las|es|de|en|le|les|est|et|il|è|che|em|não|het|een|är"
    r"|och|ich|habe|ihre|vous|votre|une|una)\b",
    re.IGNORECASE,
)
GERMAN = re.compile(r"\b(?:der|die|das|und|ist|sind|mit|für|wurde|kostet)\b")
MAX_LISTED = 3
NOT_COVERED = "Nothing in the results is clearly about this."


def is_english(text: str) -> bool:
    is_mostly_ascii = sum(map(str.isascii, text)) > 0.8 * len(text)
    return is_mostly_ascii and len(ENGLISH.findall(text)) >= len(NOT_ENGLISH.findall(text))


class Scope:
    """The records that a part of an answer is about. With no subjects, that is all of them."""

    def __init__(self, data: Data, subjects: list[Subject], records: list[Record]) -> None:
        self._data, self.subjects, self.records = data, subjects, records

    @cached_property
    def _with_parents(self) -> dict[Record, None]:
        records = dict.fromkeys(self.records)
        for record in self.records:
            parent = record.parent
            while parent and parent not in records:
                records[parent], parent = None, parent.parent
        return records

    def holds(self, record: Record) -> bool:
        return not self.subjects or record in self._with_parents

    @cached_property
    def columns(self) -> dict[Slot, list[Fact]]:
        if not self.subjects:
            return self._data.columns
        columns = defaultdict(list)
        for fact in numbers_of(each for each in self._with_parents if not each.table.is_prose):
            columns[fact.slot].append(fact)
        return columns

    @property
    def is_firm(self) -> bool:
        """Whether the sentence, its row or its heading names the subject."""
        return any(not each.is_carried for each in self.subjects)

    @property
    def suffix(self) -> str:
        """Its subjects as the end of a phrase, such as “ for Delhi”."""
        names = [each.written for each in self.subjects]
        return f" for {shorten(', '.join(names), 80)}" if names else ""


class Answer:
    def __init__(self, text: str, question: str, data: Data) -> None:
        self.text, self.data = text, data
        self.sentences = sentences_of(text)
        self.question = sentences_of(question[:2_000])
        self.subjects = Subjects(data, self.is_english, self.question, next(iter(self.sentences), None))
        self.claims: list[Claim] = []
        self._scopes: dict[tuple[tuple[frozenset[Key], bool], ...], Scope] = {}

    @cached_property
    def is_english(self) -> bool:
        return is_english(self.text)

    @cached_property
    def capitalises_nouns(self) -> bool:
        """Whether it is in German, where a capital doesn't show a name."""
        return not self.is_english and bool(GERMAN.search(self.text))

    def scope_at(self, sentence: Sentence, start: int, end: int) -> Scope:
        return self.scope_of(self.subjects_at(sentence, start, end))

    def subjects_at(self, sentence: Sentence, start: int, end: int) -> list[Subject]:
        """Return what a value belongs to. A sentence that opens with another record's name has left the last one."""
        subjects = self.subjects.of(sentence, start, end)
        named = [
            each for each in self.subjects.mentions(sentence) if each.is_whole and each.cells and each.end <= start
        ]
        if not named or sentence.starts_with_pronoun or not named[0].written[:1].isupper() or not named[0].has_rivals:
            return subjects
        return [
            each for each in subjects if not each.is_carried or self.subjects.records_of([each, Subject(named[:1])])
        ]

    def scope_of(self, subjects: list[Subject]) -> Scope:
        """Return the records that subjects share. If they share none, the least certain subjects are given up."""
        key = tuple((frozenset(each.keys), each.is_carried) for each in subjects)
        if key not in self._scopes:
            kept = sorted(subjects, key=lambda each: (each.is_carried, not each.mentions[0].is_key))
            # A title that stands apart from the figures mustn't push out the date that they belong to.
            if len(kept) > 1 and not self.subjects.records_of(kept):
                kept.sort(key=lambda each: not numbers_of(self.subjects.records_of([each])[:5]))
            while kept and not self.subjects.records_of(kept):
                kept.pop()
            self._scopes[key] = Scope(self.data, kept, self.subjects.records_of(kept))
        return self._scopes[key]

    def add(
        self, start: int, end: int, kind: ClaimKind, standing: Standing, reason: str, evidence: Iterable[Evidence] = ()
    ) -> None:
        """Add a claim. Where two overlap, a problem is kept before anything else, and otherwise the first."""
        at, stop = self._overlapping(start, end)
        if at == stop or (standing == "problem" and all(each.standing != "problem" for each in self.claims[at:stop])):
            reason = reason[:1].upper() + reason[1:]
            written = self.text[start:end]
            self.claims[at:stop] = [
                Claim(
                    start=start,
                    end=end,
                    written=written,
                    kind=kind,
                    standing=standing,
                    reason=reason,
                    evidence=tuple(evidence),
                )
            ]

    def leave(self, claim: Claim, reason: str) -> None:
        """Change a claim to “not checked”."""
        self.claims[self.claims.index(claim)] = claim.model_copy(update={"standing": "not_checked", "reason": reason})

    def claims_in(self, start: int, end: int) -> list[Claim]:
        return self.claims[slice(*self._overlapping(start, end))]

    def _overlapping(self, start: int, end: int) -> tuple[int, int]:
        """Return where the claims that overlap a stretch start and stop in the list."""
        first = bisect_left(self.claims, start + 1, key=lambda claim: claim.end)
        return first, bisect_left(self.claims, end, key=lambda claim: claim.start)


def gives(facts: Sequence[Fact], suffix: str | None = None) -> str:
    """Say what the data has, as in “Step 2 gives 38 °C for Delhi.”"""
    first = facts[0]
    if suffix is None:
        suffix = f" for {shorten(first.record.title, 60)}" if first.record.title else ""
    if len(facts) > MAX_LISTED and first.value.kind == "number":
        what = " to ".join(each.written for each in _lowest_and_highest(facts))
    else:
        written = list(dict.fromkeys(each.written for each in facts[:50]))
        what = listed([*written[:MAX_LISTED], "others"] if written[MAX_LISTED:] else written)
    field = f" as “{shorten(first.cell.field, 40)}”" if first.cell.field and not first.cell.is_field_guessed else ""
    return f"{first.source.label} gives {what}{field}{suffix}."


def evidence_instead(facts: Sequence[Fact], elsewhere: Fact | None = None) -> list[Evidence]:
    """Return the evidence for what `gives` says, and for where a value really belongs."""
    if len(facts) > MAX_LISTED and facts[0].value.kind == "number":
        facts = _lowest_and_highest(facts)
    evidence = [each.evidence("instead") for each in facts[:MAX_LISTED]]
    return [*evidence, elsewhere.evidence("elsewhere")] if elsewhere else evidence


def _lowest_and_highest(facts: Sequence[Fact]) -> list[Fact]:
    return [min(facts, key=lambda each: each.number), max(facts, key=lambda each: each.number)]
