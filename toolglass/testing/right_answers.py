"""Comparing an answer with a right answer, by code: its numbers, dates and codes, its yes or no, and its words."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from toolglass.review.check.units import measure_of, units_agree
from toolglass.review.check.values import Value
from toolglass.review.check.words import NEGATION, WORD, stem
from toolglass.testing.answer_text import DENIAL, Text, is_same
from toolglass.text import shorten

DENIED_AFTERWARDS = re.compile(r"\w+ (?:(?:is|are|was|were|does|do|can|will) ?not|\w+n['’]t)\b", re.IGNORECASE)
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
class AnswerMatch:
    is_right: bool
    reason: str


class AnswerComparison:
    """An answer beside one right answer. Words and values that the question already has aren't looked for."""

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

    def finding(self) -> AnswerMatch | None:
        """Return what code can tell, or None if it takes a model."""
        right, answer, quoted = self.right, self.answer, f"“{shorten(self.right.text, 80)}”"
        if _plain(right.text) == _plain(answer.text):
            return AnswerMatch(True, f"It says {quoted}.")
        if right.says_yes is not None and answer.says_yes not in (None, right.says_yes):
            return AnswerMatch(
                False, f"It says {'yes' if answer.says_yes else 'no'}, and the right answer is {quoted}."
            )
        if wrong := self._wrong_value() or self._denial():
            return AnswerMatch(False, wrong)
        is_undecided = right.says_yes is not None and answer.says_yes is None
        is_empty = not (self.values or self.words or right.says_yes is not None)
        if self.missing_values or self.missing_words or is_undecided or is_empty:
            is_unknown = DOESNT_KNOW.search(answer.text) and not NEGATION.search(right.text)
            if (is_unknown or (is_undecided and self._says_it_doesnt_know())) and not self.share_found:
                return AnswerMatch(False, f"It gives no answer, and the right one is {quoted}.")
            return None
        is_doubtful = self._is_hedged() or self._is_contested() or self._is_qualified() or self._is_denied_afterwards()
        if is_doubtful or not self.agrees_in_denial():
            return None
        return AnswerMatch(True, f"It has the right answer, {quoted}.")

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

    def _says_it_doesnt_know(self) -> bool:
        """Say whether the answer opens by saying that it doesn't know, which isn't the same as “no”."""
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


def _is_rival(right: Value, given: Value) -> bool:
    if right.kind == given.kind == "number":
        both_years = min(right.number, given.number) >= 1000 and max(right.number, given.number) <= 2100
        is_alike = units_agree(right.unit, given.unit) or measure_of(right.unit) == measure_of(given.unit)
        is_share_for_amount = right.number == given.number and right.unit and given.unit
        if is_share_for_amount and "%" in (right.unit, given.unit):
            return True
        return both_years or (not (given.is_word and not given.unit) and is_alike)
    return right.kind == given.kind or ((right.kind, given.kind) == ("number", "date") and 1000 <= right.number <= 2100)


def _plain(text: str) -> list[str]:
    return text.casefold().strip(" .!\n").split()
