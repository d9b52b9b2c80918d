"""Finding a sentence's comparisons, and checking those between two things: more and fewer, wins, rises and falls."""

import itertools
import re

from toolglass.review.check.answer import Answer
from toolglass.review.check.figures import figures_of
from toolglass.review.check.records import Fact
from toolglass.review.check.scales import (
    COMPARATIVE,
    COMPARING,
    SUPERLATIVE,
    columns_of,
    compared_slot,
    gives_both,
    subjects_in,
)
from toolglass.review.check.sentences import Sentence
from toolglass.review.check.superlatives import check_earliest, check_reply, check_superlative
from toolglass.review.check.words import ORDINALS

WINS = re.compile(r"\b(?:(won|wins|beat|defeated|defeating|victorious|outscored)|(lost|loses))\b(?!['’]| by [A-Z])")
PAIR = re.compile(r"(?<![\d-])(\d{1,3})(?:[-–]| to )(\d{1,3})(?![\d-])")
RISES = re.compile(
    r"\b(?:(increas\w+|ros[e]|ris\w+|gr[eo]w\w*|climb\w+|up)|(decreas\w+|f[ae]ll\w*|drop\w*|declin\w+"
    r"|down))\b(?:(?!\b(?:and|then|before)\b)[^,;])*?\bfrom\s+$",
    re.IGNORECASE,
)


def check_comparisons(answer: Answer, sentence: Sentence) -> None:
    if sentence.is_question:
        return
    taken: set[int] = set()
    for hints, sign, pattern in COMPARING:
        for found in pattern.finditer(sentence.answer, sentence.start, sentence.end):
            if (
                found.start() in taken
                or sentence.is_denied(found.start())
                or re.search(r"\bif\b", sentence.before(found.start(), 200), re.IGNORECASE)
            ):
                continue
            taken.update(range(*found.span()))
            if any(each.start <= found.start() < each.end for each in answer.subjects.mentions(sentence)):
                continue
            if SUPERLATIVE.search(found[0]):
                check_superlative(answer, sentence, found, hints, sign)
            elif COMPARATIVE.search(found[0]):
                _check_comparative(answer, sentence, found, hints, sign)
    if not taken and sentence is answer.sentences[0]:
        check_reply(answer, sentence)
    for found in WINS.finditer(sentence.answer, sentence.start, sentence.end):
        _check_winner(answer, sentence, found)
    _check_direction(answer, sentence)
    check_earliest(answer, sentence)


def _check_comparative(
    answer: Answer, sentence: Sentence, found: re.Match[str], hints: frozenset[str], sign: int
) -> None:
    mentions = subjects_in(answer, sentence)
    than = re.compile(r"[^,;]{0,40}?\bthan\b").match(sentence.answer, found.end(), sentence.end)
    one = next((each for each in reversed(mentions) if each.end <= found.start()), None)
    if than:
        other = next((each for each in mentions if than.end() <= each.start < than.end() + 25), None)
        if one is None and (carried := answer.subjects.carried_into(sentence, other)):
            one = carried
    else:
        # “Of the two, A is cheaper” compares with the only other thing that the answer names.
        rivals = {
            frozenset(each.keys): each
            for part in answer.sentences[:20]
            for each in subjects_in(answer, part)
            if one and each.field == one.field and each.keys.isdisjoint(one.keys)
        }
        is_predicate = one and re.fullmatch(
            r"\s*(?:\([^)]*\)\s*)?(?:is|was|are|has)(?: the| a| much| slightly)? ",
            sentence.answer[one.end : found.start()],
        )
        other = next(iter(rivals.values())) if len(rivals) == 1 and is_predicate else None
    if one is None or other is None or one.field != other.field or not one.keys.isdisjoint(other.keys):
        return
    mine, theirs = columns_of(answer, one), columns_of(answer, other)
    slot = compared_slot(answer, sentence, found, hints, [each for each in mine if each in theirs])
    if slot and len({each.number for each in mine[slot]}) == 1 == len({each.number for each in theirs[slot]}):
        _compare(answer, found, mine[slot][0], theirs[slot][0], sign)


def _compare(answer: Answer, found: re.Match[str], mine: Fact, theirs: Fact, sign: int) -> None:
    is_right = (mine.number - theirs.number) * sign > 0
    reason = gives_both(mine, theirs)
    evidence = [each.evidence("operand" if is_right else "instead") for each in (mine, theirs)]
    answer.add(*found.span(), "comparison", "worked_out" if is_right else "problem", reason, evidence)


def _check_winner(answer: Answer, sentence: Sentence, found: re.Match[str]) -> None:
    """Check who came out ahead, in the field whose two values the answer gives as a pair, such as 3-1."""
    one = next(
        (each for each in reversed(subjects_in(answer, sentence)) if each.end <= found.start() and each.cells), None
    )
    if (
        one is None
        or sentence.is_denied(found.start())
        or sentence.is_supposed(found.start())
        or found.start() - one.end > 25
    ):
        return
    own = columns_of(answer, one)
    pairs = [sorted(map(float, each)) for each in PAIR.findall(answer.text)[:1]]
    slots = [
        each
        for each in own
        if len(own[each]) == 1 and sorted(fact.number for fact in answer.data.columns[each][:3]) in pairs
    ]
    if slots and not any(word in ORDINALS for word in sentence.after(found.end(), 20).split()):
        [mine] = own[slots[0]]
        theirs = next(each for each in answer.data.columns[slots[0]] if each != mine)
        _compare(answer, found, mine, theirs, 1 if found[1] else -1)


def _check_direction(answer: Answer, sentence: Sentence) -> None:
    """Object to “rose from 9 to 5”."""
    figures = figures_of(sentence, answer.subjects.mentions(sentence))
    for one, other in itertools.pairwise(figures):
        found = RISES.search(sentence.answer, sentence.start, one.value.start)
        if found and sentence.before(other.value.start).endswith("to ") and one.value.unit in ("", other.value.unit):
            change = other.value.number - one.value.number
            if change and (change > 0) != bool(found[1]):
                reason = f"From {one.written} to {other.written} is a {'rise' if change > 0 else 'fall'}."
                answer.add(*found.span(found.lastindex or 0), "comparison", "problem", reason)
