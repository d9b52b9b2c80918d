"""The small dialect of SQL in which the built-in model asks a sheet.

The model knows SQL far better than a sheet tool's inputs, and it takes fewer tokens. It is never run: it is turned into
those inputs, which are checked like any other model's.
"""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from toolglass.models.builtin.comparisons import NUMBER_WORDS
from toolglass.models.builtin.known_numbers import LARGE_NUMBER
from toolglass.sheets.column_uses import has_numbers, has_order
from toolglass.sheets.dataset import Column, Dataset
from toolglass.sheets.query import Arguments

# The whole query is one terminal, so that no name can be cut short by another. FROM means nothing, but a model that is
# forbidden to write it makes up a WHERE in its place.
GRAMMAR = r"""%llguidance {}
start: QUERY
QUERY: "SELECT " FORM "\n"?
ANY: ROWS | ONE_TOTAL | GROUPS | FIRST | LAST | NEXT | PREVIOUS | DIFFERENCE
RANKING: ROWS_BY | (COLUMN ", ")? EXTREME SOURCE | GROUPS
ROWS: SELECTED SOURCE | ROWS_BY
ROWS_BY: SELECTED SOURCE " ORDER BY " COLUMN DIRECTION
SELECTED: "*" | COLUMN (", " COLUMN){0,3}
ONE_TOTAL: (TOTAL | COLUMN ", " EXTREME) SOURCE
GROUPS: GROUP (", " TOTAL)? SOURCE " GROUP BY " GROUP (" ORDER BY " TOTAL DIRECTION)?
RANKED_GROUPS: GROUP (", " TOTAL)? SOURCE " GROUP BY " GROUP " ORDER BY " TOTAL DIRECTION
FIRST: "FIRST(" COLUMN ")" SOURCE
LAST: "LAST(" COLUMN ")" SOURCE
NEXT: "NEXT(" COLUMN ")" FROM? WHERE
PREVIOUS: "PREVIOUS(" COLUMN ")" FROM? WHERE
DIFFERENCE: "DIFFERENCE(" ("*" | COLUMN) ")" SOURCE
RATIO: "SUM(" NUMBERS ") / SUM(" NUMBERS ")" SOURCE
SHARE: ("COUNT(*)" | "SUM(" NUMBERS ")") FROM? WHERE
SOURCE: FROM? WHERE?
FROM: / FROM "?\w{1,24}"?/
ANY_TOTAL: COUNT | EXTREME | SUM | AVERAGE
COUNT: "COUNT(*)" | "COUNT(DISTINCT " COLUMN ")"
SUM: "SUM(" ADDED (" * " NUMBERS)? ")"
AVERAGE: "AVG(" ADDED (" * " NUMBERS)? ")"
EXTREME: /(MIN|MAX)\(/ ORDERED ")"
ANY_GROUP: REPEATED | /(MONTH|QUARTER|YEAR|WEEKDAY)\(/ DATES ")"
DIRECTION: / (ASC|DESC)( LIMIT [1-9][0-9]?)?/
WHERE: " WHERE " CONDITION (" AND " CONDITION){0,3}
CONDITION: COLUMN TEST | ORDERED RANGE | DATES (/ (!?=|[<>]=?) / PERIOD | " BETWEEN " PERIOD " AND " PERIOD)
TEST: / !?= / (VALUE | OF_A_ROW) | / LIKE "%?/ TEXT /%?"/ | AMONG | / IS (NOT )?NULL/
AMONG: / (NOT )?IN \(/ VALUE (", " VALUE){0,4} ")"
RANGE: / [<>]=? / (VALUE | OF_A_ROW) | " BETWEEN " VALUE " AND " VALUE
ANOTHER_ROW: "(SELECT " COLUMN " WHERE " COLUMN / = "/ NAMED /"\)/
VALUE: /"/ TEXT /"/ | NUMBER
PERIOD: /"/ NAMED /"/ | /"([0-9]{4}(-[0-9]{2}){0,2}|([0-9]{1,2} )?[A-Z][a-z]{2,8}( [0-9]{4})?|Q[1-4]( [0-9]{4})?)"/"""
NOTHING = "/a/ & /b/"
COMPARES_ROWS = re.compile(
    r"\b(same|as|than|else|others?|besides|like|equal|tie[ds]?|before|after|above|below|prior)\b|[^\x00-\u024f£€’]",
    re.IGNORECASE,
)
WORD = re.compile(r"[^\s\"“”]*\w")
SMALL_NUMBERS = {word: number for word, number in NUMBER_WORDS.items() if word not in ("a", "an")}
SMALL_NUMBERS |= dict.fromkeys(("no", "not", "t", "none", "zero", "never", "any", "without", "negative", "positive"), 0)
SMALL_NUMBERS |= {"first": 1, "once": 1, "single": 1, "second": 2, "twice": 2, "third": 3, "fourth": 4, "fifth": 5}
MAX_WORDS, MAX_STRETCH, FEW_VALUES = 60, 4, 12
# With a limit of one, the next groups still show how close it was.
FEWEST_GROUPS = 3
CALCULATIONS = {
    "SUM": "sum",
    "AVG": "average",
    "MIN": "minimum",
    "MAX": "maximum",
    "FIRST": "first_row",
    "LAST": "last_row",
    "NEXT": "row_after",
    "PREVIOUS": "row_before",
    "DIFFERENCE": "compare",
}
TEXT = r'"[^"\n]*"'
NUMBER = r"-?[0-9]{1,15}(?:\.[0-9]{1,6})?"
VALUE = f"(?:{TEXT}|{NUMBER})"
# Only BETWEEN has an AND of its own. Elsewhere, a number after AND is the name of a column, such as 2019.
VALUES = rf"(?<=BETWEEN ){VALUE} AND {VALUE}|\({VALUE}(?:, {VALUE})*\)|{VALUE}"
QUERY = re.compile(
    r"SELECT (?P<selected>.+?)(?: FROM \S+)?(?: WHERE (?P<where>.+?))?(?: GROUP BY (?P<group>[\w()]+))?"
    r"(?: ORDER BY (?P<order>[\w()* ]+?) (?P<direction>ASC|DESC))?(?: LIMIT (?P<limit>\d+))?"
)
CONDITION = re.compile(
    rf"(?P<column>\w+) (?:(?P<test>[!<>]?=|[<>]|LIKE|BETWEEN|(?:NOT )?IN|IS(?: NOT)? NULL) ?"
    rf"(?:\(SELECT \w+ WHERE (?P<inner>\w+) = (?P<named>{VALUE})\)|(?P<values>{VALUES}))?)"
)
FUNCTION = re.compile(r"([A-Z]+)\((DISTINCT )?(\w+|\*)(?: \* (\w+))?\)")


@dataclass(frozen=True)
class Form:
    """What the grammar holds one question's query to. The first two are in terms of its rules."""

    query: str = "ANY"
    total: str = "ANY_TOTAL"
    numbers: tuple[str, ...] = ()
    """The only columns that may be added up, if any are given."""
    group: str | None = None


class Dialect:
    """The queries that one sheet can answer."""

    def __init__(self, dataset: Dataset) -> None:
        self._rows = dataset.rows
        self.columns: dict[str, Column] = {}
        """The columns, by their names in SQL."""
        for column in dataset.columns:
            words = re.findall(r"[^\W_]+", column.name.lower().replace("%", " pct ").replace("#", " no "))
            name = "_".join(words)[:48] or "column"
            while name in self.columns:
                name += "_2"
            self.columns[name] = column

    def name_of(self, column: Column) -> str:
        return next(name for name, each in self.columns.items() if each.name == column.name)

    def grammar(self, question: str, named: list[str], form: Form) -> str:
        """Build an llguidance grammar. A text is a stretch of the question, a cell that it `named` or a usual one."""
        words = WORD.findall(question)[-MAX_WORDS:]
        stretches = (" ".join(words[at : at + size]) for at in range(len(words)) for size in range(1, MAX_STRETCH + 1))
        usual = (value for each in self.columns.values() if each.distinct <= FEW_VALUES for value in each.values)
        texts = dict.fromkeys(text.replace('"', " ") for text in (*named, *usual, *stretches) if text.isprintable())
        choices = {
            "COLUMN": list(self.columns),
            "NUMBERS": [name for name, each in self.columns.items() if has_numbers(each)],
            "ORDERED": [name for name, each in self.columns.items() if has_order(each)],
            "REPEATED": [name for name, each in self.columns.items() if each.distinct < self._rows],
            "NAMED": [text for text in named if text in texts],
            "DATES": [name for name, each in self.columns.items() if each.kind == "date"],
        }
        added = [name for name, each in self.columns.items() if each.name in form.numbers]
        choices["ADDED"] = added or choices["NUMBERS"]
        rules = [f"{rule}: {' | '.join(map(_literal, names)) or NOTHING}" for rule, names in choices.items()]
        rules.append(f"TEXT: {' | '.join(f'{_literal(text)}i' for text in texts) or NOTHING}")
        rules.append(f"NUMBER: {_numbers_for(question)}")
        rules.append(f"GROUP: {_literal(self._written_group(form.group)) if form.group else 'ANY_GROUP'}")
        rules.append(f"OF_A_ROW: {'ANOTHER_ROW' if COMPARES_ROWS.search(question) else NOTHING}")
        return "\n".join([GRAMMAR, f"FORM: {form.query}", f"TOTAL: {form.total}", *rules])

    def _written_group(self, group: str) -> str:
        names = {column.name: name for name, column in self.columns.items()}
        dated, _, part = group.removesuffix(")").rpartition(" (")
        return names.get(group) or f"{part.upper()}({names[dated]})"

    def calls_for(self, sql: str, look_up: Callable[[Arguments], str]) -> list[Arguments]:
        """Turn a query into the inputs of its calls. One with another row's value in it is preceded by that look-up."""
        if not (query := QUERY.fullmatch(sql.strip())):
            return []
        if len(sums := query["selected"].split(" / ")) == 2:
            return [call for each in sums for call in self.calls_for(sql.replace(query["selected"], each, 1), look_up)]
        earlier: list[Arguments] = []
        filters: list[Arguments] = []
        for condition in CONDITION.finditer(query["where"] or ""):
            if condition["inner"]:
                row = self._filter(condition["inner"], "=", condition["named"])
                inner = {"calculate": "look_up", "column": self.columns[condition["column"]].name, "filters": [row]}
                if not (value := look_up(inner)):
                    return [inner]
                earlier.append(inner)
                filters += [self._filter(condition["column"], condition["test"], value), row | {"test": "!="}]
            else:
                filters += self._filters(condition)
        return [
            *earlier,
            self._calculation(query, is_filtered=bool(filters)) | ({"filters": filters} if filters else {}),
        ]

    def _calculation(self, query: re.Match[str], *, is_filtered: bool) -> Arguments:
        function = FUNCTION.search(f"{query['order']} {query['selected'].rpartition(', ')[2]}")
        is_lowest, limit = query["direction"] == "ASC", int(query["limit"] or 0)
        sorting: Arguments = {"order": "lowest first"} if is_lowest else {}
        if query["group"]:
            sorting |= {"limit": max(limit, FEWEST_GROUPS)} if limit else {}
            return {"group_by": self._grouping(query["group"]), **self._function(function), **sorting}
        if function:
            return self._function(function)
        selected = self.columns.get(query["selected"])
        wanted = {"column": selected.name} if selected else {}
        if not (by := self.columns.get(query["order"])):
            return {"calculate": "look_up" if is_filtered or selected else "show_rows", **wanted}
        if limit != 1:
            return {"calculate": "show_rows", "column": by.name, **sorting, **({"limit": limit} if limit else {})}
        if has_order(by):
            return {"calculate": "minimum" if is_lowest else "maximum", "column": by.name}
        return {"calculate": "first_row" if is_lowest else "last_row", **wanted}

    def _function(self, function: re.Match[str] | None) -> Arguments:
        name, is_distinct, first, second = function.groups() if function else ("COUNT", None, "*", None)
        if not (name in CALCULATIONS or is_distinct):
            return {"calculate": "count_rows"}
        columns = {"column": self.columns.get(first), "multiply_by": self.columns.get(second or "")}
        named = {key: column.name for key, column in columns.items() if column}
        if total := total_among(list(named.values())):
            named = {"column": total}
        return {"calculate": CALCULATIONS.get(name, "count_different"), **named}

    def _grouping(self, written: str) -> str:
        if part := FUNCTION.fullmatch(written):
            return f"{self.columns[part[3]].name} ({part[1].lower()})"
        return self.columns[written].name

    def _filters(self, condition: re.Match[str]) -> list[Arguments]:
        name, test = condition["column"], condition["test"]
        values = re.findall(VALUE, condition["values"] or '""')
        if test == "BETWEEN":
            return [self._filter(name, each, value) for each, value in zip((">=", "<="), values, strict=True)]
        tests = {"LIKE": "contains", "IN": "=", "NOT IN": "!=", "IS NULL": "=", "IS NOT NULL": "!="}
        values = [value.replace("%", "") for value in values] if test == "LIKE" else values
        return [self._filter(name, tests.get(test, test), value) for value in values]

    def _filter(self, name: str, test: str, value: str) -> dict[str, Any]:
        return {"column": self.columns[name].name, "test": test, "value": value.strip('"')}


def quoted(value: str) -> str:
    return json.dumps(value.replace('"', " "), ensure_ascii=False)


def _numbers_for(question: str) -> str:
    """Return the rule for a query's numbers. Free to write any, the model filters by one that nobody gave."""
    if LARGE_NUMBER.search(question):
        return f"/{NUMBER}/"
    numbers = {SMALL_NUMBERS[word] for word in re.findall(r"[a-z]+", question.lower()) if word in SMALL_NUMBERS}
    return " | ".join(f'"{number}"' for number in sorted(numbers)) or NOTHING


def _literal(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def total_among(factors: list[str]) -> str | None:
    """Return the column that already is a row's total, if the model would multiply it by the quantity again."""
    totals = [name for name in factors if re.search(r"\b(revenue|total|subtotal|turnover)\b", name, re.IGNORECASE)]
    has_quantity = any(re.fullmatch(r"units( sold)?|qty|quantity", name, re.IGNORECASE) for name in factors)
    is_a_rate = any(re.search(r"\b(per|each|unit)\b", name, re.IGNORECASE) for name in totals)
    return totals[0] if totals and has_quantity and not is_a_rate else None
