"""A known table, laid out in random combinations of the ways that people use."""

import csv
import io
import random
from datetime import date
from decimal import Decimal

import openpyxl
import pytest

from tests.sheet_reading.asking import ask, tables

REGIONS = ["North", "South", "East", "West"]
# The last two are in no list of words.
TOTAL_WORDS = ["Total", "Summe", "合計", "Kokku", "Jami"]


def known_rows(chance):
    cents = chance.choice([1, 100])
    return [
        (
            region,
            date(2026, chance.choice([3, 4]), chance.randint(1, 28)),
            f"Item {chance.randint(1, 9)}",
            Decimal(chance.randint(11, 9999)) / cents,
        )
        for region in REGIONS[: chance.randint(2, 4)]
        for _ in range(chance.randint(2, 6))
    ]


def laid_out(rows, chance):
    """Return the lines of a sheet, and the positions of those to hide."""
    word, subtotals = chance.choice(TOTAL_WORDS), chance.choice([None, "above", "below"])
    is_once, has_gaps, is_dated, is_labelled = (chance.random() < 0.4 for _ in range(4))
    lines = [["Sales report"], []] if chance.random() < 0.5 else []
    lines.append(["Region", "Day", "Item", "Amount"])
    for region in dict.fromkeys(row[0] for row in rows):
        group = [list(row) for row in rows if row[0] == region]
        total = [
            f"{region} {word}" if is_labelled or is_dated else None,
            group[-1][1] if is_dated else None,
            None,
            sum(row[3] for row in group),
        ]
        for row in group[1:] if is_once else ():
            row[0] = None
        lines += {None: group, "above": [total, *group], "below": [*group, total]}[subtotals]
        lines += [[]] if has_gaps else []
    if chance.random() < 0.6:
        lines.append([word, None, None, sum(row[3] for row in rows)])
    return lines + ([[], ["Source: the shop's till"]] if chance.random() < 0.3 else [])


def saved(lines, chance):
    if chance.random() < 0.3:
        workbook, file = openpyxl.Workbook(), io.BytesIO()
        for line in lines:
            workbook.active.append(line)
        workbook.active.row_dimensions[chance.randint(4, 6)].hidden = chance.random() < 0.3
        workbook.save(file)
        return file.getvalue(), "a.xlsx"
    days, marks = chance.choice(["%Y-%m-%d", "%d.%m.%Y", "%m/%d/%Y"]), chance.choice([",.", ".,"])

    def written(cell):
        if isinstance(cell, Decimal):
            return f"{cell:,.2f}".translate(str.maketrans(",.", marks))
        return cell.strftime(days) if isinstance(cell, date) else cell

    csv.writer(file := io.StringIO(), delimiter=chance.choice(",;\t")).writerows([map(written, line) for line in lines])
    return file.getvalue().encode(), "a.csv"


def sums(table):
    return {row[0]: Decimal(row[1].replace(",", "")) for row in table["rows"]}


@pytest.mark.parametrize("seed", range(60))
def test_every_sum_is_right_or_carries_a_doubt_that_puts_it_right(seed):
    rows = known_rows(chance := random.Random(seed))
    file = saved(laid_out(rows, chance), chance)
    right = {}
    for region, day, _, amount in rows:
        if day.month == 3:
            right[region] = right.get(region, 0) + amount
    [dataset] = tables(*file)
    _, table = ask(dataset, group_by="Region", period="March 2026")
    others = (tables(*file, doubt["change"])[0] for doubt in table["doubts"])
    assert sums(table) == right or any(
        sums(ask(each, group_by="Region", period="March 2026")[1]) == right for each in others
    )
    assert not dataset.columns[3].mismatches


def test_clean_sheets_get_no_notes():
    for seed in range(300):
        rows = known_rows(random.Random(seed))
        [dataset] = tables("|".join(",".join(map(str, row)) for row in [("Region", "Day", "Item", "Amount"), *rows]))
        assert (dataset.rows, dataset.doubts) == (len(rows), []), seed
