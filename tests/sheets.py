"""Three made-up sheets, each as clean rows and as the messy file that somebody might keep."""

import csv
import io
import random
from datetime import date, timedelta
from decimal import Decimal

from tests import samples


def _day(chance, first, days):
    return first + timedelta(chance.randrange(days))


def _csv(rows, separator=",", encoding="utf-8"):
    csv.writer(file := io.StringIO(), delimiter=separator).writerows(rows)
    return file.getvalue().encode(encoding)


def sales(count=240):
    """A title, dollars as text, odd letter case, a subtotal after each month, a grand total and a footnote."""
    chance, prices = random.Random(1), {"Desk": 240, "Chair": 85, "Lamp": 32, "Shelf": 120, "Rug": 64}
    rows = []
    for _ in range(count):
        product, units = chance.choice(list(prices)), chance.randint(1, 20)
        row = {"Date": _day(chance, date(2026, 1, 1), 181), "Region": chance.choice(["North", "South", "East", "West"])}
        row |= {"Product": product, "Channel": chance.choice(["Online", "Store"]), "Units": units}
        rows.append(row | {"Revenue": units * prices[product] - Decimal(chance.randrange(900)) / 100})
    rows.sort(key=lambda row: row["Date"])
    lines = [["Sales, first half of 2026"], [], list(rows[0])]
    for month in range(1, 7):
        part = [row for row in rows if row["Date"].month == month]
        for row in part:
            region = chance.choice([row["Region"]] * 8 + [row["Region"].lower(), f" {row['Region'].upper()}"])
            day = f"{row['Date']:%d/%m/%Y}"
            lines.append([day, region, row["Product"], row["Channel"], row["Units"], f"${row['Revenue']:,.2f}"])
        lines += [[f"{date(2026, month, 1):%B} total", "", "", "", "", f"${sum(r['Revenue'] for r in part):,.2f}"], []]
    lines.append(["", "TOTAL", "", "", sum(r["Units"] for r in rows), f"${sum(r['Revenue'] for r in rows):,.2f}"])
    return rows, "sales.csv", _csv([*lines, ["Figures are before tax"]], encoding="utf-8-sig")


def expenses():
    """Semicolons, decimal commas, Windows-1252, and a sum with no label."""
    chance = random.Random(2)
    rows = [
        {
            "Paid on": _day(chance, date(2025, 7, 1), 365),
            "Department": chance.choice(["Marketing", "Engineering", "Support", "Finance"]),
            "Category": chance.choice(["Travel", "Software", "Meals", "Training", "Hardware"]),
            "Supplier": chance.choice(["Café Nord", "Total Office", "Rail Direct", "Cloudworks", "Byte Depot"]),
            "Amount": Decimal(chance.randrange(900, 290_000)) / 100,
        }
        for _ in range(150)
    ]

    def euros(amount):
        return f"{amount:,.2f} €".translate(str.maketrans(",.", ".,"))

    lines = [[f"{row['Paid on']:%d.%m.%Y}", *list(row.values())[1:4], euros(row["Amount"])] for row in rows]
    total = ["", "", "", "", euros(sum(row["Amount"] for row in rows))]
    return rows, "expenses.csv", _csv([["Expense report"], list(rows[0]), *lines, total], ";", "cp1252")


def tickets():
    """A workbook with two title rows, codes, and hours that are missing for what is still open."""
    chance, rows = random.Random(3), []
    for number in range(180):
        status = chance.choice(["Closed", "Closed", "Open", "Escalated"])
        row = {"Ticket": f"T-{number + 1:04}", "Opened": _day(chance, date(2026, 4, 1), 183)}
        row |= {"Team": chance.choice(["Billing", "Delivery", "Accounts"]), "Status": status}
        row |= {"Priority": chance.choice(["Low", "Medium", "High"])}
        rows.append(row | {"Hours to close": chance.randint(1, 400) if status == "Closed" else None})
    lines = [
        ["n/a" if cell is None else str(cell) if isinstance(cell, date) else cell for cell in row.values()]
        for row in rows
    ]
    total = ["Total", "", "", "", "", sum(row["Hours to close"] or 0 for row in rows)]
    return (
        rows,
        "tickets.xlsx",
        samples.xlsx(Tickets=[["Help desk"], ["Exported", "2026-10-02"], list(rows[0]), *lines, total]),
    )
