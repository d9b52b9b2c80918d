"""How a sentence states a number: roughly or as a limit, as one end of a range, and of which field."""

import itertools
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Literal

from toolglass.review.check.data import Slot
from toolglass.review.check.mentions import DataMention
from toolglass.review.check.records import Fact
from toolglass.review.check.sentences import Sentence, Word
from toolglass.review.check.units import converted, measure_of, units_agree
from toolglass.review.check.values import Value
from toolglass.review.check.words import ORDINALS, SMALL_WORDS, is_like, is_small_word, key_words, stem, stems

End = Literal["low", "high"]

ROUGH = re.compile(
    r"(?:\b(?:about|around|approx\w*\.?|roughly|nearly|almost|near|close to|some|circa|ca\.|just (?:over|under)"
    r"|environ|etwa"
    r"|rund|ungefähr|unos|unas|aprox\w*|cerca de|alrededor de)|[~≈])\s*$",
    re.IGNORECASE,
)
ABOVE = re.compile(
    r"(?:\b(?:over|above|(?:more|greater|higher) than|at least|exceed\w*|surpass\w*|passed|crossed|topped"
    r"|más de|plus de|über|mehr als)"
    r"|[>≥])\s*$",
    re.IGNORECASE,
)
BELOW = re.compile(
    r"(?:\b(?:under|below|(?:less|fewer|lower) than|at most|menos de|moins de|unter|weniger als)|[<≤])\s*$",
    re.IGNORECASE,
)
HIGHEST = re.compile(r"\b(?:highest|highs?(?= of| at| near| around)|maximum|peak\w*|up to|as high as)\b", re.IGNORECASE)
LOWEST = re.compile(r"\b(?:lowest|lows?(?= of| at| near| around)|minimum|as low as)\b", re.IGNORECASE)
RANGE_WORD = re.compile(r"\b(?:rang\w+|between|var(?:y|ies|ying|ied)|fluctuat\w+)\b", re.IGNORECASE)
RANGE_GAP = re.compile(r"\s*(?:to|and|[-–—])\s*(?:(?:a (?:high|low) of|about|around|approximately)\s+)?")
RATE = re.compile(r"(?: (?:an?|per|each|for (?:an?|each|one)) | ?/ ?)([a-z]+)")
DECADE = re.compile(r"(?:[12]\d)?\d0['’]?s\b")
MAXIMUM, MINIMUM = stem("maximum"), stem("minimum")
TIME_WORDS = frozenset(stems("time duration age period delay wait eta days hours minutes months years"))
PIECES = frozenset(stems("units pieces items copies x"))
ROUGH_SHARE = 0.03


@dataclass(eq=False)
class Figure:
    """A number in an answer."""

    sentence: Sentence
    value: Value
    mentions: list[DataMention]
    left: int
    right: int
    """Its words lie between these two places, which are its phrase's ends or its neighbours'."""
    partner: "Figure | None" = None
    """The other end of its range."""

    @property
    def written(self) -> str:
        return " ".join(self.sentence.answer[self.value.start : self.value.end].split())

    @property
    def span(self) -> tuple[int, int]:
        """Its own place, or that of its whole range."""
        both = [self.value, self.partner.value] if self.partner else [self.value]
        return min(each.start for each in both), max(each.end for each in both)

    @property
    def is_tally(self) -> bool:
        """Whether it is one side of a result such as 3-1."""
        text = self.sentence.answer[slice(*self.span)]
        return bool(re.fullmatch(r"\d{1,3}[-–]\d{1,3}", text)) and not self.value.unit

    @cached_property
    def is_rough(self) -> bool:
        return bool(ROUGH.search(self.sentence.before(self.span[0])))

    @cached_property
    def limit(self) -> End | None:
        """Which end it is, if it is only a limit: “over 90” is a low one."""
        before = self.sentence.before(self.value.start)
        if self.is_rough:
            return None
        return "low" if ABOVE.search(before) else "high" if BELOW.search(before) else None

    @cached_property
    def extreme(self) -> End | None:
        """Which end it is, if it is said to be the lowest or the highest there is."""
        if self.partner:
            if not RANGE_WORD.search(self.sentence.before(self.span[0], 60)):
                return None
            return "low" if self.value.number < self.partner.value.number else "high"
        before = self.sentence.answer[self.left : self.value.start]
        return "high" if HIGHEST.search(before) else "low" if LOWEST.search(before) else None

    @cached_property
    def tolerance(self) -> float:
        value = self.value
        if not self.is_rough:
            return value.precision / 2
        digits = f"{abs(value.number):.0f}"
        place = (
            10.0 ** (len(digits) - len(digits.rstrip("0")))
            if value.number and value.precision >= 1
            else value.precision
        )
        return max(
            min(place / 2, abs(value.number) / 10),
            value.precision * 0.99,
            abs(value.number) * ROUGH_SHARE if place >= 10 else 0,
        )

    @property
    def is_small(self) -> bool:
        """Whether it is a number that turns up anywhere by chance."""
        return abs(self.value.number) <= 12 and self.value.precision == 1

    @cached_property
    def noun(self) -> list[Word]:
        """The words that it counts, as in “3 open orders”."""
        words, end = [], self.span[1]
        for word in self.sentence.words_in(end, self.right)[:3]:
            if (
                self.value.unit
                or word.text.casefold() in SMALL_WORDS
                or self.sentence.answer[end : word.start].strip(" -")
            ):
                break
            words.append(word)
            end = word.end
        return words

    @cached_property
    def cues(self) -> list[list[Word]]:
        """The groups of words that may name its field, the nearest first."""
        sentence, (start, end) = self.sentence, self.span
        # In “17 of its 275 seats are free”, the words are about the first number.
        if re.search(r"\d (?:out )?of (?:\w+ )?$", sentence.before(start)):
            return [[]]
        after = list(itertools.takewhile(_is_of_same_phrase, sentence.words_in(end, self.right)))
        groups = [sentence.words_in(self.left, start) + after]
        if self.noun:
            earlier = sentence.words_in(sentence.start, start)
            is_numbered = sum(word.text.casefold() in ORDINALS for word in sentence.words) == 1 and _has_an_ordinal(
                earlier
            )
            if not _has_an_ordinal(after):
                groups = [earlier + after if is_numbered else after]
        else:
            if self.value.unit and sentence.values[0].end > self.left:
                groups.append(sentence.words_in(sentence.start, self.left))
            groups += [each.words for each in sentence.above[:2] if not each.values or each.is_heading]
        if self.noun and (
            self.noun[0].stem in PIECES or any(each.start == self.noun[0].start for each in self.mentions)
        ):
            groups.append([Word(-1, -1, "quantity", stem("quantity"))])
        named = [(each.start, each.end) for each in self.mentions if each.is_whole]
        return [
            [
                word
                for word in group
                if not is_small_word(word.text)
                and not word.text.isdigit()
                and not any(first <= word.start < last for first, last in named)
            ]
            for group in groups
        ]

    def equals(self, number: float) -> bool:
        """Say whether a number, rounded as this one is, is this one."""
        readings = (self.value.number, self.value.other_number)
        return any(each is not None and abs(each - number) <= self.tolerance + abs(number) * 1e-12 for each in readings)

    def number_of(self, fact: Fact) -> float:
        """Return a fact's number in this figure's unit."""
        number = converted(fact.number, fact.value.unit, self.value.unit)
        return fact.number if number is None else number

    def slots_among(self, slots: Iterable[Slot]) -> tuple[list[Slot], bool]:
        """Return the fields that it may be a value of, and whether the sentence calls them by their own name."""
        unit = self.value.unit
        possible = [slot for slot in slots if units_agree(unit, slot[1]) or measure_of(unit) == measure_of(slot[1])]
        if measure_of(unit) == "time":
            possible = [slot for slot in possible if slot[1] or named_words(slot[0], TIME_WORDS)]
        if measure_of(unit) == "heat" and any(measure_of(slot[1]) == "heat" for slot in possible):
            possible = [slot for slot in possible if slot[1] != "°"]
        # In “£5 a bottle”, the figure isn't a number of bottles.
        if unit and (rate := RATE.match(self.sentence.after(self.span[1]))):
            possible = [slot for slot in possible if slot[1] or key_words(slot[0]) != (stem(rate[1]),)]
        same = [slot for slot in possible if unit and slot[1]]
        for words in self.cues:
            said = frozenset(word.stem for word in words)
            scores = {slot: (len(named), slot in same) for slot in possible if (named := named_words(slot[0], said))}
            scores = {
                slot: score
                for slot, score in scores.items()
                if score[1] or not same or score[0] > 1 or len(key_words(slot[0])) == 1
            }
            if scores:
                best = max(scores.values())
                chosen = [slot for slot, score in scores.items() if score == best]
                plain = {
                    tuple(word for word in key_words(field) if word not in (MAXIMUM, MINIMUM)) for field, _ in chosen
                }
                is_named = any(
                    word.stem in (MAXIMUM, MINIMUM) or word.text[:3].casefold() in field.casefold()
                    for field, _ in chosen
                    for word in words
                    if named_words(field, frozenset([word.stem]))
                )
                unqualified = [
                    slot for slot in possible if slot not in chosen and slot[0] and key_words(slot[0]) in plain
                ]
                return chosen + unqualified, is_named
        return same, False


@lru_cache(maxsize=20_000)
def named_words(field: str, said: frozenset[str]) -> frozenset[str]:
    """Return the words of a field's name that are among those said. A number counts only beside another word."""
    named = frozenset(word for word in key_words(field) if any(is_like(word, each) for each in said))
    numbers = {word for word in key_words(field) if word.isdigit()}
    return (
        frozenset()
        if named <= numbers or (numbers and numbers.isdisjoint(named) and any(map(str.isdigit, said)))
        else named
    )


def _is_of_same_phrase(word: Word) -> bool:
    """Say whether a word after a figure may still describe it. What follows “the 2nd” is about that number."""
    is_ordinal = word.text[0].isdigit() and word.text.endswith(("st", "nd", "rd", "th"))
    return not is_ordinal and word.text not in ("with", "which", "that")


def _has_an_ordinal(words: list[Word]) -> bool:
    return any(word.text.casefold() in ORDINALS for word in words)


def figures_of(sentence: Sentence, mentions: list[DataMention]) -> list[Figure]:
    """Return a sentence's numbers, without those that are part of a name or a date."""
    values = [
        value
        for value in sentence.values
        if value.kind == "number"
        and not value.is_ordinal
        and not DECADE.match(sentence.answer, value.start)
        and not any(
            each.start <= value.start < each.end and (each.is_whole or value.end < each.end or each.start < value.start)
            for each in mentions
        )
    ]
    figures: list[Figure] = []
    for at, value in enumerate(values):
        left, right = sentence.phrase_at(value.start)
        left = (
            max(left, figures[-1].right if figures[-1].right < value.start - 1 else values[at - 1].end) if at else left
        )
        colon = sentence.answer.rfind(": ", left, value.start)
        if colon > 0 and sentence.words_in(colon, value.start) and len(sentence.words_in(left, colon)) > 3:
            left = colon + 1
        if values[at + 1 :] and values[at + 1].start < right:
            # The words up to the next number are that one's, apart from a noun.
            noun = re.compile(r"(?: (?!(?:at|for|of|with|to|is|are|the|an?)\b)[^\W\d]+){0,2}").match(
                sentence.answer, value.end, values[at + 1].start
            )
            right = noun.end() if noun else value.end
        figures.append(Figure(sentence, value, mentions, left, right))
    for one, other in itertools.pairwise(figures):
        gap = sentence.answer[one.value.end : other.value.start]
        is_joined = RANGE_GAP.fullmatch(gap) and ("and" not in gap or "between" in sentence.before(one.value.start, 25))
        if is_joined and not one.partner and units_agree(one.value.unit, other.value.unit):
            one.partner, other.partner = other, one
            one.right, other.left = other.right, one.left
            one.value.unit = other.value.unit = other.value.unit or one.value.unit
    return figures
