"""Deciding whether the data contradicts a figure that nothing explains."""

import re

from toolglass.review.check.answer import Answer, Scope, evidence_instead, gives
from toolglass.review.check.arithmetic import CHANGED_BY
from toolglass.review.check.figures import Figure, figures_of
from toolglass.review.check.matches import add_claim, is_same, leave, same_size_as
from toolglass.review.check.mentions import DATE
from toolglass.review.check.passages import Passages, says
from toolglass.review.check.records import Fact, Record
from toolglass.review.check.units import currencies_in, measure_of, units_agree
from toolglass.text import shorten

LEAVES = re.compile(
    r"\b(?:(?:(?:up|down)grad|switch|step)\w*(?: up| down)? from|instead of|rather than|unlike|apart from|besides)"
    r"(?: the)?\s+$",
    re.IGNORECASE,
)
ANOTHER = re.compile(
    r"\b(?:the (?:next|other|alternative|runner-up)|another)\b(?! (?:day|morning|week|month|year))"
    r"|\bthe (?:leader|winner)\b"
)
STARTS_FROM = re.compile(
    r"\b(?:(?:up|down|\w+creas\w+|rose|ris\w+|f[ae]ll\w*|gr[eo]w\w*|drop\w*|climb\w*|declin\w+|jump\w*|went)\b[^;]*"
    r"\bfrom|compared (?:to|with)|against|versus)(?: about| around)?\s+$"
)
EITHER_RECORD = "The sentence may be about either of two records."


def object_to(
    answer: Answer,
    passages: Passages,
    figure: Figure,
    scope: Scope,
    column: list[Fact],
    found: list[Fact],
    elsewhere: list[Fact],
) -> None:
    """Add a claim for a figure that is neither where its sentence says nor worked out.

    `column` has the values that it should be among. `found` has the facts with its digits, and `elsewhere` those of
    them that also have its sign and unit.
    """
    value = figure.value
    # The parts of one thing repeat its figures under many names, so another field's name proves nothing.
    if elsewhere and any(each.has_sections for each in elsewhere[0].source.tables) and len(scope.records) != 1:
        column = []
    said = {word.stem for word in figure.cues[0]}.difference(*(_names_of(each, True) for each in scope.records[:20]))
    names_its_record = any(not said.isdisjoint(_names_of(each.record, not scope.is_firm)) for each in elsewhere[:5])
    if names_its_record or _may_belong_to_the_first_named(figure, elsewhere, scope):
        leave(answer, figure, EITHER_RECORD)
        return
    near = answer.data.numbers_near(value.number, min(abs(value.number) / 50, 500 if not value.number % 1000 else 50))
    rounded = [
        each
        for each in near
        if each.cell.only_value and each.source.is_data and scope.holds(each.record) and each.number % 10
    ]
    if rounded and not elsewhere and not value.number % 100 and is_same(figure, rounded[0]):
        add_claim(
            answer, figure, "not_checked", f"It may be {rounded[0].written}, rounded.", [rounded[0].evidence("operand")]
        )
        return
    if not elsewhere and (longer := next((each for each in column or rounded if _is_cut_from(figure, each)), None)):
        add_claim(
            answer, figure, "not_checked", f"It may be {longer.written}, cut short.", [longer.evidence("operand")]
        )
        return
    if figure.is_rough and measure_of(value.unit) == "money" and not found and _is_exchanged(answer, figure):
        leave(answer, figure, "It may be another currency's amount, at a rate that no result gives.")
        return
    if _is_the_next_one(figure, scope, column, elsewhere):
        leave(answer, figure, EITHER_RECORD)
        return
    if _is_a_starting_point(figure, scope, column, elsewhere):
        leave(answer, figure, "It may be the value before this one.")
        return
    if _is_already_given(answer, figure, scope, column):
        leave(answer, figure, "The sentence has already given this figure for what it names.")
        return
    # A field's value doesn't contradict a change in it.
    if not found and not figure.is_small and CHANGED_BY.search(figure.sentence.before(value.start)):
        column = []
    # Large amounts, or ones with decimals, don't contradict a count of things.
    if (
        figure.is_small
        and (figure.noun or value.is_word)
        and not value.unit
        and (any(each.number % 1 for each in column[:20]) or all(each.number >= 1_000 for each in column[:20]))
    ):
        column = []
    in_prose = [each for each in elsewhere if each.record.table.is_prose]
    verdict = passages.judge(figure.sentence, value, in_prose)
    mistaken = [
        each
        for each in found
        if scope.holds(each.record)
        and not elsewhere
        and (each.value.unit or each.number * value.number < 0)
        and (each in column or not (value.is_word or (figure.is_small and measure_of(value.unit) == "time")))
    ]
    if answer.data.is_in_remarks(figure.written) and not elsewhere and not mistaken:
        leave(answer, figure, "It is only in a remark, an error or a much earlier result.")
    elif mistaken and (
        not mistaken[0].value.unit or not value.unit or measure_of(value.unit) == measure_of(mistaken[0].value.unit)
    ):
        differs = "sign" if units_agree(value.unit, mistaken[0].value.unit) else "unit"
        add_claim(
            answer, figure, "problem", f"{gives(mistaken[:1])} The {differs} differs.", evidence_instead(mistaken[:1])
        )
    elif (
        column
        and (scope.subjects or not elsewhere or any(each.cell.only_value for each in elsewhere))
        and not (verdict.rival and not scope.subjects)
    ):
        column = [each for each in column if each.slot == column[0].slot]
        other = next((each for each in elsewhere if scope.holds(each.record)), None) or next(
            (each for each in elsewhere if each.slot == column[0].slot), None
        )
        add_claim(
            answer,
            figure,
            "problem",
            gives(column, scope.suffix) + _belongs(figure, scope, other),
            evidence_instead(column, other),
        )
    elif verdict.rival:
        add_claim(answer, figure, "problem", says(verdict.rival), evidence_instead([verdict.rival]))
    elif (
        scope.is_firm
        and all(each.table.source.gave_nothing and not each.parent for each in scope.records)
        and not figure.is_small
    ):
        source = scope.records[0].table.source
        add_claim(answer, figure, "problem", f"{source.label} gave nothing{scope.suffix}.", [source.evidence()])
    elif elsewhere or any(each.cell.is_id for each in same_size_as(answer, figure, scope)):
        leave(answer, figure, "The results have this number, but it isn't clear that it is for the same thing.")
    elif (
        not answer.data.has_results
        or (figure.is_small and measure_of(value.unit) in ("", "time") and len(answer.data.numbers) > 1)
        or value.is_word
    ):
        leave(answer, figure)
    else:
        add_claim(
            answer, figure, "problem", f"No result has {figure.written}, and it doesn't follow from their numbers."
        )


def _is_cut_from(figure: Figure, fact: Fact) -> bool:
    """Say whether a figure is a fact without its last decimals, as 3.14 is of 3.149."""
    value = figure.value
    return (
        fact.value.precision < value.precision < 1
        and 0 < fact.number - value.number < value.precision
        and units_agree(value.unit, fact.value.unit)
    )


def _is_exchanged(answer: Answer, figure: Figure) -> bool:
    """Say whether the results name currencies, but not the figure's."""
    results = (each for each in answer.data.sources if each.is_data)
    return bool(answer.data.currencies) and not any(figure.value.unit in currencies_in(each.text) for each in results)


def _is_the_next_one(figure: Figure, scope: Scope, column: list[Fact], elsewhere: list[Fact]) -> bool:
    """Say whether a figure is another record's, and the sentence names its subject only as the one left behind."""
    sentence = figure.sentence
    named = [each for subject in scope.subjects if not subject.is_carried for each in subject.mentions]
    is_left = any(LEAVES.search(sentence.before(each.start)) for each in named) or (
        any(each.end <= figure.left for each in named)
        and ANOTHER.search(sentence.answer, figure.left, figure.value.start)
    )
    return bool(is_left and column) and any(each.slot == column[0].slot for each in elsewhere)


def _is_a_starting_point(figure: Figure, scope: Scope, column: list[Fact], elsewhere: list[Fact]) -> bool:
    """Say whether a figure is another date's, and rightly so, as in “in May it rose from 5 to 6”."""
    sentence = figure.sentence
    dates = [each for subject in scope.subjects if subject.field == DATE for each in subject.mentions]
    end = figure.partner.value.start if figure.partner else sentence.phrase_at(figure.value.start)[1]
    return (
        bool(dates and column and STARTS_FROM.search(sentence.before(figure.value.start, 80)))
        and not any(figure.value.end <= each.start < end for each in dates)
        and any(each.slot == column[0].slot for each in elsewhere)
    )


def _may_belong_to_the_first_named(figure: Figure, elsewhere: list[Fact], scope: Scope) -> bool:
    """Say whether the sentence opens with the figure's true owner, and gives that no other figure of the kind."""
    sentence = figure.sentence
    first = next((each for each in figure.mentions if each.is_subject and each.cells), None)
    alike = [each for each in figures_of(sentence, figure.mentions) if each.value.unit == figure.value.unit]
    return bool(
        first
        and first.end < figure.value.start == alike[0].value.start
        and any(not first.keys.isdisjoint(each.record.keys) and not scope.holds(each.record) for each in elsewhere)
        and any(each.field == first.field and first not in each.mentions for each in scope.subjects)
    )


def _is_already_given(answer: Answer, figure: Figure, scope: Scope, column: list[Fact]) -> bool:
    """Say whether another phrase has rightly given the subject's value, so that this one is something else."""
    sentence = figure.sentence
    start, end = sentence.phrase_at(figure.value.start)
    is_named_here = any(start <= each.start < end for subject in scope.subjects for each in subject.mentions)
    if is_named_here or figure.partner or not 0 < len(column) < 4:
        return False
    given = {
        (item.place, item.span)
        for claim in answer.claims_in(sentence.start, sentence.end)
        for item in claim.evidence
        if claim.standing == "supported"
    }
    return not figure.slots_among(scope.columns)[1] and any(
        (each.source.place, each.evidence().span) in given for each in column
    )


def _names_of(record: Record, with_categories: bool) -> set[str]:
    """Return the words by which a sentence might call a record."""
    if record.table.is_series or record.table.has_sections:
        return set()
    return {word for cell in record.cells if cell.is_key or with_categories for word in cell.name}


def _belongs(figure: Figure, scope: Scope, fact: Fact | None) -> str:
    """Say where a figure really belongs, as in “ 15 °C is London's.”"""
    if fact is None:
        return ""
    if scope.holds(fact.record):
        return f" {figure.written} is the “{shorten(fact.cell.field, 40)}”." if fact.cell.field else ""
    title = shorten(fact.record.title, 60)
    if not title:
        return ""
    return (
        f" {figure.written} is for {title}."
        if title[-1].isdigit() or title[-1] == "s"
        else f" {figure.written} is {title}'s."
    )
