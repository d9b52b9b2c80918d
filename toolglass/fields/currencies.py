"""Currencies as people write them beside an amount."""

import re
from functools import cache

# A sign that several currencies share stands for one of them that is written in the same way.
SIGNS = {
    "€": "EUR", "Euro": "EUR", "euros": "EUR", "£": "GBP", "$": "USD", "US$": "USD", "R$": "BRL", "A$": "AUD",
    "AU$": "AUD", "NZ$": "NZD", "S$": "SGD", "HK$": "HKD", "NT$": "TWD", "C$": "CAD", "CA$": "CAD", "MX$": "MXN",
    "¥": "JPY", "￥": "JPY", "円": "JPY", "元": "CNY", "₩": "KRW", "원": "KRW", "₹": "INR", "Rs": "INR", "₽": "RUB",
    "руб": "RUB", "₴": "UAH", "грн": "UAH", "₺": "TRY", "TL": "TRY", "₫": "VND", "đ": "VND", "฿": "THB",
    "บาท": "THB", "₪": "ILS", "₦": "NGN", "₱": "PHP", "Rp": "IDR", "RM": "MYR", "zł": "PLN", "Kč": "CZK",
    "Ft": "HUF", "lei": "RON", "kr": "DKK", "Fr": "CHF", "S/": "PEN", "Ksh": "KES", "KSh": "KES", "KD": "KWD",
    "BD": "BHD", "JD": "JOD", "DT": "TND", "د.ك": "KWD",
}  # fmt: skip
# Codes that are more often words.
NOT_CODES = {
    "ALL", "TOP", "CUP", "PEN", "GEL", "MOP", "BOB", "SOS", "TRY", "MAD", "AMD", "BAM", "RUB", "KGS", "AWG", "BTN",
    "SCR", "HTG", "SHP", "STN", "BSD", "CVE", "SDG", "SSP",
}  # fmt: skip
# Beside a small whole number, these are more often a length, a room or some other short form.
ALSO_SHORT_FORMS = {"Ft", "RM", "KD", "BD", "JD", "DT", "TL", "Fr"}
# Prices in these have no cents in practice, whatever the standard says.
WITHOUT_CENTS = {"IDR", "HUF", "COP"}

_NAME = "|".join([*map(re.escape, sorted(SIGNS, key=len, reverse=True)), "[A-Z]{3}"])
BEFORE = re.compile(rf"(?:(?<![A-Za-z])|(?=\W))({_NAME})\.?\)?:?[^\S\n]{{0,2}}[-−–]?$")
AFTER = re.compile(rf"(?:[.,][-–])?[^\S\n]?({_NAME})(?![A-Za-zÀ-ỹ])")


def currency_beside(text: str, start: int, end: int) -> str | None:
    """Return the code of the currency that is written just before or after a number."""
    is_small = end - start < 4 and text[start:end].isdigit()
    for found in (BEFORE.search(text, max(start - 8, 0), start), AFTER.match(text, end)):
        if not found or (is_small and found[1] in ALSO_SHORT_FORMS):
            continue
        if code := SIGNS.get(found[1], found[1] if found[1] in _codes() else None):
            return code
    return None


def currencies_named(text: str) -> set[str]:
    """Return the currencies that a text names anywhere, as in the heading “Amount (EUR)”."""
    signs = {SIGNS[sign] for sign in SIGNS if len(sign) == 1 and not sign.isalpha() and sign != "$" and sign in text}
    return signs | (set(re.findall(r"\b[A-Z]{3}\b", text)) & _codes())


@cache
def decimals_of(code: str) -> int:
    """Return how many decimals an amount in this currency has."""
    from babel.numbers import get_currency_precision

    return 0 if code in WITHOUT_CENTS else get_currency_precision(code)


@cache
def _codes() -> set[str]:
    from babel.core import get_global
    from babel.numbers import get_territory_currencies

    territories = get_global("territory_currencies")
    return {code for territory in territories for code in get_territory_currencies(territory)} - NOT_CODES
