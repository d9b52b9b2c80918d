"""Thirty model-labelled questions. Each answer is worked out here from the clean rows, without the tool."""

import re
from collections import defaultdict
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from statistics import mean

from tests import sheets


@dataclass
class Question:
    text: str
    answer: object
    """A number, or a ranking whose first name is the answer."""
    inputs: dict

    def is_answered_by(self, text):
        if isinstance(self.answer, list):
            places = {
                name: found.start()
                for name in self.answer
                if (found := re.search(rf"\b({name})s?\b", text, re.IGNORECASE))
            }
            return min(places, key=places.get, default=None) == self.answer[0]
        # Rounding to whole units is allowed only where that is a change of under 0.5%.
        numbers = [Decimal(each.replace(",", "")) for each in re.findall(r"\d[\d,]*(?:\.\d+)?", text)]
        return any(
            abs(each - Decimal(self.answer)) <= min(Decimal(self.answer) / 200, Decimal("0.5")) for each in numbers
        )


def inputs(calculate, column=None, group_by=None, *filters, **more):
    tests = [dict(zip(("column", "test", "value"), each, strict=True)) for each in filters]
    return {"filters": tests, "group_by": group_by, "calculate": calculate, "column": column, **more}


def ranking(rows, key, column=None, combine=sum, lowest=False):
    groups = defaultdict(list)
    for row in rows:
        groups[key(row) if callable(key) else row[key]].append(row[column] if column else 1)
    return sorted(groups, key=lambda name: combine(groups[name]), reverse=not lowest)


def where(rows, **wanted):
    return [row for row in rows if all(row[name] == value for name, value in wanted.items())]


def of(rows, column):
    return [row[column] for row in rows if row[column] is not None]


def month_of(column):
    return lambda row: f"{row[column]:%B}|{row[column]:%Y-%m}"


LOWEST = {"order": "lowest first"}


def about_sales(rows):
    def in_months(*months):
        return [row for row in rows if row["Date"].month in months]

    mid_may = [row for row in rows if date(2026, 5, 10) <= row["Date"] <= date(2026, 5, 20)]
    return [
        ("What was our total revenue?", sum(of(rows, "Revenue")), inputs("sum", "Revenue")),
        (
            "Which product brought in the most money?",
            ranking(rows, "Product", "Revenue"),
            inputs("sum", "Revenue", "Product"),
        ),
        (
            "How many lamps did we sell?",
            sum(of(where(rows, Product="Lamp"), "Units")),
            inputs("sum", "Units", None, ("Product", "=", "lamp")),
        ),
        (
            "Which region had the lowest revenue in February?",
            ranking(in_months(2), "Region", "Revenue", lowest=True),
            inputs("sum", "Revenue", "Region", ("Date", "=", "February"), **LOWEST),
        ),
        (
            "How much revenue did the East make online?",
            sum(of(where(rows, Region="East", Channel="Online"), "Revenue")),
            inputs("sum", "Revenue", None, ("Region", "=", "East"), ("Channel", "=", "Online")),
        ),
        (
            "What was our best month for revenue?",
            ranking(rows, month_of("Date"), "Revenue"),
            inputs("sum", "Revenue", "Date (month)"),
        ),
        ("What is the biggest single sale?", max(of(rows, "Revenue")), inputs("maximum", "Revenue")),
        (
            "What was the revenue in the second quarter?",
            sum(of(in_months(4, 5, 6), "Revenue")),
            inputs("sum", "Revenue", None, ("Date", "=", "Q2")),
        ),
        (
            "How many sales were of more than 15 units?",
            sum(row["Units"] > 15 for row in rows),
            inputs("count_rows", None, None, ("Units", ">", "15")),
        ),
        (
            "How many units went out from 10 May to 20 May 2026?",
            sum(of(mid_may, "Units")),
            inputs("sum", "Units", None, ("Date", ">=", "2026-05-10"), ("Date", "<=", "2026-05-20")),
        ),
    ]


def about_expenses(rows):
    this_year = [row for row in rows if row["Paid on"].year == 2026]
    travel, support = where(rows, Category="Travel"), where(rows, Department="Support")
    return [
        ("How much did we spend altogether?", sum(of(rows, "Amount")), inputs("sum", "Amount")),
        (
            "How much went on travel?",
            sum(of(travel, "Amount")),
            inputs("sum", "Amount", None, ("Category", "=", "Travel")),
        ),
        (
            "Which department spends the most?",
            ranking(rows, "Department", "Amount"),
            inputs("sum", "Amount", "Department"),
        ),
        (
            "What is Support's average expense?",
            mean(of(support, "Amount")),
            inputs("average", "Amount", None, ("Department", "=", "Support")),
        ),
        (
            "How much did we pay Total Office?",
            sum(of(where(rows, Supplier="Total Office"), "Amount")),
            inputs("sum", "Amount", None, ("Supplier", "=", "Total Office")),
        ),
        (
            "What did we spend in 2026?",
            sum(of(this_year, "Amount")),
            inputs("sum", "Amount", None, ("Paid on", "=", "2026")),
        ),
        ("What was the smallest expense?", min(of(rows, "Amount")), inputs("minimum", "Amount")),
        (
            "How many different suppliers do we use?",
            len(set(of(rows, "Supplier"))),
            inputs("count_different", "Supplier"),
        ),
        (
            "Which category does Support spend most on?",
            ranking(support, "Category", "Amount"),
            inputs("sum", "Amount", "Category", ("Department", "=", "Support")),
        ),
        (
            "How many expenses were 2,000 euros or more?",
            sum(row["Amount"] >= 2000 for row in rows),
            inputs("count_rows", None, None, ("Amount", ">=", "2,000")),
        ),
    ]


def about_tickets(rows):
    closed, hours = where(rows, Status="Closed"), "Hours to close"
    return [
        ("How many tickets are there?", len(rows), inputs("count_rows")),
        (
            "How many tickets have the status Escalated?",
            len(where(rows, Status="Escalated")),
            inputs("count_rows", None, None, ("Status", "=", "Escalated")),
        ),
        ("Which team gets the most tickets?", ranking(rows, "Team"), inputs("count_rows", None, "Team")),
        ("How long does it take to close a ticket on average?", mean(of(rows, hours)), inputs("average", hours)),
        (
            "Which team is the fastest to close tickets on average?",
            ranking(closed, "Team", hours, mean, lowest=True),
            inputs("average", hours, "Team", **LOWEST),
        ),
        (
            "How many high priority tickets does Billing have?",
            len(where(rows, Priority="High", Team="Billing")),
            inputs("count_rows", None, None, ("Priority", "=", "High"), ("Team", "=", "Billing")),
        ),
        (
            "How many tickets came in during July?",
            sum(row["Opened"].month == 7 for row in rows),
            inputs("count_rows", None, None, ("Opened", "=", "2026-07")),
        ),
        (
            "Which ticket took the longest to close?",
            ranking(closed, "Ticket", hours),
            inputs("show_rows", hours, limit=1),
        ),
        (
            "How many tickets aren't closed yet?",
            len(rows) - len(closed),
            inputs("count_rows", None, None, ("Status", "!=", "Closed")),
        ),
        (
            "In which month were the fewest tickets opened?",
            ranking(rows, month_of("Opened"), lowest=True),
            inputs("count_rows", None, "Opened (month)", **LOWEST),
        ),
    ]


def by_sheet():
    """Each file's name and bytes, with its questions."""
    for make, about in [
        (sheets.sales, about_sales),
        (sheets.expenses, about_expenses),
        (sheets.tickets, about_tickets),
    ]:
        rows, name, data = make()
        yield name, data, [Question(*each) for each in about(rows)]
