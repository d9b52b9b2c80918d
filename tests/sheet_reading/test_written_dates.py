from datetime import date

import pytest
from babel.dates import format_date

from toolglass.documents.cells import read_date
from toolglass.fields.months import LANGUAGES


@pytest.mark.parametrize("style", ["long", "medium", "d MMMM y", "d MMM y"])
@pytest.mark.parametrize("locale", [*LANGUAGES, "en_GB", "sv", "da", "pl", "ro", "hu", "ru", "uk", "bg", "tr"])
def test_a_date_is_read_in_every_month(locale, style):
    days = [date(2031, month, 14) for month in range(1, 13)]
    readings = [read_date(format_date(day, style, locale)) for day in days]
    assert [each and set(each.meanings.values()) for each in readings] == [{day} for day in days]
