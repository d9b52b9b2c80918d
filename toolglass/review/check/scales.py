"""The words that compare things, and the field that each comparison is about."""

import re
from collections.abc import Iterable

from toolglass.review.check.answer import Answer
from toolglass.review.check.data import Slot
from toolglass.review.check.figures import MAXIMUM, MINIMUM, named_words
from toolglass.review.check.mentions import DataMention
from toolglass.review.check.records import Fact
from toolglass.review.check.sentences import Sentence
from toolglass.review.check.subjects import Subject
from toolglass.review.check.units import measure_of
from toolglass.review.check.words import SMALL_WORDS, stems
from toolglass.text import shorten

# What an adjective measures, by a kind of unit or a field's words, then its forms for more and for less.
SCALES = (
    (
        "money price total amount fare fee",
        "(?:more|most) (?:expensive|costly)|prici|dear",
        "cheap|(?:less|least) expensive|(?:more|most) affordable",
    ),
    ("heat temperature", "warm|hott", "cold|cool|chilli"),
    ("mass weight", "heavi", "light"),
    ("length time duration distance height", "long|tall|f[au]rth", "short|near|clos"),
    ("pace speed", "fast|quick", "slow"),
    ("rating", "(?:best|better|top)[- ]rated", "wors[et][- ]rated"),
    (
        "",
        "lead(?:s|ing)?(?! time| to| up)|led(?! to)"
        "|high|larg|bigg|great|strong|busi|most|more|best|top|peak(?:ed|s|ing)?",
        "low|small|weak|few|least|less|worst",
    ),
)
COMPARING = [
    (frozenset(stems(hints)), sign, re.compile(rf"\b(?:{forms})(?:er|est)?\b", re.IGNORECASE))
    for hints, *ends in SCALES
    for sign, forms in zip((1, -1), ends, strict=True)
]
SUPERLATIVE = re.compile(r"(?:est|most|least|worst|top|peak\w*|lead\w*|led)\b", re.IGNORECASE)
COMPARATIVE = re.compile(r"er\b|more|less|worse", re.IGNORECASE)


def columns_of(answer: Answer, mention: DataMention) -> dict[Slot, list[Fact]]:
    return answer.scope_of([Subject([mention])]).columns


def compared_slot(
    answer: Answer, sentence: Sentence, found: re.Match[str], hints: frozenset[str], slots: Iterable[Slot]
) -> Slot | None:
    """Return the one field that a comparison is about, if that is clear."""
    slots = [each for each in slots if len(answer.data.columns.get(each, ())) > 1]
    start, end = sentence.phrase_at(found.start())
    after = frozenset(word.stem for word in sentence.words_in(found.end(), end)[:3] if word.text not in SMALL_WORDS)
    around = frozenset(word.stem for word in sentence.words_in(start, end) if word.text not in SMALL_WORDS) - {
        MAXIMUM,
        MINIMUM,
    }
    by_unit = [each for each in slots if each[1] and stems(measure_of(each[1]))[0] in hints]
    choices = (
        [by_unit, [each for each in by_unit or slots if named_words(each[0], hints)]]
        if hints
        else [[each for each in slots if named_words(each[0], words)] for words in (after, around)]
    )
    if not hints and stems("price")[0] in around:
        choices.append([each for each in slots if measure_of(each[1]) == "money"])
    if (
        len(slots) == 1
        and not any(choices)
        and (not hints or not slots[0][1])
        and (not hints or not slots[0][0] or "valu" in slots[0][0])
        and found[0].casefold() != "best"
    ):
        return slots[0]
    return next((each[0] for each in choices if len(each) == 1), None)


def subjects_in(answer: Answer, sentence: Sentence) -> list[DataMention]:
    return [each for each in answer.subjects.mentions(sentence) if each.is_subject and each.keys]


def with_title(fact: Fact) -> str:
    return f"{fact.written} for {shorten(fact.record.title, 60)}" if fact.record.title else fact.written


def gives_both(one: Fact, other: Fact) -> str:
    return f"{one.source.label} gives {with_title(one)}, against {with_title(other)}."
