import pytest

from tests.sheet_reading import asking
from toolglass.models.builtin.sheet_corrections import corrected
from toolglass.models.builtin.sheet_cues import with_short_quarters

ROWS = (
    f"J{day},2031-0{day % 3 + 1}-{day + 13},{['Ash', 'Elm'][day % 2]},{day * 7},{day + 20},{day}" for day in range(12)
)
[JOBS] = asking.tables("|".join(["Job,Day,Crew,Amount,Unit cost,Rating", *ROWS]))


def query(calculate, column=None, **more):
    return {"calculate": calculate, **({"column": column} if column else {}), **more}


def where(column, value):
    return {"filters": [{"column": column, "test": "=", "value": value}]}


LOWEST, ASH = {"order": "lowest first"}, where("Crew", "Ash")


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
    ],
)
def test_a_query_is_corrected_to_what_its_question_means(question, written, meant):
    assert corrected(written, question, JOBS, lambda _given: 6) == meant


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
    ],
)
def test_a_query_that_fits_its_question_is_kept(question, written):
    assert corrected(written, question, JOBS, lambda _given: 6) == written


def test_one_row_is_looked_up_and_not_added_up():
    written = query("look_up", "Amount", **where("Job", "J3"))
    assert corrected(written, "How much did J3 earn?", JOBS, lambda _given: 1) == written


def test_a_quarter_is_shortened_only_where_it_means_a_sheets_dates():
    [game] = asking.tables("Day,Quarter,Points|2031-01-14,1st,7|2031-01-14,2nd,3")
    assert with_short_quarters("Jobs in the Third quarter of 2031?", JOBS) == "Jobs in Q3 2031?"
    assert with_short_quarters("Points in the 2nd quarter?", game) == "Points in the 2nd quarter?"
