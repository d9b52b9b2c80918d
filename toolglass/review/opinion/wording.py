"""What a judge is given: the sentences that code left undecided, and the sources to check them against."""

from dataclasses import dataclass

from toolglass.conversation.log import Log
from toolglass.conversation.turns import Turn
from toolglass.review.check.checker import Checker
from toolglass.review.check.result import Judgement
from toolglass.review.check.sentences import FILLER, Sentence, sentences_of
from toolglass.review.opinion.statements import Statement, Statements
from toolglass.text import shorten, well_formed

MAX_SENTENCES, MAX_SENTENCE_CHARACTERS = 40, 600


@dataclass(frozen=True)
class Wording:
    question: str
    sentences: list[Sentence]
    statements: Statements

    def closest(self, sentence: Sentence, count: int) -> list[Statement]:
        return self.statements.closest(f"{context_of(sentence)} {words_of(sentence)}", count)


def wording_of(log: Log, turn: Turn) -> Wording:
    checker = Checker(log)
    undecided = {(each.start, each.end) for each in checker.by_code(turn).unchecked}
    sentences = [
        each
        for each in sentences_of(turn.answer)
        if (each.start, each.end) in undecided and len(each.text) <= MAX_SENTENCE_CHARACTERS
    ]
    sources = [each for each in checker.sources_of(turn) if each.is_evidence and each.text.strip()]
    return Wording(turn.question.text, sentences[:MAX_SENTENCES], Statements(sources))


def undecided(sentence: Sentence) -> Judgement:
    return Judgement(start=sentence.start, end=sentence.end, written=words_of(sentence), outcome="unsure")


def words_of(sentence: Sentence) -> str:
    """Return a sentence without its markup."""
    return shorten(well_formed(sentence.text.replace(FILLER, "")), MAX_SENTENCE_CHARACTERS)


def context_of(sentence: Sentence) -> str:
    """Return what a sentence stands under, and the one before it if a pronoun points there."""
    before = [sentence.previous] if sentence.previous and sentence.starts_with_pronoun else []
    return shorten(" | ".join(map(words_of, [*reversed(sentence.above[:3]), *before])), 300)
