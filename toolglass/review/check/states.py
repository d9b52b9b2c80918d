"""Checking words that say what state a thing is in, or that it has or lacks something."""

import re

from toolglass.review.check.answer import Answer, Scope, evidence_instead, gives
from toolglass.review.check.contrasts import families_in
from toolglass.review.check.names import NOT_YET
from toolglass.review.check.records import INPUTS, NO, YES, Cell, Fact
from toolglass.review.check.sentences import Sentence
from toolglass.review.check.words import NEGATION, key_words, stem, stems

PREFIXES = frozenset(map(stem, ("is", "has", "can", "support", "flag")))
STATE_FIELDS = frozenset(
    stems("status state condition description summary text stage result colour color availability")
)
# With one of these, naming a thing doesn't say that it is there, nor “no” that it isn't.
ROUNDABOUT = re.compile(
    r"\b(?:extra|separate\w*|elsewhere|add(?:ed|ing)?|need\w*|worry|only|would|upgrad\w+|buy|bring|own|optional"
    r"|missing|sadly|skip\w*|forgo|ask\w*|about)\b",
    re.IGNORECASE,
)
# In “cancelled bookings are charged”, nothing is said to be cancelled.
OF_A_KIND = re.compile(r" [a-z]+s (?:are|can|cannot|will|must|may|get|incur|do)\b")
MAX_RECORDS = 60


def check_states(answer: Answer, sentence: Sentence) -> None:
    if sentence.is_heading or sentence.is_question:
        return
    for family in families_in(sentence.text):
        for state in family:
            for found in state.finditer(sentence.answer, sentence.start, sentence.end):
                _check_state(answer, sentence, found, family)
    _check_yes_and_no(answer, sentence)


def _cells(answer: Answer, scope: Scope) -> list[Cell]:
    """Return the cells of the results' records in a scope, or none if there are too many to tell which is meant."""
    records = scope.records
    if not scope.subjects:
        records = [record for table in answer.data.tables[:MAX_RECORDS] for record in table.records[: MAX_RECORDS + 1]]
    if len(records) > 3 * MAX_RECORDS:
        return []
    return [cell for each in records if each.table.source.is_data and each.table.name != INPUTS for cell in each.cells]


def _check_state(answer: Answer, sentence: Sentence, found: re.Match[str], family: list[re.Pattern[str]]) -> None:
    """Object to a state that the subject's records lack, if they have one that it excludes."""
    start, end = found.span()
    is_in_a_name = any(
        each.is_proper and each.start <= start < each.end and each.end - each.start > end - start
        for each in answer.subjects.mentions(sentence)
    )
    is_subject = any(each.is_subject and each.start == start for each in answer.subjects.mentions(sentence))
    if (
        is_subject
        or is_in_a_name
        or OF_A_KIND.match(sentence.after(end))
        or sentence.is_supposed(start)
        or (found[0].endswith("ed") and NOT_YET.search(sentence.before(start)))
    ):
        return
    if any(each.kind == "action" and each.standing != "not_checked" for each in answer.claims_in(start, end)) or any(
        stem(found[0]) in key_words(each.about) and not each.gave_nothing
        for each in answer.data.sources
        if each.about and not each.about.startswith(("get", "search", "query", "list"))
    ):
        return
    scope = answer.scope_at(sentence, start, end)
    cells = _cells(answer, scope)
    said = {word.stem for word in sentence.words_in(*sentence.phrase_at(start))}
    parts = [each for each in cells if any(state.search(each.text) for state in family) and not each.is_key]
    named = [each for each in parts if each.field and set(stems(each.field)) <= said]
    cells = named if len({each.field for each in parts}) > 1 and named else cells
    own = [
        each
        for each in cells
        if found.re.search(each.text)
        or (found.re.search(each.field) and each.text.casefold() not in (*NO, "0", "null", "none", ""))
    ]
    others = [
        each
        for each in cells
        if not each.is_key
        and not each.record.table.is_prose
        and (_holds_a_state(each) or cells is named)
        and any(state.search(each.text) for state in family)
    ]
    if sentence.is_denied(start):
        is_plain = re.search(r"(?:\bnot|n['’]t)(?: yet| been| currently)* $", sentence.before(start))
        if is_plain and own and own == others and len(own) == 1 and not NEGATION.search(own[0].text):
            answer.add(
                start, end, "category", "problem", gives([Fact.of(own[0])]), [Fact.of(own[0]).evidence("instead")]
            )
    elif (
        others
        and not own
        and (
            scope.subjects
            or cells is named
            or not any(found.re.search(each.text) for each in answer.data.sources if each.is_evidence)
        )
    ):
        # A thing that was delivered was shipped too, so an earlier state may stand beside the right one.
        is_history = (
            found[0].endswith("ed")
            and any(state.search(answer.text) and state.search(others[0].text) for state in family)
            and len({each.text for each in others}) == 1
            and len(answer.data.only_records) == 1
        )
        is_history = is_history or (
            (found[0].endswith("ed") or sentence.before(start).endswith(("was ", "were ", "from ")))
            and any(each.text.casefold() in sentence.text.casefold() for each in others)
            and len(scope.records) < 3
        )
        if not is_history:
            facts = [Fact.of(each) for each in others]
            answer.add(start, end, "category", "problem", gives(facts, scope.suffix), evidence_instead(facts))


def _check_yes_and_no(answer: Answer, sentence: Sentence) -> None:
    """Check a mention of a field whose value is yes or no."""
    said = {word.stem: word for word in sentence.words}
    for field in answer.data.yes_no_fields:
        words = [word for word in key_words(field.split(" ")[-1] if "_" in field else field) if word not in PREFIXES]
        if not words or not all(word in said for word in words):
            continue
        start, end = min(said[word].start for word in words), max(said[word].end for word in words)
        first, last = sentence.phrase_at(start)
        has_a_count = any(
            each.kind == "number" and first <= each.start < last and not each.unit for each in sentence.values
        )
        is_a_verb = sentence.before(start, 3).lstrip() == "I "
        if end - start > len(field) + 12 or sentence.is_supposed(start) or is_a_verb or has_a_count:
            continue
        scope = answer.scope_at(sentence, start, end)
        cells = [each for each in _cells(answer, scope) if each.field == field]
        # A “SIM card slot” isn't the “card slot”.
        if any(word.stem in answer.data.field_words and word.end == start - 1 for word in sentence.words):
            continue
        truths = {_truth(each) for each in cells}
        if len(truths) != 1 or None in truths:
            continue
        is_denied = sentence.is_denied(end) or bool(
            re.search(r"\bout of $", sentence.before(start))
            or re.match(
                r"\W*(?:\w+ ){0,3}?(?:no|not|false|none|unavailable|0|\w+n['’]t)\b|\W*[❌✗]",
                sentence.after(end),
                re.IGNORECASE,
            )
        )
        fact = Fact.of(cells[0])
        if truths.pop() != is_denied:
            answer.add(start, end, "category", "supported", gives([fact]), [fact.evidence()])
        elif not ROUNDABOUT.search(sentence.answer, first, last):
            answer.add(start, end, "category", "problem", gives([fact]), [fact.evidence("instead")])


def _holds_a_state(cell: Cell) -> bool:
    """Say whether a cell gives the state of its whole record, and not of one part, such as one day's hours."""
    words = key_words(cell.field)
    return cell.text.count(" ") < 4 and (len(words) < 2 or not STATE_FIELDS.isdisjoint(words))


def _truth(cell: Cell) -> bool | None:
    text = cell.text.casefold()
    if text in YES or text in NO:
        return text in YES
    return text != "0" if text.isdigit() else None
