"""Finding how a number that no result has follows from those that they do have."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import combinations, permutations
from math import fsum
from typing import NamedTuple

from toolglass.review.check.answer import Answer, Scope
from toolglass.review.check.data import Slot
from toolglass.review.check.figures import Figure
from toolglass.review.check.records import Fact, Key, Table
from toolglass.review.check.result import Evidence
from toolglass.review.check.sentences import Sentence
from toolglass.review.check.subjects import Subject
from toolglass.review.check.units import measure_of, units_agree, with_unit
from toolglass.review.check.values import NUMBER_WORDS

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
PERIODS = {
    12: r"\b(?:year|annual|month)",
    7: r"\bweek",
    52: r"\ba week",
    2: r"\b(?:twice|double|half|return|both|pair|couple)\b",
}
MAX_OPERANDS, MAX_COLUMNS, MAX_GROUPED = 14, 30, 500


class Operand(NamedTuple):
    number: float
    unit: str
    fact: Fact | None
    """None for a number that was itself worked out."""
    is_stated: bool = True
    """Whether the answer or the question states it."""

    def __str__(self) -> str:
        return with_unit(self.number, self.unit)


class Working(NamedTuple):
    """One way to get a number."""

    kind: str
    number: float
    unit: str
    operands: tuple[Operand, ...]
    how: str
    """The calculation, with a pair of braces for each operand that it shows."""
    is_whole: bool = False
    """Whether it is the total of a whole column."""

    @property
    def sentence(self) -> str:
        return f"Worked out: {self.how.format(*self.operands)} is {with_unit(self.number, self.unit)}."

    @property
    def evidence(self) -> list[Evidence]:
        return [each.fact.evidence("operand") for each in self.operands[:MAX_OPERANDS] if each.fact]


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
        answer = self._answer
        named = [each for each in figure.mentions if each.is_subject and len(each.keys) < MAX_OPERANDS][:4]
        records = [
            record
            for each in named
            for key in sorted(each.keys, key=str)
            for record in answer.data.records_with.get(key, [])[:4]
        ]
        facts = [
            Fact(cell, value)
            for record in [*records, *scope.records[:4]]
            for cell in record.cells
            if cell.is_figure
            for value in cell.values
            if value.kind == "number"
        ]
        given = [Operand(each.number, each.value.unit, each) for each in answer.data.typed_numbers[:6]]
        own = [
            Operand(value.number, value.unit, None)
            for value in figure.sentence.values
            if value.kind == "number"
            and value is not figure.value
            and (
                (1 < value.number <= 12 and not value.unit)
                or value.unit == "%"
                or (value.end < figure.value.start and figure.sentence.is_conditional(value.start))
            )
        ]
        own += [
            Operand(number, "", None)
            for number, words in PERIODS.items()
            if re.search(words, figure.sentence.after(figure.value.end, 14))
        ]
        own += [
            Operand(NUMBER_WORDS[word], "", None)
            for word in re.findall(r"\b([a-z]+)-\w", figure.sentence.text)
            if word in NUMBER_WORDS
        ]
        facts += [
            each
            for each in answer.data.numbers[:500]
            if each.record.table.is_prose and figure.value.unit and each.value.unit in (figure.value.unit, "%")
        ]
        few = (
            [
                each
                for each in answer.data.numbers
                if each.cell.is_figure
                and (each.value.unit or each.source.is_calculation or not each.record.table.is_prose)
            ]
            if len(answer.data.numbers) <= 3 * MAX_OPERANDS
            else []
        )
        found = [Operand(each.number, each.value.unit, each, False) for each in [*facts[:MAX_OPERANDS], *few]]
        distinct = {(each.number, each.unit): each for each in reversed([*self.stated[-8:], *given, *own[:4], *found])}
        yield from self.over(scope)
        yield from self._of_basket([figure.sentence])
        yield from self._of_basket(answer.question)
        yield from _of_stated(self.stated[-MAX_OPERANDS:])
        yield from _of_pairs(list(distinct.values())[::-1][: 2 * MAX_OPERANDS], figure)
        if scope.subjects:
            is_of_all = OF_ALL.search(figure.sentence.answer[figure.left : figure.right])
            yield from (
                each for each in self.over(answer.scope_of([])) if not scope.is_firm or len(named) > 1 or is_of_all
            )
        if figure.value.unit == "%" and not CHANGED_BY.search(figure.sentence.before(figure.value.start)):
            totals = [each for each in self.over(answer.scope_of([])) if each.is_whole and each.number][:MAX_COLUMNS]
            for part in [
                *distinct.values(),
                *(Operand(each.number, each.unit, None) for each in self._of_basket([figure.sentence])),
            ]:
                for total in totals:
                    if part.unit == total.unit:
                        yield Working(
                            "share",
                            part.number / total.number * 100,
                            "%",
                            (part, Operand(total.number, total.unit, None)),
                            "{} as a share of the total of {}",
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
            self._over_columns[scope] = [
                each
                for slot, facts in columns
                for group in _groups(facts)
                for each in _of_column(
                    slot, group, is_whole=group is facts or len({fact.record.table for fact in facts}) > 1
                )
            ]
        return self._over_columns[scope]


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


def _groups(facts: list[Fact]) -> Iterable[list[Fact]]:
    """Return a column whole, by its tables, and by each category that its records have or lack."""
    groups: dict[Table | Key, list[Fact]] = defaultdict(list)
    for fact in facts if len(facts) <= MAX_GROUPED else ():
        groups[fact.record.table].append(fact)
        for cell in fact.record.cells:
            if cell.name:
                groups[cell.name].append(fact)
    others = (
        [[fact for fact in facts if fact not in group] for group in groups.values()]
        if len(facts) <= MAX_OPERANDS
        else []
    )
    return [facts, *(group for group in [*groups.values(), *others] if 1 < len(group) < len(facts))]


def _of_column(slot: Slot, facts: list[Fact], is_whole: bool) -> Iterator[Working]:
    if len(facts) > 1:
        field, unit = slot
        total = fsum(each.number for each in facts)
        operands = tuple(Operand(each.number, unit, each, False) for each in facts[:MAX_OPERANDS])
        name = f" of “{field.replace('{', '(').replace('}', ')')}”" if field else ""
        what = " + ".join(["{}"] * len(facts)) if len(facts) <= 4 else f"the sum of {len(facts):,} values{name}"
        yield Working("sum", total, unit, operands, what, is_whole)
        yield Working("average", total / len(facts), unit, operands, f"the average of {len(facts):,} values{name}")
        if len(facts) <= MAX_OPERANDS and measure_of(unit) in ("money", ""):
            yield from _of_lines(facts, operands)


def _of_lines(facts: list[Fact], operands: tuple[Operand, ...]) -> Iterator[Working]:
    """Multiply each record's value by another of its fields, and add them up."""
    for field in {cell.field for cell in facts[0].record.cells if cell.only_value and not cell.name} - {
        facts[0].cell.field
    }:
        factors = [next((cell.only_value for cell in fact.record.cells if cell.field == field), None) for fact in facts]
        if all(each and each.kind == "number" and not each.unit for each in factors):
            numbers = [each.number for each in factors if each]
            how = " + ".join(f"{number:g} × {{}}" for number in numbers)
            yield Working(
                "sum",
                fsum(fact.number * number for fact, number in zip(facts, numbers, strict=True)),
                operands[0].unit,
                operands,
                how,
            )


def _of_stated(stated: list[Operand]) -> Iterator[Working]:
    """Add up the last few numbers of one unit that the answer has stated."""
    for unit in dict.fromkeys(each.unit for each in stated):
        alike = [each for each in stated if each.unit == unit]
        runs = [tuple(alike[start:]) for start in range(len(alike) - 1)]
        worked_out = tuple(each for each in alike if each.fact is None)
        for run in [*runs, *([worked_out] if len(worked_out) > 1 else []), *combinations(alike[-6:], 3)]:
            total = fsum(each.number for each in run)
            yield Working("sum", total, unit, run, " + ".join(["{}"] * len(run)))
            yield Working("average", total / len(run), unit, run, f"the average of {', '.join(['{}'] * len(run))}")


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


def of_pair(one: Operand, other: Operand) -> Iterator[tuple[str, float, str, str]]:
    a, b, unit = one.number, other.number, one.unit or other.unit
    if not a or not b:
        return
    if other.unit == "%" and one.unit != "%":
        yield "share", a * b / 100, one.unit, "{1} of {0}"
        yield "share", a * (1 + b / 100), one.unit, "{} plus {}"
        yield "share", a * (1 - b / 100), one.unit, "{} less {}"
        return
    if units_agree(one.unit, other.unit) and (
        one.unit == other.unit or (one.is_stated and other.is_stated and min(a, b) > 12)
    ):
        yield "sum", a + b, unit, "{} + {}"
        yield "difference", a - b, unit, "{} − {}"
        yield "average", (a + b) / 2, unit, "the average of {} and {}"
        yield "share", a / b * 100, "%", "{} as a share of {}"
        yield "share", abs(a - b) / b * 100, "%", "the change from {1} to {0}"
        yield "share", (a - b) / b * 100, "%", "the change from {1} to {0}"
        yield "ratio", a / b, "", "{} ÷ {}"
    if (
        b != 1
        and a != 1
        and not (other.unit and measure_of(one.unit) != "money")
        and measure_of(other.unit) in ("", "time", "mass", "length", "volume")
        and one.unit != "%"
    ):
        # An amount of money times a rate is in another currency.
        unit = one.unit if b == int(b) or not one.unit else ""
        yield "product", a * b, unit, "{} × {}"
        yield "ratio", a / b, unit, "{} ÷ {}"
