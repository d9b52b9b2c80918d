"""Corrections to the built-in model's sheet queries, where a question's English wording shows that it meant another."""

import re
from collections.abc import Callable

from toolglass.sheets.dataset import Column, Dataset
from toolglass.sheets.mentions import words_in
from toolglass.sheets.query import DATE_PARTS, ROW_PICKS, Arguments, main_date, naming_column

ADDED_UP = frozenset(words_in("revenue sales amount units quantity total cost profit income spend hours paid"))
RATES = frozenset(("per", "each", "price", "rate", "average", "running", "cumulative"))
ROWS_OF_A_GROUP = 4
BEFORE_A_GROUP = "which|what|best|worst|top|busiest|quietest|slowest"
LOWEST = re.compile(r" (?<! at )(least|fewest|lowest|smallest|worst|quietest) ")
COUNTS = re.compile(r" (?<! at )(most(?! recent)|fewest|least|busiest|quietest) ")
# “The biggest sale” is one row, whereas “the biggest revenue” can be a group's.
OF_ONE_ROW = re.compile(r" (?:single|individual|(?:larg|bigg|small|long|short|cheap)est|most expensive) (\w+)")
ASKS_FOR_A_SUM = re.compile(r" (total|altogether|in all|how (much|many) (\w+ ){0,3}(did|have|has|were)) ")


def corrected(given: Arguments, question: str, dataset: Dataset, rows_for: Callable[[Arguments], int]) -> Arguments:
    """Return the query that the question means. `rows_for` counts the rows that a query matches."""
    text = f" {' '.join(words_in(question))} "
    for correct in (_without_made_up_filters, _ranking_groups, _naming_the_row):
        given = correct(given, text, dataset)
    is_a_sum = given["calculate"] == "look_up" and ASKS_FOR_A_SUM.search(text) and _adds_up(_column(given, dataset))
    # Shown several rows, the model gives the first as their total.
    return given | {"calculate": "sum"} if is_a_sum and rows_for(given) > 1 else given


def _without_made_up_filters(given: Arguments, _text: str, dataset: Dataset) -> Arguments:
    def is_made_up(condition: Arguments) -> bool:
        if condition["test"] != "=":
            return False
        # The model begins `WHERE x = (SELECT MAX(x))`, which the grammar turns into a filter that nobody gave.
        is_extreme = given["calculate"] in ("maximum", "minimum") and "group_by" not in given
        if is_extreme and condition["column"] == given["column"]:
            return True
        # In “how many orders”, it takes the word for a cell of the column Order.
        words, cells = words_in(condition["value"]), _column(condition, dataset)
        is_a_cell = cells is not None and any(words_in(each) == words for each in cells.values)
        return bool(words) and words == words_in(condition["column"]) and not is_a_cell

    filters = [each for each in given.get("filters", []) if not is_made_up(each)]
    return {key: value for key, value in (given | {"filters": filters}).items() if value}


def _ranking_groups(given: Arguments, text: str, dataset: Dataset) -> Arguments:
    """Rank groups in place of rows: “Which region had the highest revenue?” asks for sums, and not for one sale."""
    calculation, column = given["calculate"], _column(given, dataset)
    if (group := _group_asked_for(text, dataset)) is None or given.get("group_by", group) != group:
        return given
    is_lowest = LOWEST.search(text) or calculation == "minimum"
    ranking = {"group_by": group, **({"order": "lowest first"} if is_lowest else {})}
    if calculation in ("maximum", "minimum") and column and _adds_up(column):
        one = OF_ONE_ROW.search(text)
        is_one_row = one and (" single " in text or one[1] not in ("total", *words_in(column.name)))
        return given if is_one_row else given | {"calculate": "sum"} | ranking
    # Told to sort by names, the model has found no number to rank by.
    if calculation in ("first_row", "last_row") and COUNTS.search(text):
        return {key: value for key, value in given.items() if key != "column"} | {"calculate": "count_rows"} | ranking
    return given


def _group_asked_for(text: str, dataset: Dataset) -> str | None:
    """Return the grouping that a question asks for one of, as in “which region” and “our best month”."""
    repeated = (each for each in dataset.columns if each.distinct * ROWS_OF_A_GROUP <= dataset.rows)
    groups = {" ".join(words_in(each.name)): each.name for each in repeated if each.kind == "text"}
    if dated := main_date(dataset):
        headings = {word for column in dataset.columns for word in words_in(column.name)}
        groups |= {part: f"{dated.name} ({part})" for part in DATE_PARTS if part not in headings}
    asked = (group for words, group in groups.items() if re.search(f" ({BEFORE_A_GROUP}) {re.escape(words)} ", text))
    return next(asked, None)


def _naming_the_row(given: Arguments, text: str, dataset: Dataset) -> Arguments:
    """Look up a row's name in place of a number that the question doesn't speak of, as in “What was the last one?”."""
    column, words = _column(given, dataset), set(text.split())
    if column is None or column.kind == "text" or given["calculate"] not in ROW_PICKS.keys() - {"look_up"}:
        return given
    is_meant = words & {*words_in(column.name), "when", "how", "year", "date"} or not words & {"what", "which", "who"}
    return given if is_meant else given | {"column": naming_column(dataset).name}


def _column(given: Arguments, dataset: Dataset) -> Column | None:
    return next((each for each in dataset.columns if each.name == given.get("column")), None)


def _adds_up(column: Column | None) -> bool:
    """Say whether a column's heading names an amount, whose sum means something, and not a price or a rate."""
    if column is None or column.kind != "number":
        return False
    words = words_in(column.name)
    is_per_unit = words[:1] == ["unit"] and len(words) > 1 and not column.name.lower().startswith("units")
    return not ADDED_UP.isdisjoint(words) and RATES.isdisjoint(words) and not is_per_unit
