"""The calculations that can be made from some numbers: sums and averages of a column, and each way to combine two."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import combinations
from math import fsum
from typing import NamedTuple

from toolglass.review.check.data import Slot
from toolglass.review.check.records import Fact, Key, Table
from toolglass.review.check.result import Evidence
from toolglass.review.check.units import measure_of, units_agree, with_unit

PERIODS = {
    12: r"\b(?:year|annual|month)",
    7: r"\bweek",
    52: r"\ba week",
    2: r"\b(?:twice|double|half|return|both|pair|couple)\b",
}
MAX_OPERANDS, MAX_GROUPED = 14, 500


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
    def calculation(self) -> str:
        return self.how.format(*self.operands)

    @property
    def sentence(self) -> str:
        return f"Worked out: {self.calculation} is {with_unit(self.number, self.unit)}."

    @property
    def evidence(self) -> list[Evidence]:
        return [each.fact.evidence("operand") for each in self.operands[:MAX_OPERANDS] if each.fact]


def periods_in(text: str) -> list[Operand]:
    """Return the numbers that a text only implies, as “a year” implies 12."""
    return [Operand(number, "", None) for number, words in PERIODS.items() if re.search(words, text)]


def of_column(slot: Slot, facts: list[Fact]) -> Iterator[Working]:
    """Yield the sums and averages of a column, and of each group in it."""
    has_several_tables = len({fact.record.table for fact in facts}) > 1
    for group in _groups(facts):
        yield from _of_group(slot, group, is_whole=group is facts or has_several_tables)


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


def _of_group(slot: Slot, facts: list[Fact], is_whole: bool) -> Iterator[Working]:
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
    fields = {cell.field for cell in facts[0].record.cells if cell.only_value and not cell.name}
    for field in sorted(fields - {facts[0].cell.field}):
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


def of_stated(stated: list[Operand]) -> Iterator[Working]:
    """Add up the last few numbers of one unit that the answer has stated."""
    for unit in dict.fromkeys(each.unit for each in stated):
        alike = [each for each in stated if each.unit == unit]
        runs = [tuple(alike[start:]) for start in range(len(alike) - 1)]
        worked_out = tuple(each for each in alike if each.fact is None)
        for run in [*runs, *([worked_out] if len(worked_out) > 1 else []), *combinations(alike[-6:], 3)]:
            total = fsum(each.number for each in run)
            yield Working("sum", total, unit, run, " + ".join(["{}"] * len(run)))
            yield Working("average", total / len(run), unit, run, f"the average of {', '.join(['{}'] * len(run))}")


def of_pair(one: Operand, other: Operand) -> Iterator[tuple[str, float, str, str]]:
    """Yield each way to combine two numbers, as a `Working`'s kind, number, unit and wording."""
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
