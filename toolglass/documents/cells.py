"""Reading a sheet's cells as numbers and dates."""

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from functools import cache
from typing import Literal

from toolglass.fields.currencies import SIGNS
from toolglass.fields.dates import dates_in
from toolglass.fields.numbers import CURRENCY_SIGNS, numbers_in

# Numbers are kept exactly, with up to this many digits before and after the point.
WHOLE_DIGITS, PLACES = 20, 8

Kind = Literal["text", "number", "date"]

NO_VALUE = {"", "-", "–", "—", "--", "n/a", "n.a.", "null", "nan"}
NAMED_SIGN = "|".join(map(re.escape, sorted(SIGNS, key=len, reverse=True)))
# R is the rand only before a space or an amount with cents: R101 is a room.
RAND = r"R(?= \d|[\d, ]+[.,]\d\d$)"
UNIT = rf"(?:(?:[A-Z]{{1,2}})?[{CURRENCY_SIGNS}]|(?:{NAMED_SIGN}|SFr)(?:\.(?!\d\d$))?|[A-Za-z]{{3}}|{RAND}|%)"
# Excel's accounting format shows zero as a dash beside the currency.
ZERO_AS_DASH = re.compile(rf"([{CURRENCY_SIGNS}]) ?-|- ?([{CURRENCY_SIGNS}])")
AMOUNT = re.compile(rf"[-−+(]? ?({UNIT})? ?[-−+(]? ?([.,]?\d[\d.,'’ ]*?) ?({UNIT})? ?[-−)]?")
# 600.-, 600:- and 600/= are whole amounts, and the dash isn't a minus.
NO_CENTS = re.compile(r"(?<=\d)[.,:/][-—=]{1,2}(?=$| ?[^\d\s-])")
ERROR = re.compile(r"#[^\W\d][\w/]*[!?]|#N/?[ADV]|#NV|#{3,}|Err:\d+|\(a formula with no saved value\)")
CODE = re.compile(r"0\d+|\d{16,}")
SHORT_DATE = re.compile(r"(\d\d)[-/.](\d\d)[-/.](\d\d)(?!\d)")
ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d(?: \d\d:\d\d:\d\d)?")
# The commonest spelling, which has only one meaning: 1.234 has two.
PLAIN_DECIMAL = re.compile(r"-?\d{1,15}\.(?:\d\d?|\d{4,20})", re.ASCII)
WITH_EXPONENT = re.compile(r"-?\d(\.\d+)?[eE][-+]?\d\d?")
TIME = re.compile(r"[ T,]+\d\d?:\d\d(:\d\d(\.\d+)?)? ?([AaPp][Mm]|Z|UTC|[-+]\d\d:?\d\d)?$")
# Full-width forms, as a Japanese or Chinese keyboard types them, and a dash or a triangle for a minus.
TO_ASCII = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | dict.fromkeys(map(ord, "–▲△"), ord("-"))
DIRECTION_MARKS = dict.fromkeys(map(ord, "\u200e\u200f\u061c"))
SAMPLED_VALUES = 400
TYPED_SHARE = 0.6


@dataclass(frozen=True, slots=True)
class CellReading:
    """A cell's meanings, by the decimal mark or the order of day and month that each assumes, which may be ""."""

    meanings: Mapping[str, Decimal | date]
    unit: str = ""

    def meaning(self, habit: str) -> Decimal | date:
        """Return the value under a decimal mark or date order, or else the first possible value."""
        return self.meanings.get(habit, next(iter(self.meanings.values())))

    @property
    def is_doubtful(self) -> bool:
        return len(self.meanings) > 1 and len(set(self.meanings.values())) > 1


def is_blank(cell: str) -> bool:
    return len(cell) < 5 and cell.casefold() in NO_VALUE


def is_error(cell: str) -> bool:
    """Say whether a cell shows a formula's failure, such as #REF!, in any of Excel's languages."""
    return ERROR.fullmatch(cell) is not None


def read_column(cells: list[str], is_label: Callable[[str], bool]) -> tuple[Kind, dict[str, CellReading]]:
    """Return a column's kind, and the reading of each distinct cell that can be read as that kind.

    Errors and the labels of totals say nothing about the kind.
    """
    filled = [cell for cell in cells if not is_blank(cell)]
    sample = [cell for cell in filled[:: len(filled) // SAMPLED_VALUES + 1] if not (is_error(cell) or is_label(cell))]
    readers: tuple[Kind, ...] = ("date", "number")
    for kind in readers:
        read = read_date if kind == "date" else read_number
        # Codes such as 00123 are text, however many of them could be numbers.
        is_code = kind == "number" and any(map(CODE.fullmatch, filled))
        if sample and not is_code and sum(read(cell) is not None for cell in sample) >= len(sample) * TYPED_SHARE:
            return kind, {cell: reading for cell in set(filled) if (reading := read(cell))}
    return "text", {}


def read_number(cell: str) -> CellReading | None:
    if len(cell) < WHOLE_DIGITS and cell.isascii() and cell.isdigit():
        return CellReading({"": Decimal(cell)})
    if PLAIN_DECIMAL.fullmatch(cell):
        return CellReading({".": Decimal(cell)})
    if WITH_EXPONENT.fullmatch(cell):
        return CellReading({".": Decimal(cell)}) if Decimal(cell).adjusted() < WHOLE_DIGITS else None
    # Beside a percentage, a triangle is as often an arrow for a rise.
    if "%" in cell and cell[:1] in "▲△":
        return None
    cell = NO_CENTS.sub("", " ".join(cell.translate(TO_ASCII).translate(DIRECTION_MARKS).split()))
    if zero := ZERO_AS_DASH.fullmatch(cell):
        return CellReading({"": Decimal(0)}, zero[1] or zero[2])
    amount = AMOUNT.fullmatch(cell) if len(cell) < 60 else None
    if not amount:
        return None
    unit = amount[1] or amount[3] or ""
    is_code = len(unit) == 3 and unit.isascii() and unit.isalpha() and unit not in SIGNS
    # ORD-1042 is a code, and so are ALL-7 and TL200, although ALL and TL are currencies.
    if (is_code and not is_currency(unit.upper())) or re.match(r"(?:[^\W\d]+-|[KBJ]D|DT|TL|S/)\d+$", cell):
        return None
    digits = "0" + amount[2] if amount[2][0] in ".," else amount[2]
    whole = next((each for each in numbers_in(digits) if (each.start, each.end) == (0, len(digits))), None)
    if whole is None or max(whole.readings.values()).adjusted() >= WHOLE_DIGITS:
        return None
    sign = -1 if re.search(r"[-−]|\(.*\)", cell) else 1
    return CellReading(
        {mark: sign * value for mark, value in whole.readings.items()}, unit.upper() if is_code else unit
    )


def read_date(cell: str) -> CellReading | None:
    if ISO_DATE.fullmatch(cell):
        with suppress(ValueError):
            return CellReading({"": date.fromisoformat(cell[:10])})
    text = TIME.sub("", cell if cell.isascii() else cell.translate(TO_ASCII))
    if len(text) > 40 or text.isdigit():
        return None
    # A month, as a report names it, counts as its first day.
    text = (
        f"{text}-01"
        if re.fullmatch(r"[12]\d{3}-\d\d", text)
        else re.sub(r"^([^\W\d]+\.?)[ -](\d{4})$", r"1 \1 \2", text)
    )
    # Hungarian ends a date with a point, and Russian, Bulgarian and Ukrainian with a letter for “year”.
    text = re.sub(r"(?<=\d)(?:\s?[гр])?\.$", "", text)
    whole = next((each for each in dates_in(text) if each.end == len(text)), None)
    # Only the name of a weekday may come before it.
    return CellReading(whole.readings) if whole and re.fullmatch(r"([^\W\d]+\.?,? )?", text[: whole.start]) else None


@cache
def is_currency(code: str) -> bool:
    from babel import numbers

    return numbers.is_currency(code)
