from datetime import date, datetime
from decimal import Decimal

import pytest

from tests.review.check.conversations import check, mistakes, step, turn

HEADINGS = ("ProductName", "UnitsSold", "Revenue", "LastSale")
ROWS = [
    ("Oak Desk", 91, Decimal("4120.50"), date(2026, 3, 4)),
    ("Chair, Model 2", 74, Decimal("2210.00"), date(2026, 2, 11)),
    ("Chair, Model 5", 66, Decimal("1980.25"), date(2026, 1, 19)),
    ("Lamp (Brass)", 52, Decimal("870.10"), date(2026, 3, 9)),
    ("Shelf Kit: The Tall One For Small Rooms [Pack 3]", 48, Decimal("1500.75"), date(2025, 12, 2)),
    ("Other Products", 31, Decimal("410.00"), date(2026, 2, 1)),
    ("Cork Board", 27, Decimal("300.40"), date(2026, 1, 5)),
    ("Pen Tray", 19, Decimal("95.00"), date(2026, 1, 7)),
]
NAMED = [dict(zip(HEADINGS, row, strict=True)) for row in ROWS]
RESULTS = {
    "table": "\n".join(" | ".join(map(str, row)) for row in [HEADINGS, *ROWS]),
    "tuples": repr(ROWS),
    "a tuple a line": "\n".join(map(repr, ROWS)),
    "times": repr([(*row[:3], datetime(*row[3].timetuple()[:3], 9, 30)) for row in ROWS]),
    "dictionaries": repr(NAMED),
    "named tuples": "[Row(" + "), Row(".join(", ".join(f"{k}={v!r}" for k, v in row.items()) for row in NAMED) + ")]",
}
SCHEMA = step("get_schema", "Table: Product\n  - ProductId (INTEGER)\n\nTable: Sale\n  - SaleId (INTEGER)")
RANKING = "\n".join(f"{place}. **{name}** - {units} units" for place, (name, units, *_) in enumerate(ROWS[:5], 1))
ANSWERS = [
    f"Here are the top products:\n\n{RANKING}\n\nThe most popular products are at the top.",
    "Oak Desk sold the most units, 91, for $4,120.50. Its last sale was on March 4, 2026.",
    "Chair, Model 5 brought in 1,980.25 and last sold on 2026-01-19.",
    "Chair, Model 5 sold «74» units.",
    "Oak Desk brought in «2,210.00».",
    "Lamp (Brass) last sold on «March 12, 2026».",
]


@pytest.mark.parametrize("name", RESULTS)
@pytest.mark.parametrize("before", [[], [SCHEMA]])
def test_rows_are_read_however_they_were_printed(name, before):
    messages = turn("How did we sell?", *before, step("run_sql", RESULTS[name]))
    assert [mistakes(messages, each) for each in ANSWERS] == [[]] * len(ANSWERS)


def test_a_call_whose_result_the_file_lacks_has_neither_failed_nor_worked():
    question, call, _ = turn("Cancel order 7", step("cancel_order", "", order=7))
    assert check([question, call], "It came to 41.50.").lines == []
    [line] = check([question, call], "I have cancelled order 7.").lines
    assert "has no result in the file" in line
