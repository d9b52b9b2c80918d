"""What a document shows about how it writes dates and amounts.

Only real amounts and real dates count. A time, a version, a phone number or a sort code shows nothing.
"""

import re
from collections import Counter, defaultdict

from pydantic import BaseModel

from toolglass.fields.currencies import currencies_named, currency_beside
from toolglass.fields.dates import WrittenDate
from toolglass.fields.languages import language_of
from toolglass.fields.numbers import DASH, WrittenNumber

CODE_LABEL = re.compile(
    r"\b(sort ?code|s/c|bsb|blz|t[eé]l\w{0,6}|phone|fax|mobile?|ref\w{0,6}|code|sku|part|serial|version|v|room|account)"
    r"\.? ?(no\.?|nr\.?|number|#)?[ :.]*$",
    re.IGNORECASE,
)
DATE_LABEL = re.compile(
    r"\b(dat[aeou]\w{0,2}|\w+datum|due|on|from|to|until|by|issued|paid|fecha|vom|am|bis|du|au|le|del|tari[hk]h?)"
    r"[ :.-]*$",
    re.IGNORECASE,
)
STATED_ORDERS = {
    "DMY": re.compile(r"\b(dd|tt|jj|gg)([-/.])mm\2[yja]{2}", re.IGNORECASE),
    "MDY": re.compile(r"\bmm([-/.])dd\1yy", re.IGNORECASE),
    "YMD": re.compile(r"\byy([-/.])mm\1dd", re.IGNORECASE),
}
TIME_BEFORE = re.compile(
    rf"(\b(at|um|om|kl|klo|ore|pukul|jam|time|zeit|uhrzeit|godz|saat|hora)[.:]? ?|\d ?{DASH} ?|\w)$", re.IGNORECASE
)
NO_AMOUNT_AFTER = re.compile(
    rf"\.(?!\s*\n|\s*$)|[/:]\d| ?{DASH} ?\d| ?(%|(uhr|uur|h|hrs?|am|pm|wib|kg|g|l|m|cm|mm|km|lbs?|oz)\b)", re.IGNORECASE
)
SORT_CODE = re.compile(r"\d\d-\d\d-\d\d")
DAY_AND_MONTH = re.compile(r"[0-3]\d\.[01]\d\.")
DASH_AFTER_LABEL = re.compile(rf":{DASH} ?(?:[^\W\d]{{4}}|\d+[/-]\d|\n)")
# Without a comma, “ID 80417” and “OR 12345” are more often numbers of something than a state and its ZIP code.
US_ADDRESS = re.compile(
    r"((, ?|\b(?!ID|IN|OR|CO|DE|PA|SC))(A[KLRZ]|C[AOT]|D[CE]|FL|GA|HI|I[ADLN]|K[SY]|LA|M[ADEINOST]|N[CDEHJMVY]|O[HKR]"
    r"|PA|RI|S[CD]|T[NX]|UT|V[AT]|W[AIVY])),? \d{5}(-\d{4})?(?![\w/-])|\b(USA|United States)\b"
)
# A US address may be only the customer's. These are taxes, banks, phone numbers and postcodes of other countries.
OUTSIDE_US = re.compile(
    r"\b(VAT|GST|GSTIN|HST|ABN|IBAN|GmbH|Pty|Pvt|Ltd)\b|(?<!\w)\+[2-9]\d\d?[ (-]|\b[A-Z]{1,2}\d[A-Z\d]? \d[A-Z]{2}\b"
)
SAMPLED_NUMBERS = 5_000
# So many dates of one pattern are no accident, even without labels.
ENOUGH_DATES = 3


class Habits(BaseModel):
    """How a document writes dates and numbers, as far as it shows."""

    date_order: str | None = None
    """The order of all its dates, where it is stated, as in “Date (dd/mm/yy)”."""
    date_orders: dict[str, str] = {}
    """The order that dates such as 25/03/2026 show, by their pattern. It is "" where they disagree."""
    likely_orders: dict[str, str] = {}
    """The same, from one or two dates without a label, which may be codes."""
    decimal_mark: str | None = None
    """Shown by what is surely an amount, such as 12,50 € or 1.234,50."""
    likely_marks: dict[str, int] = {}
    """How many numbers that only look like amounts, such as 12,50, have each decimal mark."""
    currencies: list[str] = []
    language: str | None = None
    has_us_address: bool = False
    has_signs_of_other_countries: bool = False
    has_dash_after_labels: bool = False
    """Whether it writes “Name:-Asha”, so that “Total:-125” isn't negative."""

    def within(self, wider: "Habits | None") -> "Habits":
        """Fill in what a part doesn't show from the whole document or sheet."""
        if wider is None:
            return self
        own = self.model_dump(exclude_defaults=True) | {"date_orders": wider.date_orders | self.date_orders}
        return wider.model_copy(update=own | {"decimal_mark": wider.decimal_mark or self.decimal_mark})


def habits_of(text: str, dates: list[WrittenDate], numbers: list[WrittenNumber]) -> Habits:
    sure, likely = Counter[str](), Counter[str]()
    currencies = currencies_named(text)
    date_ends = {each.end + gap for each in dates for gap in range(4) if "\n" not in text[each.end : each.end + gap]}
    for number in numbers[:SAMPLED_NUMBERS]:
        spelling = text[number.start : number.end]
        if currency := currency_beside(text, number.start, number.end):
            currencies.add(currency)
        if len(number.readings) > 1 or not (mark := next(iter(number.readings))):
            continue
        has_cents = spelling[-3:-2] == mark
        if (currency and mark in spelling) or (has_cents and not spelling[:-3].isdigit() and len(spelling) > 3):
            sure[mark] += 1
        elif has_cents and number.start not in date_ends and _could_be_an_amount(text, number):
            likely[mark] += 1
    stated = [order for order, pattern in STATED_ORDERS.items() if pattern.search(text)]
    orders, likely_orders = _date_orders(text, dates)
    return Habits(
        date_order=stated[0] if len(stated) == 1 else None,
        date_orders=orders,
        likely_orders=likely_orders,
        decimal_mark=next((mark for mark, other in (".,", ",.") if sure[mark] > 3 * sure[other]), None),
        likely_marks=likely + sure,
        currencies=sorted(currencies),
        language=language_of(text),
        has_us_address=bool(US_ADDRESS.search(text)),
        has_signs_of_other_countries=bool(OUTSIDE_US.search(text)),
        has_dash_after_labels=bool(DASH_AFTER_LABEL.search(text)),
    )


def is_code(text: str, start: int) -> bool:
    """Say whether what starts here is labelled as a code or a phone number."""
    return bool(CODE_LABEL.search(text, max(start - 24, 0), start))


def pattern_of(written: WrittenDate, text: str, years_later: int = 0) -> str:
    """Name a date's pattern, such as “/”. Codes look like dates with short years, so those must be near in time too."""
    spelling = text[written.start : written.end]
    separator = re.sub(r"[\d\s]", "", spelling)[:1]
    year = next(iter(written.readings.values())).year
    return separator if spelling[-4:].isdigit() else f"{separator}{year + years_later}"


def _date_orders(text: str, dates: list[WrittenDate]) -> tuple[dict[str, str], dict[str, str]]:
    """Return the orders that are sure and those that are only likely, by pattern."""
    telling: dict[str, list[WrittenDate]] = defaultdict(list)
    for each in dates:
        if len(each.readings) == 1 and "" not in each.readings and not is_code(text, each.start):
            for pattern in {pattern_of(each, text, years) for years in (-1, 0, 1)}:
                telling[pattern].append(each)
    sure, likely = {}, {}
    for pattern, alike in telling.items():
        orders = {order for each in alike for order in each.readings}
        order = orders.pop() if len(orders) == 1 else ""
        is_many = len({text[each.start : each.end] for each in alike}) >= ENOUGH_DATES
        if is_many or any(DATE_LABEL.search(text, max(each.start - 24, 0), each.start) for each in alike):
            sure[pattern] = order
        elif not all(SORT_CODE.fullmatch(text, each.start, each.end) for each in alike):
            likely[pattern] = order
    return sure, likely


def _could_be_an_amount(text: str, number: WrittenNumber) -> bool:
    return not (
        is_code(text, number.start)
        or TIME_BEFORE.search(text, max(number.start - 12, 0), number.start)
        or NO_AMOUNT_AFTER.match(text, number.end)
        or DAY_AND_MONTH.match(text, number.start)
    )
