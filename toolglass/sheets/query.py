"""A sheet tool's inputs as SQL. Columns go by their places and values are parameters, so no input becomes SQL."""

import re
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import combinations
from typing import Any

from toolglass.documents.cells import is_blank, read_number
from toolglass.refusal import Refusal
from toolglass.sheets.column_uses import groupings, has_numbers, has_order, is_time, main_date, naming_column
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
    "share": "round(100 * coalesce(sum({0}) FILTER (in_part), 0) / nullif(sum({0}), 0), 2)",
}
ROW_PICKS = {
    "look_up": "Row",
    "first_row": "First row",
    "last_row": "Last row",
    "row_before": "Row before the one",
    "row_after": "Row after the one",
}
ARITHMETIC = ("sum", "average", "minimum", "maximum", "compare", "share")
ID_NUMBER = re.compile(r"[^\W\d]*[ .-]*(?:no\.|number)? ?#?(\d{1,20})", re.IGNORECASE)
TESTS = {"=": "is", "!=": "isn't", ">": "is above", ">=": "is at least", "<": "is below", "<=": "is at most"}
TESTS |= {"contains": "contains"}
DATE_TESTS = {"=": "is in", "!=": "isn't in", ">": "is after", ">=": "is from", "<": "is before", "<=": "is up to"}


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
            raise Refusal("it wasn't told what to calculate")
        self.calculation: str = self.given["calculate"]
        self.gives_rows = not CALCULATIONS[self.calculation]
        self.column = self.column_named(self.given["column"]) if self.given.get("column") else None
        self.factor = self.column_named(self.given["multiply_by"]) if self.given.get("multiply_by") else None
        self.filters: list[dict[str, Any]] = list(self.given.get("filters") or [])
        if dated := main_date(self.dataset):
            tests = tests_for(self.given.get("period") or "")
            self.filters[:0] = [{"column": dated.name, "test": test, "value": value} for test, value in tests]
        self.part = self._take_part() if self.calculation == "share" else None
        """For a share, the query for the rows that it is the share of. The other filters give the whole."""
        groups = list(filter(None, (self.given.get("group_by"), self.given.get("then_by"))))
        if self.calculation == "compare":
            groups = groups or [self._compared_by()]
            # Names can't be subtracted, so their rows are counted.
            self.column = self.column if self.column and has_order(self.column) else None
        self.groups = {} if self.gives_rows else {name: self._grouping(name) for name in groups}
        self.numbered: dict[str, Column] = {}
        """The columns of text whose numbers are used, by the name in SQL of those numbers."""
        self.numbered |= self.part.numbered if self.part else {}
        self.where = self._where()
        self._check_column()
        is_by_number = self.calculation in (*ARITHMETIC, "show_rows") and self.column and has_numbers(self.column)
        self._value = self.column and (self._numbers if is_by_number else self.sql_name)(self.column)

    def _take_part(self) -> "Query":
        if not self.filters:
            raise Refusal("the last filter must say which rows to give the share of")
        part = [each for each in self.filters if self._subject(each) == self._subject(self.filters[-1])]
        self.filters = [each for each in self.filters if each not in part]
        return Query(self.dataset, {"calculate": "count_rows", "filters": part}, self.matches)

    def _subject(self, condition: Arguments) -> tuple[str, bool]:
        """Return what a filter is about: its column, and whether it tests the day of the week."""
        value = str(condition["value"]).strip()
        is_a_period = self.column_named(condition["column"]).kind == "date" and not is_blank(value)
        return condition["column"], is_a_period and period_of(value).is_weekly

    @property
    def all_filters(self) -> list[Arguments]:
        return self.filters + (self.part.filters if self.part else [])

    def _check_column(self) -> None:
        fits = {"sum": has_numbers, "average": has_numbers, "minimum": has_order, "maximum": has_order}
        fits |= {"share": has_numbers} if self.column else {}
        is_fit = fits.get(self.calculation, lambda _column: True)
        if self.calculation in (*fits, "count_different") and not (self.column and is_fit(self.column)):
            if not (names := ", ".join(each.name for each in self.dataset.columns if is_fit(each))):
                raise Refusal("no column of this sheet could be read as numbers")
            raise Refusal(f"for this calculation, the column must be one of: {names}")
        if self.factor and not (self.column and self.column.kind == "number"):
            raise Refusal("only a column of numbers can be multiplied")
        if self.calculation in ("row_before", "row_after") and not self.filters:
            raise Refusal("a filter must say which row to start from")

    def _compared_by(self) -> str:
        """Return the column that tells apart what is compared: one that two filters name, or the rows' names."""
        choices = (each[0]["column"] for each in self._alternatives() if len(each) > 1)
        return next(choices, naming_column(self.dataset).name)

    @property
    def aggregate(self) -> str:
        if self.calculation == "compare" and (not self.column or is_time(self.column)):
            return f"min({self.value})" if self.column else "count(*)"
        return CALCULATIONS[self.calculation].format(self.value)

    @property
    def value(self) -> str:
        if self.column is None:
            return "1" if self.part else "NULL"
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
        if self.part:
            return f"Share of {name or 'rows'} where {' and '.join(self.part.wordings)}"
        titles = {"count_rows": "Number of rows", "count_different": f"Different values of {name}", "show_rows": "Rows"}
        return titles.get(self.calculation, f"{self.calculation.capitalize()} of {name}")

    @property
    def wording(self) -> str:
        by = f" by {' and '.join(self.groups)}" if self.groups else ""
        comma = "" if self.calculation in ("row_before", "row_after") else ","
        where = "among the rows where" if self.part else "where"
        return self.title + by + (f"{comma} {where} {' and '.join(self.wordings)}" if self.wordings else "")

    @property
    def used_columns(self) -> list[Column]:
        names = {each["column"] for each in self.all_filters} | set(self.groups)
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
        return any(each["column"] == column.name and is_blank(str(each["value"]).strip()) for each in self.all_filters)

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
        """Return the SQL that tells groups apart. Periods are compared as wholes, and not day by day."""
        sql = groupings(self.dataset).get(name) or self.sql_name(self.column_named(name))
        sides = next((each for each in self._alternatives() if each[0]["column"] == name and len(each) > 1), [])
        if self.calculation != "compare" or not sides or self.column_named(name).kind != "date":
            return sql
        periods = list(dict.fromkeys(period_of(str(each["value"])) for each in sides))
        for one, other in combinations(periods, 2):
            if one.overlaps(other):
                raise Refusal(f"{one.name} and {other.name} overlap, so ask about each of them separately")
        cases = " ".join(f"WHEN {each.condition(sql, '=')} THEN '{each.name}'" for each in periods)
        return f"CASE {cases} END"

    def _alternatives(self) -> list[list[Arguments]]:
        """Return the filters in lists of which a row must pass one each. The “=” filters on a column are together."""
        together: dict[object, list[Arguments]] = {}
        for place, each in enumerate(self.filters):
            is_choice = each["test"] == "=" or (each["test"], self.calculation) == ("contains", "compare")
            together.setdefault(self._subject(each) if is_choice else place, []).append(each)
        return list(together.values())

    def _where(self) -> str:
        conditions = []
        for alternatives in self._alternatives():
            column, test = self.column_named(alternatives[0]["column"]), alternatives[0]["test"]
            values = [str(each["value"]).strip() for each in alternatives]
            tests = zip((each["test"] for each in alternatives), values, strict=True)
            conditions.append(" OR ".join(self._condition(column, *each) for each in tests))
            found = [self.matches.get((column.name, tidy(value)), []) for value in values]
            values = [cells[0] if len(cells) == 1 else value for cells, value in zip(found, values, strict=True)]
            test = "=" if (test, column.kind) == ("contains", "number") else test
            words = (DATE_TESTS if column.kind == "date" and all(values) else TESTS).get(test, "is in")
            words = re.sub(" in$", " on", words) if self._subject(alternatives[0])[1] else words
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
            return period_of(value).condition(name, test)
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
