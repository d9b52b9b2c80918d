"""Checking a number that counts records, as in “3 orders are pending”."""

import re

from toolglass.review.check.answer import Answer
from toolglass.review.check.figures import Figure, named_words
from toolglass.review.check.matches import add_claim
from toolglass.review.check.mentions import DataMention
from toolglass.review.check.records import INPUTS, NO, YES, Cell, Fact, Record, Table
from toolglass.review.check.words import key_words, stems

ANY_RECORDS = frozenset(stems("results rows records entries items options matches"))
# With one of these, the sentence may count only some of the records.
NARROWED = re.compile(
    r"\b(?:here|top|first|last|next|other|more|another|these|those|following|best|that|which|who|with|without|over"
    r"|under|above"
    r"|below|than|not|no|of|\w{3,}est|most|only|still|yet|remaining|since|before|after|and|or)\b|n['’]t",
    re.IGNORECASE,
)
OUT_OF = re.compile(r" (?:out )?of (?:the |your |our )?")
WHOLE_COUNT = re.compile(
    r"\b(?:there (?:are|were|is)|found|ha(?:s|ve)|total of|all|sells?|lists?|contains?|returned|placed"
    r"|shows?)\s+(?:\w+ly )?$",
    re.IGNORECASE,
)


def check_count(answer: Answer, figure: Figure, may_object: bool) -> bool:
    """Add a claim if a figure counts a table's records, and say whether it did."""
    value, sentence = figure.value, figure.sentence
    if value.unit or value.precision != 1 or figure.partner or figure.limit or figure.is_rough:
        return False
    nouns = {word.stem for word in figure.noun}
    start, end = sentence.phrase_at(value.start)
    near = [each for each in figure.mentions if start <= each.start < end]
    objection = None
    for table in answer.data.tables[:50]:
        if table.is_prose or table.is_count or table.name == INPUTS or not table.source.is_data or not table.records:
            continue
        is_named = not nouns.isdisjoint(_nouns_for(table))
        is_bare = not nouns and re.match(
            r" (?:of (?:them|these|those) )?(?:are|were|have|is)\b", sentence.after(value.end)
        )
        if (
            not is_named
            and not is_bare
            and nouns.isdisjoint(ANY_RECORDS)
            and not (near and (not nouns or near[-1].start > value.start))
        ):
            continue
        inherited = [
            each for subject in answer.subjects.of(sentence, value.start, value.end) for each in subject.mentions
        ]
        choices = [_holding(table, mentions) for mentions in (near, figure.mentions, near + inherited)]
        distinct = {
            cell.text
            for each in choices[0]
            for cell in each.cells
            if cell.name and not nouns.isdisjoint(key_words(cell.field))
        }
        if field := next((cell.field for cell in table.records[0].cells if _is_amount_named(cell, figure)), None):
            choices.append(
                [
                    each
                    for each in choices[0]
                    if any(cell.field == field and cell.text.casefold() not in (*NO, "0") for cell in each.cells)
                ]
            )
        for records in choices:
            if (
                records
                and (len(records) == value.number or len(distinct) == value.number)
                and (is_named or len(table.records) > 1)
            ):
                _add_count(answer, figure, table, records)
                return True
        if is_named and len(table.records) > 1 and not table.is_partial and not table.is_series:
            objection = objection or (table, choices[0])
    is_quantity = any(each.is_key and each.start > value.start for each in near) or sentence.is_supposed(end)
    if not objection or not may_object or is_quantity:
        return False
    table, records = objection
    known = {word.start for each in near for word in sentence.words_in(each.start, each.end)}
    is_plain = all(
        word.start in known or word.stem in _nouns_for(table) or word is figure.noun[-1] for word in figure.noun[:-1]
    )
    is_filtered = len(records) < len(table.records)
    is_whole = (
        is_plain
        and not NARROWED.search(sentence.answer[start:end].replace("total of", ""))
        and (is_filtered or WHOLE_COUNT.search(sentence.before(value.start)))
    )
    rest = [
        word
        for word in sentence.words_in(figure.noun[-1].end, end)
        if word.start not in known and len(word.text) > 4 and word.stem != "total"
    ]
    if not records or not is_whole or (rest and value.number < len(records)):
        return False
    _add_wrong_count(answer, figure, records, f"{table.source.label} has {len(records):,} of these.")
    return True


def check_part(answer: Answer, figure: Figure) -> bool:
    """Add a claim for the 3 of “3 of the 4 jobs are ready”, if a table has four jobs. Say whether it has."""
    value, sentence = figure.value, figure.sentence
    whole = next((each for each in sentence.values if each.start > value.start), None)
    if not whole or value.unit or whole.unit or not OUT_OF.fullmatch(sentence.answer, value.end, whole.start):
        return False
    rest = sentence.answer[whole.end : sentence.phrase_at(whole.start)[1]]
    tables = (each for each in answer.data.tables[:50] if each.source.is_data and not each.is_prose)
    table = next(
        (
            each
            for each in tables
            if 1 < len(each.records) == whole.number and not _nouns_for(each).isdisjoint(stems(rest)[:1])
        ),
        None,
    )
    if table is None:
        return False
    kinds = [each for each in figure.mentions if whole.end < each.start < whole.end + len(rest) and each.is_whole]
    records = _holding(table, kinds)
    is_plain = (
        len(kinds) == 1 and len(records) < whole.number and sentence.phrase_at(whole.start)[1] >= sentence.end - 1
    )
    is_plain = is_plain and bool(re.fullmatch(rf" \w+ (?:is|are|was|were) {re.escape(kinds[0].written)}\W*", rest))
    if len(records) == value.number and not sentence.is_denied(whole.end + len(rest)):
        _add_count(answer, figure, table, records)
    elif is_plain and not table.is_partial:
        _add_wrong_count(
            answer, figure, records, f"{table.source.label} has {len(records):,} with “{kinds[0].written}”."
        )
    else:
        add_claim(answer, figure, "not_checked", "It isn't clear which records this counts.")
    return True


def _add_count(answer: Answer, figure: Figure, table: Table, records: list[Record]) -> None:
    reason = f"Worked out by counting: {table.source.label} has {figure.value.number:,.0f} of these."
    add_claim(answer, figure, "worked_out", reason, [each.evidence("operand") for each in _first_cells(records)])


def _add_wrong_count(answer: Answer, figure: Figure, records: list[Record], reason: str) -> None:
    add_claim(answer, figure, "problem", reason, [each.evidence("instead") for each in _first_cells(records)])


def _first_cells(records: list[Record]) -> list[Fact]:
    return [Fact.of(each.cells[0]) for each in records[:20] if each.cells]


def _is_amount_named(cell: Cell, figure: Figure) -> bool:
    """Say whether the words after a count name a field that a record can have or lack, as in “2 are in stock”."""
    said = frozenset(word.stem for word in figure.sentence.words_in(figure.value.end, figure.right))
    return bool(named_words(cell.field, said)) and (cell.text.isdigit() or cell.text.casefold() in (*YES, *NO))


def _nouns_for(table: Table) -> set[str]:
    """Return the words that may name a table's records."""
    first = table.records[0]
    keys = [cell.field for cell in first.cells if cell.is_key]
    about = table.source.about if first.parent and not first.parent_is_named else ""
    return set(key_words(" ".join([table.name, about, *keys])))


def _holding(table: Table, mentions: list[DataMention]) -> list[Record]:
    """Return the records that hold one mention of each field, among the fields that the table has."""
    records = [each for each in table.records if not each.is_summary]
    for field in dict.fromkeys(each.field for each in mentions):
        keys = {key for each in mentions if each.field == field for key in each.keys}
        if any(not keys.isdisjoint(each.keys) for each in table.records):
            records = [each for each in records if not keys.isdisjoint(each.keys)]
    return records
