import pytest

from tests.sheet_reading import asking
from toolglass.models.builtin.sheet_corrections import corrected
from toolglass.models.builtin.sheet_cues import form_for
from toolglass.models.builtin.sheet_periods import periods_named
from toolglass.models.builtin.sheet_question import SheetQuestion
from toolglass.models.builtin.sheet_sql import Dialect, Form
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
        ("Jobs in the second quarter", query("count_rows", **SPRING), query("count_rows", **where("Day", "Q2"))),
        ("Jobs in Q2 of 2030", query("count_rows", **SPRING), query("count_rows", **where("Day", "Q2 2030"))),
        ("Did Ash or Elm do more?", query("count_rows", **ASH), query("count_rows", group_by="Crew", **BOTH)),
        ("How many minutes did Ash work?", query("look_up", "Minutes", **ASH), query("sum", "Minutes", **ASH)),
        ("In the last quarter of 2031", query("count_rows", **SPRING), query("count_rows", **where("Day", "Q4 2031"))),
        ("Jobs that werent benches", query("count_rows"), query("count_rows", **where("Kind", "Bench", test="!="))),
        ("All jobs, including benches", query("count_rows", **where("Kind", "Bench")), query("count_rows")),
        ("How many jobs did we do?", query("count_rows", **SPRING), query("count_rows")),
        ("Our takings", query("sum", "Amount", **where("Rating", "", test="!=")), query("sum", "Amount")),
        ("Our takings", query("sum", "Amount", **where("Kind", *KINDS)), query("sum", "Amount")),
        (
            "Jobs with no unit cost",
            query("count_rows", **where("Unit cost", "0")),
            query("count_rows", **where("Unit cost", "")),
        ),
        (
            "Who did J3?",
            query("look_up", filters=[*where("Job", "J3")["filters"], *ASH["filters"]]),
            query("look_up", **where("Job", "J3")),
        ),
        ("When did Ash last work?", query("minimum", "Day", **ASH), query("maximum", "Day", **ASH)),
        ("What did Ash make?", query("look_up", "Amount", **ASH), query("sum", "Amount", **ASH)),
        ("Takings, bench or not", query("sum", "Amount", **where("Kind", "Bench")), query("sum", "Amount")),
        ("How many crews?", query("count_different", "Crew", **ASH), query("count_different", "Crew")),
        (
            "Who worked longer, Ash or Elm?",
            query("sum", "Minutes", **BOTH),
            query("sum", "Minutes", group_by="Crew", **BOTH),
        ),
        (
            "Did Ash or Elm earn more?",
            query("maximum", "Amount", **BOTH),
            query("sum", "Amount", group_by="Crew", **BOTH),
        ),
        ("How many benches did Ash do?", query("look_up", "Minutes", **ASH), query("count_rows", **ASH)),
        ("The takings", query("sum", "Amount", **where("Job", "Bench")), query("sum", "Amount")),
        (
            "Jobs with the rating left blank",
            query("count_rows", **where("Rating", "the rating left")),
            query("count_rows", **where("Rating", "")),
        ),
        (
            "What percentage were Ash's?",
            query("count_rows", filters=[*ASH["filters"], *where("Kind", "Bench")["filters"]]),
            query("share", **ASH),
        ),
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
        ("How many jobs fell on a holiday?", query("count_rows", **where("Day", "holiday", test="contains"))),
        ("How many jobs had a poor rating?", query("count_rows", **where("Rating", "poor"))),
        ("The takings of J99", query("sum", "Amount", **where("Job", "J99"))),
        ("The takings on a holiday", query("sum", "Amount", **where("Day", "holiday"))),
        ("The takings with a poor rating", query("sum", "Amount", **where("Rating", "poor"))),
        ("Why wasn't J3 paid?", query("look_up", **where("Job", "J3"))),
        ("How many have a rating?", query("count_rows", **where("Rating", "", test="!="))),
        ("How many seats did we make?", query("count_rows", **where("Kind", "Bench"))),
        ("Wie viele Aufträge im Frühling?", query("count_rows", **SPRING)),
        ("The jobs that came after J3", query("count_rows", **where("Day", "2031-01-16", test=">"))),
        ("How much is a bench?", query("look_up", "Unit cost", **where("Kind", "Bench"))),
        ("Jobs over 30 minutes", query("count_rows", **where("Minutes", "30", test=">"))),
    ],
)
def test_a_query_that_fits_its_question_is_kept(question, written):
    assert meant_by(question, written) == [written]


def test_one_row_is_looked_up_and_not_added_up():
    written = query("look_up", "Amount", **where("Job", "J3"))
    assert meant_by("How much did J3 earn?", written, rows=1) == [written]


def test_two_periods_that_the_model_worked_out_are_compared():
    days = "2031-01-01", "2031-01-31", "2031-02-01", "2031-03-31"
    assert meant_by("More in January or the rest of Q1?", query("count_rows", **between(*days))) == [
        query("compare", **where("Day", "2031-01-01 to 2031-01-31", "2031-02-01 to 2031-03-31"))
    ]


def test_the_averages_of_two_periods_are_asked_one_at_a_time():
    assert meant_by("Is the average higher on weekdays or weekends?", query("average", "Amount")) == [
        query("average", "Amount", **where("Day", days)) for days in ("Weekdays", "Weekends")
    ]


@pytest.mark.parametrize(
    ("question", "periods"),
    [
        ("Jobs on Mondays in feb", "= Mondays, = February"),
        ("Jobs from June to August 2031", "= June 2031 to August 2031"),
        ("Jobs between jan and march", "= January to March"),
        ("Jobs on a Sat or Sun", "= Saturdays, = Sundays"),
        ("Jobs in jan-mar", "= January to March"),
        ("The change from January to March", "= January, = March"),
        ("Jobs in May, for 2031", "= May 2031"),
        ("The second half of 2031", "= H2 2031"),
        ("Q1 2030 vs Q1 2031", "= Q1 2030, = Q1 2031"),
        ("Jobs since the first quarter", ">= Q1"),
        ("Jobs from March onwards", ">= March"),
        ("Jobs from March", "= March"),
        ("Jobs up to February", "<= February"),
        ("Jobs after January but before March", "> January, < March"),
        ("Jobs that weren't on a weekend", "!= Weekends"),
        ("Jobs not paid in March", "= March"),
        ("(Asked before: Jobs in March?) and in April?", "= April"),
        ("(Asked before: Jobs in March?) and for Ash?", "= March"),
        ("May I see the jobs?", ""),
        ("Which weekday is the busiest?", ""),
        ("Jobs on 3 March", None),
        ("Jobs on the 14th", None),
        ("The month after March", None),
        ("The jobs of last year", None),
        ("The jobs of over $2031", None),
        ("Jobs from November to February", None),
    ],
)
def test_a_questions_periods_are_read_or_left_to_the_model(question, periods):
    named = periods_named(asked(question), JOBS.columns[1])
    assert (None if named is None else ", ".join(map(" ".join, named))) == periods


@pytest.mark.parametrize(
    ("question", "form"),
    [
        ("avg minutes for Ash", Form("TOTAL SOURCE | GROUPS", "AVERAGE")),
        ("Which crew is slowest on average?", Form("RANKED_GROUPS", "AVERAGE", group="Crew")),
        ("Our best month for revenue", Form("RANKED_GROUPS", "SUM", ("Amount",), "Day (month)")),
        ("The most booked kind", Form("RANKED_GROUPS", "COUNT", (), "Kind")),
        ("Were minutes higher in January or March?", Form("TOTAL SOURCE", "SUM", ("Minutes",))),
        ("Which month had the biggest job?", Form("RANKING")),
        ("Name our priciest job", Form("RANKING")),
        ("Which type of crew does the most?", Form("RANKED_GROUPS", "SUM | COUNT | EXTREME", (), "Crew")),
        ("How many jobs were above average?", Form()),
        ("What share is Ash's?", Form("SHARE")),
        ("Divide the amount by the minutes", Form("RATIO")),
    ],
)
def test_a_questions_wording_narrows_what_the_model_may_write(question, form):
    assert form_for(asked(question)) == form


@pytest.mark.parametrize(
    ("question", "part"),
    [
        ("What share of Ash's jobs were benches?", "Kind"),
        ("What percentage of the benches did Ash make?", "Crew"),
        ("What is Ash's share of the benches?", "Crew"),
    ],
)
def test_a_share_is_of_what_the_question_names_as_the_whole(question, part):
    [meant] = meant_by(question, query("count_rows", filters=[*ASH["filters"], *where("Kind", "Bench")["filters"]]))
    assert (meant["calculate"], len(meant["filters"]), meant["filters"][-1]["column"]) == ("share", 2, part)


@pytest.mark.parametrize(
    ("question", "column"),
    [("The total value", "Charge (€)"), ("The total charge", "Charge (€)"), ("The total deposits", "Deposit (€)")],
)
def test_the_amount_that_is_added_up_is_the_one_that_was_asked_for(question, column):
    [hires] = asking.tables("Hire,Deposit (€),Charge (€)|H1,10,80|H2,20,95")
    assert corrected(query("sum", "Deposit (€)"), SheetQuestion(question, hires), len) == [query("sum", column)]


def test_a_ratio_of_two_columns_is_asked_as_their_two_sums():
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
