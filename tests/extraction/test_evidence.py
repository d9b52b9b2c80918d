from datetime import date
from decimal import Decimal

import pytest
from babel.dates import format_date
from babel.numbers import format_decimal
from hypothesis import given
from hypothesis import strategies as some

from toolglass.extraction.evidence import examine
from toolglass.extraction.forms import INVOICE
from toolglass.extraction.source import SourceText
from toolglass.fields.field import Field
from toolglass.fields.values import read_typed
from toolglass.refusal import Refusal

LOCALES = some.sampled_from(["en_US", "en_GB", "en_IN", "de_DE", "fr_FR", "es_ES", "nl_NL", "it_IT", "pt_BR"])


def look(kind, value, text, **rules):
    return examine(Field(name="it", type=kind, **rules), value, SourceText(text))


def marked(finding, text):
    return [text[start:end] for start, end in finding.places]


@pytest.mark.parametrize(
    ("text", "given", "kept", "marks"),
    [
        ("RIVERSIDE  Books Ltd.", "Riverside Books", "Riverside Books", ["RIVERSIDE  Books"]),
        ("1 High St\nLeeds", "1 High St, Leeds", "1 High St, Leeds", ["1 High St\nLeeds"]),
        ("ﬁrst Straße 5", "STRASSE", "STRASSE", ["Straße"]),
        ("請求先は山田商店です", "山田商店", "山田商店", ["山田商店"]),
        ("Write to annlee@example.com", "ann.lee@example.com", "annlee@example.com", ["annlee@example.com"]),
        ("Total £5", "£", "£", ["£"]),
        ("Invoice 12345", "1234", None, []),
        ("Annabel", "Anna", None, []),
    ],
)
def test_words_are_found_in_any_case_and_spacing_but_only_whole(text, given, kept, marks):
    finding = look("text", given, text)
    assert (finding.value, marked(finding, text)) == (kept, marks)
    assert (finding.standing, bool(finding.flags)) == (("found", False) if kept else ("not_found", True))


@pytest.mark.parametrize(
    ("text", "given", "kept", "is_flagged"),
    [
        ("Rs.1,00,000", "100000", "100000", False),
        ("RM.90", "90", "90", False),
        ("CHF 1’234’567.50", "1234567.5", "1234567.50", False),
        ("worth $1.2 million", "1200000", "1200000", False),
        ("two boxes", "2", "2", False),
        ("Pen,2,4.50", "4.5", "4.50", False),
        ("Refund -12.00", "12", "12.00", True),
        ("Refund 12.00-", "-12", "-12.00", False),
        ("Refund ($12.00)", "-12", "-12.00", False),
        ("Total - 12.00", "12", "12.00", False),
        ("INV-12", "12", "12", False),
        ("Total 12.00", "-12", "-12.00", True),
        ("Total 1.234", "1.234", "1.234", True),
        ("Total 1.234", "1234", "1234", True),
        ("Summe 1.234", "1234", "1234", False),
        ("Summe 1.234, Porto 4,50", "1234", "1234", False),
        ("Summe 1.234, Porto 4,50", "1.234", "1.234", True),
        ("Weight 1.234, price 4.50", "1234", "1234", True),
        ("Total $1,234", "1234", "1234", False),
        ("12.50", "1250", None, True),
        ("112.50", "12.5", None, True),
        ("1,234.567", "1234567", None, True),
        ("On 18/03/2026", "18", None, True),
    ],
)
def test_a_number_is_read_as_the_text_means_it_or_flagged(text, given, kept, is_flagged):
    finding = look("money", given, text)
    assert (finding.value, bool(finding.flags)) == (kept, is_flagged)


@given(some.decimals(0, 10**9, places=2), LOCALES)
def test_an_amount_is_found_as_any_country_writes_it(amount, locale):
    spelling = format_decimal(amount, "#,##,##0.00" if locale == "en_IN" else "#,##0.00", locale)
    finding = look("money", str(amount), text := f"Total: {spelling} EUR")
    assert (Decimal(finding.value), finding.flags, marked(finding, text)) == (amount, [], [spelling])


@given(some.dates(date(1970, 1, 1), date(2060, 1, 1)), LOCALES, some.sampled_from(["short", "medium", "long"]))
def test_a_date_is_found_as_any_country_writes_it_and_never_misread(day, locale, width):
    finding = look("date", day.isoformat(), f"Issued {format_date(day, width, locale)}, 14:30")
    assert day.isoformat() in (finding.options if finding.flags else [finding.value])


@pytest.mark.parametrize(
    ("text", "given", "kept"),
    [
        ("On 25/03/2026 at noon", "25/03/2026", "2026-03-25"),
        ("On Jan 5th, 2026", "Jan 5th, 2026", "2026-01-05"),
        ("On 05-JAN-26", "05-JAN-26", "2026-01-05"),
        ("2026年3月5日", "2026-03-05", "2026-03-05"),
        ("Paid 03/04/2026, return by 17/04/2026", "03/04/2026", "2026-04-03"),
        ("Paid 03/04/2026, return by 03/18/2026", "03/04/2026", "2026-03-04"),
        ("Paid 03/04/2026 (3 April 2026)", "03/04/2026", "2026-04-03"),
        ("Paid 03/04/2026, sent 17/04/2026 and 04/18/2026", "03/04/2026", "03/04/2026"),
        ("Paid 03/04/2026", "2026-03-04", "03/04/2026"),
        ("Paid last Tuesday", "last Tuesday", "last Tuesday"),
        ("Paid 11/12/2026", "1/12/2026", None),
    ],
)
def test_a_date_is_made_uniform_only_where_the_text_settles_it(text, given, kept):
    finding = look("date", given, text)
    assert finding.value == kept
    assert bool(finding.flags) == (not (kept or "").startswith("2026-"))


@pytest.mark.parametrize(
    ("kind", "rules", "good", "bad"),
    [
        ("number", {"minimum": 1, "maximum": 10}, "10", "10.5"),
        ("whole_number", {"minimum": 1}, "1", "0"),
        ("text", {"min_length": 2, "max_length": 3}, "abc", "abcd"),
        ("text", {"shape": "email"}, "a@example.com", "a@example"),
        ("text", {"shape": "web_address"}, "https://example.com/a?b=1", "not a site"),
    ],
)
def test_a_value_that_breaks_a_rule_is_kept_and_flagged(kind, rules, good, bad):
    assert look(kind, good, good, **rules).flags == []
    finding = look(kind, bad, bad, **rules)
    assert (finding.value, finding.flags[0].startswith("It should be")) == (bad, True)


def test_a_judged_value_is_never_said_to_be_found():
    assert look("text", "Leeds", "Leeds", judged=True).standing == "judged"


def test_each_cell_of_a_table_is_marked_in_its_own_row_and_an_invented_row_is_flagged():
    text = "Pen 1 2.00 2.00\nInk 1 5.00 5.00"
    pen, ink = (
        {"description": d, "quantity": "1", "unit_price": p, "amount": p} for d, p in [("Pen", "2"), ("Ink", "5")]
    )
    lines = INVOICE.field("line_items")
    finding = examine(lines, [pen, ink], SourceText(text))
    assert (marked(finding, text), len(set(finding.places)), finding.flags) == (text.split(), 8, [])
    assert "Row 2 repeats" in examine(lines, [pen, pen], SourceText(text)).all_flags[0]
    invented = examine(lines, [pen | {"amount": "7"}], SourceText(text))
    assert (invented.standing, invented.value[0]["amount"]) == ("not_found", None)
    assert invented.all_flags[0].startswith("Row 1, Amount")


@pytest.mark.parametrize(
    ("kind", "typed", "value"),
    [
        ("money", "€ 1.234,50", "1234.50"),
        ("money", "1,234", "1234"),
        ("money", "-5", "-5"),
        ("money", "USD 12.50", "12.50"),
        ("number", "1.250", "1.250"),
        ("date", "3 April 2026", "2026-04-03"),
        ("text", " ", None),
    ],
)
def test_a_correction_is_read_as_people_type_it(kind, typed, value):
    assert read_typed(Field(name="it", type=kind), typed) == value


@pytest.mark.parametrize(
    ("kind", "typed", "cause"),
    [
        ("money", "lots", "isn't a number"),
        ("money", "1 or 2", "isn't a number"),
        ("money", "25O", "isn't a number"),
        ("money", "1OOO", "isn't a number"),
        ("number", "5m", "isn't a number"),
        ("money", "1.250", "Type 1250 or 1.2500"),
        ("whole_number", "1.5", "whole"),
        ("date", "03/04/2026", "could be"),
        ("date", "31/02/2026", "complete date"),
    ],
)
def test_a_correction_that_cannot_be_read_says_why(kind, typed, cause):
    with pytest.raises(Refusal, match=cause):
        read_typed(Field(name="it", type=kind), typed)


@pytest.mark.parametrize("sign", "$₩₽₺")
def test_a_minus_before_a_currency_sign_is_kept(sign):
    assert look("money", "-500", f"Refund -{sign}500").flags == []
    assert read_typed(Field(name="it", type="money"), f"-{sign}500") == "-500"
