"""Finding the facts that have a figure's number, and adding a claim for the figure."""

import re
from collections.abc import Iterable

from toolglass.review.check.answer import NOT_COVERED, Answer, Scope
from toolglass.review.check.data import MAX_NEAR
from toolglass.review.check.figures import Figure
from toolglass.review.check.records import Fact
from toolglass.review.check.result import Evidence, Standing
from toolglass.review.check.units import units_agree
from toolglass.review.check.words import stems

SAYS_NEGATIVE = re.compile(
    r"\b(?:minus|negative|below|loss|lost|down|f[ae]ll\w*|drop\w*|decl\w+|decreas\w+|less|lower|cheaper|owe\w*|debit"
    r"|deficit|refund\w*"
    r"|credit|discount|off|overdrawn|short|spent|paid|charge\w*|withdr\w+|payment|south|west|behind|differen\w+)\b"
    r"|°\s?[SW]\b",
    re.IGNORECASE,
)
SCALE = re.compile(r"(?:out of|/|\d (?:of|sur|von|de|sobre|su|van))\s*$")
SMALL_CHANGE = frozenset(stems("cents pence pennies paise minor"))
MAX_MATCHES = 300


def same_size_as(answer: Answer, figure: Figure, scope: Scope) -> list[Fact]:
    """Return the facts with a figure's digits, whatever their sign and unit. Those in scope come first."""
    value = figure.value
    readings = [each for each in (value.number, value.other_number) if each is not None]
    facts = [fact for number in readings for fact in answer.data.numbers_near(number, figure.tolerance)]
    facts += answer.data.other_readings.get(value.number, [])
    if value.key:
        facts = [each for each in facts if each.value.key == value.key]
    own = (
        [
            fact
            for column in scope.columns.values()
            for fact in column
            if abs(abs(fact.number) - abs(value.number)) <= figure.tolerance
        ]
        if scope.subjects and len(facts) >= MAX_NEAR
        else []
    )
    return sorted([*facts, *own], key=lambda fact: not scope.holds(fact.record))[:MAX_MATCHES]


def is_same(figure: Figure, fact: Fact) -> bool:
    said = figure.value
    is_signed_right = (
        (said.number < 0) == (fact.number < 0)
        or not said.number
        or (said.number > 0 and SAYS_NEGATIVE.search(figure.sentence.text))
    )
    return bool(is_signed_right) and units_agree(said.unit, fact.value.unit)


def add_claim(
    answer: Answer, figure: Figure, standing: Standing, reason: str, evidence: Iterable[Evidence] = ()
) -> None:
    answer.add(figure.value.start, figure.value.end, "number", standing, reason, evidence)


def leave(answer: Answer, figure: Figure, reason: str = NOT_COVERED) -> None:
    """Mark a figure as not checked, unless it is a word or the top of a scale, as in “out of 5”."""
    if not figure.value.is_word and not SCALE.search(figure.sentence.before(figure.value.start)):
        add_claim(answer, figure, "not_checked", reason)
