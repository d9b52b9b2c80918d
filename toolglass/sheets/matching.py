"""Finding the cells that a filter's value stands for, when none is written exactly so."""

import re
import unicodedata
from typing import Any

from toolglass.documents.cells import is_blank
from toolglass.refusal import Refusal
from toolglass.sheets.columns import tidy
from toolglass.sheets.dataset import Column
from toolglass.sheets.query import ROW_PICKS, Query
from toolglass.text import shorten

NEAREST = """SELECT {0} FROM sheet WHERE {0} IS NOT NULL GROUP BY 1
ORDER BY jaro_winkler_similarity(lower({0}), lower($1)) DESC, 1 LIMIT 8"""
WORDS = r"""(' ' || trim(regexp_replace(lower(strip_accents({})), '[^\pL\pM\pN+#@]+', ' ', 'g')) || ' ')"""
NEGATION = "' (not|no|non|never|un)( yet| fully)?'"
LETTERS_PER_TYPO, MAX_TYPOS = 6, 2


class Matcher:
    """Settles what a query's filters mean on the table `sheet`. Each guess leaves a note."""

    def __init__(self, query: Query, database: Any) -> None:
        self._query, self._database = query, database
        self.notes: list[str] = []

    def settled(self) -> Query:
        """Return the query with the cells that its values stand for.

        A value that no row has is refused, as a misspelt name would otherwise give zero.
        """
        query, filters, matches = self._query, [], {}
        for given in query.all_filters:
            column, value = query.column_named(given["column"]), tidy(str(given["value"]))
            is_compared = column.kind == "text" and given["test"] in ("=", "!=") and not is_blank(value)
            if is_compared and not self._cells(column, "lower({0}) = lower($1)", value):
                column, cells = self._stand_ins(column, value)
                matches[column.name, value] = cells
            filters.append(given | {"column": column.name})
        return Query(query.dataset, query.given | {"filters": filters, "period": None}, matches)

    def near_misses(self, query: Query) -> str:
        """Say what comes closest, for a query that matches no row."""
        sentences = []
        for given in query.filters:
            column, value = query.column_named(given["column"]), tidy(str(given["value"]))
            alone = Query(query.dataset, {"calculate": "count_rows", "filters": [given]}, query.matches)
            [(count,)] = self._fetch(f"SELECT count(*) FROM sheet WHERE {alone.where}", *alone.parameters)
            if count:
                sentences.append(f"Rows where only {alone.wordings[0]}: {count:,}.")
            elif column.kind == "date":
                sentences.append(f"{column.name} runs from {' to '.join(column.values)}.")
            elif value and alone.parameters and (nearest := self._nearest(alone, column, value)):
                sentences.append(f"The nearest in {column.name} are: {nearest}.{self._elsewhere(column, value)}")
        return " ".join(dict.fromkeys(sentences))

    def _stand_ins(self, column: Column, value: str) -> tuple[Column, list[str]]:
        is_look_up = self._query.calculation in (*ROW_PICKS, "show_rows", "compare")
        begins = (each.casefold() for each in self._query.dataset.left_out.values())
        is_left_out = any(value.casefold() in each for each in begins)
        missing = f"No row has “{shorten(value, 40)}” in {column.name}"
        missing += ", apart from totals or notes that are left out" if is_left_out else ""
        cells = self._holding(column, value) or (self._misspelt(column, value) if is_look_up else [])
        if not cells and is_look_up and len(others := self._other_columns(column, value)) == 1:
            self.notes.append(f"{missing}, so it was looked up in {others[0].name}.")
            return others[0], self._holding(others[0], value)
        if not cells:
            nearest = self._nearest(self._query, column, value)
            raise Refusal(f"{missing}. The nearest are: {nearest}.{self._elsewhere(column, value)}")
        listed = ", ".join(f"“{shorten(each, 40)}”" for each in cells[:4])
        more = f" and {len(cells) - 4:,} more" if len(cells) > 4 else ""
        self.notes.append(f"“{shorten(value, 40)}” was taken to mean {listed}{more}.")
        return column, cells

    def _holding(self, column: Column, value: str) -> list[str]:
        """Return the cells with the same words, whatever their accents and punctuation, or else with more words too."""
        if not any(map(str.isalnum, value)) or re.match(r"[-−]\d", value):
            return []
        own, wanted = WORDS.format("{0}"), WORDS.format("$1")
        value = value.removeprefix("#")
        cells = self._cells(column, f"{own} = {wanted}", value)
        # Part of an address is somebody else's address.
        if not cells and "@" not in value:
            # “Paid” doesn't stand for “Not paid”.
            is_denied = f"regexp_matches({own}, {NEGATION} || regexp_escape({wanted}))"
            cells = self._cells(column, f"contains({own}, {wanted}) AND NOT {is_denied}", value)
        if not cells and re.fullmatch(r"\w+ [^\W\d]{1,3}\.", value):
            # A name with an initial, as in “Ann L.”
            cells = self._cells(column, f"starts_with({own}, rtrim({wanted}))", value)
        return cells

    def _misspelt(self, column: Column, value: str) -> list[str]:
        """Return the one cell that is a typo or two away. An id or an address that is nearly right is another one."""
        typos = min(len(value) // LETTERS_PER_TYPO, MAX_TYPOS)
        if not typos or any(each == "@" or unicodedata.category(each) == "Nd" for each in value):
            return []
        is_near = (
            f"abs(length({{0}}) - length($1)) <= {typos} AND damerau_levenshtein(lower({{0}}), lower($1)) <= {typos}"
        )
        cells = self._cells(column, is_near, value) if len(value) < 100 else []
        # “Inactive” isn't a typo for “active”.
        return cells if len(cells) == 1 and cells[0][0].casefold() == value[0].casefold() else []

    def _other_columns(self, column: Column, value: str) -> list[Column]:
        texts = (each for each in self._query.dataset.columns if each.kind == "text" and each is not column)
        return [each for each in texts if self._holding(each, value)]

    def _elsewhere(self, column: Column, value: str) -> str:
        names = [each.name for each in self._other_columns(column, value)]
        return f" It is in {' and '.join(names[:3])}." if names else ""

    def _nearest(self, query: Query, column: Column, value: str) -> str:
        name = query.sql_name(column)
        if column.kind == "text":
            return ", ".join(shorten(each, 40) for (each,) in self._fetch(NEAREST.format(name), value))
        if column.kind != "number" or (number := query.number_for(column, value)) is None:
            return ""
        sql = (
            f"SELECT {name} FROM sheet WHERE {name} IS NOT NULL GROUP BY 1 ORDER BY abs({name} - ?::DOUBLE), 1 LIMIT 3"
        )
        return ", ".join(f"{each.normalize():f}" for (each,) in self._fetch(sql, float(number)))

    def _cells(self, column: Column, condition: str, value: str) -> list[str]:
        name = self._query.sql_name(column)
        sql = f"SELECT {name} FROM (SELECT DISTINCT {name} FROM sheet) WHERE {condition.format(name)} ORDER BY 1"
        return [cell for (cell,) in self._fetch(sql, value)]

    def _fetch(self, sql: str, *parameters: Any) -> list[tuple[Any, ...]]:
        return list(self._database.execute(sql, parameters).fetchall())
