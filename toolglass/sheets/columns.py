"""A table's columns as typed values, and the choice between two ways to read a date or a number."""

import re
import unicodedata
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date, timedelta
from decimal import Decimal
from functools import cached_property
from typing import Any

from toolglass.documents.cells import SHORT_DATE, CellReading, Kind, is_blank, read_column
from toolglass.documents.sheet import Sheet
from toolglass.fields.currencies import SIGNS, decimals_of
from toolglass.sheets.credits import with_signs
from toolglass.sheets.quantities import without_remarks
from toolglass.sheets.total_words import HAS_TOTAL
from toolglass.text import well_formed

NEARBY = "nearby"
"""The habit of a column that has both: a cell that could be either follows the last one above it that couldn't."""
YEAR_DAYS, MANY_CELLS = 366, 5
EXCEL_EPOCH, SERIAL_DAYS = date(1899, 12, 30), range(32_874, 54_789)  # From 1990 to 2049.
NAMES_A_DATE = re.compile(r"^(?:day|data|date|datum|fecha|дата|日付|日期)$|(?<!to)[ _]date$", re.IGNORECASE)
# Where these are used, a comma is never the decimal mark.
POINT_CURRENCIES = {"$", "US$", "USD", "£", "GBP", "¥", "円", "JPY", "元", "₩", "원", "₹", "Rs", "Rs.", "INR", "RM"}
DITTO_MARKS = {'"', "''", "”", "〃", '-"-', "同上", "ditto", "Ditto"}


@dataclass
class Cells:
    name: str
    written: list[str]
    kind: Kind
    readings: dict[str, CellReading]
    habit: str = ""
    """The decimal mark or date order that the cells with two meanings are read by."""
    other_habits: list[str] = field(default_factory=list)
    """Those that the sheet doesn't rule out."""
    negative_mark: str | None = None
    """CR or DR, if amounts with that mark were read as negative."""
    _values: dict[str, list[Any]] = field(default_factory=dict)

    @cached_property
    def shown_habits(self) -> set[str]:
        """The habits shown by cells with one meaning, such as 12,50 or 25/03/2026."""
        shown = {
            cell: each for cell, each in self.readings.items() if len(each.meanings) == 1 and "" not in each.meanings
        }
        # One 1,1024 among many like 1,024 is a typo, and doesn't show that commas are decimal marks.
        is_typo = len(shown) == 1 and re.fullmatch(r"[1-9]\d{0,2},\d{4}", next(iter(shown)))
        if is_typo and sum(each.is_doubtful for each in self.readings.values()) >= MANY_CELLS:
            return set()
        return {habit for each in shown.values() for habit in each.meanings}

    @cached_property
    def example(self) -> str | None:
        """The first cell with two meanings."""
        doubtful = {cell for cell, reading in self.readings.items() if reading.is_doubtful}
        return next((cell for cell in self.written if cell in doubtful), None) if doubtful else None

    def values(self, chosen: str | None = None) -> list[Any]:
        """Return each cell's value or None. A person's choice of habit counts only where the sheet leaves it open."""
        habit = chosen if chosen in self.other_habits and chosen else self.habit
        if habit not in self._values:
            self._values[habit] = self._texts() if self.kind == "text" else self._meanings(habit)
        return self._values[habit]

    def _meanings(self, habit: str) -> list[Any]:
        if habit != NEARBY:
            meanings = {cell: reading.meaning(habit) for cell, reading in self.readings.items()}
            return list(map(meanings.get, self.written))
        readings = list(map(self.readings.get, self.written))
        shown = [next(iter(each.meanings)) if each and len(each.meanings) == 1 else "" for each in readings]
        habit, values = next(filter(None, shown)), []
        for reading, own in zip(readings, shown, strict=True):
            habit = own or habit
            values.append(reading.meaning(habit) if reading else None)
        return values

    def _texts(self) -> list[str | None]:
        # “north” and “North ” are one region, under its commonest spelling.
        spellings: dict[str, str] = {}
        same: dict[str, str | None] = {}
        for cell, _ in Counter(self.written).most_common():
            text = tidy(cell)
            same[cell] = None if is_blank(text) else spellings.setdefault(text.casefold(), text)
        texts = list(map(same.get, self.written))
        for at in range(1, len(texts)) if DITTO_MARKS.intersection(same) else ():
            if texts[at] in DITTO_MARKS:
                texts[at] = texts[at - 1]
        return texts


def tidy(text: str) -> str:
    """Return text without the differences that nobody can see: in spaces, and in how accents are stored."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", well_formed(text)).replace("\u200b", "").replace("\ufeff", "")
    return " ".join(text.split())


def typed_cells(name: str, written: list[str], sheet: Sheet) -> Cells:
    signed, negative_mark = with_signs(set(written))
    plain = [signed.get(cell) or without_remarks(cell) for cell in written]
    kind, readings = read_column(plain, is_label=lambda cell: HAS_TOTAL.search(cell) is not None)
    if plain != written:
        readings = {cell: readings[bare] for cell, bare in zip(written, plain, strict=True) if bare in readings}
    _unify_currencies(readings)
    for cell in readings.keys() & set(sheet.stored_numbers) if kind == "number" else ():
        readings[cell] = CellReading({".": readings[cell].meaning(".")}, readings[cell].unit)
    if (
        kind == "number"
        and NAMES_A_DATE.search(name)
        and (days := _serial_dates(readings) or _unspaced_dates(readings))
    ):
        return Cells(tidy(name), written, "date", days)
    return Cells(tidy(name), written, kind, readings, negative_mark=negative_mark if kind == "number" else None)


def _unify_currencies(readings: dict[str, CellReading]) -> None:
    """Give amounts in € the unit EUR if the column has both. $ and kr stand for several currencies, and stay."""
    units = {each.unit for each in readings.values()}
    codes = {unit: code for unit in units - {"$", "kr", "kr.", "¥"} if (code := SIGNS.get(unit.rstrip("."))) in units}
    for cell, reading in readings.items() if codes else ():
        readings[cell] = CellReading(reading.meanings, codes.get(reading.unit) or reading.unit)


def _unspaced_dates(readings: dict[str, CellReading]) -> dict[str, CellReading]:
    """Return the cells as dates if all are written like 20260314."""
    if all(re.fullmatch(r"(19|20)\d{6}", cell) for cell in readings):
        with suppress(ValueError):
            return {cell: CellReading({"": date.fromisoformat(cell)}) for cell in readings}
    return {}


def _serial_dates(readings: dict[str, CellReading]) -> dict[str, CellReading]:
    """Return the cells as dates if all are Excel's numbers for days, as a date that lost its format is."""
    if not all(cell.isdecimal() and int(cell) in SERIAL_DAYS for cell in readings):
        return {}
    return {cell: CellReading({"": EXCEL_EPOCH + timedelta(int(cell))}) for cell in readings}


def choose_habits(columns: list[Cells]) -> None:
    """Give each column its decimal mark or date order: its own, else the rest of the sheet's, else a guess."""
    for column in columns:
        if column.kind == "date" and _takes_year_first(column):
            continue
        if column.example is None:
            continue
        both = [".", ","] if column.kind == "number" else ["DMY", "MDY"]
        others = {habit for each in columns if each.kind == column.kind for habit in each.shown_habits}
        if len(column.shown_habits) > 1:
            column.habit, column.other_habits = NEARBY, both
        elif len(shown := column.shown_habits or others) == 1:
            [column.habit] = shown
        elif column.kind == "number" and (mark := _mark_from_spelling(column)):
            column.habit = mark
        else:
            column.habit = _likelier_habit(column)
            column.other_habits = [habit for habit in both if habit != column.habit]


def _mark_from_spelling(column: Cells) -> str | None:
    """Return the decimal mark if a column has $1,250, or 950 and 1,250: with three decimals, it would have 950,000."""
    doubtful = [cell for cell, reading in column.readings.items() if reading.is_doubtful]
    plain = [abs(Decimal(str(each.meaning("")))) for each in column.readings.values() if not each.is_doubtful]
    if all("," in cell and column.readings[cell].unit in POINT_CURRENCIES for cell in doubtful):
        return "."
    codes = {SIGNS.get(column.readings[cell].unit.rstrip(".")) for cell in doubtful}
    if all("." in cell for cell in doubtful) and all(code and decimals_of(code) == 0 for code in codes):
        return ","
    is_grouped = all("," in cell for cell in doubtful) and plain and 100 <= max(plain) < 1000
    return "." if is_grouped else None


def _likelier_habit(column: Cells) -> str:
    if column.kind == "number":
        # Money has no third decimal, so 1.500 € is over a thousand.
        example = column.example or ""
        # A column that pads 12.400 with zeros would pad 950 too.
        if any(map(str.isdecimal, column.readings)) and any(
            re.fullmatch(r"\d+\.\d\d0", cell) for cell in column.readings
        ):
            return ","
        return "," if "." in example and column.readings[example].unit not in ("", "%", "$", "£") else "."
    # Dates that all fall on the first of a month are likelier than a run of days in January.
    days = [each.meaning("MDY") for each in column.readings.values()]
    return "MDY" if all(isinstance(day, date) and day.day == 1 for day in days) else "DMY"


def _takes_year_first(column: Cells) -> bool:
    """Read 26-03-14 with the year first if that keeps the dates together, and the other orders scatter them."""
    days = {}
    for cell in column.readings:
        if found := SHORT_DATE.match(cell):
            with suppress(ValueError):
                days[cell] = date(2000 + int(found[1]), int(found[2]), int(found[3]))
    if not days or len(days) < len(column.readings):
        return False

    def span(dates: list[Any]) -> int:
        return int((max(dates) - min(dates)).days)

    orders = [order for order in ("DMY", "MDY") if all(order in each.meanings for each in column.readings.values())]
    spans = [span([each.meaning(order) for each in column.readings.values()]) for order in orders]
    if spans and min(spans) < max(span(list(days.values())) * 2, YEAR_DAYS - 1):
        return False
    column.readings = {
        cell: CellReading({**each.meanings, "YMD": days[cell]}) for cell, each in column.readings.items()
    }
    column.habit, column.other_habits = "YMD", orders
    return True
