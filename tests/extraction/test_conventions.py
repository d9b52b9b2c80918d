import json
from datetime import date
from decimal import Decimal

import pytest

from tests.extraction.bills import BILLS
from tests.scripted_server import fills
from tests.support import extract
from toolglass.conversation.steps import FormCheck
from toolglass.exact_json import exact_json
from toolglass.extraction.forms import INVOICE, RECEIPT
from toolglass.extraction.merging import findings_of

each_bill = pytest.mark.parametrize("bill", BILLS, ids=range(len(BILLS)))


def read(text, form=RECEIPT, **reply):
    values = exact_json({field.name: reply.get(field.name) for field in form.fields})
    return findings_of(form, text.replace("|", "\n"), None, [FormCheck(values=values)], {})


@each_bill
def test_a_right_reply_is_kept_without_a_flag(bill):
    text, as_written, day, total, _ = bill
    for given in (as_written, day):
        found = read(text, date=given, total=Decimal(total))
        assert (found["date"].value, found["date"].flags) == (day, [])
        assert (Decimal(found["total"].value), found["total"].flags) == (Decimal(total), [])


@each_bill
def test_a_wrong_reply_is_flagged(bill):
    text, _, day, _, wrong_totals = bill
    assert [total for total in wrong_totals if not read(text, total=Decimal(total))["total"].flags] == []
    right = date.fromisoformat(day)
    if right.day <= 12:
        assert read(text, date=right.replace(month=right.day, day=right.month).isoformat())["date"].flags


def test_when_the_readings_differ_the_models_is_kept_and_both_are_shown():
    found = read("Rechnung 03/04/2026|Summe 1.500 €", date="2026-03-04", total=Decimal("1.5"))
    assert found["total"].flags == ["The model read “1.500” as 1.50, but the text seems to mean 1,500.00."]
    assert (found["total"].value, found["total"].options) == ("1.500", ["1500", "1.500"])
    assert (found["date"].value, found["date"].options) == ("2026-03-04", ["2026-04-03", "2026-03-04"])
    assert "as 4 March 2026, but the text seems to mean 3 April 2026" in found["date"].flags[0]


@pytest.mark.parametrize(
    "other", ["04-29-09", "Tel 01.23.45.67.89", "04.29.2026", "Ref 04/29/2026", "Total $5.00", "Boston, MA 02110|€5.00"]
)
def test_what_is_not_a_date_of_the_same_pattern_settles_nothing(other):
    found = read(f"Paid 03/04/2026|{other}", date="03/04/2026")["date"]
    assert (found.value, found.options) == ("03/04/2026", ["2026-04-03", "2026-03-04"])


@pytest.mark.parametrize(
    "other",
    [
        "Customer ID 80417|Total $40.00",
        "London EC1A 1BB|Bill to: Austin, TX 78701|Total $40.00",
        "Austin, TX 78701|Due April 3, 2026",
        "Invoice No. 12/25/2026|Total £40",
        "Oats 25 KGS",
        "Pine 10 Ft",
    ],
)
def test_a_date_stays_in_doubt_when_its_signs_are_weak_or_disagree(other):
    assert read(f"Date 03/04/2026|{other}", date="03/04/2026")["date"].has_doubtful_order


def test_points_in_a_date_do_not_settle_its_order_alone():
    assert read("Maple Studio|Invoice date 03.04.2026|Total 18.20", date="03.04.2026")["date"].has_doubtful_order
    assert read("Maple GmbH|Invoice date 03.04.2026|Total 18.20", date="03.04.2026")["date"].value == "2026-04-03"


@pytest.mark.parametrize(
    ("text", "day"),
    [
        ("Bank 04-29-26|Date 03-04-26|Total £40", "2026-04-03"),
        ("Due: 04-29-26|Date 03-04-26|Total £40", "2026-03-04"),
        ("Date (MM-DD-YY) 03-04-26|Total £40", "2026-03-04"),
        ("Date (yy-mm-dd) 03-04-26", "2003-04-26"),
    ],
)
def test_a_labelled_date_or_a_stated_order_settles_a_date_and_a_sort_code_does_not(text, day):
    found = read(text, date="03-04-26")["date"]
    assert (found.value, found.flags) == (day, [])


def test_a_short_year_that_is_far_away_is_doubted():
    year = date.today().year
    found = read(f"Date {year % 100}/03/14", date=f"{year % 100}/03/14")["date"]
    assert f"{year}-03-14" in found.options and not found.has_doubtful_order
    assert read("Born 03/14/65", date="03/14/65")["date"].options == ["2065-03-14", "1965-03-14"]


@pytest.mark.parametrize(
    "text",
    [
        "Amount due $108.00|Widget 100.00|Total 100.00|Tax 8.00",
        "Total 100.00|Discount -10.00|VAT 18.00|Balance 108.00",
        "Bidhaa 100.00|Kodi 8%|Kiasi 108.00",
        "Food 100.00|Tax 8.00|Total 108.00|Suggested tip|15% 16.20 total 124.20",
    ],
)
def test_a_subtotal_is_flagged_wherever_the_larger_sum_stands(text):
    assert read(text, total=100)["total"].options == ["108.00"]
    assert read(text, total=108)["total"].flags == []


def test_an_amount_that_the_model_sent_as_text_is_read_as_the_document_means_it(engine, store, server):
    server.otherwise = fills(total="12.500")
    batch = extract(engine, store, RECEIPT, {"a.txt": "Total KD 12.500", "b.txt": "Total Rp 12.500"})
    assert [(each.values["total"], batch.flags(each)) for each in batch.records.values()] == [
        ("12.500", []),
        ("12500", []),
    ]


@pytest.mark.parametrize("other", ["12.03.", "at 14.30", "v2.10", "2.50 kg", "9.00-17.00", "10.0.0.12", "7.25%"])
def test_what_is_not_an_amount_settles_nothing(other):
    assert read(f"{other}|Total 1.500", total=Decimal("1.5"))["total"].options == ["1500", "1.500"]


def test_a_short_date_is_not_taken_for_day_first_where_the_year_may_come_first():
    assert "2026-03-04" in read("山田商店 領収書|26/03/04|合計 ¥500", date="26/03/04")["date"].options


def test_a_discount_means_the_same_with_or_without_its_minus():
    assert read("Discount -10.00", INVOICE, discount=10)["discount"].flags == []


def test_the_labels_of_real_receipts_are_kept_and_their_totals_seldom_flagged(outside_data):
    receipts = [json.loads(line) for line in (outside_data / "sroie" / "receipts.jsonl").read_text().splitlines()]
    flagged = 0
    for receipt in receipts:
        total = Decimal(receipt["fields"]["total"].lstrip("$RM "))
        found = read(receipt["text"], total=total)["total"]
        assert Decimal(found.value) == total
        flagged += bool(found.flags)
    assert flagged <= len(receipts) // 10
