"""Telling a sheet's totals and notes from its data."""

import re
from dataclasses import dataclass
from decimal import Decimal

WORD = (
    r"(?:(?:grand|sub)[ -]?)?(?:totals?|totale|totaal|sum|summe|zwischensumme|gesamt(?:summe)?|average|итого|合计|合計)"
)
ALL = re.compile(r"(all|overall|combined)\b", re.IGNORECASE)
IS_TOTAL = re.compile(rf"\W*{WORD}\W*", re.IGNORECASE)
HAS_TOTAL = re.compile(rf"\b{WORD}\b", re.IGNORECASE)
ROUNDING = Decimal("0.011")


@dataclass(frozen=True)
class Row:
    words: list[str]
    """Its cells that are neither numbers nor dates."""
    numbers: list[Decimal | None]
    labels: int
    """How many of the text and date columns that are usually filled it fills."""
    has_date: bool


def not_data(rows: list[Row], usual_labels: int) -> set[int]:
    """The places of the rows to leave out. The word is not enough: a customer may be called Total Care."""
    width = len(rows[0].numbers) if rows else 0
    left_out: set[int] = set()
    overall, section, in_section = [Decimal(0)] * width, [Decimal(0)] * width, 0
    for place, row in enumerate(rows):
        label = next((word for word in row.words if HAS_TOTAL.search(word)), None)
        is_sparse = row.labels < usual_labels
        is_total = False
        if label or (usual_labels and not row.labels) or any(map(ALL.match, row.words)):
            is_exact = any(IS_TOTAL.fullmatch(word) for word in row.words)
            adds_up = _equal(row.numbers, overall) or (_equal(row.numbers, section) and (is_sparse or in_section > 1))
            if label:
                is_total = adds_up and (is_sparse or usual_labels == 1 or is_exact)
                is_total |= is_exact and (is_sparse or place in (0, len(rows) - 1))
                is_total |= is_sparse and len(row.words) == 1 and not row.has_date and usual_labels > 2
            else:
                is_total = adds_up and place > 1 and (is_sparse or usual_labels == 1)
        is_empty = not row.has_date and all(number is None for number in row.numbers)
        is_note = width and is_empty and ((len(row.words) == 1 and usual_labels > 1) or not row.labels)
        if is_total or is_note:
            left_out.add(place)
            section, in_section = [Decimal(0)] * width, 0
            continue
        in_section += 1
        for column, number in enumerate(row.numbers):
            if number:
                overall[column] += number
                section[column] += number
    return left_out


def _equal(numbers: list[Decimal | None], sums: list[Decimal]) -> bool:
    return any(number and abs(number - total) < ROUNDING for number, total in zip(numbers, sums, strict=True))
