"""Checking each number of an answer against the record and field that its sentence is about."""

import re

from toolglass.review.check.answer import Answer, Scope, evidence_instead, gives
from toolglass.review.check.arithmetic import OF_ALL, Arithmetic, equation_in
from toolglass.review.check.counts import check_count, check_part
from toolglass.review.check.explanations import explain
from toolglass.review.check.extremes import misses_extreme
from toolglass.review.check.figures import Figure, figures_of, named_words
from toolglass.review.check.matches import MAX_MATCHES, SCALE, SMALL_CHANGE, add_claim, is_same, same_size_as
from toolglass.review.check.passages import Passages, says
from toolglass.review.check.records import ALL, Fact
from toolglass.review.check.sentences import Sentence
from toolglass.review.check.tallies import check_tally
from toolglass.review.check.units import measure_of, with_unit
from toolglass.review.check.words import is_like, key_words, stem, stems
from toolglass.review.check.workings import Operand

OF_SEVERAL = re.compile(
    r"(?<!above )(?<!below )(?<!than )(?<!than the )(?<!above the )(?<!below the )(?<!-)\b(average|mean|total)"
    r"(?:d|(?: \w+){0,4}?(?: is| was| of| comes to|:))(?: about| around| roughly)?\s+$",
    re.IGNORECASE,
)

CALLED = re.compile(r"\b[Tt]he ([a-z]+) (?:is|was|will be)(?: at| about| around)* $")


def check_numbers(answer: Answer, passages: Passages, sentences: list[Sentence]) -> None:
    """Check the numbers that are in the data first, as the others may follow from them."""
    arithmetic = Arithmetic(answer)
    for sentence in sentences:
        figures = figures_of(sentence, answer.subjects.mentions(sentence))
        for figure in figures if answer.is_english else ():
            figure.value.other_number = None
        missing = [each for each in figures if not _find(answer, arithmetic, passages, each)]
        for figure in missing:
            if not _is_in_a_wrong_sum(answer, figure):
                explain(answer, arithmetic, passages, figure)


def _is_in_a_wrong_sum(answer: Answer, figure: Figure) -> bool:
    """Blame the result of a written sum that doesn't add up, and not those of its numbers that are in the data."""
    equation = equation_in(figure.sentence)
    if equation is None or abs(equation.comes_to - equation.result.number) <= equation.result.precision:
        return False
    if figure.value is equation.result:
        comes_to = f"{equation.comes_to:,.2f}".removesuffix(".00")
        add_claim(answer, figure, "problem", f"The sum that it writes out comes to {comes_to}.")
        return True
    scope = answer.scope_at(figure.sentence, *figure.span)
    found = [each for each in same_size_as(answer, figure, scope) if each.source.is_evidence and is_same(figure, each)]
    if found and figure.value in equation.operands:
        reason = f"{gives(found[:1])} Whether that belongs in this sum isn't checked."
        add_claim(answer, figure, "not_checked", reason, [found[0].evidence("elsewhere")])
        return True
    return False


def _find(answer: Answer, arithmetic: Arithmetic, passages: Passages, figure: Figure) -> bool:
    """Add a claim for a figure that is where its sentence says, and say whether it is."""
    scope, value = answer.scope_at(figure.sentence, *figure.span), figure.value
    if value.is_word and value.number == 1 and (figure.limit or not (figure.noun or value.unit)):
        return True
    if (
        (figure.is_tally and check_tally(answer, figure))
        or _names_a_field(answer, figure)
        or check_part(answer, figure)
    ):
        return True
    matches = [
        each for each in same_size_as(answer, figure, scope) if each.source.is_evidence and is_same(figure, each)
    ]
    slots, is_named = figure.slots_among(scope.columns)
    in_records = [
        each for each in matches if not each.record.table.is_prose and scope.holds(each.record) and not each.cell.is_id
    ]
    fitting = [each for each in in_records if each.slot in slots]
    if not fitting:
        fitting = [
            each for each in in_records if not (is_named and _is_other_field(figure, each, scope.columns[slots[0]][0]))
        ]
        if check_count(
            answer,
            figure,
            may_object=not slots
            and not any(each.record.table.is_prose and _shares_noun(figure, each) for each in matches)
            and not any(
                each.cell.only_value and each.number == value.number and scope.subjects and len(scope.records) == 1
                for each in fitting
            ),
        ):
            return True
        is_chance = figure.is_small and not (scope.subjects and len(scope.records) < 4) and len(answer.data.numbers) > 6
        fitting = [
            each for each in fitting if not is_chance or (value.unit and each.value.unit) or _shares_noun(figure, each)
        ]
    if not fitting and _is_of_another_call(answer, figure, scope, matches):
        return True
    fitting = fitting or [
        each
        for each in matches
        if each.source.is_calculation
        and not (slots and scope.is_firm and any(other.slot in slots for other in matches))
    ]
    if fitting and _is_of_more_rows(answer, figure, fitting):
        return True
    if fitting and _is_one_row_for_all(answer, arithmetic, figure, scope, fitting):
        return True
    if fitting:
        column = [each for slot in slots for each in scope.columns[slot]] if figure.extreme else []
        if not misses_extreme(answer, figure, scope, column) and not _misses_one_of_a_list(
            answer, figure, scope, fitting
        ):
            _support(answer, arithmetic, figure, fitting)
        return True
    in_prose = [each for each in matches if each.record.table.is_prose]
    if in_prose and not (
        slots and scope.is_firm and is_named and not any(scope.holds(each.record) for each in in_prose)
    ):
        verdict = passages.judge(figure.sentence, value, in_prose)
        if verdict.match:
            _support(answer, arithmetic, figure, [verdict.match])
            return True
    return False


def _is_of_another_call(answer: Answer, figure: Figure, scope: Scope, matches: list[Fact]) -> bool:
    """Object if a result that is only a number is given for what another call of the tool asked about."""
    if (
        not scope.is_firm
        or not matches
        or any(not each.source.is_calculation or scope.holds(each.record) for each in matches)
    ):
        return False
    tool = matches[0].source.about.split()[:1]
    own = [
        Fact(cell, value)
        for record in scope.records
        if record.table.source.is_calculation and record.table.source.about.split()[:1] == tool
        for cell in record.cells
        for value in cell.values
    ]
    if len(own) != 1 or not matches[0].record.title:
        return False
    reason = f"{gives(own)} {figure.written} is for {matches[0].record.title}."
    add_claim(answer, figure, "problem", reason, evidence_instead(own, matches[0]))
    return True


def _is_one_row_for_all(
    answer: Answer, arithmetic: Arithmetic, figure: Figure, scope: Scope, facts: list[Fact]
) -> bool:
    """Add a claim if one record's value is called the average or the total of several, and say whether it is."""
    called = OF_SEVERAL.search(figure.sentence.answer, figure.left, figure.value.start)
    if not called:
        return False
    column = [each for each in scope.columns.get(facts[0].slot, []) if each.record.table is facts[0].record.table]
    if len(column) < 2 or any(each.source.is_calculation for each in facts):
        return False
    word, kind = ("total", "sum") if called[1].casefold() == "total" else ("average", "average")
    # The values may be averages or totals themselves.
    if any(
        stem(word) in key_words(f"{each.cell.field} {each.source.about} {each.source.text[:300]}") for each in facts[:5]
    ):
        return False
    workings = [
        each for each in arithmetic.over(scope) if each.kind == kind and each.operands[0].fact in column[:MAX_MATCHES]
    ]
    if right := next((each for each in workings if figure.equals(each.number)), None):
        add_claim(answer, figure, "worked_out", right.sentence, right.evidence)
    elif kind == "average" and workings and not scope.subjects and not column[0].record.table.is_series:
        add_claim(
            answer,
            figure,
            "problem",
            f"{gives(facts[:1])} {workings[0].sentence}",
            [*workings[0].evidence, facts[0].evidence("elsewhere")],
        )
    else:
        add_claim(
            answer,
            figure,
            "not_checked",
            f"{gives(facts[:1])} That is one value, and not the {word}.",
            [facts[0].evidence("elsewhere")],
        )
    return True


def _is_of_more_rows(answer: Answer, figure: Figure, facts: list[Fact]) -> bool:
    """Object if a figure of a whole table is given as that of the part which the question asked about."""
    sentence, fact = figure.sentence, facts[0]
    if OF_ALL.search(sentence.text) or (
        re.search(r"\b(?:total\w*|sum|average|of|in the)\b", sentence.text, re.IGNORECASE)
        and not fact.cell.field.startswith(f"{ALL} ")
    ):
        return False
    said = sentence.words_in(*sentence.phrase_at(figure.value.start))
    if fact.record.table.is_count and fact.cell.field.startswith(f"{ALL} "):
        part = Fact(fact.record.cells[0], fact.record.cells[0].values[0])
        filters = stems(" ".join(cell.text for cell in fact.source.tables[0].records[0].cells if cell.field == "value"))
        filters += tuple(
            word
            for field, _ in answer.data.columns
            for word in key_words(field)
            if figure.noun and word == figure.noun[0].stem and word not in key_words(fact.cell.field)
        )
        is_stated = any(each.number == part.number for each in sentence.values)
        if not is_stated and any(word.stem in filters for word in said) and not sentence.is_denied(sentence.end):
            reason = f"{fact.source.label} gives {part.written} of these. {figure.written} is all the rows."
            add_claim(answer, figure, "problem", reason, evidence_instead([part], fact))
            return True
    elif fact.source.rows_covered.startswith(ALL) and not fact.record.table.is_count:
        asked = {word.text for each in answer.question for word in each.words[1:] if word.text.istitle()}
        known = stems(f"{fact.source.text} {fact.source.about}")
        if name := next(
            (each.text for each in said if each.text in asked and each.stem not in known and len(each.text) > 2),
            None,
        ):
            reason = f"In {fact.source.label} this is for {fact.source.rows_covered}, and not for {name}."
            add_claim(answer, figure, "problem", reason, [fact.evidence("elsewhere")])
            return True
    return False


def _names_a_field(answer: Answer, figure: Figure) -> bool:
    """Say whether a number is part of a field's name, or counts numbered fields such as `line1` and `line2`."""
    noun = figure.noun[0].stem if figure.noun else ""
    is_numbered = any(key_words(field)[-2:] == (noun, f"{figure.value.number:.0f}") for field in answer.data.fields)
    return is_numbered or (
        bool(figure.value.unit)
        and any(field.startswith(figure.written.replace(" ", "")) for field in answer.data.fields)
    )


def _support(answer: Answer, arithmetic: Arithmetic, figure: Figure, facts: list[Fact]) -> None:
    fact = next((each for each in facts if not each.is_echo), facts[0])
    arithmetic.stated.append(Operand(fact.number, fact.value.unit or figure.value.unit, fact))
    if fact.is_echo:
        add_claim(
            answer,
            figure,
            "not_checked",
            f"{fact.source.label} only repeats what the model gave it.",
            [fact.evidence()],
        )
    elif (
        measure_of(figure.value.unit) == "money"
        and not fact.value.unit
        and SMALL_CHANGE.intersection(key_words(fact.cell.field))
    ):
        reason = f"{gives([fact])} That is {with_unit(fact.number / 100, figure.value.unit)}."
        add_claim(answer, figure, "problem", reason, [fact.evidence("instead")])
    elif name := _other_measure(answer, figure, fact):
        add_claim(
            answer,
            figure,
            "not_checked",
            f"{gives([fact])} No result mentions “{name}”.",
            [fact.evidence("elsewhere")],
        )
    elif not SCALE.search(figure.sentence.before(figure.value.start)) or figure.value.number > 10:
        reason = says(fact) if fact.record.table.is_prose and not fact.source.is_calculation else gives([fact])
        is_unnamed = (
            measure_of(figure.value.unit) == "money"
            and not fact.value.unit
            and figure.value.unit not in answer.data.currencies
        )
        if is_unnamed and answer.data.currencies:
            add_claim(
                answer,
                figure,
                "problem",
                f"{reason} No result or question names the currency {figure.value.unit}.",
                [fact.evidence("instead")],
            )
        else:
            add_claim(
                answer,
                figure,
                "supported",
                f"{reason} It names no currency." if is_unnamed else reason,
                [fact.evidence()],
            )


def _other_measure(answer: Answer, figure: Figure, fact: Fact) -> str:
    """Return what a sentence calls a figure, if the data has no such word and calls it something else."""
    called = CALLED.search(figure.sentence.before(figure.value.start, 60))
    if not called or not fact.cell.field or fact.value.unit or not answer.is_english or len(answer.data.columns) < 3:
        return ""
    is_known = stem(called[1]) in answer.data.vocabulary or any(
        is_like(word, stem(called[1])) for word in answer.data.field_words
    )
    return "" if is_known or fact.slot in figure.slots_among([fact.slot])[0] else called[1]


def _misses_one_of_a_list(answer: Answer, figure: Figure, scope: Scope, facts: list[Fact]) -> bool:
    """Object to “A and B both cost 5” if one of them doesn't."""
    if (
        not re.search(
            r"\b(?:both|each|all)\b",
            figure.sentence.clause_before(figure.value.start) + figure.sentence.after(figure.value.end, 6),
            re.IGNORECASE,
        )
        or sum(each.kind == "number" and each.unit == figure.value.unit for each in figure.sentence.values) > 1
    ):
        return False
    for mention in (
        each
        for subject in scope.subjects
        if not subject.is_carried and subject.mentions[1:]
        for each in subject.mentions
    ):
        own = [each for each in scope.columns.get(facts[0].slot, []) if not mention.keys.isdisjoint(each.record.keys)]
        if own and not any(figure.equals(each.number) for each in own):
            add_claim(answer, figure, "problem", gives(own, f" for {mention.written}"), evidence_instead(own))
            return True
    return False


def _is_other_field(figure: Figure, fact: Fact, wanted: Fact) -> bool:
    """Say whether a fact is clearly of another field than the one that the sentence names."""
    said = frozenset(
        word.stem for words in figure.cues for word in words if words is figure.cues[0] or figure.sentence.is_cell
    )
    is_also_named = fact.cell.field and len(named_words(fact.cell.field, said)) == len(set(key_words(fact.cell.field)))
    is_unit_apart = figure.value.unit == fact.value.unit != wanted.value.unit
    return len(fact.cell.values) == 1 == len(wanted.cell.values) and not (
        is_also_named
        or is_unit_apart
        or (fact.record.parent is wanted.record and bool(fact.record.title))
        or fact.cell.name
        or fact.record.table.is_count
        or fact.source.is_calculation
        or not fact.cell.field
    )


def _shares_noun(figure: Figure, fact: Fact) -> bool:
    return (
        any(word.text.casefold()[:4] in fact.cell.text.casefold() for word in figure.noun) or fact.record.table.is_count
    )
