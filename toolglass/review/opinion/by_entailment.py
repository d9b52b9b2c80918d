"""The entailment model as the judge, for when there is no provider.

It calls almost any unlike pair of texts a contradiction, and is careless with names and numbers. So code first makes
sure that a statement is about the same thing as the sentence, and whatever is left in doubt is “not sure”.
"""

import re
from functools import cached_property

from toolglass.encoders.entailment import Chances, Entailment
from toolglass.review.check.answer import is_english
from toolglass.review.check.lookups import states_something
from toolglass.review.check.records import NO
from toolglass.review.check.result import Comparison, Judgement
from toolglass.review.check.sentences import Sentence
from toolglass.review.check.values import values_in
from toolglass.review.check.words import NEGATION, WORD, content_words
from toolglass.review.opinion.statements import Statement, quoted
from toolglass.review.opinion.wording import Wording, undecided, words_of

COMPARED = 3
FOLLOWS, CONTRADICTS, MAY_FOLLOW = 0.9, 0.98, 0.3
# The share of a sentence's words that a statement must have to be about the same thing.
SAME_SUBJECT = 0.5
# With no more than this share of its words anywhere in the results, a sentence isn't mentioned.
UNMENTIONED, MIN_UNMENTIONED_WORDS = 0.25, 4
SMALLEST_ID = 1_000
NOT_ENGLISH = "It reads only English."
PERSON = re.compile(r"\b(?:he|she|his|her)\b", re.IGNORECASE)
FIELD_SAYS_NO = re.compile(rf"\b(?:{'|'.join(NO)}|none|null)\b", re.IGNORECASE)


class EntailmentJudge:
    def __init__(self, model: Entailment, wording: Wording) -> None:
        self._model, self._wording = model, wording

    @cached_property
    def _vocabulary(self) -> frozenset[str]:
        return content_words(" ".join(f"{each.about} {each.text}" for each in self._wording.statements.sources))

    @cached_property
    def _is_english(self) -> bool:
        starts = " ".join(each.text[:2_000] for each in self._wording.statements.sources if each.is_data)
        return is_english(self._wording.sentences[0].answer) and (not starts or is_english(starts))

    def judge(self, sentence: Sentence) -> Judgement:
        unsure, claim = undecided(sentence), words_of(sentence)
        if not self._is_english:
            return unsure.model_copy(update={"note": NOT_ENGLISH})
        if sentence.is_cell or not states_something(sentence):
            return unsure
        chances = {each: self._model.chances(each.text, claim) for each in self._wording.closest(sentence, COMPARED)}
        compared = tuple(
            Comparison(statement=each.text, follows=round(its.follows, 3), contradicts=round(its.contradicts, 3))
            for each, its in chances.items()
        )
        return unsure.model_copy(update={"compared": compared, **self._decide(sentence, chances)})

    def _decide(self, sentence: Sentence, chances: dict[Statement, Chances]) -> dict[str, object]:
        words = _terms(NEGATION.sub(" ", words_of(sentence)))
        shared = {each: len(words & _terms(f"{each.source.about} {each.text}")) for each in chances}
        closest = [each for each in chances if shared[each] == max(shared.values()) and _can_read(each, sentence)]
        against = [each for each in closest if chances[each].contradicts >= CONTRADICTS]
        may_follow = any(each.follows >= MAY_FOLLOW for each in chances.values())
        is_same_subject = max(shared.values(), default=0) >= max(SAME_SUBJECT * len(words), 2)
        if against and is_same_subject and not may_follow and _can_refute(against[0], sentence):
            return _outcome("contradicted", against[0])
        for each in closest if not against else ():
            if chances[each].follows >= FOLLOWS and _has_the_particulars(each, sentence):
                return _outcome("supported", each)
        is_foreign = len(words & self._vocabulary) <= UNMENTIONED * len(words) and len(words) >= MIN_UNMENTIONED_WORDS
        is_stated = not sentence.values and not sentence.is_supposed(sentence.end)
        return {"outcome": "not_mentioned"} if is_foreign and is_stated and not may_follow else {}


def _terms(text: str) -> frozenset[str]:
    """Return the stems of a text's telling words, with its numbers and ids."""
    return content_words(text) | {word for word in WORD.findall(text.casefold()) if not word.isalpha()}


def _outcome(outcome: str, statement: Statement) -> dict[str, object]:
    evidence = quoted(statement.source, statement.start, statement.end, is_against=outcome == "contradicted")
    return {"outcome": outcome, "quotation": evidence}


def _can_read(statement: Statement, sentence: Sentence) -> bool:
    """The model learned from prose. In a record, it misreads which field a “no” belongs to, and who “he” is."""
    if statement.source.gave_nothing:
        return False
    is_hard = NEGATION.search(sentence.text) or FIELD_SAYS_NO.search(statement.text) or PERSON.search(sentence.text)
    return statement.is_prose or not is_hard


def _can_refute(statement: Statement, sentence: Sentence) -> bool:
    """Say whether a difference would be one of meaning. Code has already compared the numbers, and does it better."""
    has_amounts = any(each.kind != "code" and (each.unit or each.number < SMALLEST_ID) for each in sentence.values)
    return _has_the_numbers(statement, sentence) and (statement.is_prose or not has_amounts)


def _has_the_numbers(statement: Statement, sentence: Sentence) -> bool:
    stated = {(each.number, each.when) for each in values_in(statement.text)}
    return all((each.number, each.when) in stated for each in sentence.values if each.kind != "code")


def _has_the_particulars(statement: Statement, sentence: Sentence) -> bool:
    """Say whether a statement has each of the sentence's numbers and names."""
    names = content_words(" ".join(word.text for word in sentence.words[1:] if word.text[0].isupper()))
    codes = {each.key for each in values_in(statement.text)}
    has_codes = all(each.key in codes for each in sentence.values if each.kind == "code")
    return has_codes and _has_the_numbers(statement, sentence) and names <= content_words(statement.text)
