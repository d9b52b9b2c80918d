"""Checking that the thing which is called the highest, the cheapest or the earliest is so."""

import re
from collections import defaultdict
from collections.abc import Iterable

from toolglass.review.check.answer import Answer
from toolglass.review.check.contrasts import families_in
from toolglass.review.check.data import Slot
from toolglass.review.check.dates import dates_matching
from toolglass.review.check.mentions import DATE, TIME, DataMention
from toolglass.review.check.records import Fact
from toolglass.review.check.scales import (
    COMPARING,
    SUPERLATIVE,
    columns_of,
    compared_slot,
    gives_both,
    subjects_in,
    with_title,
)
from toolglass.review.check.sentence_dates import order
from toolglass.review.check.sentences import Sentence
from toolglass.review.check.subjects import Subject
from toolglass.review.check.words import SMALL_WORDS

RANKS_NEXT_WORD = re.compile(r"\b(?:(?:most|least) \w+|\w{2,}est|top)(?:[- ]\w+ing)? $", re.IGNORECASE)
NARROWED = re.compile(
    r"\b(?:second|third|next|one of|among|two|three|\d(?:nd|rd|th)|after|apart|except|other|under|within|over|that"
    r"|available|in stock|but|followed|value)\b|\btop \d|\bat (?:least|most)\b|\bmost (?:of|recent\w*|likely)\b"
    r"|\b(?:enough|suitable|eligible|before|until|at the time"
    r"|in (?:his|her|its|their)|to (?:fit|meet|cover|have|offer)|for (?:\d{1,3} |your?\b))",
    re.IGNORECASE,
)
EARLIEST = re.compile(r"\b[Tt]he (earliest|latest)(?: [a-z]+)? (?:is|was|leaves|departs|starts)\b")


def check_superlative(
    answer: Answer, sentence: Sentence, found: re.Match[str], hints: frozenset[str], sign: int
) -> None:
    start, end = sentence.clause_at(found.start())
    if NARROWED.search(sentence.answer, start, end) or (
        not re.search(
            r"(?:\b(?:the|our|your|its|is|are|was|were)|['’]s|^)\s*$", sentence.before(found.start()), re.IGNORECASE
        )
        and not found[0].startswith(("peak", "lead", "led"))
    ):
        return
    for subject in sorted(
        answer.subjects.of(sentence, *found.span()),
        key=lambda each: (each.field in (DATE, TIME), not each.mentions[0].is_key),
    ):
        own = answer.scope_of([subject]).columns
        slot = compared_slot(answer, sentence, found, hints, own)
        if (
            (subject.is_carried and not sentence.starts_with_pronoun)
            or slot is None
            or len(own[slot]) == len(answer.data.columns[slot])
            or subject.mentions[0].is_span
            or _is_kind_ranked(sentence, subject.mentions[0])
        ):
            continue
        if found[0].startswith("peak") and (
            subject.field != DATE
            or subject.mentions[0].end == found.start() - 1
            or not own[slot][0].record.table.is_series
            or re.search(r"\b(?:a (?:\w+ )?peak|wave|another|first|initial|again)\b", sentence.text)
        ):
            continue
        _rank(answer, sentence, found.span(), subject, slot, sign)
        return


def _is_kind_ranked(sentence: Sentence, mention: DataMention) -> bool:
    """Say whether a word only names what is ranked, as in “the most popular products”, though a name has it too."""
    is_common_noun = not mention.is_whole and mention.written.islower() and mention.field not in (DATE, TIME)
    return is_common_noun and bool(RANKS_NEXT_WORD.search(sentence.before(mention.start)))


def _rank(answer: Answer, sentence: Sentence, span: tuple[int, int], subject: Subject, slot: Slot, sign: int) -> None:
    """Add a claim that says whether a subject comes first in a field."""
    own = answer.scope_of([subject]).columns
    column = answer.data.columns[slot]
    # In “North sold the most in May”, only May's records compete.
    for limit in answer.subjects.mentions(sentence):
        within = [each for each in column if not limit.keys.isdisjoint(each.record.keys)]
        shared = [each for each in within if subject.holds(each.record)]
        if limit.field != subject.field and 0 < len(shared) < min(len(within), len(own[slot])):
            column, own = within, {slot: shared}
    mine = max(own[slot], key=lambda each: each.number * sign)
    groups = [
        [each for each in column if each.record.table is mine.record.table],
        *_narrowings(answer, sentence, subject, column),
    ]
    groups = [
        column,
        *(each for each in groups if mine in each and any(not subject.holds(fact.record) for fact in each)),
    ]
    bests = [max(each, key=lambda fact: fact.number * sign) for each in groups]
    if any(each.number == mine.number for each in bests):
        _add_first(answer, span, mine, "highest" if sign > 0 else "lowest")
    elif not _leads_in_sum(subject, own[slot], column, sign):
        _add_beaten(answer, span, mine, bests[-1])


def _add_first(answer: Answer, span: tuple[int, int], fact: Fact, superlative: str) -> None:
    reason = f"Worked out: {with_title(fact)} is the {superlative} of these in {fact.source.label}."
    answer.add(*span, "comparison", "worked_out", reason, [fact.evidence("operand")])


def _add_beaten(answer: Answer, span: tuple[int, int], fact: Fact, best: Fact) -> None:
    evidence = [best.evidence("instead"), fact.evidence("elsewhere")]
    answer.add(*span, "comparison", "problem", gives_both(best, fact), evidence)


def check_reply(answer: Answer, sentence: Sentence) -> None:
    """Check the one thing that is named in reply to “Which is the cheapest?”."""
    named = [each for each in subjects_in(answer, sentence) if each.is_key]
    asked = [
        each
        for each in answer.question
        if re.match(r"(?:Wh(?:ich|o|at))\b", each.text) and not NARROWED.search(each.text)
    ]
    if len(named) != 1 or len(asked) != 1 or sentence.is_denied(sentence.end):
        return
    subject, own = Subject(named), columns_of(answer, named[0])
    for hints, sign, pattern in COMPARING:
        if (found := pattern.search(asked[0].answer, asked[0].start, asked[0].end)) and SUPERLATIVE.search(found[0]):
            slot = compared_slot(answer, asked[0], found, hints, own)
            if slot and len(own[slot]) < len(answer.data.columns[slot]):
                _rank(answer, sentence, (named[0].start, named[0].end), subject, slot, sign)
            return


def _narrowings(answer: Answer, sentence: Sentence, subject: Subject, column: list[Fact]) -> Iterable[list[Fact]]:
    """Return the parts of a column that a sentence may compare among: a kind, or the things that were asked about."""
    asked = [each for question in answer.question for each in answer.subjects.mentions(question)]
    for mention in [*asked, *answer.subjects.mentions(sentence)]:
        if mention.keys != subject.keys:
            yield [each for each in column if not mention.keys.isdisjoint(each.record.keys)]
    for word in (
        word for each in [*answer.question, sentence] for word in each.words[:60] if word.text not in SMALL_WORDS
    ):
        if 1 < len(names := answer.data.names_with.get(word.stem, set())) < 50:
            yield [each for each in column if not names.isdisjoint(each.record.keys)]
    keys = {key for each in asked if each.field == subject.field for key in each.keys}
    yield [each for each in column if not keys.isdisjoint(each.record.keys)]


def _leads_in_sum(subject: Subject, own: list[Fact], column: list[Fact], sign: int) -> bool:
    """Say whether a subject with several records comes first once each one's are added up."""
    fields = {cell.field for each in subject.mentions for cell in each.cells[:20]}
    totals: dict[str, float] = defaultdict(float)
    for fact in column:
        totals[next((cell.text for cell in fact.record.cells if cell.field in fields), "")] += fact.number * sign
    return 1 < len(totals) < len(column) and sum(each.number * sign for each in own) >= max(totals.values()) - 1e-9


def check_earliest(answer: Answer, sentence: Sentence) -> None:
    """Check “the earliest is at 09:50”, where neither the sentence nor the question narrows the choice."""
    found = EARLIEST.search(sentence.answer, sentence.start, sentence.end)
    said = [each for each in sentence.values if each.kind in ("date", "time")]
    if not found or len(said) != 1 or found.start() > sentence.start or NARROWED.search(sentence.text):
        return
    facts = [each for each in dates_matching(answer, said[0]) if each.source.is_data and each.cell.only_value]
    if len(facts) != 1 or any(each.values or answer.subjects.mentions(each) for each in answer.question):
        return
    [mine] = facts
    # A record that is full or cancelled doesn't compete.
    has_state = any(
        cell.field in answer.data.yes_no_fields or families_in(cell.text)
        for each in mine.record.table.records[:50]
        for cell in each.cells
    )
    column = [each for each in answer.data.dates if each.record.table is mine.record.table and each.slot == mine.slot]
    if len(column) < 2 or has_state:
        return
    best = (min if found[1] == "earliest" else max)(column, key=lambda each: order(each.value.when))
    if best.value.when == mine.value.when:
        _add_first(answer, found.span(1), mine, found[1])
    else:
        _add_beaten(answer, found.span(1), mine, best)
