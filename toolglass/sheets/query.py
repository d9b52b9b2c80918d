"""A sheet tool's inputs as SQL. Columns go by their places and values are parameters, so no input becomes SQL."""

from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

from toolglass.documents.cells import read_number
from toolglass.refusal import Refusal
from toolglass.sheets.columns import tidy
from toolglass.sheets.dataset import Column, Dataset
from toolglass.sheets.periods import period_of, tests_for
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
}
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
    parameters: list[Any] = field(default_factory=list)
    wordings: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.calculation: str = self.given["calculate"]
        self.column = self._column(self.given["column"]) if self.given.get("column") else None
        self.factor = self._column(self.given["multiply_by"]) if self.given.get("multiply_by") else None
        groups = dict.fromkeys(filter(None, (self.given.get("group_by"), self.given.get("then_by"))))
        self.groups = {} if self.calculation == "show_rows" else {name: self._grouping(name) for name in groups}
        self.filters: list[dict[str, Any]] = list(self.given.get("filters") or [])
        if dated := main_date(self.dataset):
            tests = tests_for(self.given.get("period") or "")
            self.filters += [{"column": dated.name, "test": test, "value": value} for test, value in tests]
        self.where = self._where()
        kinds = {"sum": ["number"], "average": ["number"], "minimum": ["number", "date"], "maximum": ["number", "date"]}
        wanted = kinds.get(self.calculation, ["number", "date", "text"])
        if self.calculation not in ("count_rows", "show_rows") and not (self.column and self.column.kind in wanted):
            if not (names := ", ".join(each.name for each in self.dataset.columns if each.kind in wanted)):
                raise Refusal("no column of this sheet could be read as numbers")
            raise Refusal(f"for {self.calculation}, “column” must be one of: {names}")
        if self.factor and not (self.column and self.column.kind == "number"):
            raise Refusal("only a column of numbers can be multiplied")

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
        return self.sql_name(self.column)

    @property
    def title(self) -> str:
        name = " × ".join(each.name for each in (self.column, self.factor) if each)
        titles = {"count_rows": "Number of rows", "count_different": f"Different values of {name}", "show_rows": "Rows"}
        return titles.get(self.calculation, f"{self.calculation.capitalize()} of {name}")

    @property
    def wording(self) -> str:
        by = f" by {' and '.join(self.groups)}" if self.groups else ""
        return self.title + by + (f", where {' and '.join(self.wordings)}" if self.wordings else "")

    @property
    def used_columns(self) -> list[Column]:
        names = {each["column"] for each in self.filters} | set(self.groups)
        names |= {self.column.name} if self.column and self.calculation == "show_rows" else set()
        names |= {name.rpartition(" (")[0] for name in self.groups}
        return [each for each in self.dataset.columns if each.name in names or each in self.valued_columns]

    @property
    def valued_columns(self) -> list[Column]:
        """The columns whose values are calculated with."""
        is_calculated = self.calculation not in ("count_rows", "show_rows")
        return [each for each in (self.column, self.factor) if each and is_calculated]

    def without_filters_on(self, column: Column) -> "Query":
        filters = [each for each in self.filters if each["column"] != column.name]
        return Query(self.dataset, self.given | {"filters": filters, "period": None})

    def asks_for_empty(self, column: Column) -> bool:
        return any(each["column"] == column.name and not str(each["value"]).strip() for each in self.filters)

    def sql_name(self, column: Column) -> str:
        return f"c{self.dataset.columns.index(column)}"

    def _column(self, name: str) -> Column:
        for column in self.dataset.columns:
            if column.name == name:
                return column
        names = ", ".join(each.name for each in self.dataset.columns)
        raise Refusal(f"the sheet has no column “{shorten(name, 40)}”. Its columns are: {names}")

    def _grouping(self, name: str) -> str:
        return groupings(self.dataset).get(name) or self.sql_name(self._column(name))

    def _where(self) -> str:
        """Build the WHERE clause. Several “=” filters on one column are joined with OR, and the rest with AND."""
        together: dict[object, list[dict[str, Any]]] = {}
        for place, each in enumerate(self.filters):
            together.setdefault(each["column"] if each["test"] == "=" else place, []).append(each)
        conditions = []
        for alternatives in together.values():
            column, test = self._column(alternatives[0]["column"]), alternatives[0]["test"]
            values = [str(each["value"]).strip() for each in alternatives]
            conditions.append(" OR ".join(self._condition(column, test, value) for value in values))
            words = (DATE_TESTS if column.kind == "date" and all(values) else TESTS).get(test, "is in")
            self.wordings.append(
                f"{column.name} {words} {' or '.join(shorten(each, 40) or 'empty' for each in values)}"
            )
        return " AND ".join(f"({each})" for each in conditions) or "true"

    def _condition(self, column: Column, test: str, value: str) -> str:
        name = self.sql_name(column)
        is_or_not = "IS NOT" if test == "!=" else "IS"
        if not value and test in ("=", "!="):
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
        if column.kind == "number":
            if test == "contains" or (number := read_number(value)) is None:
                raise Refusal(f"{column.name} holds numbers, so compare it with one, and not “{shorten(value, 40)}”")
            self.parameters.append(f"{Decimal(str(number.meaning('.'))):f}")
            return f"{name} {operator} ?::DECIMAL(38, 8)"
        if test not in ("=", "!=", "contains") and not "".join(column.values).isdigit() and read_number(value):
            raise Refusal(f"{column.name} couldn't be read as numbers, so it can't be compared with one")
        self.parameters.append(tidy(value))
        if test == "contains":
            return f"contains(lower({name}), lower(?))"
        return f"lower({name}) {operator} lower(?)"


def groupings(dataset: Dataset) -> dict[str, str]:
    """Return what rows can be grouped by, each with its SQL."""
    plain = {column.name: f"c{place}" for place, column in enumerate(dataset.columns)}
    dates = [column.name for column in dataset.columns if column.kind == "date"]
    return {f"{name} ({part})": sql.format(plain[name]) for name in dates for part, sql in DATE_PARTS.items()} | plain


def main_date(dataset: Dataset) -> Column | None:
    """Return the column that a period applies to. Any other needs a filter."""
    return next((each for each in dataset.columns if each.kind == "date" and each.values), None)
