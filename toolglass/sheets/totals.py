"""Telling a sheet's totals and notes from its data."""

import re
from dataclasses import dataclass
from decimal import Decimal
from itertools import permutations

WORD = (
    r"(?:(?:grand|sub)[ -]?)?(?:totals?|totale|totaal|sum|summe|zwischensumme|gesamt(?:summe)?|average|итого|合计|合計)"
)
MEASURE = r"amounts?|budget|costs?|due|expenses|income|paid|revenue|sales|spend|spent|value"
ALL = re.compile(r"(all|overall|combined|year to date|ytd|full year)\b", re.IGNORECASE)
BALANCE = re.compile(r"(net|gross|operating|profit|loss|balance|surplus|deficit|difference)\b", re.IGNORECASE)
IS_TOTAL = re.compile(rf"\W*{WORD}\W*", re.IGNORECASE)
HAS_TOTAL = re.compile(rf"\b{WORD}\b", re.IGNORECASE)
# “Total spent” and “Total: 3” are not names, as “Total Care” may be.
NAMES_A_TOTAL = re.compile(rf"{WORD}(\s*:.*| ({MEASURE})\W*)|(?-i:Total [a-z].*)", re.IGNORECASE)
ROUNDING = Decimal("0.011")
LARGEST_GROUP = 200

Numbers = list[Decimal | None]


@dataclass(frozen=True)
class SheetRow:
    words: list[str]
    """Its cells that are neither numbers nor dates."""
    numbers: Numbers
    labels: int
    """How many of the text and date columns that are usually filled it fills."""
    has_date: bool


def not_data(rows: list[SheetRow], usual_labels: int) -> set[int]:
    """Return the positions of the rows that are totals or notes."""
    left_out = _named(rows, usual_labels)
    kept = {place: row.numbers for place, row in enumerate(rows) if place not in left_out}
    stated = [rows[place].numbers for place in left_out]
    if usual_labels != 1 or any(_equal(each, _sums(list(kept.values()))) for each in stated[-20:]):
        return left_out
    for places in (list(kept), list(kept)[::-1]):
        if (subtotals := _closing_rows(places, kept)) and len(subtotals) > 1:
            sums = _sums([kept[place] for place in subtotals])
            # Sums can agree by chance, as in 1, 1, 2, 1, 2, 3, so the sheet must bear them out.
            is_unlikely = len(kept) >= 7 and max(map(abs, sums)) >= 50
            if is_unlikely or any(_equal(each, sums) for each in stated):
                return left_out | set(subtotals)
    return left_out


def disagreements(rows: list[SheetRow], left_out: set[int]) -> dict[int, tuple[Decimal, Decimal]]:
    """Return the stated total and the real sum of each number column where they differ by more than rounding."""
    stated = [rows[place] for place in left_out if any(map(HAS_TOTAL.search, rows[place].words))]
    if len(stated) != 1 or "average" in " ".join(stated[0].words).casefold():
        return {}
    sums = _sums([row.numbers for place, row in enumerate(rows) if place not in left_out])
    pairs = enumerate(zip(stated[0].numbers, sums, strict=False))
    return {column: (total, added) for column, (total, added) in pairs if total and abs(total - added) >= 1}


def _named(rows: list[SheetRow], usual_labels: int) -> set[int]:
    """Find the rows that are labelled as totals, and the notes.

    The word alone is not enough: a customer may be called Total Care.
    """
    width = len(rows[0].numbers) if rows else 0
    left_out: set[int] = set()
    totals: list[Numbers] = []
    overall, section, in_section = [Decimal(0)] * width, [Decimal(0)] * width, 0
    for place, row in enumerate(rows):
        label = next((word for word in row.words if HAS_TOTAL.search(word)), None)
        is_sparse = row.labels < usual_labels
        is_bare, is_total = is_sparse or usual_labels == 1, False
        if label or (usual_labels and not row.labels) or any(map(ALL.match, row.words)):
            is_exact = any(IS_TOTAL.fullmatch(word) for word in row.words)
            adds_up = _equal(row.numbers, overall) or (_equal(row.numbers, section) and (is_sparse or in_section > 1))
            if label:
                is_total = adds_up and (is_bare or is_exact)
                is_total |= is_exact and (is_sparse or place in (0, len(rows) - 1))
                is_total |= is_sparse and len(row.words) == 1 and not row.has_date and usual_labels > 2
                is_total |= is_bare and bool(NAMES_A_TOTAL.fullmatch(label))
            else:
                is_total = adds_up and place > 1 and is_bare
        elif not in_section and any(map(BALANCE.match, row.words)):
            pairs = (zip(*pair, strict=True) for pair in permutations(totals[-4:], 2))
            is_total = any(_equal(row.numbers, [(a or Decimal(0)) - (b or 0) for a, b in each]) for each in pairs)
        is_empty = not row.has_date and all(number is None for number in row.numbers)
        is_note = width and is_empty and ((len(row.words) == 1 and usual_labels > 1) or not row.labels)
        if is_total or is_note:
            left_out.add(place)
            if is_total:
                totals.append(row.numbers)
            section, in_section = [Decimal(0)] * width, 0
            continue
        in_section += 1
        for column, number in enumerate(row.numbers):
            if number:
                overall[column] += number
                section[column] += number
    return left_out


def _closing_rows(places: list[int], numbers: dict[int, Numbers]) -> list[int] | None:
    """Return the positions of the subtotals, if all rows fall into groups that each end in their own sum."""
    closings: dict[int, list[int]] = {0: []}
    for start in range(len(places)):
        if start not in closings:
            continue
        sums = _sums([numbers[places[start]]])
        for end, place in enumerate(places[start + 1 : start + LARGEST_GROUP], start + 2):
            pairs = zip(row := numbers[place], sums, strict=True)
            if end - start > 2 and any(row) and all(abs((own or 0) - added) < ROUNDING for own, added in pairs):
                closings.setdefault(end, [*closings[start], place])
            sums = _sums([list(sums), row])
    return closings.get(len(places))


def _sums(rows: list[Numbers]) -> list[Decimal]:
    return [sum(filter(None, column), Decimal(0)) for column in zip(*rows, strict=True)]


def _equal(numbers: Numbers, sums: list[Decimal]) -> bool:
    return any(number and abs(number - total) < ROUNDING for number, total in zip(numbers, sums, strict=False))
