"""Corrections to what the built-in model's sheet queries calculate, from a question's English wording."""

import re
from collections.abc import Callable

from toolglass.models.builtin.sheet_filters import with_corrected_filters
from toolglass.models.builtin.sheet_question import SheetQuestion
from toolglass.sheets.column_uses import DATE_PARTS, is_time, main_date, naming_column
from toolglass.sheets.dataset import Column
from toolglass.sheets.mentions import words_in
from toolglass.sheets.query import ROW_PICKS, Arguments

ADDED_UP = frozenset(words_in("revenue sales amount units quantity total cost profit income spend hours paid"))
MONEY = frozenset(words_in("revenue amount cost profit income spend paid price fee"))
RATES = frozenset(("per", "each", "price", "rate", "average", "running", "cumulative"))
ROWS_OF_A_GROUP = 4
BEFORE_A_GROUP = "which|what|best|worst|top|busiest|quietest|slowest"
LOWEST = "(?<! at )(least|fewest|lowest|smallest|worst|quietest)"
COUNTS = "(?<! at )(most(?! recent)|fewest|least|busiest|quietest)"
# “The biggest sale” is one row, whereas “the biggest revenue” can be a group's.
OF_ONE_ROW = re.compile(r" (?:single|individual|(?:larg|bigg|small|long|short|cheap)est|most expensive) (\w+)")
SAYS_TO_ADD = "add up|added up|altogether|in all|in total|combined"
MAY_MEAN_A_SUM = r"total|how (much|many) (\w+ ){0,3}(did|have|has|were)"
COMPARATIVE = "(?<! or )(more|less|fewer|higher|lower|bigger|better)(?! than)"
COMPARES = f"vs|versu|compared?|{COMPARATIVE} .*or|or .+ {COMPARATIVE}"
ENDS = {"maximum": "last|latest|most recent|most recently", "minimum": "first|earliest"}


def corrected(given: Arguments, question: SheetQuestion, rows_for: Callable[[Arguments], int]) -> list[Arguments]:
    """Return the queries that the question means. `rows_for` counts the rows that a query matches."""
    queries = []
    for query in with_corrected_filters(given, question):
        for correct in (_ranking_groups, _comparing_choices, _counting_rows, _naming_the_row):
            query = correct(query, question)
        several = _for_several_rows(query, question)
        queries.append(query | {"calculate": several} if several and rows_for(query) > 1 else query)
    return queries


def _for_several_rows(given: Arguments, question: SheetQuestion) -> str | None:
    """Return what a look-up should calculate if it finds several rows. The model would answer from the first."""
    if given["calculate"] != "look_up" or (column := question.column_of(given)) is None:
        return None
    if column.kind == "date":
        ends = [calculation for calculation, words in ENDS.items() if question.has(words)]
        is_in_a_name = any(re.search("first|last", each.value, re.IGNORECASE) for each in question.mentions)
        return ends[0] if len(ends) == 1 and not is_in_a_name and not question.has("last (year|month|week)") else None
    counts_it = f"how many ({'|'.join(words_in(column.name))}) (did|have|has|were)"
    is_told_to = question.has(f"{SAYS_TO_ADD}|{counts_it}") and column.kind == "number" and not is_time(column)
    return "sum" if is_told_to or (question.has(MAY_MEAN_A_SUM) and _adds_up(column)) else None


def _ranking_groups(given: Arguments, question: SheetQuestion) -> Arguments:
    """Rank groups in place of rows: “Which region had the highest revenue?” asks for sums, and not for one sale."""
    calculation, column = given["calculate"], question.column_of(given)
    if (group := _group_asked_for(question)) is None or given.get("group_by", group) != group:
        return given
    is_lowest = question.has(LOWEST) or calculation == "minimum"
    ranking = {"group_by": group, **({"order": "lowest first"} if is_lowest else {})}
    if calculation in ("maximum", "minimum", "show_rows") and column and _adds_up(column):
        one = OF_ONE_ROW.search(question.text)
        is_one_row = one and (question.has("single") or one[1] not in ("total", *words_in(column.name)))
        return given if is_one_row else given | {"calculate": "sum"} | ranking
    # Told to sort by names, the model has found no number to rank by.
    if calculation in ("first_row", "last_row") and question.has(COUNTS):
        return _without_column(given) | {"calculate": "count_rows"} | ranking
    return given


def _group_asked_for(question: SheetQuestion) -> str | None:
    """Return the grouping that a question asks for one of, as in “which region” and “our best month”."""
    dataset = question.dataset
    repeated = (each for each in dataset.columns if each.distinct * ROWS_OF_A_GROUP <= dataset.rows)
    groups = {" ".join(words_in(each.name)): each.name for each in repeated if each.kind == "text"}
    if dated := main_date(dataset):
        groups |= {part: f"{dated.name} ({part})" for part in DATE_PARTS if part not in question.headings}
    return next((group for words, group in groups.items() if question.has(f"({BEFORE_A_GROUP}) {words}")), None)


def _comparing_choices(given: Arguments, question: SheetQuestion) -> Arguments:
    """Give each side of “North vs South” its own figure, where the model would add them together or ask about one."""
    if given["calculate"] not in ("sum", "average", "count_rows") or "group_by" in given or not question.has(COMPARES):
        return given
    filters: list[Arguments] = given.get("filters", [])
    named = [(each.column.name, each.value) for each in question.mentions if each.is_whole]
    for column in (each for each in question.dataset.columns if each.kind != "date"):
        own = [each for each in filters if each["column"] == column.name]
        sides = [value for name, value in dict.fromkeys(named) if name == column.name]
        if {each["test"] for each in own} != {"="}:
            continue
        if len(own) > 1:
            return given | {"group_by": column.name}
        if len(sides) > 1:
            both = [own[0] | {"value": value} for value in sides]
            return given | {"group_by": column.name, "filters": [*(each for each in filters if each not in own), *both]}
    return given


def _counting_rows(given: Arguments, question: SheetQuestion) -> Arguments:
    """Compare numbers of rows for “how many more orders”, where the model would compare their money."""
    column = question.column_of(given)
    if given["calculate"] != "compare" or column is None or not question.has("how many (more|fewer|less)"):
        return given
    is_money = set(column.units) - {"%", ""} or not MONEY.isdisjoint(words_in(column.name))
    is_meant = question.speaks_of(column) or question.has("dollar|euro|pound|rupee")
    return _without_column(given) if is_money and not is_meant else given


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


def _adds_up(column: Column) -> bool:
    """Say whether a column's heading names an amount, whose sum means something, and not a price or a rate."""
    words = words_in(column.name)
    is_a_rate = not RATES.isdisjoint(words) or re.match(r"unit[ _]", column.name, re.IGNORECASE)
    return column.kind == "number" and not ADDED_UP.isdisjoint(words) and not is_a_rate
