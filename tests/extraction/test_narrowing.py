"""What the built-in model may choose from, for a total and for a business's name."""

import json
from decimal import Decimal

import pytest

from tests.extraction.bills import BILLS
from tests.support import ROOT
from toolglass.extraction.business_names import cut_off_names, issuer_names, stretches_for_names
from toolglass.extraction.form import Form
from toolglass.extraction.forms import INVOICE, RECEIPT
from toolglass.extraction.grammar import grammar_for
from toolglass.extraction.likely_totals import final_total_of, likely_totals
from toolglass.extraction.source import SourceText
from toolglass.fields.field import Field

SAMPLES = [json.loads(line) for line in (ROOT / "benchmarks" / "sample_receipts.jsonl").read_text("utf-8").splitlines()]


def totals(text):
    return {f"{each:.2f}" for each in likely_totals(RECEIPT.field("total"), SourceText(text.replace("|", "\n")))}


def names(text):
    return issuer_names(RECEIPT.field("company"), text.replace("|", "\n"))


def test_the_right_total_is_never_ruled_out():
    bills = [(bill[0], bill[3]) for bill in BILLS] + [(each["text"], each["fields"]["total"]) for each in SAMPLES]
    assert [text for text, total in bills if totals(text) and f"{abs(Decimal(total)):.2f}" not in totals(text)] == []


def test_the_right_name_is_never_ruled_out():
    for sample in SAMPLES:
        name, text = sample["fields"]["company"], sample["text"]
        assert name in names(text) if names(text) else any(name in each for each in stretches_for_names(text))


@pytest.mark.parametrize(
    "text",
    [
        "Subtotal 17.00|Tax 1.40|Total 18.40|Cash 50.00|Change 31.60",
        "Unga 10.00|Sukari 8.40|Kiasi 18.40|Pesa 20.00|Chenji 1.60",
        "Subtotal 17.00|Service 1.40|Balance 18.40|Suggested tip|20% 3.40 total 21.80",
        "Total 18.42|Rounding -0.02|Card 18.40",
        "Total 20.40|Discount 2.00|Amount due 18.40",
        "Total 17.00|Service 1.40|Net total 18.40",
        "Total 18.40|Card 18.40|Tax summary|15% 16.00 2.40|Total 16.00 2.40",
    ],
)
def test_arithmetic_leaves_one_total(text):
    assert totals(text) == {"18.40"}


@pytest.mark.parametrize(
    ("text", "offered"),
    [
        ("Total 500.00|Deposit 100.00|Outstanding 400.00", {"500.00", "400.00"}),
        ("Lamp|Total|12.00|Rug 31.00|Fiyat 47.00", {"12.00", "47.00", "31.00"}),
        ("Bei 100.00|Jumla 120.00|Kodi 20% 20.00", set()),
    ],
)
def test_what_the_text_leaves_open_is_left_to_the_model(text, offered):
    assert totals(text) == offered


def test_only_a_field_for_the_whole_bill_is_narrowed():
    def total_of(*labels):
        return final_total_of(Form(name="form", fields=tuple(Field(name=each, type="money") for each in labels)))

    assert all(total_of(label, "Tax") for label in ("Grand total", "amount_due", "Gesamtbetrag", "Totale"))
    assert not any([total_of("Total assets"), total_of("Total tax"), total_of("Total", "Amount due")])


def test_a_registered_name_at_the_top_is_offered_whole_and_alone():
    assert names("QUICK BITE|Alder Foods Sdn Bhd (123456-X)|4 Hill Road") == ["Alder Foods Sdn Bhd"]
    assert names("ALDER FOODS|& WINES LTD|Reg. No. 0123456") == ["ALDER FOODS & WINES LTD"]
    assert names("Alder Food|Stores Pvt Ltd|GSTIN 29ABCDE1234F1Z5") == ["Alder Food Stores Pvt Ltd"]


def test_a_name_at_the_top_does_not_stop_halfway():
    assert cut_off_names("Alder Hill Bakery  INVOICE\n4 Mill Lane") == ["Alder", "Alder Hill"]
    assert cut_off_names("Alder\nAlder Leeds") == []


@pytest.mark.parametrize(
    "text",
    [
        "Bill to|Alder Foods Ltd|VAT no 123456789",
        "Alder Foods GmbH|Ringstraße 4|10115 Berlin",
        "Ann's Flowers|14 Hill Road, Leeds|Alder Foods Ltd (0123456)",
    ],
)
def test_a_customers_name_is_not_taken_for_the_issuers(text):
    assert names(text) == []


def test_a_name_stops_at_a_registration_number_but_keeps_a_number_of_its_own():
    assert stretches_for_names("Studio 2000 (Co. No. 123456-X)\nOpen daily") == ["Studio 2000", "Open daily"]
    assert stretches_for_names("1234567 Ontario Inc.\nOpen daily") == ["1234567 Ontario Inc.", "Open daily"]


def test_the_grammar_narrows_the_total_and_leaves_other_amounts_free():
    rules = dict(
        line.split(": ", 1) for line in grammar_for(INVOICE, "Net 10.00\nVAT 2.00\nTotal 12.00").splitlines()[1:]
    )
    assert rules[f"FIELD_{len(INVOICE.fields) - 1}"] == '" 12.00" | " 12"'
    assert '" 2.00"' in rules["COPIED_DECIMAL"]
