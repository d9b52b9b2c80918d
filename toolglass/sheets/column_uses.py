"""What a query can do with each of a sheet's columns: add it up, sort by it, group by it or name a row."""

import re

from toolglass.sheets.dataset import Column, Dataset
from toolglass.sheets.quantities import usual_unit

DATE_PARTS = {
    "month": "strftime({}, '%Y-%m')",
    "quarter": "year({0}) || '-Q' || quarter({0})",
    "year": "year({})::VARCHAR",
    "weekday": "dayname({})",
}


def has_numbers(column: Column) -> bool:
    """Say whether a column holds numbers, or text that begins with them. Codes such as 02134 don't."""
    if column.kind != "text":
        return column.kind == "number"
    return not "".join(column.values).isdigit() and usual_unit(column.values) is not None


def is_time(column: Column) -> bool:
    """Say whether a column holds dates or what look like years, which are compared and not added up."""
    is_years = column.kind == "number" and all(re.fullmatch(r"1,[7-9]\d\d|2,0\d\d", each) for each in column.values)
    return column.kind == "date" or (is_years and not column.units)


def has_order(column: Column) -> bool:
    return column.kind == "date" or has_numbers(column)


def naming_column(dataset: Dataset) -> Column:
    """Return the column that best tells the rows apart in words."""
    words = [each for each in dataset.columns if each.kind == "text" and not has_numbers(each)]
    most = min(max((each.distinct for each in words), default=0), dataset.rows)
    return next((each for each in words if each.distinct >= most * 0.7), dataset.columns[0])


def groupings(dataset: Dataset) -> dict[str, str]:
    """Return what rows can be grouped by, each with its SQL."""
    plain = {column.name: f"c{place}" for place, column in enumerate(dataset.columns)}
    dates = [column.name for column in dataset.columns if column.kind == "date"]
    return {f"{name} ({part})": sql.format(plain[name]) for name in dates for part, sql in DATE_PARTS.items()} | plain


def main_date(dataset: Dataset) -> Column | None:
    """Return the column that a period applies to. Any other needs a filter."""
    return next((each for each in dataset.columns if each.kind == "date" and each.values), None)
