"""The numbers inside cells of text, such as “12 km”, “1:43.20”, “3rd” and “5,000[1]”."""

import re
from collections import Counter
from dataclasses import dataclass
from decimal import Decimal

from toolglass.documents.cells import TYPED_SHARE, WHOLE_DIGITS, read_number
from toolglass.fields.months import months_in_prose
from toolglass.fields.numbers import CURRENCY_SIGNS

CLOCK = "clock"
"""The unit of 1:43.20, whose value is 103.20."""
FOOTNOTES = re.compile(r"(?<=\S)(?: ?\[\w{1,6}(?: \d{1,3})?\]|[*†‡]){1,6}$")
ROUGHLY = re.compile(r"^(?:(?:ca?|appr|approx)\.|about |[~≈]) ?(?=\d)")
BEFORE_A_NUMBER = re.compile(r"(?:no\.|over |under |[<>=#]) ?", re.IGNORECASE)
ON_A_CLOCK = re.compile(r"\+?(\d{1,4}(?::\d\d){1,2})(\.\d+)?(?![\d:]| ?[AaPp]\.?[Mm])")
PART = re.compile(
    rf" ?([-−+]?[{CURRENCY_SIGNS}]? ?\d+(?:[.,]\d+| \d{{3}}(?!\d))*)"
    rf" ?([^\W\d_]+[²³]?(?:/[^\W\d_]+)?|[%{CURRENCY_SIGNS}])?"
)
ORDINALS = {"st", "nd", "rd", "th"}
SCALES = {"k": 3, "thousand": 3, "million": 6, "mn": 6, "billion": 9, "bn": 9}
FAMILIES = [
    {"mm": "0.001", "cm": "0.01", "m": "1", "km": "1000", "in": "0.0254", "ft": "0.3048", "mi mile miles": "1609.344"},
    {"g": "1", "kg": "1000", "t": "1000000", "oz": "28.349523125", "lb lbs": "453.59237"},
    {
        "s sec second seconds": "1",
        "min mins minute minutes": "60",
        "h hr hrs hour hours": "3600",
        "day days": "86400",
        "week weeks": "604800",
    },
]
SIZES = {
    unit: (family, Decimal(size))
    for family, sizes in enumerate(FAMILIES)
    for units, size in sizes.items()
    for unit in units.split()
}


@dataclass(frozen=True)
class Quantity:
    value: Decimal
    unit: str = ""
    has_more: bool = False
    """Whether other numbers follow it, as in “6–2”. One in brackets doesn't count."""

    def converted_to(self, unit: str) -> "Quantity":
        """Return it in another unit of the same kind, or as it is if there is no such conversion."""
        own, other = SIZES.get(self.unit), SIZES.get(unit)
        if not (own and other and own[0] == other[0]):
            return self
        return Quantity(self.value * own[1] / other[1], unit, self.has_more)


def without_remarks(cell: str) -> str:
    """Return a cell without its footnote marks, and without a “c.” or “about” before its number."""
    cell = FOOTNOTES.sub("", cell) if cell.endswith(("]", "*", "†", "‡")) else cell
    return ROUGHLY.sub("", cell) if cell.startswith(("a", "c", "~", "≈")) else cell


def quantity_in(cell: str) -> Quantity | None:
    """Return the number that a cell begins with. A code, a date or a sentence has none."""
    text = without_remarks(cell.strip())[:80]
    if before := BEFORE_A_NUMBER.match(text):
        text = text[before.end() :]
    if clock := ON_A_CLOCK.match(text):
        whole = sum(int(part) * 60**place for place, part in enumerate(reversed(clock[1].split(":"))))
        return Quantity(whole + Decimal(clock[2] or 0), CLOCK, _has_number(text[clock.end() :]))
    if re.match(r"\d+(:\d\d|[-/.]\d+[-/.]\d)", text) or any(word in months_in_prose() for word in text.split()[1:3]):
        return None
    if not (part := PART.match(text)) or not (first := _quantity_of(part)):
        return None
    # “1 h 30 min” and “5 ft 11 in” are one quantity each.
    value, end = first.value, part.end()
    while first.unit in SIZES and (part := PART.match(text, end)) and (more := _quantity_of(part)):
        more = Quantity(more.value, "min") if (first.unit, more.unit) == ("h", "m") else more
        if more.unit == first.unit or (more := more.converted_to(first.unit)).unit != first.unit:
            break
        value, end = value + more.value, part.end()
    return Quantity(value, first.unit, _has_number(text[end:])) if value.adjusted() < WHOLE_DIGITS - 8 else None


def usual_unit(cells: list[str]) -> str | None:
    """Return the commonest unit of some cells, which may be "", or None if too few of them begin with a number."""
    units = [each.unit for each in map(quantity_in, cells) if each]
    if not units or len(units) < len([cell for cell in cells if cell != "?"]) * TYPED_SHARE:
        return None
    return CLOCK if CLOCK in units else Counter(units).most_common(1)[0][0]


def on_a_clock(value: Decimal, like: list[str]) -> str:
    """Write a value as 1:43.20, in three parts if any of the cells has three."""
    minutes, seconds = divmod(round(value, 2), 60)
    has_hours = any(cell.count(":") > 1 for cell in like)
    start = f"{minutes // 60}:{minutes % 60:02}" if has_hours else str(minutes)
    return f"{start}:{seconds:05.2f}".removesuffix(".00")


def _quantity_of(part: re.Match[str]) -> Quantity | None:
    if (number := read_number(part[1])) is None:
        return None
    value, word = Decimal(str(number.meaning("."))), (part[2] or "").casefold()
    if word in SCALES or (word in ("m", "b") and number.unit):
        return Quantity(value.scaleb((SCALES | {"m": 6, "b": 9})[word]), number.unit)
    return Quantity(value, number.unit or ("" if word in ORDINALS else word))


def _has_number(rest: str) -> bool:
    return any(map(str.isdecimal, re.sub(r"\(.*?\)|\[.*?\]", "", rest)))
