"""Checking highest and lowest, more and fewer, and rises and falls."""

import itertools
import re
from collections import defaultdict
from collections.abc import Iterable

from toolglass.review.check.answer import Answer
from toolglass.review.check.contrasts import families_in
from toolglass.review.check.data import Slot
from toolglass.review.check.dates import dates_matching
from toolglass.review.check.figures import MAXIMUM, MINIMUM, figures_of, named_words
from toolglass.review.check.mentions import DATE, TIME, Mention
from toolglass.review.check.records import Fact
from toolglass.review.check.sentence_dates import order
from toolglass.review.check.sentences import Sentence
from toolglass.review.check.subjects import Subject
from toolglass.review.check.units import measure_of
from toolglass.review.check.words import ORDINALS, SMALL_WORDS, stems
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
RANKS_NEXT_WORD = re.compile(r"\b(?:(?:most|least) \w+|\w{2,}est|top)(?:[- ]\w+ing)? $", re.IGNORECASE)
COMPARATIVE = re.compile(r"er\b|more|less|worse", re.IGNORECASE)
NARROWED = re.compile(
    r"\b(?:second|third|next|one of|among|two|three|\d(?:nd|rd|th)|after|apart|except|other|under|within|over|that"
    r"|available|in stock|but|followed|value)\b|\btop \d|\bat (?:least|most)\b|\bmost (?:of|recent\w*|likely)\b"
    r"|\b(?:enough|suitable|eligible|before|until|at the time"
    r"|in (?:his|her|its|their)|to (?:fit|meet|cover|have|offer)|for (?:\d{1,3} |your?\b))",
    re.IGNORECASE,
)
WINS = re.compile(r"\b(?:(won|wins|beat|defeated|defeating|victorious|outscored)|(lost|loses))\b(?!['’]| by [A-Z])")
EARLIEST = re.compile(r"\b[Tt]he (earliest|latest)(?: [a-z]+)? (?:is|was|leaves|departs|starts)\b")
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
                _check_superlative(answer, sentence, found, hints, sign)
            elif COMPARATIVE.search(found[0]):
                _check_comparative(answer, sentence, found, hints, sign)
    if not taken and sentence is answer.sentences[0]:
        _check_reply(answer, sentence)
    for found in WINS.finditer(sentence.answer, sentence.start, sentence.end):
        _check_winner(answer, sentence, found)
    _check_direction(answer, sentence)
    _check_earliest(answer, sentence)


def _facts(answer: Answer, mention: Mention) -> dict[Slot, list[Fact]]:
    return answer.scope_of([Subject([mention])]).columns


def _slot(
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
        and found[0].casefold() not in ("best",)
    ):
        return slots[0]
    return next((each[0] for each in choices if len(each) == 1), None)


def _subjects(answer: Answer, sentence: Sentence) -> list[Mention]:
    return [each for each in answer.subjects.mentions(sentence) if each.is_subject and each.keys]


def _told(fact: Fact) -> str:
    return f"{fact.written} for {shorten(fact.record.title, 60)}" if fact.record.title else fact.written


def _check_superlative(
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
        slot = _slot(answer, sentence, found, hints, own)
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


def _is_kind_ranked(sentence: Sentence, mention: Mention) -> bool:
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
        end_word = "highest" if sign > 0 else "lowest"
        answer.add(
            *span,
            "comparison",
            "worked_out",
            f"Worked out: {_told(mine)} is the {end_word} of these in {mine.source.label}.",
            [mine.evidence("operand")],
        )
    elif not _leads_in_sum(subject, own[slot], column, sign):
        best = bests[-1]
        answer.add(
            *span,
            "comparison",
            "problem",
            f"{best.source.label} gives {_told(best)}, against {_told(mine)}.",
            [best.evidence("instead"), mine.evidence("elsewhere")],
        )


def _check_reply(answer: Answer, sentence: Sentence) -> None:
    """Check the one thing that is named in reply to “Which is the cheapest?”."""
    named = [each for each in _subjects(answer, sentence) if each.is_key]
    asked = [
        each
        for each in answer.question
        if re.match(r"(?:Wh(?:ich|o|at))\b", each.text) and not NARROWED.search(each.text)
    ]
    if len(named) != 1 or len(asked) != 1 or sentence.is_denied(sentence.end):
        return
    subject, own = Subject(named), _facts(answer, named[0])
    for hints, sign, pattern in COMPARING:
        if (found := pattern.search(asked[0].answer, asked[0].start, asked[0].end)) and SUPERLATIVE.search(found[0]):
            slot = _slot(answer, asked[0], found, hints, own)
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


def _check_comparative(
    answer: Answer, sentence: Sentence, found: re.Match[str], hints: frozenset[str], sign: int
) -> None:
    mentions = _subjects(answer, sentence)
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
            for each in _subjects(answer, part)
            if one and each.field == one.field and each.keys.isdisjoint(one.keys)
        }
        is_predicate = one and re.fullmatch(
            r"\s*(?:\([^)]*\)\s*)?(?:is|was|are|has)(?: the| a| much| slightly)? ",
            sentence.answer[one.end : found.start()],
        )
        other = next(iter(rivals.values())) if len(rivals) == 1 and is_predicate else None
    if one is None or other is None or one.field != other.field or not one.keys.isdisjoint(other.keys):
        return
    mine, theirs = _facts(answer, one), _facts(answer, other)
    slot = _slot(answer, sentence, found, hints, [each for each in mine if each in theirs])
    if slot and len({each.number for each in mine[slot]}) == 1 == len({each.number for each in theirs[slot]}):
        _compare(answer, found, mine[slot][0], theirs[slot][0], sign)


def _compare(answer: Answer, found: re.Match[str], mine: Fact, theirs: Fact, sign: int) -> None:
    is_right = (mine.number - theirs.number) * sign > 0
    reason = f"{mine.source.label} gives {_told(mine)}, against {_told(theirs)}."
    evidence = [each.evidence("operand" if is_right else "instead") for each in (mine, theirs)]
    answer.add(*found.span(), "comparison", "worked_out" if is_right else "problem", reason, evidence)


def _check_winner(answer: Answer, sentence: Sentence, found: re.Match[str]) -> None:
    """Check who came out ahead, in the field whose two values the answer gives as a pair, such as 3-1."""
    one = next(
        (each for each in reversed(_subjects(answer, sentence)) if each.end <= found.start() and each.cells), None
    )
    if (
        one is None
        or sentence.is_denied(found.start())
        or sentence.is_supposed(found.start())
        or found.start() - one.end > 25
    ):
        return
    own = _facts(answer, one)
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


def _check_earliest(answer: Answer, sentence: Sentence) -> None:
    """Check “the earliest is at 09:50”, where neither the sentence nor the question narrows the choice."""
    found = EARLIEST.search(sentence.answer, sentence.start, sentence.end)
    said = [each for each in sentence.values if each.kind in ("date", "time")]
    if not found or len(said) != 1 or found.start() > sentence.start or NARROWED.search(sentence.text):
        return
    facts = [each for each in dates_matching(answer, said[0]) if each.source.is_data and each.cell.only_value]
    if len(facts) != 1 or any(each.values or answer.subjects.mentions(each) for each in answer.question):
        return
    [mine] = facts
    # A record may be full or cancelled, and so be no rival.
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
        reason = f"Worked out: {_told(mine)} is the {found[1]} of these in {mine.source.label}."
        answer.add(*found.span(1), "comparison", "worked_out", reason, [mine.evidence("operand")])
    else:
        reason = f"{best.source.label} gives {_told(best)}, against {_told(mine)}."
        answer.add(
            *found.span(1), "comparison", "problem", reason, [best.evidence("instead"), mine.evidence("elsewhere")]
        )
