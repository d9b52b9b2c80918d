"""Finding the calculation that a sentence points to, or writes out, for a number that no result has."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise, permutations, product
from math import fsum
from typing import NamedTuple

from toolglass.review.check.answer import Answer, Scope
from toolglass.review.check.data import Slot, numbers_of
from toolglass.review.check.figures import Figure
from toolglass.review.check.mentions import DataMention
from toolglass.review.check.number_words import NUMBER_WORDS
from toolglass.review.check.records import Fact
from toolglass.review.check.sentences import Sentence
from toolglass.review.check.subjects import Subject
from toolglass.review.check.units import units_agree
from toolglass.review.check.values import Value
from toolglass.review.check.workings import MAX_OPERANDS, Operand, Working, of_column, of_pair, of_stated, periods_in

CUES = {
    "sum": r"total\w*|sum|out of|of the(?= \W?\d)|together|altogether|combined|in all|overall|both|plus|add\w*"
    r"|including|across|comes? to|[+=]",
    "difference": r"more|less|fewer|(?!(?:ord|und|ov|aft|custom|\w+b|p|oth|w[eh]a?th)er\b)\w+er|differen\w+|sav\w+"
    r"|left|remain\w*|by|gap|minus|extra|short|(?:in|de)creas\w+|drop\w*|rise|up|down|chang\w+|owe\w*|balance|after"
    r"|ahead|behind|apart|spare|unused|[=−]",
    "product": r"total\w*|each|for|times|worth|costs?|comes? to|would|per|[×=x]",
    "ratio": r"times|each|per|average|ratio|divided|split|twice|[÷=/]",
    "average": r"averag\w+|mean|typical\w*",
}
CUED = {name: re.compile(rf"(?<![^\W\d])(?:{words})(?![^\W\d])", re.IGNORECASE) for name, words in CUES.items()}
OF_ALL = re.compile(r"\b(?:of (?:the|a total)|out of|overall|all|across|combined|grand)\b", re.IGNORECASE)

CHANGED_BY = re.compile(
    r"\b(?:gained|grew|grown|rose|risen|fell|fallen|dropped|\w+creased?|growth)"
    r"(?: by| of)?(?: about| around)?\s+$"
)
MAX_COLUMNS = 30
SIGN_BETWEEN = re.compile(r" *([+×=]) *[$€£₹¥]?")
# A number this close before the first may belong to the sum, as in “18% of 500 + 500”.
CLEAR_CHARACTERS = 15


class Arithmetic:
    """Works numbers out for one answer. Many numbers can be made from a few, so the sentence must point to the way."""

    def __init__(self, answer: Answer) -> None:
        self._answer = answer
        self.stated: list[Operand] = []
        """The answer's numbers that have been found or worked out so far."""
        self._over_columns: dict[Scope, list[Working]] = {}

    def working_for(self, figure: Figure, scope: Scope, is_elsewhere: bool) -> Working | None:
        """Return how a figure follows. `is_elsewhere` says that some record has it as it is."""
        sentence = figure.sentence
        text = " ".join(
            [sentence.text, *(each.text for each in sentence.above[:2] if each.is_cell or each.text.endswith(":"))]
        )
        cued = {name for name, cue in CUED.items() if cue.search(text)} | {"share"}
        asked = {name for name, cue in CUED.items() if any(cue.search(each.text) for each in self._answer.question)}
        is_rare = abs(figure.value.number) / max(figure.tolerance, 1e-9) >= 200
        if figure.is_small and not re.search(r"\b(?:total|times)\b|[=×]", text):
            cued, asked = cued - {"product"}, asked - {"product"}
        named = {key for each in figure.mentions for key in each.keys}
        for working in self._workings(figure, scope):
            if not figure.equals(working.number) or not _fits(figure.value.unit, working.unit):
                continue
            if any(of_other_records(working, figure, scope)) or _repeats_an_operand(working):
                continue
            is_pointed_to = len(working.operands) > 2 or all(
                each.is_stated or (each.fact and not named.isdisjoint(each.fact.record.keys))
                for each in working.operands
            )
            is_from_the_question = any(each.fact and not each.fact.source.is_evidence for each in working.operands)
            is_pointed_to = is_pointed_to or (not is_elsewhere and is_from_the_question and not figure.is_small)
            if working.is_whole and not is_elsewhere and figure.noun:
                return working
            is_line = (
                working.kind == "product" and len({each.fact and each.fact.record for each in working.operands}) == 1
            )
            is_plain_pair = (
                working.kind in ("sum", "difference", "average", "share")
                and len({each.fact and each.fact.slot for each in working.operands}) == 1
            )
            if (
                is_elsewhere
                and figure.is_small
                and not is_plain_pair
                and not all(each.is_stated for each in working.operands)
            ):
                continue
            if is_elsewhere:
                is_meant = working.kind in cued and is_pointed_to and (working.kind != "product" or not figure.is_small)
            elif working.kind in cued | asked:
                is_meant = (
                    is_pointed_to or is_rare or (is_plain_pair and len(self._answer.data.numbers) <= MAX_OPERANDS)
                )
            else:
                is_meant = is_pointed_to and (is_rare or is_line or not self._answer.is_english)
            if is_meant:
                return working
        return None

    def _workings(self, figure: Figure, scope: Scope) -> Iterator[Working]:
        """Yield the calculations that might give a figure, the likeliest first."""
        sentence = figure.sentence
        named = [each for each in figure.mentions if each.is_subject and len(each.keys) < MAX_OPERANDS][:4]
        operands = self._operands(figure, scope, named)
        yield from self.over(scope)
        yield from self._of_basket([sentence])
        yield from self._of_basket(self._answer.question)
        yield from of_stated(self.stated[-MAX_OPERANDS:])
        yield from _of_pairs(operands[::-1][: 2 * MAX_OPERANDS], figure)
        if scope.subjects and (
            not scope.is_firm or len(named) > 1 or OF_ALL.search(sentence.answer[figure.left : figure.right])
        ):
            yield from self.over(self._answer.scope_of([]))
        if figure.value.unit == "%" and not CHANGED_BY.search(sentence.before(figure.value.start)):
            baskets = [Operand(each.number, each.unit, None) for each in self._of_basket([sentence])]
            yield from self._shares_of_totals([*operands, *baskets])

    def _operands(self, figure: Figure, scope: Scope, named: list[DataMention]) -> list[Operand]:
        """Return the distinct numbers that a figure may be worked out from, the likeliest last."""
        data, unit = self._answer.data, figure.value.unit
        keys = (key for each in named for key in sorted(each.keys, key=str))
        records = [record for key in keys for record in data.records_with.get(key, [])[:4]]
        facts = numbers_of([*records, *scope.records[:4]])
        if unit:
            facts += [
                each for each in data.numbers[:500] if each.record.table.is_prose and each.value.unit in (unit, "%")
            ]
        facts = facts[:MAX_OPERANDS]
        if len(data.numbers) <= 3 * MAX_OPERANDS:
            facts += [
                each
                for each in data.numbers
                if each.cell.is_figure
                and (each.value.unit or each.source.is_calculation or not each.record.table.is_prose)
            ]
        typed = [Operand(each.number, each.value.unit, each) for each in data.typed_numbers[:6]]
        found = [Operand(each.number, each.value.unit, each, is_stated=False) for each in facts]
        operands = [*self.stated[-8:], *typed, *_factors_in_sentence(figure)[:4], *found]
        return list({(each.number, each.unit): each for each in reversed(operands)}.values())

    def _shares_of_totals(self, parts: list[Operand]) -> Iterator[Working]:
        totals = [each for each in self.over(self._answer.scope_of([])) if each.is_whole and each.number]
        for part, total in product(parts, totals[:MAX_COLUMNS]):
            if part.unit == total.unit:
                operands = part, Operand(total.number, total.unit, None)
                yield Working(
                    "share", part.number / total.number * 100, "%", operands, "{} as a share of the total of {}"
                )

    def _of_basket(self, sentences: list[Sentence]) -> Iterator[Working]:
        """Add up what some sentences list, as in “two keyboards and a mouse”."""
        answer = self._answer
        lines: dict[Slot, list[tuple[float, Fact]]] = defaultdict(list)
        for sentence in sentences[:5]:
            for mention in [each for each in answer.subjects.mentions(sentence) if each.is_key][:MAX_OPERANDS]:
                before = (
                    each
                    for each in sentence.values
                    if each.kind == "number" and not each.unit and 0 < mention.start - each.end < 11
                )
                quantity = next((each.number for each in before), 1)
                for slot, facts in answer.scope_of([Subject([mention])]).columns.items():
                    lines[slot] += [(quantity, facts[0])] if len(facts) == 1 else []
        for (_, unit), parts in lines.items():
            if len(parts) > 1:
                operands = tuple(Operand(fact.number, unit, fact) for _, fact in parts)
                how = " + ".join("{}" if quantity == 1 else f"{quantity:g} × {{}}" for quantity, _ in parts)
                yield Working("sum", fsum(quantity * fact.number for quantity, fact in parts), unit, operands, how)

    def over(self, scope: Scope) -> list[Working]:
        """Return the sums and averages of a scope's columns."""
        if scope not in self._over_columns:
            columns = list(scope.columns.items())[:MAX_COLUMNS]
            self._over_columns[scope] = [each for slot, facts in columns for each in of_column(slot, facts)]
        return self._over_columns[scope]


def _factors_in_sentence(figure: Figure) -> list[Operand]:
    """Return the counts, percentages and periods beside a figure, which it may have been multiplied by."""
    sentence = figure.sentence
    factors = [
        Operand(value.number, value.unit, None)
        for value in sentence.values
        if value.kind == "number"
        and value is not figure.value
        and (
            (1 < value.number <= 12 and not value.unit)
            or value.unit == "%"
            or (value.end < figure.value.start and sentence.is_conditional(value.start))
        )
    ]
    hyphenated = [word for word in re.findall(r"\b([a-z]+)-\w", sentence.text) if word in NUMBER_WORDS]
    periods = periods_in(sentence.after(figure.value.end, 14))
    return [*factors, *periods, *(Operand(NUMBER_WORDS[word], "", None) for word in hyphenated)]


def of_other_records(working: Working, figure: Figure, scope: Scope) -> list[bool]:
    """Say for each of two operands whether it is from a rival of the sentence's subject that nothing mentions."""
    if not scope.is_firm or len(working.operands) != 2:
        return [False]
    named = {key for each in figure.mentions for key in each.keys} - scope.records[0].keys
    tables = {each.table for each in scope.records[:MAX_OPERANDS]}
    return [
        each.fact is not None
        and not each.is_stated
        and each.fact.record.table in tables
        and not scope.holds(each.fact.record)
        and named.isdisjoint(each.fact.record.keys)
        for each in working.operands
    ]


def _repeats_an_operand(working: Working) -> bool:
    """Say whether a result is one of its own operands, as 14 less 7 is, and was more likely copied than worked out."""
    return working.kind in ("difference", "ratio") and any(
        each.number == working.number and each.fact and each.fact.record.table.is_prose and each.fact.source.is_evidence
        for each in working.operands
    )


def _fits(said: str, unit: str) -> bool:
    return units_agree(said, unit) and (said == "%") == (unit == "%")


def _of_pairs(operands: list[Operand], figure: Figure) -> Iterator[Working]:
    low, high = sorted((figure.value.number, figure.value.other_number or figure.value.number))
    low, high = low - figure.tolerance * 1.001, high + figure.tolerance * 1.001
    for one, other in permutations(operands, 2):
        for kind, number, unit, how in of_pair(one, other):
            if low <= number <= high:
                # A price is multiplied by a number that somebody gave, or by its own record's.
                is_apart = (
                    kind in ("product", "ratio")
                    and not other.is_stated
                    and not (one.fact and other.fact and one.fact.record is other.fact.record)
                    and one.unit != other.unit
                )
                if not is_apart or (
                    other.fact
                    and (other.fact.record.table.is_count or other.fact.source.is_calculation or other.number % 1)
                ):
                    yield Working(kind, number, unit, (one, other), how)


class Equation(NamedTuple):
    """A sum that an answer writes out, with its result."""

    operands: list[Value]
    result: Value
    comes_to: float


def equation_in(sentence: Sentence) -> Equation | None:
    """Return the first sum of products that a sentence writes out in full."""
    values = [each for each in sentence.values if each.kind == "number"]
    first, terms, is_whole = 0, [each.number for each in values[:1]], True
    for place, (before, value) in enumerate(pairwise(values), 1):
        between = sentence.answer[before.end : value.start]
        if not (sign := SIGN_BETWEEN.fullmatch(between)):
            first, terms, is_whole = place, [value.number], len(between) >= CLEAR_CHARACTERS
        elif sign[1] == "+":
            terms.append(value.number)
        elif sign[1] == "×":
            terms[-1] *= value.number
        else:
            operands = values[first:place]
            goes_on = re.match(r" *[-−+×*/÷(]", sentence.answer[value.end : sentence.end])
            is_plain = len({each.unit for each in (*operands, value)} - {""}) < 2 and value.unit != "%"
            if is_whole and is_plain and len(operands) > 1 and not goes_on:
                return Equation(operands, value, sum(terms))
            return None
    return None
