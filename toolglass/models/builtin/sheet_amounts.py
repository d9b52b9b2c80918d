"""What a column of numbers holds, going by its English heading, and which of several amounts a question means."""

import re

from toolglass.documents.cells import is_currency
from toolglass.models.builtin.sheet_question import SheetQuestion
from toolglass.sheets.column_uses import is_time
from toolglass.sheets.dataset import Column
from toolglass.sheets.links import is_named_as_id
from toolglass.sheets.mentions import words_in
from toolglass.sheets.query import Arguments

TOTALS = frozenset(words_in("revenue sales amount units quantity total cost profit income spend hours paid takings"))
MONEY = frozenset(words_in("revenue amount cost profit income spend paid price fee takings charge"))
RATES = frozenset(("per", "each", "rate", "average", "avg", "running", "cumulative"))
# Their sums mean nothing.
LEVELS = frozenset(
    words_in(
        "rating score stars feedback age rank position place pos seed grade level size height length width depth "
        "elevation temperature temp humidity speed balance time percent percentage pct ratio density capacity"
    )
)
BESIDE_THE_PRICE = frozenset(
    words_in("deposit tax vat gst tip discount shipping postage delivery travel expenses refund surcharge commission")
)
CURRENCY_SIGN = "[$£€₹¥]"
SAYS_MONEY = "value|worth|price|priced|priciest|revenue|sale|income|taking|turnover|money|earn|earned|earning"


def is_money(column: Column) -> bool:
    has_a_sign = set(column.units) - {"%", ""} or re.search(CURRENCY_SIGN, column.name)
    has_a_code = any(map(is_currency, re.findall(r"\b[A-Z]{3}\b", column.name)))
    return column.kind == "number" and bool(has_a_sign or has_a_code or MONEY.intersection(words_in(column.name)))


def can_be_added(column: Column) -> bool:
    """Say whether a column's sum may mean something, as that of a rate, a rating, a year or an id doesn't."""
    words = words_in(column.name)
    is_a_rate = not RATES.isdisjoint(words) or re.match(r"unit[ _]", column.name, re.IGNORECASE)
    is_a_level = not LEVELS.isdisjoint(words) or "%" in [*column.units, *column.name]
    return column.kind == "number" and not (is_a_rate or is_a_level or is_time(column) or is_named_as_id(column))


def is_a_total(column: Column) -> bool:
    """Say whether a column's heading names something that is usually added up, and not a price."""
    words = words_in(column.name)
    return can_be_added(column) and not TOTALS.isdisjoint(words) and "price" not in words


def with_the_amount_meant(given: Arguments, question: SheetQuestion) -> Arguments:
    """Use the amount that a question speaks of. Among several, the model takes the first, such as the deposit."""
    filters: list[Arguments] = given.get("filters", [])
    used = {each.get("column") for each in (given, *filters)} | {given.get("multiply_by")}
    others = [each for each in question.dataset.columns if is_money(each) and each.name not in used]

    def corrected(part: Arguments) -> Arguments:
        column = question.column_of(part)
        if column is None or not is_money(column) or question.speaks_of(column) or "multiply_by" in part:
            return part
        fitting = [each for each in others if can_be_added(each) or not can_be_added(column)]
        meant = [each for each in fitting if question.speaks_of(each)]
        says_money = question.has(SAYS_MONEY) or re.search(rf"{CURRENCY_SIGN}\d", question.written)
        if not meant and says_money and _is_beside_the_price(column):
            meant = [each for each in fitting if not _is_beside_the_price(each)]
        return part | {"column": meant[0].name} if len(meant) == 1 else part

    if given.get("column"):
        return corrected(given)
    return given | {"filters": list(map(corrected, filters))} if filters else given


def _is_beside_the_price(column: Column) -> bool:
    return not BESIDE_THE_PRICE.isdisjoint(words_in(column.name)) and "total" not in words_in(column.name)
