"""Corrections to the filters of the built-in model's sheet queries, from a question's English wording."""

import re
from decimal import Decimal

from toolglass.models.builtin.comparisons import NUMBER_WORDS
from toolglass.models.builtin.sheet_inventions import is_made_up
from toolglass.models.builtin.sheet_periods import periods_named
from toolglass.models.builtin.sheet_question import SheetQuestion
from toolglass.sheets.mentions import words_in
from toolglass.sheets.quantities import SIZES, Quantity
from toolglass.sheets.query import Arguments

EXCLUDES = re.compile(
    r" (not (counting|including)|excluding|leaving out|ignoring|except( for)?|other than|(apart|aside) from)"
    r"( the| an?)? $"
)
DENIES = re.compile(r" (non|not|(is|are|was|were)(nt|n t))( the| an?)? $")
INCLUDES = re.compile(r" (including|counting|incl)( the| any)? $")
AMOUNT = re.compile(rf"\b(\d{{1,9}}(?:\.\d{{1,4}})?|{'|'.join(NUMBER_WORDS)})[ -]?([a-z]+)")


def with_corrected_filters(given: Arguments, question: SheetQuestion) -> Arguments:
    """Return the query with the filters that its question means."""
    written = [_as_empty(each, question) for each in given.get("filters", [])]
    filters = [
        _in_the_columns_unit(each, question)
        for each in written
        if not is_made_up(each, given, question) and (each["test"] != "=" or each is written[written.index(each)])
    ]
    filters = _with_named_periods(_with_exclusions(filters, question), question)
    # A count that lost its only condition would be that of every row. A call that fails is better than that.
    if not filters and given["calculate"] == "count_rows" and "group_by" not in given:
        filters = [each for each in written if _is_misunderstood(each, question)]
    rest = {key: value for key, value in given.items() if key != "filters"}
    return rest | ({"filters": filters} if filters else {})


def _is_misunderstood(condition: Arguments, question: SheetQuestion) -> bool:
    """Say whether a filter compares numbers or dates with some of the question's words."""
    column, words = question.column_of(condition), words_in(condition["value"])
    return bool(column and column.kind != "text" and "".join(words).isalpha() and question.has(" ".join(words)))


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


def _as_empty(condition: Arguments, question: SheetQuestion) -> Arguments:
    """Look for empty cells for “with no rating”, where the model looks for words, or a zero that no row has."""
    column = question.column_of(condition)
    if column is None or column.kind != "number" or condition["test"] != "=":
        return condition
    is_unheard_of = condition["value"] == "0" and not re.fullmatch(r"-.*|0(\.0*)?", "".join(column.values[:1]))
    is_in_words = _is_misunderstood(condition, question) and question.speaks_of(column) and not column.unreadable
    says_empty = question.has("no|without|missing|blank|empty")
    return condition | {"value": ""} if says_empty and (is_unheard_of or is_in_words) else condition


def _with_exclusions(filters: list[Arguments], question: SheetQuestion) -> list[Arguments]:
    """Follow “not counting” and “including”. The model would list some of the other values, or only that one."""
    for mention in question.mentions:
        name = mention.column.name
        named = {each.value for each in question.mentions if each.column.name == name}
        if not (mention.is_one_value and len(named) == 1):
            continue
        before, after = question.words_before(mention), f" {' '.join(question.words[mention.words.stop :][:2])} "
        # “Why wasn't order 7 sent?” is about order 7.
        is_a_kind = mention.column.distinct * 2 <= question.dataset.rows
        if EXCLUDES.search(before) or (is_a_kind and DENIES.search(before)):
            filters = [each for each in filters if each["column"] != name]
            filters.append({"column": name, "test": "!=", "value": mention.value})
        elif INCLUDES.search(before) or " included " in after or after == " or not ":
            filters = [each for each in filters if each["column"] != name]
    return filters


def _with_named_periods(filters: list[Arguments], question: SheetQuestion) -> list[Arguments]:
    """Filter by the periods that the question names, in place of the days that the model worked out."""
    dated = [each for each in on_dates(filters, question) if each["value"]]
    if (column := question.column_of(dated[0]) if dated else question.date_column) is None:
        return filters
    periods = periods_named(question, column)
    # The model asks for two periods at once, though no row is in both.
    has_two = [(each["column"], each["test"]) for each in dated] == [(column.name, ">="), (column.name, "<=")] * 2
    if has_two and len(periods or []) < 2 and dated[:2] != dated[2:]:
        periods = [("=", f"{first['value']} to {last['value']}") for first, last in (dated[:2], dated[2:])]
    if periods is None or (not periods and any(_is_misunderstood(each, question) for each in dated)):
        return filters
    values = {value.casefold() for _, value in periods}
    others = (each for each in filters if each not in dated and each["value"].casefold() not in values)
    return [*others, *({"column": column.name, "test": test, "value": value} for test, value in periods)]


def on_dates(filters: list[Arguments], question: SheetQuestion) -> list[Arguments]:
    return [each for each in filters if (column := question.column_of(each)) and column.kind == "date"]
