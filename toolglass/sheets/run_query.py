"""Running a query on DuckDB, in memory and with no access to files, and putting its result in words and a table."""

import io
from decimal import Decimal
from typing import Any, Literal

from toolglass.refusal import Refusal
from toolglass.sheets.columns import tidy
from toolglass.sheets.query import CALCULATIONS, DATE_PARTS, Query
from toolglass.sheets.result_notes import ResultNotes
from toolglass.sheets.result_table import ResultDoubt, ResultTable
from toolglass.text import counted, shorten

MAX_ROWS, ROWS_FOR_THE_MODEL, MAX_BARS = 200, 20, 40
LISTED_CHANGES = 2
LOCKED: dict[str, Any] = {"enable_external_access": False, "autoload_known_extensions": False, "temp_directory": ""}
LOCKED |= {"memory_limit": "1GB", "threads": 1, "lock_configuration": True}
NEAREST = """SELECT {0}, lower({0}) = lower($1) AS is_it FROM sheet WHERE {0} IS NOT NULL GROUP BY 1
ORDER BY is_it DESC, jaro_winkler_similarity(lower({0}), lower($1)) DESC LIMIT 8"""
ORDER_WORDS = {"DESC": "highest first", "ASC": "lowest first"}


def answer_query(query: Query, parquet: bytes) -> tuple[str, ResultTable]:
    """Return a result as the model's text and as a table."""
    return _QueryRun(query, parquet).answer()


class _QueryRun:
    def __init__(self, query: Query, parquet: bytes) -> None:
        import duckdb
        from pyarrow.parquet import ParquetFile

        self._query, self._database = query, duckdb.connect(config=LOCKED)
        self._stored = ParquetFile(io.BytesIO(parquet)).read()
        self._read_with(self._stored)
        # A cell that couldn't be read is shown as it was written.
        self._cells = ", ".join(
            f"c{at}, {f'x{at}' if f'x{at}' in self._stored.column_names else 'NULL'}"
            for at in range(len(query.dataset.columns))
        )
        is_lowest = (query.given.get("order") or "").startswith("lowest")
        self._direction = (
            "ASC" if is_lowest or (query.calculation == "minimum" and not query.given.get("order")) else "DESC"
        )
        self._limit = min(query.given.get("limit") or MAX_ROWS, MAX_ROWS)

    def answer(self) -> tuple[str, ResultTable]:
        query = self._query
        with self._database:
            self._check_that_values_exist()
            about = ResultNotes(query, self._select_for, self._stored.column_names)
            accounting = about.accounting
            heading = f"{query.wording} ({accounting.matched:,} of {counted(query.dataset.rows, 'row')})"
            if not accounting.matched and (query.groups or not query.calculation.startswith("count")):
                lines, table = [f"{heading}: no row matches.{self._date_ranges()}"], _table([], [], 0)
            elif query.calculation == "show_rows":
                lines, table = self._rows(heading, accounting.matched)
            else:
                lines, table = self._groups(heading) if query.groups else self._one_value(heading)
            table.doubts = self._doubts_that_matter()
        accounting.groups = table.count if query.groups else None
        table.title, table.notes, table.accounting = query.wording, list(dict.fromkeys(about.notes)), accounting
        lines += [accounting.omissions, *table.notes, *(each.text for each in table.doubts)]
        return "\n".join(filter(None, lines)), table

    def _read_with(self, stored: Any) -> None:
        self._database.register("sheet", stored.filter(stored["used"]))

    def _select(self, what: str, rest: str = "") -> list[tuple[Any, ...]]:
        return self._select_for(self._query, what, rest)

    def _select_for(self, query: Query, what: str, rest: str) -> list[tuple[Any, ...]]:
        return self._database.execute(
            f"SELECT {what} FROM sheet WHERE {query.where} {rest}", query.parameters
        ).fetchall()

    def _select_rows(self, rest: str) -> list[tuple[Any, ...]]:
        rows = self._select(self._cells, rest)
        return [
            tuple(text if value is None else value for value, text in zip(row[::2], row[1::2], strict=True))
            for row in rows
        ]

    def _doubts_that_matter(self) -> list[ResultDoubt]:
        """Ask again under each other reading of the sheet, and return those that give another result."""
        doubts: list[ResultDoubt] = []
        taken = self._outcome() if self._query.dataset.doubts else {}
        for index, doubt in enumerate(self._query.dataset.doubts):
            stored = self._stored
            for name in doubt.columns:
                stored = stored.set_column(stored.column_names.index(name), name, stored[f"{name}_{index}"])
            self._read_with(stored)
            if (other := self._outcome()) != taken:
                is_said = any(each.text.startswith(doubt.taken) for each in doubts)
                difference = self._difference(taken, other)
                text = difference if is_said and difference else f"{doubt.taken} {difference}".strip()
                doubts.append(ResultDoubt(text=text, action=doubt.action, change=doubt.change))
        return doubts

    def _outcome(self) -> dict[tuple[Any, ...], Any]:
        """Return the result's figures by their groups. Rows that are shown are represented by a checksum."""
        query = self._query
        if query.calculation == "show_rows":
            [(count, checksum)] = self._select(f"count(*), sum(hash({self._cells}))")
            return {(): count, ("checksum",): checksum}
        keys = list(query.groups.values())
        rows = self._select(
            ", ".join([*keys, CALCULATIONS[query.calculation].format(query.value)]), "GROUP BY ALL ORDER BY ALL"
        )
        return {row[:-1]: row[-1] for row in rows if row[-1] is not None}

    def _difference(self, taken: dict[tuple[Any, ...], Any], other: dict[tuple[Any, ...], Any]) -> str:
        """Say briefly what the other reading gives."""
        changed = [key for key in other | taken if taken.get(key) != other.get(key)]
        if self._query.calculation == "show_rows":
            figures = [counted(other[()], "row")] if () in changed else []
        else:
            figures = [
                f"{shorten(_group_name(key), 30)} {_written(other.get(key)) or 'nothing'}".strip()
                for key in changed[:LISTED_CHANGES]
            ]
        more = " and so on" if len(changed) > LISTED_CHANGES else ""
        return f"Another reading gives {', '.join(figures)}{more}." if figures else ""

    def _one_value(self, heading: str) -> tuple[list[str], ResultTable]:
        query = self._query
        [(value,)] = self._select(CALCULATIONS[query.calculation].format(query.value))
        lines = [f"{heading}: {_written(value) or 'no value'}"]
        if query.calculation in ("minimum", "maximum") and value is not None:
            holders = self._select_rows(f"QUALIFY {query.value} = {query.calculation[:3]}({query.value}) OVER ()")
            lines += [f"It is in {counted(len(holders), 'row')}:", *map(self._row_in_words, holders[:3])]
            table = _table([each.name for each in query.dataset.columns], holders[:MAX_ROWS], len(holders))
        else:
            table = _table([query.title], [(value,)], 1)
        table.figure = _written(value) or "no value"
        return lines, table

    def _groups(self, heading: str) -> tuple[list[str], ResultTable]:
        query, keys = self._query, ", ".join(self._query.groups.values())
        value = CALCULATIONS[query.calculation].format(query.value)
        groups = self._select(f"{keys}, {value}", f"GROUP BY ALL ORDER BY {value} {self._direction} NULLS LAST, {keys}")
        shown = [
            (*(_written(key, "") or "(empty)" for key in group[:-1]), group[-1]) for group in groups[: self._limit]
        ]
        lines = [f"{heading}, {ORDER_WORDS[self._direction]}:"]
        lines += [f"{' / '.join(each[:-1])}: {_written(each[-1]) or 'no value'}" for each in shown[:ROWS_FOR_THE_MODEL]]
        if len(groups) > len(lines) - 1:
            lines.append(f"These are the first {len(lines) - 1} of {len(groups):,} groups.")
        valued = [group for group in groups if group[-1] is not None]
        for name, pick in (("Highest", max), ("Lowest", min)) if len(valued) > 1 else ():
            best = pick(group[-1] for group in valued)
            tied = [_group_name(each[:-1]) for each in valued if each[-1] == best]
            lines.append(f"{name}: {shorten(' and '.join(tied), 150)}, with {_written(best)}")
        is_numbers = all(isinstance(each[-1], int | float | Decimal) for each in valued)
        chart = self._chart(len(shown), len(groups)) if is_numbers else None
        if chart == "line":
            shown.sort(key=lambda each: each[0])
        table = _table([*query.groups, query.title], shown, len(groups))
        if chart:
            table.chart, table.figures = chart, [None if each[-1] is None else float(each[-1]) for each in shown]
        return lines, table

    def _chart(self, shown: int, groups: int) -> Literal["bar", "line"] | None:
        query = self._query
        if len(query.groups) > 1 or shown < 2:
            return None
        dates = [each.name for each in query.dataset.columns if each.kind == "date"]
        times = {*dates, *(f"{name} ({part})" for name in dates for part in DATE_PARTS if part != "weekday")}
        if times.issuperset(query.groups) and shown == groups:
            return "line"
        return "bar" if shown <= MAX_BARS else None

    def _rows(self, heading: str, matching: int) -> tuple[list[str], ResultTable]:
        query = self._query
        order = f"ORDER BY {query.value} {self._direction} NULLS LAST" if query.column else ""
        rows = self._select_rows(f"{order} LIMIT {self._limit:d}")
        sorting = f", by {query.column.name}, {ORDER_WORDS[self._direction]}" if query.column else ""
        lines = [f"{heading}{sorting}:", *map(self._row_in_words, rows[: ROWS_FOR_THE_MODEL // 2])]
        if matching > len(lines) - 1:
            lines.append(f"These are the first {len(lines) - 1} of {matching:,} rows.")
        return lines, _table([each.name for each in query.dataset.columns], rows, matching)

    def _row_in_words(self, row: tuple[Any, ...]) -> str:
        cells = zip(self._query.dataset.columns, row, strict=True)
        return shorten("; ".join(f"{each.name}: {_written(cell, '')}" for each, cell in cells if cell is not None), 600)

    def _check_that_values_exist(self) -> None:
        """Refuse a filter on a value that no row has. A misspelt name would otherwise give zero."""
        columns = {each.name: each for each in self._query.dataset.columns if each.kind == "text"}
        for given in self._query.filters:
            value = tidy(str(given["value"]))
            if (column := columns.get(given["column"])) and given["test"] in ("=", "!=") and value:
                sql = NEAREST.format(self._query.sql_name(column))
                nearest = self._database.execute(sql, [value]).fetchall()
                if not (nearest and nearest[0][1]):
                    listed = ", ".join(shorten(each, 40) for each, _ in nearest)
                    begins = (each.casefold() for each in self._query.dataset.left_out.values())
                    aside = (
                        ", apart from totals or notes that are left out"
                        if any(value.casefold() in each for each in begins)
                        else ""
                    )
                    raise Refusal(
                        f"No row has “{shorten(value, 40)}” in {column.name}{aside}. The nearest are: {listed}."
                    )

    def _date_ranges(self) -> str:
        dates = (each for each in self._query.used_columns if each.kind == "date")
        return "".join(f" {each.name} runs from {' to '.join(each.values)}." for each in dates)


def _group_name(keys: tuple[Any, ...]) -> str:
    return " / ".join(_written(key, "") or "(empty)" for key in keys)


def _table(columns: list[str], rows: list[Any], count: int) -> ResultTable:
    cells = [[shorten(_written(cell, "," if len(columns) < 3 else ""), 200) for cell in row] for row in rows]
    return ResultTable(columns=columns, rows=cells, count=count)


def _written(value: Any, grouping: str = ",") -> str:
    if not isinstance(value, int | float | Decimal):
        return "" if value is None else str(value)
    whole, _, places = format(Decimal(str(value)), f"z{grouping}f").partition(".")
    return f"{whole}.{places.rstrip('0'):0<2}" if places.strip("0") else whole
