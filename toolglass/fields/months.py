"""The names of the months, in every language that Toolglass reads dates in, and the English days of the week."""

from collections.abc import Iterable
from functools import cache
from typing import Literal

LANGUAGES = ("en", "de", "es", "fr", "it", "nl", "pt")
MORE_LANGUAGES = (
    "sv", "da", "nb", "fi", "pl", "cs", "sk", "hu", "ro", "tr", "el",
    "ru", "uk", "bg", "id", "ms", "ca", "ar", "he", "hi", "th",
)  # fmt: skip
MONTHS = (
    "January", "February", "March", "April", "May", "June",
    "July", "August", "September", "October", "November", "December",
)  # fmt: skip
WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")


@cache
def month_numbers() -> dict[str, int]:
    """Return each month's number by its full and short names, in lower case."""
    return _names("wide", LANGUAGES) | _names("abbreviated", LANGUAGES)


@cache
def more_month_numbers() -> dict[str, int]:
    """Return the months' numbers in further languages, whose short names are too like words to trust without a year."""
    return _names("abbreviated", MORE_LANGUAGES) | _names("wide", MORE_LANGUAGES) | {"jänner": 1, "setiembre": 9}


@cache
def months_in_prose() -> dict[str, int]:
    """Return each month's number by the spellings that mean a month even with no year beside them.

    That leaves out ordinary words such as “may” and “march”, and short names such as “Gen” and “Set”.
    """
    full, english = _names("wide", LANGUAGES), _names("wide", ("en",))
    capitalised = full | _names("abbreviated", ("en",)) | {"sept": 9}
    small = {name: number for name, number in full.items() if name not in english}
    return {name.capitalize(): number for name, number in capitalised.items()} | small


def _names(width: Literal["wide", "abbreviated"], languages: Iterable[str]) -> dict[str, int]:
    from babel.dates import get_month_names

    lists = (get_month_names(width, locale=language) for language in languages)
    return {name.rstrip(".").casefold(): number for names in lists for number, name in names.items()}
