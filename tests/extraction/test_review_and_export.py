import csv
import io
import json
from datetime import datetime

import openpyxl
import pytest

from tests.scripted_server import fills
from tests.support import extract, settled, uploads_of
from toolglass.extraction.batch import Batch
from toolglass.extraction.checks import product_flags, sum_flag
from toolglass.extraction.export import as_csv, as_json, as_xlsx, tables_of
from toolglass.extraction.form import Form
from toolglass.extraction.forms import INVOICE, RECEIPT
from toolglass.extraction.uploads import SheetChoice
from toolglass.fields.field import Field

BILLS = {
    "a.txt": "Acme Ltd|A-1|2026-03-18|10.00|5.50|15.50",
    "b.txt": "ACME LTD.|a 1|2026-03-18|10.00|5.50|15.50",
    "c.txt": "Borg|B-7|03/04/2026|1.00|2.00|9.00",
    "d.txt": "Borg|B-8|2026-05-01|1.00|2.00|3.00",
}


def read_bill(request):
    supplier, number, day, *amounts, total = request.text.split("|")
    lines = [{"amount": amount} for amount in amounts]
    return fills(supplier=supplier, invoice_number=number, date=day, line_items=lines, total=total)


@pytest.fixture
def batch(engine, store, server):
    server.otherwise = read_bill
    return extract(engine, store, INVOICE, BILLS | {"broken.pdf": b"%PDF-1.4"})


def sheets_of(batch):
    return {sheet.title: list(sheet.values) for sheet in openpyxl.load_workbook(io.BytesIO(as_xlsx(batch)))}


def test_json_that_is_written_in_parts_is_the_same_file(batch, monkeypatch):
    whole = as_json(batch)
    monkeypatch.setattr("toolglass.extraction.export.JSON_RECORDS_AT_ONCE", 2)
    assert as_json(batch) == whole
    assert [each["record"] for each in json.loads(whole)["records"]] == [1, 2, 3, 4, 5]


def test_duplicates_and_lines_that_do_not_add_up_are_flagged(batch):
    assert batch.to_check == [1, 2, 3]
    assert batch.flags(batch.records[2]) == ["It may be a duplicate of record 1, a.txt."]
    assert batch.flags(batch.records[3])[1] == "Line items add up to 3.00, but the total is 9.00."


@pytest.mark.parametrize(
    ("amounts", "extras", "total", "adds_up"),
    [
        (["0.10", "0.20"], {}, "0.30", True),
        (["100"], {"tax": "20"}, "120", True),
        (["120"], {"tax": "20"}, "120", True),
        (["100"], {"tax": "9", "shipping": "5", "discount": "-10"}, "104", True),
        (["-100"], {"tax": "-20"}, "-120", True),
        (["100"], {"tax": "20"}, "120.05", False),
        (["100"], {"discount": "10"}, "110", False),
        ([], {}, "5", False),
    ],
)
def test_the_sum_allows_for_tax_shipping_and_discount(amounts, extras, total, adds_up):
    values = dict.fromkeys(["tax", "shipping", "discount"]) | extras
    values |= {"line_items": [{"amount": amount} for amount in amounts], "total": total}
    assert (sum_flag(INVOICE, values) is None) == adds_up


def test_a_line_whose_quantity_and_price_do_not_give_its_amount_is_flagged():
    rows = [("3", "0.33", "1.00"), ("135", "40", "80"), (None, "5", "9"), ("2", "5", "-10")]
    lines = [dict(zip(("quantity", "unit_price", "amount"), row, strict=True)) for row in rows]
    assert list(product_flags(INVOICE, {"line_items": lines})) == ["Line items, row 2: 135 times 40 isn't 80."]


def test_a_correction_keeps_the_original_and_the_checks_follow_it(batch, store):
    other_tab = Batch.open(store, batch.id)
    batch.correct({3: {"total": "3.00"}})
    other_tab.correct({3: {"date": "2026-04-03"}, 2: {"invoice_number": "A-2"}})
    batch.refresh()
    record = batch.records[3]
    assert (record.values["total"], record.outcome.findings["total"].value, batch.to_check) == ("3.00", "9.00", [])
    batch.undo(3, "total")
    assert (batch.records[3].values["total"], batch.to_check) == ("9.00", [3])


def test_a_confirmed_record_is_asked_about_again_only_for_a_new_flag(batch):
    batch.confirm(3)
    batch.confirm(4)
    assert [batch.standing(batch.records[n]) for n in (3, 4, 5)] == ["Confirmed", "Confirmed", "Failed"]
    batch.correct({3: {"invoice_number": "B-8"}})
    assert batch.to_check == [1, 2, 3, 4]


def test_the_workbook_has_real_dates_and_numbers_flags_corrections_and_line_items(batch):
    batch.correct({3: {"total": "3.00"}})
    sheets = sheets_of(batch)
    first, _, third, _, broken = (dict(zip(sheets["Records"][0], row, strict=True)) for row in sheets["Records"][1:])
    assert (first["File"], first["Date"], first["Total"]) == ("a.txt", datetime(2026, 3, 18), 15.5)
    assert (third["Date"], third["Total"], third["Corrections"]) == ("03/04/2026", 3, "Total: was “9.00”.")
    assert "could be 3 April 2026 or 4 March 2026" in third["Flags"]
    assert (broken["Status"], "damaged" in broken["Flags"]) == ("Failed", True)
    assert sheets["Line items"][1:3] == [(1, "a.txt", None, None, None, 10), (1, "a.txt", None, None, None, 5.5)]
    assert sheets["Corrections"][1] == (3, "c.txt", "Total", "9.00", "3.00")
    third = json.loads(as_json(batch))["records"][2]
    assert (third["values"]["total"], third["originals"], third["evidence"]["date"]) == (3, {"total": 9}, "found")


@pytest.mark.parametrize(
    "text", ["=A1+1", "+A1", "-A2+3", "@SUM(A1)", "{=A1}", "<r><t>x", "<r>&</r>", "http://a.example"]
)
def test_no_cell_becomes_a_formula_or_a_link(engine, store, server, text):
    form = Form(name="f", fields=(Field(name=text, judged=True), Field(name="n", type="number", judged=True)))
    server.will(fills(**{text: text, "n": -5}))
    batch = extract(engine, store, form, {f"{text}.csv": f"{text}\n{text}.\n"})
    sheet = openpyxl.load_workbook(io.BytesIO(as_xlsx(batch))).active
    assert {cell.data_type for row in sheet for cell in row} == {"s", "n"}
    assert (sheet["D2"].value.strip(), sheet["D2"].hyperlink) == (text, None)
    cells = [cell for row in csv.reader(io.StringIO(as_csv(tables_of(batch)[0]).decode("utf-8-sig"))) for cell in row]
    assert [cell for cell in cells if cell.startswith(("=", "+", "-", "@"))] == ["-5"]


def test_a_number_that_a_spreadsheet_would_round_stays_text(engine, store, server):
    server.will(fills(n=12345678901234567890))
    batch = extract(
        engine, store, Form(name="f", fields=(Field(name="n", type="whole_number"),)), "No. 12345678901234567890"
    )
    assert sheets_of(batch)["Records"][1][3] == "12345678901234567890"


def test_a_sheet_keeps_its_empty_rows_and_its_types_but_not_its_totals(engine, store, server):
    server.otherwise = fills(company="Elm")
    rows = ["Elm,18/03/2026,6.40,5%,007", ",02/04/2026,80.00,10%,008", "Elm,19/03/2026,12.00,0%,009", "Total,,98.40,,"]
    uploads = uploads_of(engine, {"a.csv": "\n".join(["Shop,Day,Sum,Rate,Code", *rows])})
    uploads.files[0].reading.result()
    uploads.files[0].sheets = {"": SheetChoice(1, ("Shop",))}
    batch = settled(engine, engine.batches.start(store, RECEIPT, uploads))
    assert [(row[2], *row[-4:]) for row in sheets_of(batch)["Records"][1:]] == [
        ("Not flagged", datetime(2026, 3, 18), 6.4, 0.05, "007"),
        ("No text", datetime(2026, 4, 2), 80, 0.1, "008"),
        ("Not flagged", datetime(2026, 3, 19), 12, 0, "009"),
    ]
    assert (len(server.received), uploads.files[0].totals) == (2, ["a.csv, row 5"])
    uploads.files[0].keeps_totals = True
    assert [entry.text for entry in uploads.entries()] == ["Elm", "", "Elm", "Total"]


@pytest.mark.parametrize(
    ("first", "records"),
    [("What did you think?", 3), ("Comments from our customers", 3), ("It broke on the first day.", 4)],
)
def test_the_heading_of_one_column_is_not_a_record(engine, first, records):
    text = f"{first}\nIt came late.\nThe lid is loose.\nI like it a lot!"
    assert len(uploads_of(engine, {"a.csv": text}).entries()) == records


def test_a_name_with_its_own_capitals_keeps_them():
    assert [Field(name=name).label for name in ("iPhone model", "due_date")] == ["iPhone model", "Due date"]


def test_a_record_in_which_nothing_was_found_is_flagged(engine, store, server):
    server.will(fills())
    batch = extract(engine, store, RECEIPT, "A recipe for soup")
    assert batch.flags(batch.records[1]) == ["No field has a value."]


def test_correcting_one_cell_checks_it_and_keeps_the_flags_of_the_others(engine, store, server):
    columns = (Field(name="item", required=True), Field(name="count", type="whole_number", maximum=9))
    form = Form(name="order", fields=(Field(name="lines", type="table", fields=columns),))
    server.will(fills(lines=[{"item": "Tea", "count": 1}, {"item": "Rice", "count": 7}]))
    batch = extract(engine, store, form, "Tea 1, and some Rice")
    tea, rice = batch.records[1].values["lines"]

    def flags_with(*rows):
        batch.correct({1: {"lines": list(rows)}})
        return [flag.removeprefix("Lines: ").split(": the model")[0] for flag in batch.flags(batch.records[1])]

    assert flags_with(tea | {"count": "10"}, rice) == [
        "Row 1, Count: It should be at most 9.",
        "Row 2, Count: Left empty",
    ]
    assert flags_with(rice) == ["Row 1, Count: Left empty"]
    assert flags_with(tea, rice | {"count": "2"}) == []
    assert flags_with(tea, {"item": None, "count": "2"}) == ["Row 2, Item: It is required."]
    assert flags_with(tea | {"item": "Tee"}, rice) == ["Row 2, Count: Left empty"]
