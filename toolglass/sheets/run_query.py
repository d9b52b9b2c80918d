"""Running a query on DuckDB, in memory and with no access to files, and putting its result in words and a table."""

from datetime import date
from decimal import Decimal
from typing import Any, Literal

from toolglass.sheets.column_uses import DATE_PARTS, is_time, main_date, naming_column
from toolglass.sheets.links import is_named_as_id
from toolglass.sheets.matching import Matcher
from toolglass.sheets.quantities import CLOCK, Quantity, on_a_clock, quantity_in, usual_unit
from toolglass.sheets.query import ROW_PICKS, Query
from toolglass.sheets.result_notes import ResultNotes
from toolglass.sheets.result_table import ResultDoubt, ResultTable, written
from toolglass.sheets.view import Reading, SheetView, other_readings
from toolglass.sheets.visible import visible_sheet
from toolglass.text import counted, shorten

MAX_ROWS, ROWS_FOR_THE_MODEL, MAX_BARS = 200, 20, 40
LISTED_CHANGES, LISTED_ROWS = 2, 3
LOCKED: dict[str, Any] = {"enable_external_access": False, "autoload_known_extensions": False, "temp_directory": ""}
LOCKED |= {"memory_limit": "1GB", "threads": 1, "lock_configuration": True}
ORDER_WORDS = {"DESC": "highest first", "ASC": "lowest first"}


def answer_query(query: Query, rows: SheetView | bytes) -> tuple[str, ResultTable]:
    """Return a result as the model's text and as a table. `rows` is a view, or the Parquet of a lone sheet."""
    if isinstance(rows, bytes):
        rows = SheetView(visible_sheet(query.dataset.model_copy(update={"parquet": rows})))
    return _QueryRun(query, rows).answer()


class _QueryRun:
    def __init__(self, query: Query, view: SheetView) -> None:
        import duckdb

        self._query, self._view, self._database = query, view, duckdb.connect(config=LOCKED)
        self._quantities: dict[str, dict[str, Quantity | None]] = {}
        self._stored = self._read_with(None)
        # A cell that couldn't be read is shown as it was written.
        self._cells = ", ".join(
            f"c{at}, {f'x{at}' if f'x{at}' in self._stored else 'NULL'}" for at in range(len(query.dataset.columns))
        )
        is_lowest = (query.given.get("order") or "").startswith("lowest")
        self._direction = (
            "ASC" if is_lowest or (query.calculation == "minimum" and not query.given.get("order")) else "DESC"
        )
        self._limit = min(query.given.get("limit") or MAX_ROWS, MAX_ROWS)

    def answer(self) -> tuple[str, ResultTable]:
        with self._database:
            matcher = Matcher(self._query, self._database)
            query = self._query = matcher.settled()
            self._mark_part()
            about = ResultNotes(query, self._select_for, self._stored, self._view, self._quantities, matcher.notes)
            accounting = about.accounting
            heading = f"{query.wording} ({accounting.matched:,} of {counted(query.dataset.rows, 'row')})"
            if not accounting.matched and (query.groups or not query.calculation.startswith("count")):
                lines, table = [f"{heading}: no row matches."], _table([], [], 0)
            elif query.calculation == "show_rows":
                lines, table = self._rows(heading, accounting.matched)
            elif query.calculation in ROW_PICKS:
                lines, table = self._picked_rows(heading)
            elif query.calculation == "compare":
                lines, table = self._comparison(heading)
            else:
                lines, table = self._groups(heading) if query.groups else self._one_value(heading)
            if not accounting.matched:
                lines.append(matcher.near_misses(query))
            table.doubts = self._doubts_that_matter()
        accounting.groups = table.count if query.groups else None
        table.title, table.notes, table.accounting = query.wording, list(dict.fromkeys(about.notes)), accounting
        lines += [accounting.omissions, *table.notes, *(each.text for each in table.doubts)]
        return "\n".join(filter(None, lines)), table

    def _read_with(self, reading: Reading | None) -> list[str]:
        """Make the table `sheet`, with each row's place and the numbers in its text, and return its columns."""
        import pyarrow

        rows = self._view.rows(reading)
        rows = rows.append_column("place", pyarrow.array(range(len(rows)), pyarrow.int64()))
        for name, column in self._query.numbered.items():
            cells, unit = rows[self._query.sql_name(column)].to_pylist(), usual_unit(column.values) or ""
            read = self._quantities.setdefault(name, {})
            for cell in set(cells) - read.keys() - {None}:
                read[cell] = (quantity := quantity_in(cell)) and quantity.converted_to(unit)
            numbers = [(quantity := read.get(cell)) and round(quantity.value, 8) for cell in cells]
            rows = rows.append_column(name, pyarrow.array(numbers, pyarrow.decimal128(28, 8)))
        self._database.register("sheet", rows)
        return list(rows.column_names)

    def _mark_part(self) -> None:
        """For a share, add a column that says whether a row is in the part."""
        if part := self._query.part:
            marked = f"SELECT *, ({part.where}) IS TRUE AS in_part FROM sheet"
            self._database.register("sheet", self._database.sql(marked, params=part.parameters).to_arrow_table())

    def _select(self, what: str, rest: str = "") -> list[tuple[Any, ...]]:
        return self._select_for(self._query, what, rest)

    def _select_for(self, query: Query, what: str, rest: str) -> list[tuple[Any, ...]]:
        return self._database.execute(
            f"SELECT {what} FROM sheet WHERE {query.where} {rest}", query.parameters
        ).fetchall()

    def _select_rows(self, rest: str) -> list[tuple[Any, ...]]:
        return list(map(_as_written, self._select(self._cells, rest)))

    def _pick(self, what: str, rest: str = "") -> list[tuple[Any, ...]]:
        """Select from the rows that a look-up ends at. Those need not be the ones that its filters name."""
        query = self._query
        matched = f"FROM sheet WHERE {query.where}"
        places = {
            "look_up": f"SELECT place {matched}",
            "first_row": f"SELECT min(place) {matched}",
            "last_row": f"SELECT max(place) {matched}",
            "row_before": f"SELECT place - 1 {matched}",
            "row_after": f"SELECT place + 1 {matched}",
        }
        sql = f"SELECT {what} FROM sheet WHERE place IN ({places[query.calculation]}) {rest}"
        return self._database.execute(sql, query.parameters).fetchall()

    def _doubts_that_matter(self) -> list[ResultDoubt]:
        """Ask again under each other reading of the sheet, and return those that give another result."""
        doubts: list[ResultDoubt] = []
        readings = list(other_readings(self._view.sheets))
        taken = self._outcome() if readings else {}
        for reading, doubt in readings:
            self._read_with(reading)
            self._mark_part()
            if (other := self._outcome()) != taken:
                is_said = any(each.text.startswith(doubt.taken) for each in doubts)
                difference = self._difference(taken, other)
                text = difference if is_said and difference else f"{doubt.taken} {difference}".strip()
                text = text if reading[0] is self._view.own else f"In {reading[0].name}: {text}"
                doubts.append(ResultDoubt(text=text, action=doubt.action, change=doubt.change, tool=reading[0].id))
        return doubts

    def _outcome(self) -> dict[tuple[Any, ...], Any]:
        """Return the result's figures by their groups. Rows that are shown are represented by a checksum."""
        query = self._query
        if query.gives_rows:
            select = self._pick if query.calculation in ROW_PICKS else self._select
            [(count, checksum)] = select(f"count(*), sum(hash({self._cells}))")
            return {(): count, ("checksum",): checksum}
        keys = list(query.groups.values())
        rows = self._select(", ".join([*keys, query.aggregate]), "GROUP BY ALL ORDER BY ALL")
        return {row[:-1]: row[-1] for row in rows if row[-1] is not None}

    def _difference(self, taken: dict[tuple[Any, ...], Any], other: dict[tuple[Any, ...], Any]) -> str:
        """Say briefly what the other reading gives."""
        changed = [key for key in other | taken if taken.get(key) != other.get(key)]
        if self._query.gives_rows:
            figures = [counted(other[()], "row")] if () in changed else []
        else:
            figures = [
                f"{shorten(_group_name(key), 30)} {self._figure(other.get(key)) or 'nothing'}".strip()
                for key in changed[:LISTED_CHANGES]
            ]
        more = " and so on" if len(changed) > LISTED_CHANGES else ""
        return f"Another reading gives {', '.join(figures)}{more}." if figures else ""

    def _one_value(self, heading: str) -> tuple[list[str], ResultTable]:
        query = self._query
        [(value,)] = self._select(query.aggregate)
        figure = self._figure(value) or "no value"
        lines = [f"{heading}: {figure}"]
        if query.calculation in ("minimum", "maximum") and value is not None:
            holders = self._select_rows(f"QUALIFY {query.value} = {query.calculation[:3]}({query.value}) OVER ()")
            lines += [f"It is in {counted(len(holders), 'row')}:", *map(self._row_in_words, holders[:LISTED_ROWS])]
            lines.append(self._runners_up(len(holders)))
            table = _table([each.name for each in query.dataset.columns], holders[:MAX_ROWS], len(holders))
        else:
            table = _table([query.wording if query.part else query.title], [(self._figure(value),)], 1)
        table.figure = figure
        return lines, table

    def _runners_up(self, skipped: int) -> str:
        query, direction = self._query, "ASC" if self._query.calculation == "minimum" else "DESC"
        if (naming := naming_column(query.dataset)) is query.column:
            return ""
        rest = f"AND {query.value} IS NOT NULL ORDER BY 2 {direction}, place LIMIT 2 OFFSET {skipped:d}"
        rows = self._select(f"{query.sql_name(naming)}, {query.value}", rest)
        listed = ", then ".join(
            f"{shorten(_group_name((name,)), 60)} with {self._figure(value)}" for name, value in rows
        )
        return listed and f"Next {ORDER_WORDS[direction].removesuffix(' first')}: {listed}"

    @property
    def _is_on_a_clock(self) -> bool:
        column = self._query.numbered.get(self._query.value)
        return column is not None and usual_unit(column.values) == CLOCK

    def _figure(self, value: Any) -> str:
        """Write a value of the query's column. Times, years and ids are written as a sheet writes them."""
        query = self._query
        if query.part and value is not None:
            return f"{written(value)}%"
        is_one_cell = query.calculation in ("minimum", "maximum", "compare")
        if is_one_cell and query.column and (is_time(query.column) or is_named_as_id(query.column)):
            return written(value, "")
        if value is None or not self._is_on_a_clock:
            return written(value)
        return on_a_clock(Decimal(str(value)), self._query.numbered[self._query.value].values)

    def _picked_rows(self, heading: str) -> tuple[list[str], ResultTable]:
        """State the cell that was asked for, and then its whole row, which may hold what was really meant."""
        query, columns = self._query, self._query.dataset.columns
        [(count,)] = self._pick("count(*)")
        rows = list(map(_as_written, self._pick(self._cells, f"ORDER BY place LIMIT {self._limit:d}")))
        table = _table([each.name for each in columns], rows, count)
        if not rows:
            end = "first" if query.calculation == "row_before" else "last"
            return [f"{heading}: there is none, as that is the {end} row."], table
        lines, listed = [f"{heading}:"], rows[: ROWS_FOR_THE_MODEL // 2]
        if query.column:
            cells = [written(row[columns.index(query.column)], "") or "(empty)" for row in rows[:ROWS_FOR_THE_MODEL]]
            lines = [f"{heading}: {'; '.join(shorten(cell, 1200 // len(cells)) for cell in cells)}"]
            table.figure, listed = shorten(cells[0], 200) if count == 1 else "", rows[:LISTED_ROWS]
            if count > len(cells):
                lines.append(only_the_first(len(cells), count, "values"))
            lines.append("The whole row:" if count == 1 else "The rows:")
        lines += [self._row_in_words(row, 1500 if count == 1 else 600) for row in listed]
        if count > len(listed):
            lines.append(only_the_first(len(listed), count, "rows"))
        return [*lines, self._by_date(rows[0])], table

    def _by_date(self, picked: tuple[Any, ...]) -> str:
        """Name the earliest or latest row, if the sheet's order makes another one first or last."""
        query, dated = self._query, main_date(self._view.own.dataset)
        if dated is None or query.calculation not in ("first_row", "last_row"):
            return ""
        word, direction = ("earliest", "ASC") if query.calculation == "first_row" else ("latest", "DESC")
        name, place = query.sql_name(dated), query.dataset.columns.index(dated)
        rows = self._select_rows(f"AND {name} IS NOT NULL ORDER BY {name} {direction} LIMIT 1")
        if not rows or rows[0][place] == picked[place]:
            return ""
        return f"That is in the sheet's order. By {dated.name}, the {word} is: {self._row_in_words(rows[0])}"

    def _comparison(self, heading: str) -> tuple[list[str], ResultTable]:
        query = self._query
        lines, table = self._groups(heading)
        values = self._select(f"{query.aggregate}, count(*), {', '.join(query.groups.values())}", "GROUP BY ALL")
        if len(valued := [each[0] for each in values if each[0] is not None]) < 2:
            return [*lines, "There is nothing to compare it with. Give a filter for each of the two."], table
        gap, is_dates = max(valued) - min(valued), isinstance(valued[0], date)
        between = "Difference" if len(valued) == 2 else "Difference between the highest and the lowest"
        lines.append(f"{between}: {counted(gap.days, 'day') if is_dates else self._figure(gap)}")
        if query.column and any(each[1] > 1 for each in values):
            lines.append(f"Each is the {'lowest' if is_time(query.column) else 'sum'} of its rows.")
        return lines, table

    def _groups(self, heading: str) -> tuple[list[str], ResultTable]:
        query, keys = self._query, ", ".join(self._query.groups.values())
        value = query.aggregate
        groups = self._select(f"{keys}, {value}", f"GROUP BY ALL ORDER BY {value} {self._direction} NULLS LAST, {keys}")
        # The rows that name nobody are no answer to “who sold the most?”, so they come last.
        groups.sort(key=lambda group: None in group[:-1])
        shown = [(*(written(key, "") or "(empty)" for key in group[:-1]), group[-1]) for group in groups[: self._limit]]
        lines = [f"{heading}, {ORDER_WORDS[self._direction]}:"]
        lines += [
            f"{' / '.join(each[:-1])}: {self._figure(each[-1]) or 'no value'}" for each in shown[:ROWS_FOR_THE_MODEL]
        ]
        if len(groups) > len(lines) - 1:
            lines.append(only_the_first(len(lines) - 1, len(groups), "groups"))
            if len(query.groups) == 1 and groups[-1][0] is None:
                unnamed = self._figure(groups[-1][1]) or "no value"
                lines.append(f"Rows with no {next(iter(query.groups))}: {unnamed}")
        valued = [group for group in groups if group[-1] is not None]
        named = [group for group in valued if None not in group]
        for name, pick in (("Highest", max), ("Lowest", min)) if len(named) > 1 else ():
            best = pick(group[-1] for group in named)
            tied = [_group_name(each[:-1]) for each in named if each[-1] == best]
            lines.append(f"{name}: {shorten(' and '.join(tied), 150)}, with {self._figure(best)}")
        is_numbers = all(isinstance(each[-1], int | float | Decimal) for each in valued)
        chart = self._chart(len(shown), len(groups)) if is_numbers else None
        if chart == "line":
            shown.sort(key=lambda each: each[0])
        table = _table([*query.groups, query.title], shown, len(groups))
        if self._is_on_a_clock or query.part:
            table.rows = [[*row[:-1], self._figure(each[-1])] for row, each in zip(table.rows, shown, strict=True)]
        if chart:
            table.chart, table.figures = chart, [None if each[-1] is None else float(each[-1]) for each in shown]
        return lines, table

    def _chart(self, shown: int, groups: int) -> Literal["bar", "line"] | None:
        query = self._query
        if len(query.groups) > 1 or shown < 2:
            return None
        dates = [each.name for each in query.dataset.columns if each.kind == "date"]
        times = {*dates, *(f"{name} ({part})" for name in dates for part in DATE_PARTS if part != "weekday")}
        if times.issuperset(query.groups) and shown == groups and query.calculation != "compare":
            return "line"
        return "bar" if shown <= MAX_BARS else None

    def _rows(self, heading: str, matching: int) -> tuple[list[str], ResultTable]:
        query = self._query
        order = f"ORDER BY {query.value} {self._direction} NULLS LAST, place" if query.column else "ORDER BY place"
        rows = self._select_rows(f"{order} LIMIT {self._limit:d}")
        sorting = f", by {query.column.name}, {ORDER_WORDS[self._direction]}" if query.column else ""
        lines = [f"{heading}{sorting}:", *map(self._row_in_words, rows[: ROWS_FOR_THE_MODEL // 2])]
        if matching > len(lines) - 1:
            lines.append(only_the_first(len(lines) - 1, matching, "rows"))
        return lines, _table([each.name for each in query.dataset.columns], rows, matching)

    def _row_in_words(self, row: tuple[Any, ...], length: int = 600) -> str:
        cells = [(each, cell) for each, cell in zip(self._query.dataset.columns, row, strict=True) if cell is not None]
        # One long cell mustn't push out those after it.
        return shorten(
            "; ".join(f"{each.name}: {shorten(written(cell, ''), length // 3)}" for each, cell in cells), length
        )


def _as_written(row: tuple[Any, ...]) -> tuple[Any, ...]:
    """Return a row that was selected as pairs of a value and, where there is none, the cell's text."""
    return tuple(text if value is None else value for value, text in zip(row[::2], row[1::2], strict=True))


def _group_name(keys: tuple[Any, ...]) -> str:
    return " / ".join(written(key, "") or "(empty)" for key in keys)


def _table(columns: list[str], rows: list[Any], count: int) -> ResultTable:
    cells = [[shorten(written(cell, "," if len(columns) < 3 else ""), 200) for cell in row] for row in rows]
    return ResultTable(columns=columns, rows=cells, count=count)


def only_the_first(shown: int, count: int, nouns: str) -> str:
    return f"These are the first {shown} of {count:,} {nouns}."
