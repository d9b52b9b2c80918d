"""What the built-in model reads before it writes a query: examples for all sheets, then this sheet's columns."""

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage

from toolglass.models.builtin.sheet_periods import period_hints
from toolglass.models.builtin.sheet_question import SheetQuestion
from toolglass.models.builtin.sheet_sql import Dialect, quoted
from toolglass.models.builtin.tool_format import as_text
from toolglass.sheets.dataset import Column
from toolglass.sheets.mentions import Mention
from toolglass.text import shorten

TASK = """Write one SQL query, without FROM, that answers the question. Use WHERE only for what the question \
names. Rows are in order: FIRST and LAST give the first and last row, and NEXT and PREVIOUS the row after and before.

Table Races
year: 1990 to 2004
event: Harbour Run, City Ten
position: 1st, 4th
winner: Ana Ruiz, Tom Eke
country: Spain, Kenya
result: W, L
time: 1:02:10, 58:44
runners: 120 to 9000

Who won the Harbour Run in 1994? [event = "Harbour Run"; year = 1994]
SELECT winner WHERE event = "Harbour Run" AND year = 1994
how many times did kenya win? [country = "Kenya"]
SELECT COUNT(*) WHERE country = "Kenya"
which event came after city ten? [event = "City Ten"]
SELECT NEXT(event) WHERE event = "City Ten"
what is the last event listed?
SELECT LAST(event)
which race had the most runners?
SELECT event ORDER BY runners DESC LIMIT 1
which country has won the most?
SELECT country GROUP BY country ORDER BY COUNT(*) DESC LIMIT 1
how many runners were there in 2001? [year = 2001]
SELECT runners WHERE year = 2001
who was the winner before eke? [winner = "Tom Eke"]
SELECT PREVIOUS(winner) WHERE winner = "Tom Eke"
how many more runners did 1999 have than 1991? [year = 1999; year = 1991]
SELECT DIFFERENCE(runners) WHERE year IN (1999, 1991)
who was faster, ruiz or eke? [winner = "Ana Ruiz"; winner = "Tom Eke"]
SELECT winner WHERE winner IN ("Ana Ruiz", "Tom Eke") ORDER BY time ASC LIMIT 1
what is the total number of races?
SELECT COUNT(*)
when did spain first win? [country = "Spain"]
SELECT FIRST(year) WHERE country = "Spain"
who else is from the same country as ana ruiz? [winner = "Ana Ruiz"]
SELECT winner WHERE country = (SELECT country WHERE winner = "Ana Ruiz")
number of losses after 2000 with at least 500 runners
SELECT COUNT(*) WHERE result = "L" AND year > 2000 AND runners >= 500
which marathon had the best position? [event LIKE "%Marathon%"]
SELECT event WHERE event LIKE "%Marathon%" ORDER BY position ASC LIMIT 1

Table Sales
invoice: A-101, A-102
date: 2031-01-04 to 2031-11-30
region: North, South
item: Desk, Lamp
units: 1 to 40
amount: 15 to 900

What did we take in March?
SELECT SUM(amount) WHERE date = "March"
Which region sold the fewest units?
SELECT region GROUP BY region ORDER BY SUM(units) ASC LIMIT 1
How many lamps were sold outside the North? [item = "Lamp"; region = "North"]
SELECT SUM(units) WHERE item = "Lamp" AND region != "North"
Average amount per month in Q4
SELECT MONTH(date), AVG(amount) WHERE date = "Q4" GROUP BY MONTH(date)
How many different items sold between 4 and 9 May 2031?
SELECT COUNT(DISTINCT item) WHERE date BETWEEN "2031-05-04" AND "2031-05-09"
Show me invoice A-117 [invoice = "A-117"]
SELECT * WHERE invoice = "A-117"
"""
# The model keeps to the form of its own earlier replies far better than to examples in its instructions.
TURNS = {
    "Table League\nteam: Leeds, York\nground: Home, Away\nwon: number\nlost: number\ntotal: number\n\n"
    "which team has the most points?": "SELECT team ORDER BY total DESC LIMIT 1",
    'what is the total number of points that york got? [team = "York"]': 'SELECT total WHERE team = "York"',
    "how many teams had no wins?": "SELECT COUNT(*) WHERE won = 0",
    "who is at the top?": "SELECT FIRST(team)",
    'did leeds lose more or less than york? [team = "Leeds"; team = "York"]': (
        'SELECT DIFFERENCE(lost) WHERE team IN ("Leeds", "York")'
    ),
    'which away team lost the least? [ground = "Away"]': 'SELECT team WHERE ground = "Away" ORDER BY lost ASC LIMIT 1',
}
SHEET_OPENING: list[BaseMessage] = [
    SystemMessage(TASK),
    *(message for question, sql in TURNS.items() for message in (HumanMessage(question), AIMessage(sql))),
]
ALL_LISTED, LISTED_IN_ALL = 6, 40


def sheet_messages(title: str, dialect: Dialect, question: SheetQuestion | None = None) -> list[BaseMessage]:
    listed = min(max(LISTED_IN_ALL // len(dialect.columns), 1), ALL_LISTED)
    columns = "\n".join(f"{name}: {_samples(column, listed)}" for name, column in dialect.columns.items())
    asked = _with_hints(question, dialect) if question else ""
    return [*SHEET_OPENING, HumanMessage(as_text(f"Table {shorten(title, 60)}\n{columns}\n\n{asked}"))]


def _with_hints(question: SheetQuestion, dialect: Dialect) -> str:
    hints = [f"{dialect.name_of(each.column)} {_test(each)}" for each in question.mentions]
    hints += [f"{dialect.name_of(column)} {test} {quoted(value)}" for column, test, value in period_hints(question)]
    return f"{question.written} [{'; '.join(hints)}]" if hints else question.written


def _test(mention: Mention) -> str:
    if not mention.is_one_value:
        return f"LIKE {quoted(f'%{mention.value}%')}"
    return f"= {quoted(mention.value) if mention.column.kind == 'text' else mention.value}"


def _samples(column: Column, listed: int) -> str:
    # Shown the highest number, the model filters by it where it should sort.
    if column.kind != "text":
        return " to ".join(column.values) if column.kind == "date" else "number"
    values = column.values[: listed if column.distinct <= listed else min(listed, 2)]
    return ", ".join(shorten(value, 24) for value in values)
