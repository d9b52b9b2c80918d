"""A sheet tool's inputs as SQL. Columns go by their places and values are parameters, so no input becomes SQL."""

import re
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

from toolglass.documents.cells import is_blank, read_number
from toolglass.refusal import Refusal
from toolglass.sheets.columns import tidy
from toolglass.sheets.dataset import Column, Dataset
from toolglass.sheets.periods import period_of, tests_for
from toolglass.sheets.quantities import quantity_in, usual_unit
from toolglass.text import shorten

Arguments = dict[str, Any]

CALCULATIONS = {
    "sum": "sum({})",
    "average": "round(avg({}), 4)",
    "minimum": "min({})",
    "maximum": "max({})",
    "count_rows": "count(*)",
    "count_different": "count(DISTINCT {})",
    "show_rows": "",
    "look_up": "",
    "first_row": "",
    "last_row": "",
    "row_before": "",
    "row_after": "",
    "compare": "sum({})",
}
ROW_PICKS = {
    "look_up": "Row",
    "first_row": "First row",
    "last_row": "Last row",
    "row_before": "Row before the one",
    "row_after": "Row after the one",
}
ARITHMETIC = ("sum", "average", "minimum", "maximum", "compare")
ID_NUMBER = re.compile(r"[^\W\d]*[ .-]*(?:no\.|number)? ?#?(\d{1,20})", re.IGNORECASE)
TESTS = {"=": "is", "!=": "isn't", ">": "is above", ">=": "is at least", "<": "is below", "<=": "is at most"}
TESTS |= {"contains": "contains"}
DATE_TESTS = {"=": "is in", "!=": "isn't in", ">": "is after", ">=": "is from", "<": "is before", "<=": "is up to"}
DATE_PARTS = {
    "month": "strftime({}, '%Y-%m')",
    "quarter": "year({0}) || '-Q' || quarter({0})",
    "year": "year({})::VARCHAR",
    "weekday": "dayname({})",
}


@dataclass
class Query:
    dataset: Dataset
    given: Arguments
    matches: dict[tuple[str, str], list[str]] = field(default_factory=dict)
    """The cells that a value stands for, by its column and itself, where no cell is written exactly so."""
    parameters: list[Any] = field(default_factory=list)
    wordings: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        if "calculate" not in self.given:
            raise Refusal("it needs calculate")
        self.calculation: str = self.given["calculate"]
        self.gives_rows = not CALCULATIONS[self.calculation]
        self.column = self.column_named(self.given["column"]) if self.given.get("column") else None
        self.factor = self.column_named(self.given["multiply_by"]) if self.given.get("multiply_by") else None
        self.filters: list[dict[str, Any]] = list(self.given.get("filters") or [])
        if dated := main_date(self.dataset):
            tests = tests_for(self.given.get("period") or "")
            self.filters += [{"column": dated.name, "test": test, "value": value} for test, value in tests]
        groups = list(filter(None, (self.given.get("group_by"), self.given.get("then_by"))))
        if self.calculation == "compare":
            groups = groups or [self._compared_by()]
            # Names can't be subtracted, so their rows are counted.
            self.column = self.column if self.column and has_order(self.column) else None
        self.groups = {} if self.gives_rows else {name: self._grouping(name) for name in groups}
        self.numbered: dict[str, Column] = {}
        """The columns of text whose numbers are used, by the name in SQL of those numbers."""
        self.where = self._where()
        self._check_column()
        is_by_number = self.calculation in (*ARITHMETIC, "show_rows") and self.column and has_numbers(self.column)
        self._value = self.column and (self._numbers if is_by_number else self.sql_name)(self.column)

    def _check_column(self) -> None:
        fits = {"sum": has_numbers, "average": has_numbers, "minimum": has_order, "maximum": has_order}
        is_fit = fits.get(self.calculation, lambda _column: True)
        if self.calculation in (*fits, "count_different") and not (self.column and is_fit(self.column)):
            if not (names := ", ".join(each.name for each in self.dataset.columns if is_fit(each))):
                raise Refusal("no column of this sheet could be read as numbers")
            raise Refusal(f"for {self.calculation}, “column” must be one of: {names}")
        if self.factor and not (self.column and self.column.kind == "number"):
            raise Refusal("only a column of numbers can be multiplied")
        if self.calculation in ("row_before", "row_after") and not self.filters:
            raise Refusal(f"for {self.calculation}, “filters” must say which row to start from")

    def _compared_by(self) -> str:
        """Return the column that tells apart what is compared: one that two filters name, or the rows' names."""
        named = [each["column"] for each in self.filters if each["test"] in ("=", "contains")]
        return next((name for name in named if named.count(name) > 1), naming_column(self.dataset).name)

    @property
    def aggregate(self) -> str:
        if self.calculation == "compare" and (not self.column or is_time(self.column)):
            return f"min({self.value})" if self.column else "count(*)"
        return CALCULATIONS[self.calculation].format(self.value)

    @property
    def value(self) -> str:
        if self.column is None:
            return "NULL"
        if self.factor:
            product = f"{self.sql_name(self.column)}::DECIMAL(38, 8) * {self.sql_name(self.factor)}"
            # A percentage is kept as it is shown, so 5% is 5.
            for column in (self.column, self.factor):
                if column.units == ["%"]:
                    product = f"({product})::DECIMAL(38, 10) * 0.01"
                elif "%" in column.units:
                    share = f"if(u{self.sql_name(column)[1:]} = '%', 0.01, 1.00)"
                    product = f"({product})::DECIMAL(38, 10) * {share}"
            return f"({product})"
        return self._value or "NULL"

    @property
    def title(self) -> str:
        name = " × ".join(each.name for each in (self.column, self.factor) if each)
        if row := ROW_PICKS.get(self.calculation):
            if not name:
                return row
            return name if self.calculation == "look_up" else f"{name} in the {row.lower()}"
        if self.calculation == "compare":
            return name or "Number of rows"
        titles = {"count_rows": "Number of rows", "count_different": f"Different values of {name}", "show_rows": "Rows"}
        return titles.get(self.calculation, f"{self.calculation.capitalize()} of {name}")

    @property
    def wording(self) -> str:
        by = f" by {' and '.join(self.groups)}" if self.groups else ""
        comma = "" if self.calculation in ("row_before", "row_after") else ","
        return self.title + by + (f"{comma} where {' and '.join(self.wordings)}" if self.wordings else "")

    @property
    def used_columns(self) -> list[Column]:
        names = {each["column"] for each in self.filters} | set(self.groups)
        names |= {self.column.name} if self.column and self.gives_rows else set()
        names |= {name.rpartition(" (")[0] for name in self.groups}
        return [each for each in self.dataset.columns if each.name in names or each in self.valued_columns]

    @property
    def valued_columns(self) -> list[Column]:
        """The columns whose values are calculated with."""
        is_calculated = self.calculation != "count_rows" and not self.gives_rows
        return [each for each in (self.column, self.factor) if each and is_calculated]

    def without_filters_on(self, *columns: Column) -> "Query":
        """Return a query for the rows that the other filters let through."""
        names = {column.name for column in columns}
        filters = [each for each in self.filters if each["column"] not in names]
        calculation = "compare" if self.calculation == "compare" else "count_rows"
        return Query(self.dataset, {"calculate": calculation, "filters": filters}, self.matches)

    def asks_for_empty(self, column: Column) -> bool:
        return any(each["column"] == column.name and is_blank(str(each["value"]).strip()) for each in self.filters)

    def sql_name(self, column: Column) -> str:
        return f"c{self.dataset.columns.index(column)}"

    def number_for(self, column: Column, value: str) -> Decimal | None:
        """Return the number that a filter's value means, in its column's unit."""
        if number := read_number(value):
            return Decimal(str(number.meaning(".")))
        if (quantity := quantity_in(value)) and not quantity.has_more:
            return quantity.converted_to(usual_unit(column.values) or "").value
        return None

    def _numbers(self, column: Column) -> str:
        if column.kind != "text":
            return self.sql_name(column)
        self.numbered[name := f"n{self.sql_name(column)[1:]}"] = column
        return name

    def column_named(self, name: str) -> Column:
        for column in self.dataset.columns:
            if column.name == name:
                return column
        names = ", ".join(each.name for each in self.dataset.columns)
        raise Refusal(f"the sheet has no column “{shorten(name, 40)}”. Its columns are: {names}")

    def _grouping(self, name: str) -> str:
        return groupings(self.dataset).get(name) or self.sql_name(self.column_named(name))

    def _where(self) -> str:
        """Build the WHERE clause. Several “=” filters on one column are joined with OR, and the rest with AND."""
        together: dict[object, list[dict[str, Any]]] = {}
        for place, each in enumerate(self.filters):
            is_choice = each["test"] == "=" or (each["test"], self.calculation) == ("contains", "compare")
            together.setdefault(each["column"] if is_choice else place, []).append(each)
        conditions = []
        for alternatives in together.values():
            column, test = self.column_named(alternatives[0]["column"]), alternatives[0]["test"]
            values = [str(each["value"]).strip() for each in alternatives]
            tests = zip((each["test"] for each in alternatives), values, strict=True)
            conditions.append(" OR ".join(self._condition(column, *each) for each in tests))
            found = [self.matches.get((column.name, tidy(value)), []) for value in values]
            values = [cells[0] if len(cells) == 1 else value for cells, value in zip(found, values, strict=True)]
            test = "=" if (test, column.kind) == ("contains", "number") else test
            words = (DATE_TESTS if column.kind == "date" and all(values) else TESTS).get(test, "is in")
            self.wordings.append(
                f"{column.name} {words} {' or '.join(shorten(each, 40) or 'empty' for each in values)}"
            )
        return " AND ".join(f"({each})" for each in conditions) or "true"

    def _condition(self, column: Column, test: str, value: str) -> str:
        name = self.sql_name(column)
        is_or_not = "IS NOT" if test == "!=" else "IS"
        if is_blank(value) and test in ("=", "!="):
            return f"{name} {is_or_not} NULL"
        if column.kind == "date":
            period = period_of(value)
            name = f"month({name})" if isinstance(period.first, int) else name
            if test in ("=", "!=", "contains"):
                self.parameters += [period.first, period.last]
                return f"({name} BETWEEN ? AND ?) {is_or_not} TRUE"
            self.parameters.append(period.first if test in (">=", "<") else period.last)
            return f"{name} {test} ?"
        # An empty cell isn't the value either, but SQL's != would leave it out.
        operator = "IS DISTINCT FROM" if test == "!=" else test
        is_ordered = test not in ("=", "!=", "contains")
        if column.kind == "number" or (is_ordered and has_numbers(column)):
            return self._number_condition(column, "=" if test == "contains" else operator, value)
        if is_ordered and not "".join(column.values).isdigit() and read_number(value):
            raise Refusal(f"{column.name} couldn't be read as numbers, so it can't be compared with one")
        if test in ("=", "!=") and (cells := self.matches.get((column.name, tidy(value)))):
            self.parameters.append(cells)
            return f"({name} IN (SELECT unnest(?::VARCHAR[]))) {is_or_not} TRUE"
        self.parameters.append(tidy(value))
        if test == "contains":
            return f"contains(lower(strip_accents({name})), lower(strip_accents(?)))"
        return f"lower({name}) {operator} lower(?)"

    def _number_condition(self, column: Column, operator: str, value: str) -> str:
        number = self.number_for(column, value)
        if number is None and operator == "=":
            if as_id := ID_NUMBER.fullmatch(value[:40]):
                number = Decimal(as_id[1])
            elif column.unreadable:
                # A cell that isn't a number, such as “2010/11” among years, is found as it was written.
                self.parameters.append(tidy(value))
                return f"lower(x{self.sql_name(column)[1:]}) = lower(?)"
        if number is None:
            raise Refusal(f"{column.name} holds numbers, so compare it with one, and not “{shorten(value, 40)}”")
        self.parameters.append(f"{number:f}")
        return f"{self._numbers(column)} {operator} ?::DECIMAL(38, 8)"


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
