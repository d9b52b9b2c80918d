"""A known table, laid out in random combinations of the ways that people use."""

import csv
import io
import random
from datetime import date
from decimal import Decimal
from itertools import pairwise

import openpyxl
import pytest

from tests.sheet_reading.asking import ask, tables
from toolglass.sheets.dataset import Layout

REGIONS = ["North", "South", "East", "West"]
# The last two are in no list of words.
TOTAL_WORDS = ["Total", "Summe", "合計", "Kokku", "Jami"]
BALANCE_WORDS = [("Opening balance", "Closing balance"), ("Nyitó egyenleg", "Záró egyenleg")]


def known_rows(chance):
    cents = chance.choice([1, 100])
    return [
        (
            region,
            date(2026, chance.choice([3, 4]), chance.choice([2, 2, 9, chance.randint(1, 28)])),
            f"Item {chance.randint(1, 9)}",
            Decimal(chance.randint(11, 9999)) / cents,
        )
        for region in REGIONS[: chance.randint(2, 4)]
        for _ in range(chance.randint(2, 6))
    ]


def laid_out(rows, chance):
    """Return the lines of a sheet."""
    word, subtotals = chance.choice(TOTAL_WORDS), chance.choice([None, "above", "below"])
    is_once, has_gaps, is_dated, is_labelled = (chance.random() < 0.4 for _ in range(4))
    lines = [["Sales report"], []] if chance.random() < 0.5 else []
    if chance.random() < 0.25:
        lines += [["Region", "Day", "Sold", None], [None, None, "Item", "Amount"]]
    else:
        lines.append(["Region", "Day", "Item", "Amount"])
    balances = None if subtotals else chance.choice([None, None, *BALANCE_WORDS])
    lines += [[None, date(2026, 3, 1), balances[0], Decimal(5120)]] if balances else []
    is_date_once, whole = chance.random() < 0.25, sum(row[3] for row in rows)
    for region in dict.fromkeys(row[0] for row in rows):
        group = [list(row) for row in rows if row[0] == region]
        total = [
            f"{region} {word}" if is_labelled or is_dated else None,
            group[-1][1] if is_dated else None,
            None,
            sum(row[3] for row in group),
        ]
        for above, row in list(pairwise(group))[::-1]:
            row[0] = None if is_once else row[0]
            row[1] = None if is_date_once and row[1] == above[1] else row[1]
        lines += {None: group, "above": [total, *group], "below": [*group, total]}[subtotals]
        lines += [[]] if has_gaps else []
    if balances:
        lines.append([None, date(2026, 4, 30), balances[1], whole + 5120])
    elif chance.random() < 0.6:
        lines.append([chance.choice([word, "All regions"]), None, None, whole])
    if chance.random() < 0.25:
        lines += [[], ["Staff"], ["Name", "Team", "Hours"], ["Ann", "x", 30], ["Bo", "y", 12]]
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
    assert right in readings(file, {})


def readings(file, change):
    """Yield the result, and then those that a person reaches by taking the other readings that are offered."""
    dataset = tables(*file, change)[0]
    _, table = ask(dataset, column=dataset.columns[3].name, group_by="Region", period="March 2026")
    yield sums(table)
    for doubt in table["doubts"]:
        yield from readings(file, Layout(**change).changed(doubt["change"]).model_dump())


def test_clean_sheets_get_no_notes():
    for seed in range(300):
        rows = known_rows(random.Random(seed))
        [dataset] = tables("|".join(",".join(map(str, row)) for row in [("Region", "Day", "Item", "Amount"), *rows]))
        assert (dataset.rows, dataset.doubts) == (len(rows), []), seed


def test_a_row_that_equals_a_sum_by_chance_is_counted_with_no_note():
    for seed in range(100):
        chance = random.Random(seed)
        rows = [[*row[:3], chance.randint(1, 30) * 5] for row in known_rows(chance)]
        at = chance.randrange(2, len(rows))
        rows[at][3] = sum(row[3] for row in rows[at - 2 : at])
        [dataset] = tables("|".join(",".join(map(str, row)) for row in [("Region", "Day", "Item", "Amount"), *rows]))
        assert (dataset.rows, dataset.doubts) == (len(rows), []), seed


def test_a_long_list_of_a_few_prices_has_no_totals():
    chance, lines = random.Random(0), ["Day,Text,Amount"]
    for at in range(600):
        lines.append(f"2026-03-{at // 30 + 1:02},Order {at},{chance.choice([2.5, 4.99, 5, 9.98, 14.97, 19.96])}")
        lines += [""] if at % 5 == 4 else []
    [dataset] = tables("|".join(lines))
    assert (dataset.rows, dataset.doubts) == (600, [])
