"""Corrections to the filters of the built-in model's sheet queries, from a question's English wording."""

import re
from decimal import Decimal

from toolglass.models.builtin.comparisons import NUMBER_WORDS
from toolglass.models.builtin.sheet_question import SheetQuestion
from toolglass.sheets.mentions import words_in
from toolglass.sheets.quantities import SIZES, Quantity
from toolglass.sheets.query import Arguments

EXCLUDES = re.compile(
    r" (not (counting|including)|excluding|leaving out|ignoring|except( for)?|other than|(apart|aside) from)"
    r"( the| an?)? $"
)
QUARTERS = {"first": 1, "1st": 1, "second": 2, "2nd": 2, "third": 3, "3rd": 3, "fourth": 4, "4th": 4}
QUARTERS |= {"last": 4, "final": 4}
# With no year after it, “last quarter” is the one before this.
QUARTER = re.compile(
    rf" (?!last quarter (?!(?:of |in )?\d))(?:q([1-4])|({'|'.join(QUARTERS)}) quarter)(?= )"
    r"(?:(?: of| in)? ([12]\d{3})(?= ))?"
)
OPEN_ENDED = "before|after|since|until|through|half|month|week|day|[12]\\d{3} q[1-4]"
AMOUNT = re.compile(rf"\b(\d{{1,9}}(?:\.\d{{1,4}})?|{'|'.join(NUMBER_WORDS)})[ -]?([a-z]+)")


def with_corrected_filters(given: Arguments, question: SheetQuestion) -> list[Arguments]:
    """Return the query with the filters that its question means. One that names two periods becomes two queries."""
    written: list[Arguments] = given.get("filters", [])
    filters = [
        _in_the_columns_unit(each, question)
        for each in written
        if not _is_made_up(each, given, question) and (each["test"] != "=" or each is written[written.index(each)])
    ]
    filters = _with_quarter(_with_exclusions(filters, question), question)
    rest = {key: value for key, value in given.items() if key != "filters"}
    return [rest | ({"filters": each} if each else {}) for each in _by_period(filters, question)]


def _is_made_up(condition: Arguments, given: Arguments, question: SheetQuestion) -> bool:
    column, words = question.column_of(condition), words_in(condition["value"])
    # The model begins `WHERE x = (SELECT MAX(x))`, which the grammar turns into a filter that nobody gave.
    if column and column.name == given.get("column"):
        is_extreme = given["calculate"] in ("maximum", "minimum") and "group_by" not in given
        is_text_for_a_number = column.kind == "number" and not column.unreadable and "".join(words).isalpha()
        if (is_extreme and condition["test"] == "=") or is_text_for_a_number:
            return True
    # In “how many orders”, it takes the word for a cell of the column Order.
    is_a_cell = column is not None and any(words_in(each) == words for each in column.values)
    return condition["test"] == "=" and bool(words) and words == words_in(condition["column"]) and not is_a_cell


def _in_the_columns_unit(condition: Arguments, question: SheetQuestion) -> Arguments:
    """Convert “over two hours” for a column of minutes. The model may write no number that the question lacks."""
    column = question.column_of(condition)
    units = [word for word in re.findall(r"[a-z]{2,}", condition["column"].lower()) if word in SIZES and word != "in"]
    if column is None or column.kind != "number" or len(units) != 1:
        return condition
    for number, unit in AMOUNT.findall(question.written.lower()):
        if str(NUMBER_WORDS.get(number, number)) == condition["value"] and unit in SIZES and unit != "in":
            value = Quantity(Decimal(condition["value"]), unit).converted_to(units[0]).value
            return condition | {"value": f"{round(value, 6).normalize():f}"}
    return condition


def _with_exclusions(filters: list[Arguments], question: SheetQuestion) -> list[Arguments]:
    """Leave out what follows “not counting”. The model would list some of the other values, or that very one."""
    for mention in question.mentions:
        name = mention.column.name
        named = {each.value for each in question.mentions if each.column.name == name}
        if mention.is_one_value and len(named) == 1 and EXCLUDES.search(question.words_before(mention)):
            filters = [each for each in filters if each["column"] != name]
            filters.append({"column": name, "test": "!=", "value": mention.value})
    return filters


def _with_quarter(filters: list[Arguments], question: SheetQuestion) -> list[Arguments]:
    """Filter by a quarter's name. The model works out its days, and gets them wrong."""
    quarters, dated = QUARTER.findall(question.text), _on_dates(filters, question)
    if len(quarters) != 1 or [each["test"] for each in dated] != [">=", "<="] or question.has(OPEN_ENDED):
        return filters
    [(digit, word, year)] = quarters
    # Unless the question has a year, the model chose one that the sheet has.
    period = f"Q{digit or QUARTERS[word]} {year or ''.join(re.findall(r'[12][0-9]{3}', dated[0]['value'])[:1])}"
    return [*(each for each in filters if each not in dated), dated[0] | {"test": "=", "value": period.strip()}]


def _by_period(filters: list[Arguments], question: SheetQuestion) -> list[list[Arguments]]:
    """Separate two periods that are compared, as no row is in both."""
    dated = _on_dates(filters, question)
    if [each["test"] for each in dated] != [">=", "<="] * 2 or len({each["column"] for each in dated}) > 1:
        return [filters]
    others = [each for each in filters if each not in dated]
    return [[*others, *dated[:2]]] if dated[:2] == dated[2:] else [[*others, *dated[:2]], [*others, *dated[2:]]]


def _on_dates(filters: list[Arguments], question: SheetQuestion) -> list[Arguments]:
    return [each for each in filters if (column := question.column_of(each)) and column.kind == "date"]
