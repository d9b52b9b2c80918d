"""Filters that the built-in model adds to a sheet query though the question gave no reason for them."""

from toolglass.models.builtin.sheet_question import SheetQuestion
from toolglass.models.builtin.sheet_shares import asks_for_a_share
from toolglass.sheets.dataset import Column
from toolglass.sheets.mentions import COMMON_WORDS, words_in
from toolglass.sheets.query import ARITHMETIC, ROW_PICKS, Arguments

LONG_LIST = 3
SOME_OR_NONE = "0|zero|any|some|with|had|have|has|positive|not|t|at least"


def is_made_up(condition: Arguments, given: Arguments, question: SheetQuestion) -> bool:
    if (column := question.column_of(condition)) is None:
        return False
    words, test = words_in(condition["value"]), condition["test"]
    if not words:
        is_calculated = column.name == given.get("column") and given["calculate"] in ARITHMETIC
        return is_calculated or (test == "!=" and _is_needless_not_empty(column, given, question))
    # The model begins `WHERE x = (SELECT MAX(x))`, which the grammar turns into a filter that nobody gave.
    is_extreme = given["calculate"] in ("maximum", "minimum") and "group_by" not in given
    if is_extreme and test == "=" and column.name == given.get("column"):
        return True
    if column.kind == "number":
        is_any_amount = (test, words) == (">", ["0"]) and question.is_english and not question.has(SOME_OR_NONE)
        # A condition such as “a poor rating” is kept, so that the call fails and doesn't answer without it.
        is_meant = question.speaks_of(column) and column.name != given.get("column") and question.has(" ".join(words))
        return is_any_amount or (not (column.unreadable or is_meant) and "".join(words).isalpha())
    # In “how many orders”, it takes the word for a cell of the column Order.
    is_a_cell = any(words_in(each) == words for each in column.values)
    if test == "=" and set(words) <= set(words_in(column.name)) and not is_a_cell:
        return True
    if column.kind == "date":
        if COMMON_WORDS.issuperset(words):
            return True
        # It copies the first and last day that it was shown.
        whole = [(column.name, each, value) for each, value in zip((">=", "<="), column.values, strict=False)]
        written = [(each["column"], each["test"], each["value"]) for each in given["filters"]]
        return all(each in written for each in whole) and (column.name, test, condition["value"]) in whole
    return test == "=" and _is_unasked_choice(column, given, question)


def _is_needless_not_empty(column: Column, given: Arguments, question: SheetQuestion) -> bool:
    """Say whether “isn't empty” is only the model's habit. It matters in “how many have a rating?”."""
    is_all_that_is_asked = given["calculate"] == "count_rows" and len(given["filters"]) == 1
    return not (is_all_that_is_asked or question.speaks_of(column))


def _is_unasked_choice(column: Column, given: Arguments, question: SheetQuestion) -> bool:
    """Say whether the model chose a column's values by itself. One may be a synonym, as “N” is of “failed”."""
    chosen = [each["value"] for each in given["filters"] if each["column"] == column.name]
    named = [each for each in question.mentions if each.column.name == column.name]
    if (given["calculate"], given.get("column")) == ("count_different", column.name):
        return not any(each.is_whole for each in named)
    if not named and column.distinct == question.dataset.rows and given["calculate"] not in ROW_PICKS:
        # It puts another column's value among the ids.
        usual = [
            set(words_in(value)) for each in question.dataset.columns if each is not column for value in each.values
        ]
        if all(value.isalpha() and any(set(words_in(value)) <= each for each in usual) for value in chosen):
            return True
    if named or any(set(words_in(value)) & set(question.words) for value in chosen):
        return False
    # A share's part is a value that the question names, or a yes or no. Any other would become the part instead.
    if column.distinct > 2 and question.mentions and asks_for_a_share(question) and not question.speaks_of(column):
        return True
    # In “has order 7 been paid?”, the row is wanted whatever its status.
    names_a_row = any(each.is_whole and each.column.distinct == question.dataset.rows for each in question.mentions)
    is_a_look_up = given["calculate"] == "look_up" and all(each["test"] == "=" for each in given["filters"])
    return (names_a_row and is_a_look_up) or len(chosen) >= LONG_LIST or column.name == given.get("group_by")
