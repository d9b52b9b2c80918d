"""What must be said with a result: which rows it used, and what about them could mislead."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from toolglass.documents.cells import is_currency, is_error
from toolglass.sheets.accounting import Accounting
from toolglass.sheets.dataset import Column
from toolglass.sheets.quantities import CLOCK, Quantity
from toolglass.sheets.query import Query
from toolglass.sheets.result_table import written
from toolglass.sheets.total_words import HAS_TOTAL
from toolglass.sheets.view import SheetView
from toolglass.text import counted, shorten

Select = Callable[[Query, str, str], list[tuple[Any, ...]]]
"""Selects something from the rows that a query matches, with the rest of the statement after it."""
NAMES_AN_ORDER = re.compile(
    r"order|invoice|receipt|transaction|booking|rechnung|bestell|beleg|fa[ck]tu|commande|pedido", re.IGNORECASE
)
# What a bank writes beside amounts that have no sign.
DEBIT_AND_CREDIT = [
    {"debit", "credit"}, {"dr", "cr"}, {"d", "c"}, {"dbit", "crdt"}, {"s", "h"},
    {"soll", "haben"}, {"af", "bij"}, {"débit", "crédit"}, {"debe", "haber"},
]  # fmt: skip


@dataclass
class ResultNotes:
    query: Query
    select: Select
    stored: list[str]
    """The names of the Parquet columns."""
    view: SheetView
    quantities: dict[str, dict[str, Quantity | None]]
    """What each cell was read as, for each of the query's `numbered` columns."""
    notes: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        query = self.query
        matched, used, hidden = self._one(
            f"count(*), count({query.value if query.valued_columns else '*'}), count(*) FILTER (hidden)"
        )
        self.accounting = Accounting(rows=query.dataset.rows, matched=matched, used=used, hidden=hidden)
        self.accounting.left_out = dict(Counter(query.dataset.roles.values()))
        for column in query.used_columns:
            self._note_missing_cells(column)
            self._note_units(column)
            self._note_years(column)
        for name, column in query.numbered.items():
            self._note_numbers_in_text(name, column)
        self.accounting.empty = max(matched - used - self.accounting.unreadable, 0)
        if query.column and query.calculation in ("sum", "average"):
            self._note_own_totals(query.column)
            self._note_currency_column()
            self._note_sign_column(query.column)
            self._note_repeated_totals(query.column)
        if query.part and matched and not query.groups:
            part, whole = self._one(f"sum({query.value}) FILTER (in_part), sum({query.value})")
            self.notes.insert(0, f"That is {written(part or 0)} of {written(whole or 0)}.")
        self._note_tables()
        self._note_links()

    def _one(self, what: str, query: Query | None = None) -> tuple[Any, ...]:
        return self.select(query or self.query, what, "")[0]

    def _mixed(self, name: str) -> list[str]:
        """Return a column's values, if any one figure of the result covers more than one of them."""
        keys = ", ".join(self.query.groups.values())
        rest = f"{'GROUP BY ' + keys if keys else ''} HAVING count(DISTINCT {name}) > 1 ORDER BY 1 LIMIT 1"
        found = self.select(self.query, f"list(DISTINCT {name} ORDER BY {name}) FILTER ({name} IS NOT NULL)", rest)
        return list(found[0][0]) if found else []

    def _note_missing_cells(self, column: Column) -> None:
        query, name = self.query, self.query.sql_name(column)
        if column.kind == "text":
            return
        # A row with no value here fails any filter on this column, though it may belong in the result.
        others = query.without_filters_on(column)
        unread = f"x{name[1:]}" if f"x{name[1:]}" in self.stored else "NULL"
        missing, count, example = self._one(f"count(*) - count({name}), count({unread}), min({unread})", others)
        if column in query.valued_columns:
            self.accounting.unreadable += self._one(f"count({unread})")[0]
        if column.kind == "date" and column not in query.valued_columns and not query.asks_for_empty(column):
            self.accounting.undated += missing
            if missing > count:
                self.notes.append(
                    f"{counted(missing - count, 'row')} with no {column.name} can't be put in any period."
                )
        if count:
            what = "an error" if is_error(example) else f"no {column.kind}"
            cells = f"{counted(count, 'cell')} with {what}, such as “{shorten(example, 40)}”"
            self.notes.append(f"{column.name} has {cells}, counted as empty.")

    def _note_numbers_in_text(self, name: str, column: Column) -> None:
        query, text = self.query, self.query.sql_name(column)
        unread = f"count({text}) - count({name})"
        if column in query.valued_columns:
            self.accounting.unreadable += self._one(unread)[0]
        others = query.without_filters_on(column)
        count, example, cells = self._one(
            f"{unread}, min({text}) FILTER ({name} IS NULL), list(DISTINCT {text} ORDER BY {text})", others
        )
        read = {cell: quantity for cell in cells or [] if (quantity := self.quantities[name].get(cell))}
        # A result in 7:30's own notation needs no explaining.
        if any(each.unit != CLOCK or each.has_more for each in read.values()):
            cell, quantity = max(read.items(), key=lambda each: each[1].has_more)
            which = "first number" if quantity.has_more else "number"
            unit = "" if quantity.unit == CLOCK else quantity.unit
            value = f"{round(quantity.value, 4).normalize():,f} {unit}".strip()
            self.notes.append(f"{column.name} is text, read by its {which}: “{shorten(cell, 40)}” as {value}.")
        if len(units := sorted({each.unit for each in read.values()} - {""})) > 1:
            self.notes.append(f"{column.name} mixes {shorten(' and '.join(units), 60)}, which weren't converted.")
        if count:
            missing = f"{counted(count, 'cell')} with no number, such as “{shorten(example, 40)}”"
            self.notes.append(f"{column.name} has {missing}, counted as empty.")

    def _note_links(self) -> None:
        query = self.query
        for number, join in enumerate(self.view.joins):
            columns, through = self.view.columns_from(join), query.dataset.columns[join.through].name
            if not any(each in columns for each in query.used_columns):
                continue
            [missing] = self._one(f"count(*) FILTER (NOT j{number})", query.without_filters_on(*columns))
            if missing:
                self.notes.append(f"For {counted(missing, 'row')}, {through} names no single row of {join.sheet.name}.")
            is_added = query.calculation in ("sum", "average", "compare") and query.column in columns
            if query.column and is_added and (query.factor is None or query.factor in columns):
                [repeats] = self._one(f"count(c{join.through}) - count(DISTINCT c{join.through})")
                if repeats:
                    self.notes.append(
                        f"{query.column.name} is counted again for each row with the same {through}. "
                        f"To count each once, ask {join.sheet.name} itself."
                    )

    def _note_units(self, column: Column) -> None:
        units, name = column.units, f"u{self.query.sql_name(column)[1:]}"
        if column.negative_mark:
            self.notes.append(f"In {column.name}, amounts marked {column.negative_mark} were read as negative.")
        if len(units) > 1 and (mixed := self._mixed(name)):
            named = " and ".join(each or "plain numbers" for each in mixed)
            self.notes.append(f"{column.name} mixes {named}, which weren't converted.")
        elif units and column in self.query.valued_columns and not (self.query.factor and units == ["%"]):
            units = (
                [unit for (unit,) in self.select(self.query, f"DISTINCT {name}", "ORDER BY 1")]
                if len(units) > 1
                else units
            )
            if named := " or ".join(filter(None, units)):
                self.notes.append(f"{column.name} is in {named.removesuffix('.')}.")

    def _note_currency_column(self) -> None:
        for column in self.query.dataset.columns:
            holds_currencies = column.kind == "text" and column.distinct > 1 and all(map(is_currency, column.values))
            if holds_currencies and (mixed := self._mixed(self.query.sql_name(column))):
                self.notes.append(f"This mixes {' and '.join(mixed)}, which weren't converted. Group by {column.name}.")

    def _note_sign_column(self, amounts: Column) -> None:
        for column in self.query.dataset.columns:
            holds_signs = column.kind == "text" and {each.casefold() for each in column.values} in DEBIT_AND_CREDIT
            # A card is debit or credit too, and A to D are grades.
            if not holds_signs or re.search(r"card|pay|grade|class", column.name, re.IGNORECASE):
                continue
            is_unsigned = not self._one(f"count(*) FILTER ({self.query.sql_name(amounts)} < 0)")[0]
            if is_unsigned and (mixed := self._mixed(self.query.sql_name(column))):
                both = " and ".join(mixed)
                self.notes.append(f"This counts {both} alike, as {amounts.name} has no signs. Group by {column.name}.")

    def _note_repeated_totals(self, totals: Column) -> None:
        """Say if an export gives each order's total again on each of its lines."""
        orders = [
            each for each in self.query.dataset.columns if each.kind != "date" and NAMES_AN_ORDER.search(each.name)
        ]
        order = max(
            (each for each in orders if not HAS_TOTAL.search(each.name)), key=lambda each: each.distinct, default=None
        )
        if order is None or not HAS_TOTAL.search(totals.name.replace("_", " ")) or totals.kind != "number":
            return
        key, total = self.query.sql_name(order), self.query.sql_name(totals)
        rest = f"AND {key} IS NOT NULL GROUP BY {key} HAVING count({total}) > 1 ORDER BY 1 DESC LIMIT 1"
        if self.select(self.query, f"count(DISTINCT {total})", rest) == [(1,)]:
            self.notes.append(
                f"{totals.name} is the same on every row of one {order.name}, so it may be counted more than once."
            )

    def _note_years(self, column: Column) -> None:
        name = self.query.sql_name(column)
        if column.kind != "date" or f"month({name})" not in self.query.where:
            return
        is_apart = any(f"{column.name} ({part})" in self.query.groups for part in ("month", "quarter", "year"))
        years = [year for (year,) in self.select(self.query, f"DISTINCT year({name})", "ORDER BY 1") if year]
        # December may be compared with the January after it.
        years = self._mixed(f"year({name})") if column.name in self.query.groups else years
        if len(years) > 1 and not is_apart:
            self.notes.append(f"This covers {' and '.join(map(str, years))} together.")

    def _note_own_totals(self, column: Column) -> None:
        if not column.mismatches:
            self.accounting.agreeing_totals = column.agreeing_totals
        else:
            self.notes.append(mismatch_in_words(column))

    def _note_tables(self) -> None:
        dataset = self.query.dataset
        column = next((each for each in dataset.columns if each.name == dataset.sections), None)
        if column and not self.query.gives_rows and (mixed := self._mixed(self.query.sql_name(column))):
            names = shorten(" and ".join(mixed), 80)
            self.notes.append(
                f"This covers {len(mixed)} tables together: {names}. Group by {column.name} to keep them apart."
            )
        if dataset.tables > 1:
            self.notes.append(f"This is from table {dataset.table + 1} of the {dataset.tables} tables on the sheet.")


def mismatch_in_words(column: Column) -> str:
    first, *others = column.mismatches
    more = f" Other totals differ too, as in row {others[-1].row}." if others else ""
    figures = f"is {first.stated}, but its rows add up to {first.added} (row {first.row})"
    return f"The sheet's own total for {column.name} {figures}.{more}"
