"""Comparing an answer with a right answer, by code: its numbers, dates and codes, its yes or no, and its words."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from unicodedata import normalize

from toolglass.review.check.units import converted, measure_of, units_agree
from toolglass.review.check.values import Value, When, values_in
from toolglass.review.check.words import NEGATION, SMALL_WORDS, WORD, stem, word_set
from toolglass.text import shorten

MAX_ANSWER_CHARACTERS = 20_000
# The answer check passes over these, but “over 18” is not “under 18”.
UNIMPORTANT = SMALL_WORDS - word_set("over under only all")
CLAUSE_END = re.compile(
    r"[.,;:!?](?=\s|$)|[\n()—–，。]| - |\b(?:but|however|because|so|although|and|if|unless"
    r"|und|aber|sondern|et|mais|pero|sino|maar)\b",
    re.IGNORECASE,
)
DENIAL = re.compile(
    rf"{NEGATION.pattern}|\b(?:nicht|kein(?:e[mnrs]?)?|pas|jamais|aucune?|nunca|não|niet|geen|inte|ikke|nie|не)\b|不是",
    re.IGNORECASE,
)
NOT_DENYING = re.compile(
    r"\b(?:not only|nicht nur|pas seulement|no (?:more|later|longer) than|no problem|no\. ?(?=\d)|non)\b", re.IGNORECASE
)
DENIED_AFTERWARDS = re.compile(r"\w+ (?:(?:is|are|was|were|does|do|can|will) ?not|\w+n['’]t)\b", re.IGNORECASE)
YES_OR_NO = re.compile(r"\W*(?:(?:unfortunately|sorry)\W+)?(?:(yes|yep|true)|no|nope|false)\s*(?:[^\w\s]|$)", re.I)
DOESNT_KNOW = re.compile(
    r"\b(?:(?:(?:can|could|do|did|does|was|is|am)(?: ?not|n?['’]t)|unable to|not able to)(?: \w+){0,3} "
    r"(?:know|find|tell|determine|locate|say|sure|information|access|answer|retrieve|check)|no information|not sure)\b",
    re.IGNORECASE,
)
# Amounts that only a model can compare with digits.
AMOUNT_IN_WORDS = re.compile(
    r"\b(?:\w+teen(?:th)?|(?:twen|thir|for|fif|six|seven|eigh|nine)t(?:y|ieth)|hundred|thousand|million|dozen|half"
    r"|quarter|fortnight|noon|midnight|free|once|twice|single|first|second|third|fourth|fifth|today|tomorrow|yesterday"
    r"|an? (?:hour|day|week|month|year))\b",
    re.IGNORECASE,
)
BOUND = re.compile(r"\b(?:about|around|roughly|approx\w*|more than|less than|over|under|at least|at most)\b|~", re.I)
BEYOND = re.compile(r"\b(?:(?:more|less|fewer) than|over|under|above|below) $", re.IGNORECASE)
NOT_YET = re.compile(r"(?:\b(?:will|would|should|to)|['’]ll)(?: \w+)? be (\w+ed|paid|sent)\b", re.IGNORECASE)
# A spreadsheet's program adds this to a date that has no time.
MIDNIGHT = re.compile(r"(?<=\d)[ T](?:0?0:00(?::00)?|12:00:00 AM)$")
MAX_WORDS_BESIDE_A_VALUE = 3


@dataclass(frozen=True)
class Finding:
    is_right: bool
    reason: str


class Text:
    """A text with its values and its words."""

    def __init__(self, text: str) -> None:
        self.text = (
            re.sub(r"[*`]", "", normalize("NFC", text[:MAX_ANSWER_CHARACTERS])).replace("\xa0", " ").replace(" ,", ",")
        )

    @cached_property
    def values(self) -> list[Value]:
        numbering = {found.start(1) for found in re.finditer(r"^ *(\d+)[.)] ", self.text, re.MULTILINE)}
        return [value for value in values_in(self.text) if value.start not in numbering]

    @cached_property
    def places(self) -> dict[str, list[int]]:
        """Where each word that carries meaning starts, by its stem. The words of values are left out."""
        in_values = {at for value in self.values for at in range(value.start, value.end)}
        places: dict[str, list[int]] = {}
        for found in WORD.finditer(re.sub(r"\w+n['’]t\b", lambda word: " " * len(word[0]), self.text)):
            word = found[0].casefold()
            if found.start() not in in_values and word not in UNIMPORTANT and not NEGATION.fullmatch(word):
                places.setdefault(stem(word), []).append(found.start())
        return places

    @property
    def words(self) -> set[str]:
        return set(self.places)

    @property
    def says_yes(self) -> bool | None:
        """Whether it opens with a yes or with a no. None if it does neither."""
        return bool(found[1]) if (found := YES_OR_NO.match(self.text)) else None

    def is_denied_at(self, start: int) -> bool:
        """Say whether a “not” stands before a place, in the same clause."""
        clause = CLAUSE_END.split(self.text[max(start - 80, 0) : start] + "x")[-1][:-1]
        return bool(DENIAL.search(NOT_DENYING.sub("", clause)))

    def clause_of(self, value: Value) -> str:
        before = CLAUSE_END.split(self.text[max(value.start - 120, 0) : value.end])[-1]
        return before + CLAUSE_END.split(self.text[value.end : value.end + 120])[0]

    def written(self, value: Value) -> str:
        return self.text[value.start : value.end]


class Comparison:
    """An answer beside one right answer. What the question itself says is no part of what is looked for."""

    def __init__(self, question: str, right: str, answer: str) -> None:
        self.question, self.right, self.answer = Text(question), Text(MIDNIGHT.sub("", right)), Text(answer)
        own_values = [each for each in self.right.values if not self._is_in(each, self.question)]
        own_words = self.right.words - self.question.words
        repeats_question = not (own_values or own_words or self.right.says_yes is not None)
        self.values = self.right.values if repeats_question else own_values
        self.words = self.right.words if repeats_question else own_words
        # “Is it red or blue?” holds both, and so may the wrong answer.
        self._is_a_choice = repeats_question and bool(self.answer.words & self.question.words - self.right.words)
        self.missing_values = [each for each in self.values if not self._is_in(each, self.answer)]
        self.missing_words = self.words - self.answer.words

    def finding(self) -> Finding | None:
        """Return what code can tell, or None if it takes a model."""
        right, answer, quoted = self.right, self.answer, f"“{shorten(self.right.text, 80)}”"
        if _plain(right.text) == _plain(answer.text):
            return Finding(True, f"It says {quoted}.")
        if right.says_yes is not None and answer.says_yes not in (None, right.says_yes):
            return Finding(False, f"It says {'yes' if answer.says_yes else 'no'}, and the right answer is {quoted}.")
        if wrong := self._wrong_value() or self._denial():
            return Finding(False, wrong)
        is_undecided = right.says_yes is not None and answer.says_yes is None
        is_empty = not (self.values or self.words or right.says_yes is not None)
        if self.missing_values or self.missing_words or is_undecided or is_empty:
            is_unknown = DOESNT_KNOW.search(answer.text) and not NEGATION.search(right.text)
            if (is_unknown or (is_undecided and self._pleads_ignorance())) and not self.share_found:
                return Finding(False, f"It gives no answer, and the right one is {quoted}.")
            return None
        is_doubtful = self._is_hedged() or self._is_contested() or self._is_qualified() or self._is_denied_afterwards()
        if is_doubtful or not self.agrees_in_denial():
            return None
        return Finding(True, f"It has the right answer, {quoted}.")

    @property
    def share_found(self) -> float:
        """The share of the right answer's own values and words that the answer has."""
        wanted = len(self.values) + len(self.words)
        return 1 - (len(self.missing_values) + len(self.missing_words)) / wanted if wanted else 0

    def agrees_in_denial(self) -> bool:
        """Say whether each word that the two share is denied in both, or in neither."""
        return all(
            self.right.is_denied_at(self.right.places[word][0]) in map(self.answer.is_denied_at, places)
            for word in self.right.words
            if (places := self.answer.places.get(word))
        )

    def is_misplaced(self) -> bool:
        """Say whether a rival value stands in a clause that has more of the question's words than the right one's."""
        return any(lead < 0 for lead in self._leads())

    def _is_contested(self) -> bool:
        """Say whether a rival value could be the answer just as well as the right one."""
        return any(lead <= 0 for lead in self._leads())

    def _leads(self) -> Iterator[int]:
        """For each right value that has rivals, yield how many more of the question's words its clause has."""

        def closeness(value: Value) -> int:
            return len(Text(self.answer.clause_of(value)).words & self.question.words)

        for value in self.values:
            same = [each for each in self.answer.values if is_same(value, each)]
            rivals = [
                each for each in self._other_values if each.kind == value.kind and same and each.unit == same[0].unit
            ]
            if rivals := [each for each in rivals if not self.answer.is_denied_at(each.start)]:
                yield max(map(closeness, same)) - max(map(closeness, rivals))

    def _is_qualified(self) -> bool:
        """Say whether the answer puts “more than” before a right value, or “will be” before a right word."""
        text, asked = self.answer.text, f"{self.question.text} {self.right.text}"
        starts = (each.start for each in self.answer.values if any(is_same(value, each) for value in self.values))
        is_beyond = any(BEYOND.search(text[max(start - 16, 0) : start]) for start in starts)
        is_to_come = any(stem(word.casefold()) in self.words for word in NOT_YET.findall(text))
        return (is_beyond and not BOUND.search(self.right.text)) or (is_to_come and not NOT_YET.search(asked))

    @cached_property
    def _other_values(self) -> list[Value]:
        known = (*self.question.values, *self.right.values)
        return [each for each in self.answer.values if not any(is_same(value, each) for value in known)]

    def _is_denied_afterwards(self) -> bool:
        """Say whether a right word is followed by “isn't” or the like, though nothing negative was asked for."""
        starts = (start for word in self.words for start in self.answer.places[word])
        is_asked_for = NEGATION.search(f"{self.question.text} {self.right.text}")
        return not is_asked_for and any(DENIED_AFTERWARDS.match(self.answer.text, start) for start in starts)

    def _wrong_value(self) -> str:
        others = self._other_values
        is_mostly_values = len(self.words) <= MAX_WORDS_BESIDE_A_VALUE
        for value in self.missing_values:
            wanted = self.right.written(value)
            before = self.right.text[max(value.start - 16, 0) : value.start]
            # “One” by itself is often no number.
            is_loose = not value.unit if value.is_word else BOUND.search(before)
            in_words = any(each.is_word for each in others) and AMOUNT_IN_WORDS.search(self.answer.text)
            if is_loose or in_words:
                continue
            rivals = [
                each for each in others if _is_rival(value, each) and (is_mostly_values or each.unit == value.unit)
            ]
            if rivals:
                return f"It says {self.answer.written(rivals[0])}, and the right answer has {wanted}."
            could_be_implied = others or AMOUNT_IN_WORDS.search(self.answer.text) or not value.number
            if not self.words and self.right.says_yes is None and not could_be_implied:
                return f"It doesn't give {wanted}."
        return ""

    def _denial(self) -> str:
        """Describe a “not” in front of the right answer, if the right answer itself has none."""
        if DENIAL.search(self.right.text) or self.missing_values or self.missing_words:
            return ""
        found = [[each.start for each in self.answer.values if is_same(value, each)] for value in self.values]
        found = found or [self.answer.places[word] for word in self.words]
        is_denied = bool(found) and all(all(map(self.answer.is_denied_at, places)) for places in found)
        return f"It denies “{shorten(self.right.text, 80)}”, which is the right answer." if is_denied else ""

    def _pleads_ignorance(self) -> bool:
        """Say whether the answer opens by saying that it doesn't know, which is no “no”."""
        opening = re.split(r"[.!?]\s|\n|\bbut\b", self.answer.text.strip())[0]
        if not (found := DOESNT_KNOW.search(opening)) or re.search(r"\byou\b", opening[: found.start()], re.IGNORECASE):
            return False
        # “I can't check that” does answer “Can you check it?”.
        return found[0].split()[-1].casefold() not in WORD.findall(self.question.text.casefold())

    def is_uncommitted(self) -> bool:
        """Say whether the right answer is there only as a bound, as still to come, or as one of two numbers."""
        text = self.answer.text
        same = [each for each in self.answer.values if any(is_same(value, each) for value in self.values)]
        is_one_of_two = " or " not in self.right.text and any(
            text[min(one.end, two.end) : max(one.start, two.start)] == " or " and one.unit == two.unit
            for one in same[:1]
            for two in self._other_values
        )
        return is_one_of_two or self._is_qualified()

    def _is_hedged(self) -> bool:
        offers_a_choice = re.search(r"\d\S* or \S?\d|\beither\b", self.answer.text) and " or " not in self.right.text
        is_between_two = self._is_a_choice and " or " in self.question.text
        return bool(offers_a_choice or is_between_two or DOESNT_KNOW.search(self.answer.text))

    @staticmethod
    def _is_in(value: Value, text: Text) -> bool:
        return any(is_same(value, each) for each in text.values)


def is_same(right: Value, given: Value) -> bool:
    """Say whether a value is the right one. It may be more exact, or in another unit."""
    if right.kind in ("date", "time"):
        wanted = [each._replace(weekday=None) if each.day else each for each in (right.when, right.other_when) if each]
        said = [each for each in (given.when, given.other_when) if each and each != When()]
        # A date that leaves out the year is still that date.
        return any(one.fits(two._replace(year=two.year or (two.day and one.year))) for one in wanted for two in said)
    if right.kind != "number":
        return right.key == given.key
    if given.kind == "date":
        return given.when.year == right.number
    if given.kind == "code":
        return not right.unit and re.sub(r"^\D+", "", given.key) == f"{right.number:.0f}" and right.number >= 100
    if given.kind != "number" or right.key != given.key:
        return False
    numbers = [given.number] if given.other_number is None or not given.unit else [given.number, given.other_number]
    if not units_agree(right.unit, given.unit):
        other = converted(given.number, given.unit, right.unit)
        return other is not None and math.isclose(other, right.number, rel_tol=0.005)
    # A sheet's 0.25 is often 25%, and its 12.3456 is fairly given as 12.35.
    if given.unit == "%" and not right.unit and abs(right.number) < 1:
        numbers.append(given.number / 100)
    margin = right.precision if right.precision != 1 and given.precision < right.precision else 0
    margin = given.precision if right.precision < given.precision <= 0.01 else margin
    return any(math.isclose(each, right.number, rel_tol=1e-12, abs_tol=margin / 2) for each in numbers)


def _is_rival(right: Value, given: Value) -> bool:
    if right.kind == given.kind == "number":
        both_years = min(right.number, given.number) >= 1000 and max(right.number, given.number) <= 2100
        is_alike = units_agree(right.unit, given.unit) or measure_of(right.unit) == measure_of(given.unit)
        is_share_for_amount = right.number == given.number and right.unit and given.unit
        if is_share_for_amount and "%" in (right.unit, given.unit):
            return True
        return both_years or (not (given.is_word and not given.unit) and is_alike)
    return right.kind == given.kind or ((right.kind, given.kind) == ("number", "date") and 1000 <= right.number <= 2100)


def has_phrase(text: str, phrase: str, *, unless_denied: bool = False) -> bool:
    """Say whether a text has these whole words, in any letter case, or this value in any spelling."""
    whole, wanted = Text(text.replace("’", "'")), Text(phrase.replace("’", "'").strip())
    words = r"\s+".join(map(re.escape, wanted.text.split()))
    pattern = rf"(?<![A-Za-z\d])(?<!\d[.,]){words}(?![A-Za-z\d]|[.,]\d)"
    starts = [found.start() for found in re.finditer(pattern, whole.text, re.IGNORECASE)]
    if len(wanted.values) == 1 and wanted.written(wanted.values[0]) == wanted.text:
        starts += [each.start for each in whole.values if is_same(wanted.values[0], each)]
    return any(not (unless_denied and whole.is_denied_at(start)) for start in starts)


def _plain(text: str) -> list[str]:
    return text.casefold().strip(" .!\n").split()
