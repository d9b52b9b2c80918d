import pytest

from tests.sheet_reading import asking
from toolglass.models.builtin.sheet_corrections import corrected
from toolglass.models.builtin.sheet_cues import form_for
from toolglass.models.builtin.sheet_question import SheetQuestion
from toolglass.models.builtin.sheet_sql import Dialect
from toolglass.sheets.mentions import find_mentions
from toolglass.sheets.view import SheetView
from toolglass.sheets.visible import visible_sheet

CREWS, KINDS = ["Ash", "Elm"], ["Bench", "Rockeries", "2 tier beds"]
ROWS = (
    f"J{n},2031-0{n % 3 + 1}-{n + 13},{CREWS[n % 2]},{KINDS[n % 3]},{n * 7},{n + 20},{n},{n * 15}" for n in range(12)
)
[JOBS] = asking.tables("|".join(["Job,Day,Crew,Kind,Amount,Unit cost,Rating,Minutes", *ROWS]))


def asked(question):
    return SheetQuestion(question, JOBS, find_mentions(JOBS, SheetView(visible_sheet(JOBS)).rows(), question))


def meant_by(question, written, rows=6):
    return corrected(written, asked(question), lambda _given: rows)


def query(calculate, column=None, **more):
    return {"calculate": calculate, **({"column": column} if column else {}), **more}


def where(column, *values, test="="):
    return {"filters": [{"column": column, "test": test, "value": value} for value in values]}


def between(*days):
    return {"filters": [{"column": "Day", "test": (">=", "<=")[at % 2], "value": day} for at, day in enumerate(days)]}


LOWEST, ASH, BOTH = {"order": "lowest first"}, where("Crew", "Ash"), where("Crew", "Ash", "Elm")
SPRING = between("2031-03-01", "2031-06-30")


@pytest.mark.parametrize(
    ("question", "written", "meant"),
    [
        ("Which crew earned the most?", query("maximum", "Amount"), query("sum", "Amount", group_by="Crew")),
        (
            "What crew had the lowest amount?",
            query("minimum", "Amount", group_by="Crew"),
            query("sum", "Amount", group_by="Crew", **LOWEST),
        ),
        (
            "Our worst quarter for Ash?",
            query("minimum", "Amount", **ASH),
            query("sum", "Amount", group_by="Day (quarter)", **ASH, **LOWEST),
        ),
        ("Which crew has the largest total?", query("maximum", "Amount"), query("sum", "Amount", group_by="Crew")),
        ("Which crew did the fewest jobs?", query("last_row", "Crew"), query("count_rows", group_by="Crew", **LOWEST)),
        ("How many jobs are there?", query("count_rows", **where("Job", "JOBS")), query("count_rows")),
        ("The top amount?", query("maximum", "Amount", **where("Amount", "1")), query("maximum", "Amount")),
        ("How much did Ash earn?", query("look_up", "Amount", **ASH), query("sum", "Amount", **ASH)),
        ("What was the last one?", query("last_row", "Amount"), query("last_row", "Job")),
        ("When did Ash last work?", query("look_up", "Day", **ASH), query("maximum", "Day", **ASH)),
        ("Add up Ash's minutes", query("look_up", "Minutes", **ASH), query("sum", "Minutes", **ASH)),
        ("Ash vs Elm?", query("sum", "Amount", **BOTH), query("sum", "Amount", group_by="Crew", **BOTH)),
        ("Did Ash do more or Elm?", query("count_rows", **BOTH), query("count_rows", group_by="Crew", **BOTH)),
        ("How many more jobs had Ash than Elm?", query("compare", "Amount", **BOTH), query("compare", **BOTH)),
        ("Jobs in the second quarter", query("count_rows", **SPRING), query("count_rows", **where("Day", "Q2 2031"))),
        ("Jobs in Q2 of 2030", query("count_rows", **SPRING), query("count_rows", **where("Day", "Q2 2030"))),
        ("Did Ash or Elm do more?", query("count_rows", **ASH), query("count_rows", group_by="Crew", **BOTH)),
        ("How many minutes did Ash work?", query("look_up", "Minutes", **ASH), query("sum", "Minutes", **ASH)),
        ("In the last quarter of 2031", query("count_rows", **SPRING), query("count_rows", **where("Day", "Q4 2031"))),
        ("Jobs for Ash", query("count_rows", **where("Crew", "Ash", "Ash")), query("count_rows", **ASH)),
        ("Our takings", query("sum", "Amount", **where("Amount", "takings", test=">")), query("sum", "Amount")),
        (
            "Jobs over 1.5 hours",
            query("count_rows", **where("Minutes", "1.5", test=">")),
            query("count_rows", **where("Minutes", "90", test=">")),
        ),
        (
            "Jobs, not counting a rockery",
            query("count_rows", **where("Kind", "Bench")),
            query("count_rows", **where("Kind", "Rockeries", test="!=")),
        ),
    ],
)
def test_a_query_is_corrected_to_what_its_question_means(question, written, meant):
    assert meant_by(question, written) == [meant]


@pytest.mark.parametrize(
    ("question", "written"),
    [
        ("Which crew did the biggest job?", query("maximum", "Amount")),
        ("Which crew had the highest single amount?", query("maximum", "Amount")),
        ("Which crew got the highest rating?", query("maximum", "Rating")),
        ("Which crew has the highest unit cost?", query("maximum", "Unit cost")),
        ("Which job earned the most?", query("maximum", "Amount")),
        ("Which crew worked most recently?", query("last_row", "Crew")),
        ("Which crew earns the most on average?", query("average", "Amount", group_by="Crew")),
        ("What are Ash's amounts?", query("look_up", "Amount", **ASH)),
        ("How much did Ash charge for a unit?", query("look_up", "Unit cost", **ASH)),
        ("When did Ash work last month?", query("look_up", "Day", **ASH)),
        ("How many jobs over more than a day had Ash or Elm?", query("count_rows", **BOTH)),
        ("How many more minutes had Ash than Elm?", query("compare", "Minutes", **BOTH)),
        ("How much more did Ash earn than Elm?", query("compare", "Amount", **BOTH)),
        ("Jobs last quarter", query("count_rows", **SPRING)),
        ("Jobs by Ash or Elm of an hour or more", query("count_rows", **BOTH)),
        ("Jobs from Q1 to Q2", query("count_rows", **SPRING)),
        ("Jobs since the first quarter", query("count_rows", **SPRING)),
        ("Jobs over 30 minutes", query("count_rows", **where("Minutes", "30", test=">"))),
    ],
)
def test_a_query_that_fits_its_question_is_kept(question, written):
    assert meant_by(question, written) == [written]


def test_one_row_is_looked_up_and_not_added_up():
    written = query("look_up", "Amount", **where("Job", "J3"))
    assert meant_by("How much did J3 earn?", written, rows=1) == [written]


def test_two_periods_are_asked_one_at_a_time():
    days = "2031-01-01", "2031-01-31", "2031-02-01", "2031-03-31"
    assert meant_by("January or the rest?", query("count_rows", **between(*days))) == [
        query("count_rows", **between(*days[:2])),
        query("count_rows", **between(*days[2:])),
    ]


def test_a_ratio_of_two_columns_is_asked_as_their_two_sums():
    assert (form_for(asked("Divide the amount by the minutes")), form_for(asked("What share is Ash's?"))) == (
        "RATIO",
        None,
    )
    assert Dialect(JOBS).calls_for('SELECT SUM(amount) / SUM(minutes) WHERE crew = "Ash"', str) == [
        query("sum", "Amount", **ASH),
        query("sum", "Minutes", **ASH),
    ]


@pytest.mark.parametrize(
    ("question", "cells"),
    [
        ("The last rockery", ["Rockeries"]),
        ("Our two-tier beds", ["2 tier beds"]),
        ("Two benches", ["Bench"]),
        ("The two crews", []),
    ],
)
def test_a_cell_is_found_in_the_singular_and_with_its_number_in_words(question, cells):
    assert [each.value for each in asked(question).mentions if each.is_whole] == cells
