import pytest

from tests.tools.test_sheets import asking

# 1 March 2031 is a Saturday.
VISITS = """Vet,Day,Animal,Fee,Paid
Ash,2031-01-06,Cat,10,Yes
Elm,2031-01-11,Cat,20,No
Ash,2031-02-03,Dog,40,Yes
Ash,2031-03-01,Cat,80,Yes
Elm,2031-03-02,Dog,160,Yes
Elm,2031-03-05,Cat,320,
Ash,2031-09-06,Dog,640,No
Ash,,Dog,1280,No"""


@pytest.fixture
def query(engine, store):
    return asking(engine, store, VISITS)


def on(*values, test="="):
    return [("Day", test, value) for value in values]


@pytest.mark.parametrize(
    ("filters", "period", "total"),
    [
        (on("Monday"), None, "50"),
        (on("sat", "Sundays"), None, "900"),
        ([], "weekends", "900"),
        ([], "Monday to Friday", "370"),
        (on("weekend"), "March", "240"),
        (on("Saturday", "January", "March"), None, "100"),
        (on("January to February 2031"), None, "70"),
        ([], "from February 2031 to March", "600"),
        ([], "H2", "640"),
        (on("February"), "January to March", "40"),
    ],
)
def test_rows_are_chosen_by_day_of_the_week_and_by_a_range(query, filters, period, total):
    assert query("sum", "Fee", None, *filters, period=period)[1]["figure"] == total


@pytest.mark.parametrize(
    ("sides", "rows", "difference"),
    [
        (("January", "March"), [["March", "560"], ["January", "30"]], "530"),
        (("Q1 2031", "Q3 2031"), [["Q3 2031", "640"], ["Q1 2031", "630"]], "10"),
        (("weekdays", "weekends"), [["Weekends", "900"], ["Weekdays", "370"]], "530"),
        (("2031-01-06", "2031-03-01"), [["2031-03-01", "80"], ["2031-01-06", "10"]], "70"),
    ],
)
def test_periods_are_compared_as_wholes(query, sides, rows, difference):
    result, table = query("compare", "Fee", None, *on(*sides))
    assert table["rows"] == rows
    assert f"Difference: {difference}" in result.content.splitlines()


@pytest.mark.parametrize("sides", [("2031", "Q1 2031"), ("March", "Q1 2031"), ("Saturday", "weekends")])
def test_periods_that_overlap_are_not_compared(query, sides):
    assert "overlap" in query("compare", "Fee", None, *on(*sides))[0].content


@pytest.mark.parametrize(
    ("column", "filters", "period", "said"),
    [
        (None, [("Paid", "=", "Yes")], None, "50%\nThat is 4 of 8."),
        (None, [("Animal", "=", "Cat"), ("Paid", "=", "no")], None, "25%\nThat is 1 of 4."),
        (None, [("Paid", "=", "Yes")], "March", "66.67%\nThat is 2 of 3."),
        (None, [("Fee", ">", 15), ("Fee", "<", 100)], None, "37.50%\nThat is 3 of 8."),
        (None, [("Vet", "=", "Elm"), ("Fee", ">", 900)], None, "0%\nThat is 0 of 3."),
        ("Fee", [("Vet", "=", "Elm")], "January", "66.67%\nThat is 20 of 30."),
        (None, on("weekend"), "March", "66.67%\nThat is 2 of 3."),
    ],
)
def test_a_share_is_of_the_rows_that_the_other_filters_let_through(query, column, filters, period, said):
    result, table = query("share", column, None, *filters, period=period)
    assert f"{table['figure']}\n{table['notes'][0]}" == said
    assert all(line in result.content for line in said.splitlines())


def test_years_are_said_to_be_mixed_only_where_one_figure_covers_both(engine, store):
    query = asking(engine, store, "Day,Fee\n2030-12-05,1\n2031-01-06,2\n2031-02-06,4\n2032-02-06,8")
    assert query("compare", "Fee", None, *on("December", "January"))[1]["notes"] == []
    assert query("compare", "Fee", None, *on("January", "February"))[1]["notes"] == [
        "This covers 2031 and 2032 together."
    ]


def test_a_share_is_given_for_each_group_and_says_what_it_is_of(query):
    table = query("share", None, "Vet", ("Animal", "=", "Cat"), ("Paid", "=", "Yes"))[1]
    assert table["rows"] == [["Ash", "100%"], ["Elm", "0%"]]
    assert table["title"] == "Share of rows where Paid is Yes by Vet, among the rows where Animal is Cat"
    assert query("share")[0].status == "invalid"


def test_rows_with_an_empty_name_are_shown_but_are_not_the_highest(query):
    result, table = query("average", "Fee", "Paid", ("Animal", "=", "Cat"))
    assert table["rows"] == [["Yes", "45"], ["No", "20"], ["(empty)", "320"]]
    assert "Highest: Yes, with 45" in result.content
