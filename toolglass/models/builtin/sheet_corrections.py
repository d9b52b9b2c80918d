"""Corrections to what the built-in model's sheet queries calculate, from a question's English wording."""

import re
from collections.abc import Callable

from toolglass.models.builtin.sheet_amounts import can_be_added, is_a_total, is_money, with_the_amount_meant
from toolglass.models.builtin.sheet_cues import BY_NUMBER, OF_ONE_ROW, group_asked_for
from toolglass.models.builtin.sheet_filters import on_dates, with_corrected_filters
from toolglass.models.builtin.sheet_periods import COMPARES, COMPARES_PERIODS
from toolglass.models.builtin.sheet_question import SheetQuestion
from toolglass.models.builtin.sheet_shares import as_a_share
from toolglass.sheets.column_uses import is_time, naming_column
from toolglass.sheets.dataset import Column
from toolglass.sheets.mentions import words_in
from toolglass.sheets.query import ROW_PICKS, Arguments

LOWEST = "(?<! at )(least|fewest|lowest|smallest|worst|quietest)"
SAYS_TO_ADD = "add up|added up|altogether|in all|in total|combined"
MAY_MEAN_A_SUM = "total|how (much|many)"
ASKS_FOR_A_LIST = "list|show|each|every|all|per|which|who|what (are|were)"
# More values than this are no use as an answer, unless they were asked for as a list.
FEW_ROWS = 4
QUANTITY = frozenset(words_in("units quantity qty count number pieces sold"))
ENDS = {"maximum": "last|latest|most recent|most recently", "minimum": "first|earliest"}


def corrected(given: Arguments, question: SheetQuestion, rows_for: Callable[[Arguments], int]) -> list[Arguments]:
    """Return the queries that the question means. `rows_for` counts the rows that a query matches."""
    query = with_corrected_filters(given, question)
    corrections = with_the_amount_meant, _ranking_groups, _comparing_choices, _counting_rows, _naming_the_row
    for correct in (*corrections, _from_the_right_end, as_a_share):
        query = correct(query, question)
    if query["calculate"] == "look_up" and (column := question.column_of(query)) and column.kind != "text":
        rows = rows_for(query)
        if rows > 1 and (calculation := _for_several_rows(column, rows, question)):
            query = (_without_column(query) if calculation == "count_rows" else query) | {"calculate": calculation}
    return _comparing_periods(query, question)


def _comparing_periods(given: Arguments, question: SheetQuestion) -> list[Arguments]:
    """Give each of the periods that are compared its own figure, where the model would add them together."""
    filters: list[Arguments] = given.get("filters", [])
    sides = [each for each in on_dates(filters, question) if each["test"] == "=" and each["value"]]
    if len(sides) != 2 or not question.has(COMPARES_PERIODS):
        return [given]
    query = {key: value for key, value in given.items() if key not in ("group_by", "order", "limit")}
    if given["calculate"] in ("sum", "count_rows", "compare"):
        return [query | {"calculate": "compare"}]
    return [query | {"filters": [each for each in filters if each is not other]} for other in reversed(sides)]


def _for_several_rows(column: Column, rows: int, question: SheetQuestion) -> str | None:
    """Return what a look-up should calculate, as it finds several rows. The model would answer from the first."""
    if column.kind == "date":
        return _end_asked_for(question)
    # In “how many benches”, a row is a bench, unless the column says how many it is for.
    names_the_rows = any(question.words_before(each).endswith(" how many ") for each in question.mentions)
    if names_the_rows and not (question.speaks_of(column) or QUANTITY.intersection(words_in(column.name))):
        return "count_rows"
    counts_it = f"how many ({'|'.join(words_in(column.name))}) (did|have|has|were)"
    is_told_to = question.has(f"{SAYS_TO_ADD}|{counts_it}") and not is_time(column)
    # “How much is a lamp?” asks for its price, however many were sold.
    is_a_price = "price" in words_in(column.name) and not question.has("total|value|worth")
    is_one_figure = (rows > FEW_ROWS or is_a_total(column)) and not question.has(ASKS_FOR_A_LIST)
    may_be_meant = is_one_figure or question.has(MAY_MEAN_A_SUM)
    return "sum" if is_told_to or (may_be_meant and can_be_added(column) and not is_a_price) else None


def _end_asked_for(question: SheetQuestion) -> str | None:
    """Return the calculation that gives the first or the last date, if a question asks for one."""
    ends = [calculation for calculation, words in ENDS.items() if question.has(words)]
    is_in_a_name = any(re.search("first|last", each.value, re.IGNORECASE) for each in question.mentions)
    return ends[0] if len(ends) == 1 and not is_in_a_name and not question.has("last (year|month|week)") else None


def _from_the_right_end(given: Arguments, question: SheetQuestion) -> Arguments:
    column = question.column_of(given)
    is_an_end = given["calculate"] in ENDS and column and column.kind == "date"
    return given | {"calculate": _end_asked_for(question) or given["calculate"]} if is_an_end else given


def _ranking_groups(given: Arguments, question: SheetQuestion) -> Arguments:
    """Rank groups in place of rows: “Which region had the highest revenue?” asks for sums, and not for one sale."""
    calculation, column = given["calculate"], question.column_of(given)
    if (group := group_asked_for(question)) is None or given.get("group_by", group) != group:
        return given
    is_lowest = question.has(LOWEST) or calculation == "minimum"
    ranking = {"group_by": group, **({"order": "lowest first"} if is_lowest else {})}
    is_summed = column and (is_a_total(column) or (can_be_added(column) and question.has(f"{BY_NUMBER}|best|worst")))
    if calculation in ("maximum", "minimum", "show_rows") and column and is_summed:
        one = OF_ONE_ROW.search(question.text)
        is_one_row = one and (question.has("single") or one[1] not in ("total", *words_in(column.name)))
        return given if is_one_row else given | {"calculate": "sum"} | ranking
    # Told to sort by names, the model has found no number to rank by.
    if calculation in ("first_row", "last_row") and question.has(BY_NUMBER):
        return _without_column(given) | {"calculate": "count_rows"} | ranking
    return given


def _comparing_choices(given: Arguments, question: SheetQuestion) -> Arguments:
    """Give each side of “North vs South” its own figure, where the model would add them together or ask about one."""
    if "group_by" in given or not question.has(COMPARES):
        return given
    # “Who paid more?” is about all of a customer's rows, and not the largest.
    ranked = question.column_of(given) if given["calculate"] in ENDS and question.has("more|less") else None
    if not (given["calculate"] in ("sum", "average", "count_rows") or (ranked and can_be_added(ranked))):
        return given
    grouped = given | {"calculate": "sum"} if ranked else given
    filters: list[Arguments] = given.get("filters", [])
    named = [(each.column.name, each.value) for each in question.mentions if each.is_whole]
    for column in (each for each in question.dataset.columns if each.kind != "date"):
        own = [each for each in filters if each["column"] == column.name]
        sides = [value for name, value in dict.fromkeys(named) if name == column.name]
        if {each["test"] for each in own} != {"="}:
            continue
        if len(own) > 1:
            return grouped | {"group_by": column.name}
        if len(sides) > 1:
            both = [own[0] | {"value": value} for value in sides]
            others = (each for each in filters if each not in own)
            return grouped | {"group_by": column.name, "filters": [*others, *both]}
    return given


def _counting_rows(given: Arguments, question: SheetQuestion) -> Arguments:
    """Compare numbers of rows for “how many more orders”, where the model would compare their money."""
    column = question.column_of(given)
    if given["calculate"] != "compare" or column is None or not question.has("how many (more|fewer|less)"):
        return given
    is_meant = question.speaks_of(column) or question.has("dollar|euro|pound|rupee")
    return _without_column(given) if is_money(column) and not is_meant else given


def _naming_the_row(given: Arguments, question: SheetQuestion) -> Arguments:
    """Look up a row's name in place of a number that the question doesn't speak of, as in “What was the last one?”."""
    column = question.column_of(given)
    if column is None or column.kind == "text" or given["calculate"] not in ROW_PICKS.keys() - {"look_up"}:
        return given
    is_meant = {*words_in(column.name), "when", "how", "year", "date"}.intersection(question.words)
    is_meant_instead = not is_meant and question.has("what|which|who")
    return given | {"column": naming_column(question.dataset).name} if is_meant_instead else given


def _without_column(given: Arguments) -> Arguments:
    return {key: value for key, value in given.items() if key != "column"}
