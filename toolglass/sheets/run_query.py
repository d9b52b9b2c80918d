"""Running a query on DuckDB, in memory and with no access to files, and putting its result in words and a table."""

import asyncio
import io
from decimal import Decimal
from typing import Any

from toolglass.refusal import Refusal
from toolglass.sheets.query import CALCULATIONS, DATE_PARTS, Query
from toolglass.text import counted, shorten

MAX_ROWS, ROWS_FOR_THE_MODEL, MAX_BARS = 200, 20, 40
LOCKED: dict[str, Any] = {"enable_external_access": False, "autoload_known_extensions": False, "temp_directory": ""}
LOCKED |= {"memory_limit": "1GB", "threads": 1, "lock_configuration": True}
NEAREST = """SELECT {0}, lower({0}) = lower($1) AS is_it FROM sheet WHERE {0} IS NOT NULL GROUP BY 1
ORDER BY is_it DESC, jaro_winkler_similarity(lower({0}), lower($1)) DESC LIMIT 8"""
ORDER_WORDS = {"DESC": "highest first", "ASC": "lowest first"}


async def answer_query(query: Query, parquet: bytes) -> tuple[str, dict[str, Any]]:
    return await asyncio.to_thread(lambda: _QueryRun(query, parquet).answer())


class _QueryRun:
    def __init__(self, query: Query, parquet: bytes) -> None:
        import duckdb
        from pyarrow.parquet import ParquetFile

        self._query, self._database = query, duckdb.connect(config=LOCKED)
        self._database.register("sheet", ParquetFile(io.BytesIO(parquet)).read())
        is_lowest = (query.given.get("order") or "").startswith("lowest")
        self._direction = (
            "ASC" if is_lowest or (query.calculation == "minimum" and not query.given.get("order")) else "DESC"
        )
        self._limit = min(query.given.get("limit") or MAX_ROWS, MAX_ROWS)

    def answer(self) -> tuple[str, dict[str, Any]]:
        query = self._query
        with self._database:
            self._check_that_values_exist()
            [(matching,)] = self._select("count(*)")
            heading = f"{query.wording} ({matching:,} of {counted(query.dataset.rows, 'row')})"
            if not matching and (query.groups or not query.calculation.startswith("count")):
                lines, table = [f"{heading}: no row matches.{self._date_ranges()}"], _table([], [], 0)
            elif query.calculation == "show_rows":
                lines, table = self._rows(heading, matching)
            else:
                lines, table = self._groups(heading) if query.groups else self._one_value(heading)
            notes = self._notes()
        return "\n".join([*lines, *notes]), table | {"title": query.wording, "notes": notes}

    def _select(self, what: str, rest: str = "") -> list[tuple[Any, ...]]:
        sql = f"SELECT {what} FROM sheet WHERE {self._query.where} {rest}"
        return self._database.execute(sql, self._query.parameters).fetchall()

    def _one_value(self, heading: str) -> tuple[list[str], dict[str, Any]]:
        query = self._query
        [(value,)] = self._select(CALCULATIONS[query.calculation].format(query.value))
        lines = [f"{heading}: {_written(value) or 'no value'}"]
        if query.calculation in ("minimum", "maximum") and value is not None:
            holders = self._select("*", f"QUALIFY {query.value} = {query.calculation[:3]}({query.value}) OVER ()")
            lines += [f"It is in {counted(len(holders), 'row')}:", *map(self._row_in_words, holders[:3])]
            return lines, _table([each.name for each in query.dataset.columns], holders[:MAX_ROWS], len(holders))
        return lines, _table([query.title], [(value,)], 1)

    def _groups(self, heading: str) -> tuple[list[str], dict[str, Any]]:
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
            tied = [
                " / ".join(_written(key, "") or "(empty)" for key in each[:-1]) for each in valued if each[-1] == best
            ]
            lines.append(f"{name}: {shorten(' and '.join(tied), 150)}, with {_written(best)}")
        chart, [first, *_] = None, query.groups
        if (
            len(query.groups) == 1
            and len(shown) > 1
            and all(isinstance(each[-1], int | float | Decimal) for each in valued)
        ):
            dates = [each.name for each in query.dataset.columns if each.kind == "date"]
            is_time = first in [
                *dates,
                *(f"{name} ({part})" for name in dates for part in DATE_PARTS if part != "weekday"),
            ]
            chart = "line" if is_time and len(shown) == len(groups) else "bar" if len(shown) <= MAX_BARS else None
        table = _table(
            [*query.groups, query.title],
            sorted(shown, key=lambda each: each[0]) if chart == "line" else shown,
            len(groups),
        )
        return lines, table | {"chart": chart}

    def _rows(self, heading: str, matching: int) -> tuple[list[str], dict[str, Any]]:
        query = self._query
        order = f"ORDER BY {query.value} {self._direction} NULLS LAST" if query.column else ""
        rows = self._select("*", f"{order} LIMIT {self._limit:d}")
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
            value = " ".join(str(given["value"]).split())
            if (column := columns.get(given["column"])) and given["test"] in ("=", "!=") and value:
                sql = NEAREST.format(self._query.sql_name(column))
                nearest = self._database.execute(sql, [value]).fetchall()
                if not (nearest and nearest[0][1]):
                    listed = ", ".join(shorten(each, 40) for each, _ in nearest)
                    raise Refusal(f"No row has “{shorten(value, 40)}” in {column.name}. The nearest are: {listed}.")

    def _date_ranges(self) -> str:
        dates = (each for each in self._query.used_columns if each.kind == "date")
        return "".join(f" {each.name} runs from {' to '.join(each.values)}." for each in dates)

    def _notes(self) -> list[str]:
        query, notes = self._query, []
        for column in query.used_columns:
            notes += column.cautions
            if count := len(column.unreadable):
                notes.append(f"{column.name} has {counted(count, 'cell')} with no {column.kind}, counted as empty.")
            if len(column.units) > 1:
                notes.append(f"{column.name} mixes {' and '.join(column.units)}, which weren't converted.")
            elif column.units and column == query.column:
                notes.append(f"{column.name} is in {column.units[0]}.")
            if column.kind == "date" and query.dataset.guessed_date_order:
                first = "day" if query.dataset.guessed_date_order == "DMY" else "month"
                notes.append(f"Dates such as 03/04 were read with the {first} first.")
            if column.kind == "date" and f"month({query.sql_name(column)})" in query.where:
                years = [
                    str(year) for (year,) in self._select(f"DISTINCT year({query.sql_name(column)})", "ORDER BY 1")
                ]
                if len(years) > 1:
                    notes.append(f"This covers {' and '.join(years)} together.")
        return list(dict.fromkeys(notes))


def _table(columns: list[str], rows: list[Any], count: int) -> dict[str, Any]:
    cells = [[shorten(_written(cell, "," if len(columns) < 3 else ""), 200) for cell in row] for row in rows]
    return {"type": "table", "columns": columns, "rows": cells, "count": count, "chart": None}


def _written(value: Any, grouping: str = ",") -> str:
    if not isinstance(value, int | float | Decimal):
        return "" if value is None else str(value)
    whole, _, places = format(Decimal(str(value)), f"z{grouping}f").partition(".")
    return f"{whole}.{places.rstrip('0'):0<2}" if places.strip("0") else whole
