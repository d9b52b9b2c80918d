"""Running a model's own SELECT on some sheets. This runs only in the process of `sql_process.py`."""

import json
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from decimal import Decimal
from typing import Any

import duckdb
import pyarrow

from toolglass.documents.cells import is_currency
from toolglass.refusal import Refusal, TechnicalRefusal
from toolglass.sheets.accounting import Accounting
from toolglass.sheets.links import is_named_as_id
from toolglass.sheets.query import Query
from toolglass.sheets.result_table import ResultDoubt, ResultTable, written
from toolglass.sheets.run_query import LOCKED, MAX_ROWS, answer_query, only_the_first
from toolglass.sheets.view import Reading, other_readings, rows_of
from toolglass.sheets.visible import VisibleSheet
from toolglass.text import counted, shorten

TABLE_FUNCTIONS = {"range", "generate_series", "unnest"}
FRACTIONS = ("DECIMAL", "DOUBLE", "FLOAT")
MAX_COLUMNS, MAX_CELL, ROWS_FOR_THE_MODEL, CHARACTERS_FOR_THE_MODEL = 100, 200, 50, 5_000
NOTED_COLUMNS = 8
ONLY_READING = "Only one SELECT statement can be run. The sheets can't be changed."
NOT_SQL = "The query isn't valid SQL"
PLAIN_FAILURES: dict[type, str] = {
    duckdb.BinderException: "The query names a column that isn't there, or uses one in a way that doesn't fit it.",
    duckdb.CatalogException: "The query uses a function or a table that doesn't exist.",
    duckdb.ConversionException: "The query takes a value for a number or a date, and it isn't one.",
    duckdb.OutOfRangeException: "A number in the query is too large or too small to work with.",
}


def answer_sql(sql: str, sheets: dict[str, VisibleSheet]) -> tuple[str, ResultTable]:
    """Return a result as the model's text and as a table. `sheets` is keyed by the names of their tables."""
    with duckdb.connect(config=LOCKED) as database:
        try:
            return _SqlRun(database, sql, sheets).answer()
        except duckdb.OutOfMemoryException:
            raise MemoryError from None
        except duckdb.Error as error:
            plain = PLAIN_FAILURES.get(type(error), "The query couldn't be run on these sheets.")
            details = f"The query failed: {shorten(str(error).partition('LINE ')[0], 300)}"
            raise TechnicalRefusal(plain, details) from None


class _SqlRun:
    def __init__(self, database: Any, sql: str, sheets: dict[str, VisibleSheet]) -> None:
        self._database, self._sql = database, sql
        self._tree = self._parsed()
        parts = list(_parts_of(self._tree))
        functions = {part["function"].get("function_name") for part in parts if part.get("type") == "TABLE_FUNCTION"}
        tables = dict.fromkeys(part["table_name"].casefold() for part in parts if part.get("type") == "BASE_TABLE")
        own = {each["key"].casefold() for part in parts for each in part.get("cte_map", {}).get("map", [])}
        by_name = {name.casefold(): sheet for name, sheet in sheets.items()}
        if functions - TABLE_FUNCTIONS or tables.keys() - own - by_name.keys() or not tables.keys() & by_name.keys():
            raise Refusal(
                f"A query must read from the tables that the tool lists, such as “{next(iter(sheets))}”, and no others."
            )
        self._sheets = {name: by_name[name] for name in tables if name in by_name}
        self._named = {part["column_names"][-1].casefold() for part in parts if part.get("type") == "COLUMN_REF"}

    def _parsed(self) -> dict[str, Any]:
        [(text,)] = self._database.execute("SELECT json_serialize_sql(?)", [self._sql]).fetchall()
        if (tree := json.loads(text)).get("error_type") == "parser":
            raise TechnicalRefusal(f"{NOT_SQL}.", f"{NOT_SQL}: {shorten(tree['error_message'], 200)}.")
        if tree["error"] or len(tree["statements"]) != 1:
            raise Refusal(ONLY_READING)
        return dict(tree)

    def answer(self) -> tuple[str, ResultTable]:
        columns, rows, count = self._result(None)
        first, *others = self._sheets.values()
        accounting = _accounting(first, self._matched_rows())
        notes = [f"{sheet.name}: {omissions}" for sheet in others if (omissions := _accounting(sheet, None).omissions)]
        notes += [note for sheet in self._sheets.values() for note in self._notes_on(sheet)]
        table = ResultTable(
            columns=columns, rows=rows, count=count, notes=list(dict.fromkeys(notes)), accounting=accounting
        )
        table.title = f"SQL on {' and '.join(sheet.name for sheet in self._sheets.values())}"
        table.figure = (rows[0][0] or "no value") if count == len(columns) == 1 else ""
        table.doubts = list(self._doubts_that_matter(table))
        lines = [f"{table.title}, {counted(count, 'row')}:", *_lines(table)]
        lines += [accounting.sentence, *table.notes, *(doubt.text for doubt in table.doubts)]
        return "\n".join(lines), table

    def _result(self, reading: Reading | None) -> tuple[list[str], list[list[str]], int]:
        for name, sheet in self._sheets.items():
            self._database.register(name, _as_named(sheet, rows_of(sheet, reading)))
        result = self._database.sql(self._sql)
        if len(result.columns) > MAX_COLUMNS:
            raise Refusal(f"The result has over {MAX_COLUMNS} columns. Select fewer.")
        as_text = ", ".join(f"left(#{at + 1}::VARCHAR, {MAX_CELL + 1})" for at in range(len(result.columns)))
        fetched = result.limit(MAX_ROWS + 1).project(as_text).fetchall()
        rows = [list(map(_cell, row, map(str, result.types))) for row in fetched[:MAX_ROWS]]
        count = len(rows) if len(fetched) <= MAX_ROWS else result.aggregate("count(*)").fetchall()[0][0]
        return [shorten(name, 80) for name in result.columns], rows, count

    def _matched_rows(self) -> int | None:
        """Count the rows that the WHERE clause lets through, if the query reads straight from one table."""
        [statement] = self._tree["statements"]
        node = statement["node"]
        source = node.get("from_table", {})
        is_plain = source.get("type") == "BASE_TABLE" and not (node["cte_map"]["map"] or source["sample"])
        if not is_plain or node["sample"]:
            return None
        bare: dict[str, Any] = {"modifiers": [], "group_expressions": [], "group_sets": [], "having": None}
        bare |= {"qualify": None, "select_list": [{"class": "STAR", "type": "STAR"}]}
        tree = {"error": False, "statements": [{"node": node | bare | {"aggregate_handling": "STANDARD_HANDLING"}}]}
        # A WHERE clause may use a name from the SELECT list, and then can't run without it.
        with suppress(duckdb.BinderException):
            [(sql,)] = self._database.execute("SELECT json_deserialize_sql(?)", [json.dumps(tree)]).fetchall()
            return int(self._database.sql(sql).aggregate("count(*)").fetchall()[0][0])
        return None

    def _notes_on(self, sheet: VisibleSheet) -> Iterator[str]:
        """Yield what the tool's other inputs would say about each column of numbers or dates that the query names."""
        dataset = sheet.dataset.model_copy(update={"doubts": []})
        named = [column for column in dataset.columns if column.name.casefold() in self._named]
        apart = [
            each.name
            for each in named
            if each.name == dataset.sections or (each.kind == "text" and all(map(is_currency, each.values)))
        ]
        for column in [each for each in named if each.kind != "text" and not is_named_as_id(each)][:NOTED_COLUMNS]:
            given = {"calculate": "sum" if column.kind == "number" else "count_different", "column": column.name}
            given |= dict(zip(("group_by", "then_by"), apart, strict=False))
            _, table = answer_query(Query(dataset, given), dataset.parquet)
            yield from table.notes
            if table.accounting and table.accounting.empty:
                yield f"{column.name} is empty in {counted(table.accounting.empty, 'row')} of {sheet.name}."

    def _doubts_that_matter(self, table: ResultTable) -> Iterator[ResultDoubt]:
        for reading, doubt in other_readings(list(self._sheets.values())):
            _, rows, count = self._result(reading)
            if (rows, count) != (table.rows, table.count):
                other = f" Another reading gives {rows[0][0] or 'no value'}." if table.figure and count == 1 else ""
                text = f"In {reading[0].name}: {doubt.taken}{other}"
                yield ResultDoubt(text=text, action=doubt.action, change=doubt.change, tool=reading[0].id)


def _accounting(sheet: VisibleSheet, matched: int | None) -> Accounting:
    rows = sheet.dataset.rows
    used = rows if matched is None else matched
    left_out = dict(Counter(map(str, sheet.dataset.roles.values())))
    return Accounting(rows=rows, matched=used, used=used, left_out=left_out, is_upper_bound=matched is None)


def _as_named(sheet: VisibleSheet, rows: Any) -> Any:
    """Return the rows with the sheet's own column names, and whole numbers as integers."""
    columns = {}
    for place, column in enumerate(sheet.dataset.columns):
        columns[column.name] = cells = rows[f"c{place}"]
        with suppress(pyarrow.ArrowInvalid):
            columns[column.name] = cells.cast(pyarrow.int64()) if column.kind == "number" else cells
    return pyarrow.table(columns)


def _cell(text: str | None, kind: str) -> str:
    if text and kind.startswith(FRACTIONS) and not kind.endswith("]"):
        return written(Decimal(text if kind.startswith("DECIMAL") else f"{float(text):.12g}"), "")
    return shorten(text or "", MAX_CELL)


def _lines(table: ResultTable) -> list[str]:
    lines: list[str] = []
    for row in table.rows[:ROWS_FOR_THE_MODEL]:
        line = "; ".join(f"{name}: {cell or 'no value'}" for name, cell in zip(table.columns, row, strict=True))
        # What is said about the result comes after it, and must not be cut off.
        if lines and sum(map(len, [*lines, line])) > CHARACTERS_FOR_THE_MODEL:
            break
        lines.append(shorten(line, CHARACTERS_FOR_THE_MODEL))
    if table.count > len(lines):
        lines.append(only_the_first(len(lines), table.count, "rows"))
    return lines


def _parts_of(tree: Any) -> Iterator[dict[str, Any]]:
    """Yield every object in a parsed statement."""
    if isinstance(tree, dict):
        yield tree
        yield from _parts_of(list(tree.values()))
    elif isinstance(tree, list):
        for each in tree:
            yield from _parts_of(each)
