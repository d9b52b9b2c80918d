"""Checking that an answer's names, ids, addresses and categories belong to the records that it gives them to."""

import re

from toolglass.review.check.answer import Answer, evidence_instead, gives
from toolglass.review.check.mentions import DATE, NAME, PART, TIME, DataMention
from toolglass.review.check.records import INPUTS, Cell, Fact, Record
from toolglass.review.check.sentences import Sentence
from toolglass.review.check.subjects import Subject
from toolglass.review.check.unknown_names import check_unknown_names
from toolglass.review.check.values import Value
from toolglass.review.check.words import key_words, stem

NOT_YET = re.compile(
    r"\b(?:be|being|get|getting|to|before|from|previously|when|after|than|for|awaiting|like|unlike"
    r"|(?:get|have|want) (?:it|this|them))\s+(?:\w+ly\s+)?$",
    re.IGNORECASE,
)
ALIAS = re.compile(r"\s*(?:\(|(?:has|with|is) (?:the )?(?=\w+ ))\s*(?:(?:ID|id|SKU|code|number|no\.):? ?#?)?")


def check_names(answer: Answer, sentence: Sentence) -> None:
    for value in sentence.values:
        if value.kind in ("code", "address"):
            _check_code(answer, sentence, value)
    for mention in answer.subjects.mentions(sentence):
        is_unstated = sentence.is_conditional if mention.is_proper else sentence.is_supposed
        if mention.cells and not is_unstated(mention.start):
            _check_mention(answer, sentence, mention)
    check_unknown_names(answer, sentence)


def _check_code(answer: Answer, sentence: Sentence, value: Value) -> None:
    data, written = answer.data, answer.text[value.start : value.end]
    facts = data.codes.get(value.key, [])
    is_telling = value.kind == "address" or sum(map(str.isdigit, written)) > 2
    if found := [each for each in facts if each.source.is_evidence]:
        is_mention = any(
            each.start <= value.start < each.end and not each.is_key for each in answer.subjects.mentions(sentence)
        )
        if is_telling and not (is_mention and answer.subjects.of(sentence, value.start, value.end)):
            answer.add(
                value.start, value.end, "name", "supported", f"It is in {found[0].source.label}.", [found[0].evidence()]
            )
    elif (
        not facts
        and data.has_results
        and not data.has_code(value.key)
        and not re.search(r"\b(?:e\.g|example|such as|like)\b", sentence.before(value.start))
    ):
        shape = _shape(written)
        alike = [
            each[0]
            for each in list(data.codes.values())[:500]
            if each[0].source.is_evidence and _shape(each[0].written) == shape
        ]
        if len(alike) == 1:
            instead = gives(alike)
            reason = f"No result has {written}. {instead[:1].upper()}{instead[1:]}"
            answer.add(value.start, value.end, "name", "problem", reason, evidence_instead(alike))
        elif is_telling or alike:
            answer.add(value.start, value.end, "name", "problem", f"No result has {written}.")


def _shape(code: str) -> str:
    return re.sub(r"\d", "0", code)


def _check_mention(answer: Answer, sentence: Sentence, mention: DataMention) -> None:
    """Check that a category or a name belongs to the record that the sentence gives it to."""
    cells = [each for each in mention.cells[:50] if each.source.is_evidence and each.record.table.name != INPUTS]
    fields = {each.field for each in cells if not each.is_key or each.record.parent_is_named}
    owners = [
        each
        for each in answer.subjects.of(sentence, mention.start, mention.end)
        if each.field not in fields and each.keys != mention.keys
    ]
    owners = [each for each in owners if each.mentions[0].is_key or each.field in (DATE, TIME)] or owners
    if mention.field.startswith(PART):
        owners = [each for each in owners if each.field == NAME]
    if cells and mention.is_key:
        _check_heading(answer, sentence, mention)
    if cells and mention.is_key and not sentence.is_denied(mention.start):
        _check_alias(answer, sentence, mention)
    if (
        not fields
        or (not mention.has_rivals and not mention.is_proper)
        or not _is_meant(mention, cells[0])
        or sentence.is_denied(mention.start)
    ):
        return
    if not owners:
        if mention.is_whole and len(answer.data.only_records) == 1 and len(mention.written) > 3:
            _support(answer, mention, cells[0])
        return
    *others, owner = sorted(owners, key=lambda each: not each.is_carried)
    parts = (
        [Subject([each], owner.is_carried) for each in owner.mentions]
        if not owner.is_carried and owner.field != DATE
        else [owner]
    )
    rivals = [
        each for each in answer.subjects.mentions(sentence) if each.field == mention.field and each is not mention
    ]
    for part in [owner] if rivals else parts:
        scope = answer.scope_of([part, *others])
        own = [cell for record in scope.records for cell in record.cells if cell.field in fields and cell.name]
        holder = next((record for record in scope.records if not mention.keys.isdisjoint(record.keys)), None)
        if holder:
            if mention.is_whole and (cell := next((each for each in holder.cells if each.name in mention.keys), None)):
                _support(answer, mention, cell)
        elif own and _is_plain_statement(answer, sentence, mention, scope.records, rivals, owner):
            facts = [Fact.of(each) for each in own]
            answer.add(
                mention.start,
                mention.end,
                "name" if mention.is_proper else "category",
                "problem",
                gives(facts, scope.suffix),
                evidence_instead(facts, Fact.of(cells[0])),
            )


def _check_alias(answer: Answer, sentence: Sentence, mention: DataMention) -> None:
    """Object to “A (B)”, where A and B are two kinds of name for different records."""
    other = next(
        (
            each
            for each in answer.subjects.mentions(sentence)
            if each.is_key and each.end < mention.start and ALIAS.fullmatch(sentence.answer, each.end, mention.start)
        ),
        None,
    )
    if other and other.cells[0].field != mention.cells[0].field:
        records = answer.scope_of([Subject([other])]).records
        own = [Fact.of(cell) for record in records for cell in record.cells if cell.field == mention.cells[0].field]
        if own and all(mention.keys.isdisjoint(each.keys) for each in records):
            answer.add(
                mention.start,
                mention.end,
                "name",
                "problem",
                gives(own, f" for {other.written}"),
                evidence_instead(own),
            )


def _check_heading(answer: Answer, sentence: Sentence, mention: DataMention) -> None:
    """Check a listed record against the category in the line that the list stands under."""
    for above in sentence.above[:1] if not sentence.is_cell else ():
        mentions = [
            each for each in answer.subjects.mentions(above) if each.cells and each.is_whole and not each.is_key
        ]
        for category in mentions:
            is_alone = [each.field for each in [*mentions, *answer.subjects.mentions(sentence)]].count(
                category.field
            ) == 1
            records = answer.scope_of([Subject([mention])]).records
            own = [
                Fact.of(cell)
                for record in records
                for cell in record.cells
                if cell.field == category.field and record.table.name != INPUTS
            ]
            if (
                is_alone
                and own
                and _is_meant(category, category.cells[0])
                and not above.is_denied(above.end)
                and all(category.keys.isdisjoint(each.keys) for each in records)
            ):
                answer.add(mention.start, mention.end, "name", "problem", gives(own), evidence_instead(own))


def _is_meant(mention: DataMention, cell: Cell) -> bool:
    """Say whether a word is the category itself. “Delivery” and “ship” only share a stem with a state."""
    text, written = cell.text.casefold(), mention.written.casefold()
    is_a_state = text.endswith(("ed", "ing")) and " " not in text
    return not is_a_state or (written[:4], written[-2:]) == (text[:4], text[-2:])


def _is_plain_statement(
    answer: Answer,
    sentence: Sentence,
    mention: DataMention,
    records: list[Record],
    rivals: list[DataMention],
    owner: Subject,
) -> bool:
    if (
        not mention.is_proper
        and NOT_YET.search(sentence.before(mention.start))
        and (mention.written.endswith("ed") or "be" not in sentence.before(mention.start, 4))
    ):
        return False
    if sentence.is_intended(mention.start):
        return False
    is_series = records[0].table.is_series
    has_own = any(not each.keys.isdisjoint(record.keys) for each in rivals for record in records[:20])
    is_field = any(stem(mention.written) in key_words(cell.field) for cell in records[0].cells)
    if records[-1].table.lacks_names and rivals and not is_series:
        return False
    if is_series:
        return not owner.is_carried or mention.is_whole
    return (
        not has_own
        and not is_field
        and (mention.is_whole or mention.is_proper)
        and (not owner.is_carried or (len(owner.mentions) == 1 and not rivals) or sentence.starts_with_pronoun)
    )


def _support(answer: Answer, mention: DataMention, cell: Cell) -> None:
    fact = Fact.of(cell)
    answer.add(
        mention.start,
        mention.end,
        "name" if mention.is_proper else "category",
        "supported",
        gives([fact]),
        [fact.evidence()],
    )
