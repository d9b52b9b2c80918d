"""Explaining a figure that isn't where its sentence says: it may be converted, worked out or only supposed."""

import re

from toolglass.review.check.answer import Answer, Scope
from toolglass.review.check.arithmetic import Arithmetic
from toolglass.review.check.extremes import check_limit
from toolglass.review.check.figures import Figure, figures_of
from toolglass.review.check.guesses import guess_for
from toolglass.review.check.matches import MAX_MATCHES, SCALE, SMALL_CHANGE, add_claim, is_same, leave, same_size_as
from toolglass.review.check.objections import object_to
from toolglass.review.check.passages import Passages
from toolglass.review.check.records import Fact
from toolglass.review.check.units import converted, measure_of
from toolglass.review.check.words import key_words
from toolglass.review.check.workings import Operand

STATES = re.compile(r"\b(?:is|are|was|costs?|at|of)\s+(?:indeed\s+)?$")


def explain(answer: Answer, arithmetic: Arithmetic, passages: Passages, figure: Figure) -> None:
    """Add a claim for a figure that isn't where its sentence says."""
    scope, value, sentence = answer.scope_at(figure.sentence, *figure.span), figure.value, figure.sentence
    same_size = same_size_as(answer, figure, scope)
    found = [each for each in same_size if each.source.is_evidence and not each.cell.is_id]
    elsewhere = [each for each in found if is_same(figure, each)]
    typed = next((each for each in same_size if not each.source.is_evidence and is_same(figure, each)), None)
    slots, is_named = figure.slots_among(scope.columns)
    if (
        not slots
        and scope.subjects
        and (
            not figure.is_small
            or (scope.is_firm and len(scope.records) == 1 and not value.is_word and not value.unit and not figure.noun)
        )
    ):
        slots = [slot for slot in dict.fromkeys(each.slot for each in elsewhere) if slot in scope.columns]
        is_only_figure = scope.is_firm and sum(each.kind == "number" for each in sentence.values) == 1
        if (
            not slots
            and is_only_figure
            and elsewhere
            and len(scope.columns) == 1
            and not value.unit
            and not figure.noun
        ):
            slots = list(scope.columns)
    column = [each for slot in slots for each in scope.columns[slot]]
    if _is_converted(answer, arithmetic, figure, scope, column) or (
        figure.limit and check_limit(answer, figure, scope, column, is_typed=bool(typed))
    ):
        return
    is_in_column = any(each.slot in slots or (each.record.table.is_prose and each.value.unit) for each in elsewhere)
    # A figure that is called by a field's name, and is in the data as it is, wasn't worked out.
    is_quoted = (
        is_named
        and len(column) == 1
        and any(each.cell.only_value and (each.slot in slots or each.record is column[0].record) for each in elsewhere)
        and bool(figure.noun or STATES.search(sentence.before(value.start)))
        and len(figures_of(sentence, figure.mentions)) == 1
        and not re.search(r"\b(?:more|fewer|less|than|extra|together|combined|both)\b", sentence.text)
    )
    if (
        not is_quoted
        and not (typed and not is_in_column)
        and (working := arithmetic.working_for(figure, scope, is_in_column))
    ):
        arithmetic.stated.append(Operand(working.number, working.unit or value.unit, None))
        add_claim(answer, figure, "worked_out", working.sentence, working.evidence)
        return
    is_misread = any(scope.holds(each.record) and each.slot in slots for each in found)
    if not (is_in_column or typed or is_misread or is_quoted) and (
        guess := guess_for(answer, arithmetic, figure, scope, bool(elsewhere))
    ):
        arithmetic.stated.append(Operand(value.number, value.unit, None))
        add_claim(
            answer,
            figure,
            "not_checked",
            f"No result has it, but it may be {guess.calculation}.",
            guess.evidence,
        )
        return
    if value.is_word and (figure.limit or (value.number == 1 and not is_named)):
        return
    is_unstated = sentence.is_supposed(value.start) or sentence.is_denied(value.start)
    if typed:
        is_contradicted = (
            column
            and scope.is_firm
            and (is_in_column or STATES.search(sentence.before(value.start)))
            and not is_unstated
            and not figure.noun
            and (value.unit or is_named)
        )
        if not is_contradicted or re.search(
            r"\b(?:budget|limit|you)\w*\b", sentence.clause_before(value.start), re.IGNORECASE
        ):
            arithmetic.stated.append(Operand(typed.number, typed.value.unit, typed))
            if typed.source.place.origin == "edited_inputs":
                add_claim(answer, figure, "supported", f"It is in {typed.source.label}.", [typed.evidence()])
            return
    if (
        figure.is_small
        and not value.unit
        and (SCALE.search(sentence.before(value.start)) or (not column and not found and len(answer.data.numbers) > 1))
    ):
        leave(answer, figure)
        return
    if (
        is_unstated
        and not (column and scope.is_firm and not sentence.is_denied(value.start) and value.unit)
        and (elsewhere or figure.is_small or not answer.data.has_results or sentence.is_question or not value.unit)
    ):
        return
    if (sentence.is_conditional(value.start) or (figure.limit and not value.unit)) and not (column and scope.is_firm):
        leave(answer, figure, "It is only a condition or a limit.")
    else:
        object_to(answer, passages, figure, scope, column, found, elsewhere)


def _is_converted(answer: Answer, arithmetic: Arithmetic, figure: Figure, scope: Scope, column: list[Fact]) -> bool:
    """Add a claim if a figure is a fact in another unit, a fraction as a percentage, or cents as money."""
    value = figure.value
    sizes = {unit: converted(value.number, value.unit, unit) for unit in answer.data.units}
    candidates = [
        fact
        for unit, size in sizes.items()
        if size is not None
        for fact in answer.data.numbers_near(
            size, abs((converted(value.number + figure.tolerance, value.unit, unit) or 0) - size) + abs(size) / 50
        )[:MAX_MATCHES]
        if fact.value.unit == unit and figure.equals(figure.number_of(fact))
    ]
    if value.unit == "%":
        candidates += [
            each
            for each in answer.data.numbers_near(value.number / 100, figure.tolerance / 100)
            if not each.value.unit and 0 < abs(each.number) < 1
        ]
    elif measure_of(value.unit) == "money":
        candidates += [
            each
            for each in answer.data.numbers_near(value.number * 100, 0)
            if not each.value.unit and not {"amount", *SMALL_CHANGE}.isdisjoint(key_words(each.cell.field))
        ]
    slots = {
        each.slot for each in column[:MAX_MATCHES] if value.unit != "%" or abs(each.number) <= 1 or each.value.unit
    }
    for fact in candidates:
        if fact.source.is_evidence and (
            fact.record.table.is_prose or (scope.holds(fact.record) and (not slots or fact.slot in slots))
        ):
            arithmetic.stated.append(Operand(value.number, value.unit, fact))
            add_claim(
                answer,
                figure,
                "worked_out",
                f"Worked out from {fact.written}, in {fact.source.label}.",
                [fact.evidence("operand")],
            )
            return True
    return False
