"""Finding the passage that each sentence of an answer comes from. A model's own citations can't be trusted."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from toolglass.knowledge.found import FoundPassage
from toolglass.knowledge.passages import sentence_spans
from toolglass.knowledge.words import UNSPACED_LETTER, words_of
from toolglass.review.check.answer import Answer, is_english
from toolglass.review.check.lookups import states_something
from toolglass.review.check.records import Source
from toolglass.review.check.result import Citation, Span
from toolglass.review.check.sentences import Sentence
from toolglass.review.check.words import NEGATION, SMALL_WORDS, stem

# Shares of a sentence's words that a passage must have.
CITED_FROM, CITED_WITH_A_VALUE_FROM, QUOTED_FROM, UNFOUNDED_BELOW = 0.55, 0.25, 0.95, 0.3
FEWEST_SHARED, FEWEST_UNFOUNDED = 2, 4
MAX_PASSAGES = 48
ABOUT_THE_SOURCE = frozenset(
    map(stem, words_of("according policy document documents passage says states section page unfortunately don doesn"))
)
SAYS_NOTHING = re.compile(
    r"(?:\bnot|n['’]t|\bno|\bnothing)\b[^.,;]{0,24}\b(?:say|says|mention\w*|specif\w+|state[ds]?|information|find|found)\b",
    re.IGNORECASE,
)
UNFOUNDED = "None of the passages that were found says this."


@dataclass(frozen=True)
class _Stretch:
    """One or two sentences of a passage."""

    source: Source
    number: int
    """Its passage's place in the result."""
    start: int
    end: int
    own: frozenset[str]
    around: frozenset[str]
    """The words of its heading and lead."""

    @property
    def passage(self) -> FoundPassage:
        return self.source.passages[self.number][1]

    @property
    def text(self) -> str:
        return self.passage.text[self.start : self.end]

    def holds(self, place: int) -> bool:
        """Say whether a place in the result's text is in this stretch."""
        return self.start <= place - self.source.passages[self.number][0] < self.end


def cite(answer: Answer, sentences: Sequence[Sentence]) -> list[Citation]:
    """Return the answer's citations, and object to each statement that has next to nothing in any source."""
    numbered = [(source, number) for source in answer.data.sources for number in range(len(source.passages))]
    if not (stretches := [each for source, number in numbered[:MAX_PASSAGES] for each in _stretches(source, number)]):
        return []
    citations, known = [], None
    for sentence in sentences:
        claims = answer.claims_in(sentence.start, sentence.end)
        is_wrong = any(each.standing == "problem" for each in claims)
        if is_wrong or sentence.is_heading or sentence.is_question or SAYS_NOTHING.search(sentence.text):
            continue
        if citation := _citation(answer, sentence, stretches):
            citations.append(citation)
        elif not claims:
            known = known or _terms(" ".join(each.text for each in answer.data.sources if each.is_evidence))
            _check_founded(answer, sentence, known, stretches[0].source)
    return citations


def _citation(answer: Answer, sentence: Sentence, stretches: list[_Stretch]) -> Citation | None:
    if not (words := _terms(sentence.text) - ABOUT_THE_SOURCE):
        return None
    claims = answer.claims_in(sentence.start, sentence.end)
    matches = [each for claim in claims if claim.standing == "supported" for each in claim.evidence if each.span]

    def has_a_value(stretch: _Stretch) -> bool:
        return any(
            each.span and each.place == stretch.source.place and stretch.holds(each.span.start) for each in matches
        )

    best = max(
        stretches,
        key=lambda each: (
            has_a_value(each),
            len(words & each.own) + len(words & each.around - each.own) / 2,
            -len(each.own),
        ),
    )
    shared = len(words & (best.own | best.around))
    if has_a_value(best):
        # An answer in another language shares little but its values.
        is_cited = shared >= CITED_WITH_A_VALUE_FROM * len(words) or not answer.is_english
    else:
        is_cited = len(words & best.own) >= FEWEST_SHARED and shared >= CITED_FROM * len(words)
    is_denial, is_denied = (bool(NEGATION.search(text)) for text in (sentence.text, f"{best.passage.lead} {best.text}"))
    # A citation looks like support, so none goes from “you can” to “you can't”.
    if not is_cited or (is_denied and not is_denial and not has_a_value(best)):
        return None
    return Citation(
        start=sentence.start,
        end=sentence.end,
        place=best.source.place,
        passage=best.number,
        marked=Span(start=best.start, end=best.end),
        is_quoted=is_denial == is_denied
        and len(words & best.own) >= QUOTED_FROM * len(words | best.own - ABOUT_THE_SOURCE),
    )


def _check_founded(answer: Answer, sentence: Sentence, known: frozenset[str], source: Source) -> None:
    """Object to an English statement whose own words, those that the question lacks, are nearly all in no source."""
    is_comparable = answer.is_english and all(is_english(each.text) for _, each in source.passages)
    if not is_comparable or not states_something(sentence) or sentence.is_supposed(sentence.end):
        return
    words = _terms(sentence.text) - ABOUT_THE_SOURCE - _terms(" ".join(each.text for each in answer.question))
    if len(words) >= FEWEST_UNFOUNDED and len(words & known) < UNFOUNDED_BELOW * len(words):
        answer.add(sentence.start, sentence.end, "category", "problem", UNFOUNDED, [source.evidence()])


def _stretches(source: Source, number: int) -> list[_Stretch]:
    passage = source.passages[number][1]
    around, spans = _terms(f"{passage.heading} {passage.lead}"), sentence_spans(passage.text)
    spans += [(first[0], second[1]) for first, second in pairwise(spans)]
    return [_Stretch(source, number, start, end, _terms(passage.text[start:end]), around) for start, end in spans]


def _terms(text: str) -> frozenset[str]:
    """Return the stems of a text's words and its numbers, or for an unspaced script, its pairs of letters."""
    terms = set()
    for word in words_of(text):
        if UNSPACED_LETTER.match(word):
            terms |= {word[at : at + 2] for at in range(len(word) - 1)}
        elif word not in SMALL_WORDS:
            terms.add(stem(word))
    return frozenset(terms)
