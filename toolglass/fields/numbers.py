"""Numbers as people write them."""

import re
from dataclasses import dataclass
from decimal import Decimal

CURRENCY_SIGNS = "$€£¥₹₩₽₺"
NUMBER = re.compile(r"\d+(?:[.,'’]\d+)*|(?<![\w.])\.\d+")
SPACED = re.compile(r"(?<![\d.,])\d{1,3}(?:[^\S\n]\d{3})+(?:[.,]\d+)?(?!\d)")
GROUPED = re.compile(r"\d+|[1-9]\d{0,2}(?:(\D)(?:\d{2,3}\1)*\d{3})")
DASHES = "-−–‐‑‒－"
DASH = f"[{DASHES}]"
CURRENCY = rf"(?:(?:[A-Z]{{1,2}})?[{CURRENCY_SIGNS}]|[A-Z]{{2,3}}|Rs\.?|Rp\.?|kr\.?) ?"
MINUS_BEFORE = re.compile(rf"(?:(?<![{DASHES}\w.,)%/]){DASH}|\.\.{DASH}|(?<!\d )(?<!\d)− |[▲△])(?:{CURRENCY})?$")
MINUS_AFTER_CODE = re.compile(rf"\b[A-Z]{{2,3}}{DASH}$")
MINUS_AFTER = re.compile(rf"{DASH}(?![{DASHES}\w]| \d)")
# In India and elsewhere, “Total:-125” is only a label and its value.
COLON_AND_DASH = re.compile(rf":{DASH}(?:{CURRENCY})?$")
DASH_APART = re.compile(rf"(?:[:|\t{CURRENCY_SIGNS}] ?|\S  +){DASH} (?:{CURRENCY})?$")
# Arabic separators, and full-width ones between full-width digits.
OTHER_MARKS = re.compile(r"[٫٬]|(?<=[０-９])[，．](?=[０-９])")
PLAIN_MARKS = {"٫": ".", "٬": ",", "，": ",", "．": "."}
MAYBE_MINUS_AFTER = re.compile(r" ?\S? ?(\)|CR\b)")
# Where these are used, a comma is never the decimal mark.
POINT_CURRENCY = re.compile(r"(?:[$£¥₹]|\b(?:USD|GBP|INR|Rs\.?)) ?$")
SCALES = {
    "k": 3,
    "thousand": 3,
    "lakh": 5,
    "lakhs": 5,
    "m": 6,
    "million": 6,
    "crore": 7,
    "crores": 7,
    "bn": 9,
    "billion": 9,
}
SCALE = re.compile(rf" ?({'|'.join(SCALES)})\b", re.IGNORECASE)
WORDS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve")
WORD = re.compile(rf"(?<!-)\b({'|'.join(WORDS)})\b(?!-)", re.IGNORECASE | re.ASCII)
MAX_DIGITS = 40


@dataclass(frozen=True)
class WrittenNumber:
    start: int
    end: int
    readings: dict[str, Decimal]
    """Unsigned values, by the decimal mark that each assumes. A number that needs none has the mark ""."""
    is_negative: bool | None = False
    """None where that is unclear, as in (12.00) and “Total:-12”."""


def with_plain_digits(text: str) -> str:
    """Write Arabic, Thai, full-width and other digits as 0 to 9. Every character keeps its place."""
    if text.isascii():
        return text
    text = OTHER_MARKS.sub(lambda mark: PLAIN_MARKS[mark[0]], text)
    return re.sub(r"[^\D0-9]", lambda digit: str(int(digit[0])), text)


def numbers_in(text: str) -> list[WrittenNumber]:
    """Find every number that the text could mean, so some overlap: “2 100” is one number, and also two."""
    text = with_plain_digits(text)
    numbers = [
        WrittenNumber(*found.span(), {"": Decimal(WORDS.index(found[1].lower()))}) for found in WORD.finditer(text)
    ]
    for found in [*NUMBER.finditer(text), *SPACED.finditer(text)]:
        start, end = found.span()
        before, readings = text[max(start - 12, 0) : start], _readings(found[0])
        if len(readings) > 1 and "," in found[0] and POINT_CURRENCY.search(before):
            del readings[","]
        is_negative = _has_minus(before, found[0], text[end : end + 3])
        if not is_negative and MAYBE_MINUS_AFTER.match(text, end):
            is_negative = None
        if readings:
            numbers.append(WrittenNumber(start, end, readings, is_negative))
        elif "," in found[0]:
            # Values with only commas between them, as in a pasted row.
            parts = (part for part in re.finditer("[^,]+", found[0]) if _readings(part[0]))
            numbers += [WrittenNumber(start + part.start(), start + part.end(), _readings(part[0])) for part in parts]
        if readings and (scale := SCALE.match(text, end)):
            scaled = {
                mark: Decimal(f"{value.scaleb(SCALES[scale[1].casefold()]):f}") for mark, value in readings.items()
            }
            numbers.append(WrittenNumber(start, scale.end(), scaled, is_negative))
    return sorted(numbers, key=lambda number: number.start)


def _readings(spelling: str) -> dict[str, Decimal]:
    digits = re.sub(r"\D", "", spelling)
    if len(digits) > MAX_DIGITS:
        return {}
    readings = {}
    if grouped := GROUPED.fullmatch(spelling):
        readings[{",": ".", ".": ","}.get(grouped[1], "")] = Decimal(digits)
    parts = re.fullmatch(r"(.*)([.,])(\d+)", spelling)
    if parts and parts[2] not in parts[1] and GROUPED.fullmatch(parts[1] or "0"):
        readings[parts[2]] = Decimal(re.sub(r"\D", "", parts[1]) + "." + parts[3])
    return readings


def _has_minus(before: str, spelling: str, after: str) -> bool | None:
    """Say whether a number has a minus sign, as opposed to the dash in INV-12, 10-12 or ----12. None if unclear."""
    has_marks = not spelling.isdigit()
    if any(sign in before for sign in f"{DASHES}▲△"):
        # A true minus sign is never a dash, unless it stands between two numbers.
        if "−" not in before and (COLON_AND_DASH.search(before) or DASH_APART.search(before)):
            return None
        if MINUS_BEFORE.search(before) or (has_marks and MINUS_AFTER_CODE.search(before)):
            return True
    if has_marks and MINUS_AFTER.match(after):
        # A dash also closes a round sum, as in ¥1,500-.
        return None if GROUPED.fullmatch(spelling) else True
    return False
