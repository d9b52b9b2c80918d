import io
import json
import re
from collections import Counter
from datetime import datetime

import openpyxl
from playwright.sync_api import expect

from tests import samples
from tests.browser.app import App, button, download, go_to, upload
from tests.scripted_server import Fails, Pause, fills, says
from tests.support import environment, make_engine, wait_until
from toolglass.server.visitors import visitor_of


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def box(page, label):
    return page.get_by_role("textbox", name=label, exact=True)


def choose(page, name):
    page.get_by_role("radio", name=name, exact=True).click()
    expect(page.get_by_role("radio", name=name, exact=True)).to_be_checked()
    expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")


def workbook(page):
    return openpyxl.load_workbook(io.BytesIO(download(page, "Download workbook").path().read_bytes()))


def records_in(page):
    titles, *rows = workbook(page)["Records"].values
    return [dict(zip(titles, row, strict=True)) for row in rows]


def type_in_selected_cell(page, text):
    # A table takes the focus a frame after a click or an edit, and would miss a key pressed before then.
    expect(page.locator("[data-testid=stDataFrame] canvas:focus-within")).to_have_count(1)
    page.keyboard.press("Enter")
    editor = page.locator("#portal textarea")
    editor.fill(text)
    editor.press("Enter")


def read_receipt(request):
    company, day, total = request.text.splitlines()
    return fills(company=company, date=day, total=total.split()[-1])


def test_an_example_gives_marked_values_that_survive_a_reload(app, visit, server):
    page = visit(app.url + "/extract")
    choose(page, "Receipt")
    page.get_by_text("No address").click()
    reply = {"company": "Riverside Books", "date": "2026-01-05", "address": "<b>1 High St</b> $5$", "total": 6.75}
    server.will(fills(**reply | {"total": "lots"}), fills(**reply))
    expect(box(page, "Or paste one text")).to_contain_text("Riverside Books")
    press(page, "Extract")
    expect(page.locator("mark")).to_have_text(["Riverside Books", "5 January 2026", "6.75"])
    page.reload()
    expect(box(page, "Date")).to_have_value("2026-01-05")
    expect(box(page, "Address")).to_have_value("")
    expect(page.get_by_text("“<b>1 High St</b> $5$”, which was not found in the text")).to_be_visible()
    page.get_by_role("link", name="Found in the text").last.click()
    expect(page.locator("mark:target")).to_have_text("6.75")
    page.get_by_text("How it worked").click()
    expect(button(page, "The reply didn't fit the form")).to_be_visible()
    for part in ("The format instructions that were sent", "The raw reply", "The parsed result"):
        expect(page.get_by_text(part)).to_be_visible()


def test_typed_text_is_extracted_and_a_failure_keeps_it(app, visit, server):
    page = visit(app.url + "/extract")
    choose(page, "Technology")
    press(page, "Extract")
    expect(page.get_by_role("alert")).to_contain_text("nothing to read yet")
    server.will(
        says("No."), says("Still no."), Fails(400, {}), fills(name="Pinecone", key_features=["Search", "Hosted"])
    )
    box(page, "Or paste one text").fill("Pinecone")
    press(page, "Extract")
    expect(page.get_by_role("alert")).to_contain_text("even on a second try")
    go_to(page, "Chat")
    go_to(page, "Extract")
    button(page, "Try this one again").click()
    expect(page.get_by_text("from the model's own knowledge")).to_be_visible()
    expect(box(page, "Key features")).to_have_value("Search\nHosted")


def test_flagged_records_are_counted_among_themselves_and_open_at_the_flagged_field(app, visit, server):
    def read_invoice(request):
        supplier, number, *_ = request.text.splitlines()
        if supplier == "Refused":
            return Fails(400, {})
        lines, total = [{"description": "Chairs", "amount": 330}], 330 if supplier == "Right" else 390
        return fills(supplier=supplier, invoice_number=number, line_items=lines, total=total)

    server.otherwise = read_invoice
    page = visit(app.url + "/extract", width=1280, height=800)
    choose(page, "Invoice")
    suppliers = ["Right", "Misread", "Refused", "Right", "Misread", "Right"]
    files = {f"{n}.txt": f"{supplier}\nINV-{n}\nChairs 330.00\nTotal 330.00" for n, supplier in enumerate(suppliers, 1)}
    upload(page, files | {"locked.pdf": samples.locked_pdf()})
    expect(button(page, "Extract all 6")).to_be_in_viewport(ratio=1)
    button(page, "Extract all 6").click()
    expect(page.get_by_text("2 to check · 2 failed (1 can't be read)")).to_be_visible()
    expect(button(page, "Retry 1 failed")).to_be_visible()
    button(page, "Check 2 flagged records").click()
    expect(page.get_by_text("1 of 2 flagged · 2.txt")).to_be_visible()
    expect(box(page, "Total")).to_be_in_viewport(ratio=1)
    box(page, "Total").fill("330")
    box(page, "Total").press("Enter")
    expect(page.get_by_text("Corrected by you")).to_be_visible()
    expect(page.locator(".tg-value b").first).to_have_text("Total")
    press(page, "Next")
    expect(page.get_by_text("2 of 2 flagged · 5.txt")).to_be_visible()


def test_files_are_tried_checked_corrected_and_downloaded_by_their_owner_only(app, visit, server):
    server.otherwise = read_receipt
    page = visit(app.url + "/extract")
    choose(page, "Receipt")
    days = ["25/03/2026", "03/04/2026", "26/03/2026", "05/06/2026", "07/08/2026", "last week"]
    files = {f"{n}.txt": f"Shop {n}\n{day}\nTotal {n}.50" for n, day in enumerate(days, 1)}
    upload(page, files | {"locked.pdf": samples.locked_pdf()})
    expect(page.get_by_text("It is locked with a password")).to_be_visible()
    expect(page.locator(".st-key-plan")).to_contain_text(
        re.compile(r"6 records · about .* cost unknown.*scripted at 127")
    )
    go_to(page, "Settings")
    go_to(page, "Extract")
    button(page, "Try 5 first").click()
    expect(button(page, "Continue with the other 1")).to_be_visible()
    assert len(server.received) == 5
    button(page, "Continue with the other 1").click()
    button(page, "Check 4 flagged records").click()
    button(page, "Use 3 April 2026").click()
    button(page, "Read 2 more doubtful dates day first too").click()
    expect(page.get_by_text("1 to check")).to_be_visible()
    button(page, "Confirm and next").click()

    expect(box(page, "Date")).to_have_value("last week")
    box(page, "Total").fill("lots")
    button(page, "Confirm and next").click()
    expect(page.get_by_text("Not saved. “lots” isn't a number")).to_be_visible()
    box(page, "Total").fill("1.234,50")
    button(page, "Confirm and next").click()
    expect(page.get_by_text("No flagged records are left")).to_be_visible()

    records = records_in(page)
    assert [each["Date"] for each in records[1:4:2]] == [datetime(2026, 4, 3), datetime(2026, 6, 5)]
    assert [records[5][name] for name in ("Status", "Total", "Corrections")] == [
        "Confirmed",
        1234.5,
        "Total: was “6.50”.",
    ]
    address = f"{app.url}/{page.get_by_role('link', name='Download workbook').get_attribute('href')}"
    stranger = visit(app.url)
    for path in ("records.xlsx", "records.json", "table-0.csv", "originals/1"):
        url = address.replace("records.xlsx", path)
        assert (page.request.get(url).status, stranger.request.get(url).status) == (200, 404)


def test_scans_go_from_upload_to_workbook(app, visit, server):
    server.otherwise = read_receipt
    page = visit(app.url + "/extract")
    choose(page, "Receipt")
    upload(page, {"scan.JPG": samples.picture([("Corner Bakery", ""), ("21/02/2026", ""), ("Total", "18.75")], "JPEG")})
    expect(page.locator(".st-key-plan")).to_be_visible(timeout=60_000)
    press(page, "Extract")
    expect(box(page, "Total")).to_have_value("18.75")
    page.get_by_role("tab", name="Picture").click()
    expect(page.get_by_alt_text("The original")).to_have_js_property("naturalWidth", 900)
    [record] = records_in(page)
    assert [record[name] for name in ("File", "Company", "Date")] == [
        "scan.JPG",
        "Corner Bakery",
        datetime(2026, 2, 21),
    ]


def test_a_line_item_is_corrected_in_its_table(app, visit, server):
    lines = [{"description": "Lawn mowing", "amount": 135}, {"description": "Hedge trimming", "amount": 80}]
    server.will(fills(supplier="Greenfield Garden Care", line_items=lines, total=260))
    page = visit(app.url + "/extract", height=1100)
    choose(page, "Invoice")
    page.get_by_text("Lines that don't", exact=True).click()
    expect(box(page, "Or paste one text")).to_contain_text("Greenfield")
    press(page, "Extract")
    expect(page.get_by_text("add up to 215.00, but the total is 260.00")).to_be_visible()
    grid = page.get_by_test_id("stDataFrame")
    grid.click(position={"x": grid.bounding_box()["width"] - 30, "y": 52})
    type_in_selected_cell(page, "180")
    expect(page.get_by_text("Corrected by you")).to_be_visible()
    expect(page.get_by_text("add up to")).to_have_count(0)
    type_in_selected_cell(page, "81")
    expect(page.get_by_text("add up to 261.00")).to_be_visible()
    assert [row[-1] for row in workbook(page)["Line items"].values] == ["Amount", 180, 81]
    button(page, "Undo").click()
    expect(page.get_by_text("add up to 215.00")).to_be_visible()


def test_nothing_is_confirmed_unseen(app, visit, server):
    server.otherwise = read_receipt
    page = visit(app.url + "/extract")
    choose(page, "Receipt")
    upload(page, {f"{n}.txt": f"Shop {n}\n03/04/2026\nTotal {n}.50" for n in range(1, 4)})
    expect(page.locator(".st-key-plan")).to_contain_text("3 records")
    press(page, "Extract")
    button(page, "Check 3 flagged records").click()
    button(page, "Confirm and next").click(click_count=2, delay=200)
    expect(box(page, "Company")).to_have_value("Shop 2")
    for label in ("Company", "Date", "Total"):
        box(page, label).fill("")
    button(page, "Confirm and next").click()
    expect(page.get_by_text("has raised a new flag")).to_be_visible()
    assert [record["Status"] for record in records_in(page)] == ["Confirmed", "To check", "To check"]


def test_a_correction_is_never_lost_and_the_search_finds_it_as_shown(app, visit, server):
    server.otherwise = read_receipt
    page = visit(app.url + "/extract")
    choose(page, "Receipt")
    upload(page, {f"{n}.txt": f"Shop {n}\n03/04/2026\nTotal $1,50{n}" for n in range(1, 3)})
    expect(page.locator(".st-key-plan")).to_contain_text("2 records")
    page.reload()
    expect(page.locator(".st-key-plan")).to_contain_text("2 records")
    press(page, "Extract")
    button(page, "Check 2 flagged records").click()
    expect(page.get_by_text("“1,501” read as 1,501.00")).to_be_visible()
    box(page, "Total").fill("lots")
    page.get_by_role("button", name=re.compile(r"\bNext$")).click()
    expect(page.get_by_text("Your change to Total isn't saved")).to_be_visible()
    expect(box(page, "Company")).to_have_value("Shop 1")
    box(page, "Total").fill("1452.6")
    assert records_in(page)[0]["Total"] == 1452.6
    page.get_by_role("radio", name="Table").click()
    box(page, "Search").fill("1,452.60")
    page.keyboard.press("Enter")
    expect(page.get_by_text("1 of 2 records")).to_be_visible()


def test_the_form_editor_takes_a_double_click_as_one_and_can_be_left(app, visit):
    page = visit(app.url + "/extract", height=1100)
    choose(page, "Receipt")
    button(page, "More").click()
    button(page, "Copy and change").click()
    expect(box(page, "Field name")).to_have_count(4)
    button(page, "Remove").first.click(click_count=2, delay=150)
    expect(box(page, "Field name").first).to_have_value("date")
    button(page, "Move up").first.dblclick()
    expect(box(page, "Field name").first).to_have_value("address")
    expect(box(page, "Field name")).to_have_count(3)
    button(page, "New extraction").click()
    expect(page.get_by_text("1. Choose the fields")).to_be_visible()


def test_a_sheet_is_charted_filtered_and_opened_from_its_table(app, visit, server):
    ticket = {
        "priority": "low",
        "sentiment": "neutral",
        "summary": "S",
        "requires_human": False,
        "suggested_response": "R",
    }
    server.otherwise = lambda request: fills(category=request.text.split()[-1], **ticket)
    page = visit(app.url + "/extract")
    rows = [
        ["Tickets"],
        ["Secret", "Text"],
        *([f"s{n}", f"{n} {'technical' if n == 3 else 'billing'}"] for n in range(4)),
    ]
    upload(page, {"t.xlsx": samples.xlsx(May=rows)})
    button(page, "Remove Secret").click()
    expect(page.get_by_role("cell", name="s0")).to_have_count(0)
    press(page, "Extract")
    expect(page.get_by_text("4 of 4 done")).to_be_visible()
    assert sorted(request.text for request in server.received) == ["0 billing", "1 billing", "2 billing", "3 technical"]
    page.get_by_role("radio", name="Charts").click()
    expect(page.get_by_test_id("stVegaLiteChart")).to_have_count(4)
    page.get_by_role("radio", name="Table").click()
    page.get_by_role("combobox", name="Show only").fill("Category: Technical")
    page.get_by_role("option", name="Category: Technical").click()
    page.keyboard.press("Escape")
    expect(page.get_by_text("1 of 4 records")).to_be_visible()
    page.get_by_test_id("stDataFrame").click(position={"x": 120, "y": 52})
    expect(page.locator(".tg-document")).to_have_text("3 technical")
    page.get_by_role("radio", name="Table").click()
    expect(page.get_by_text("1 of 4 records")).to_be_visible()


def test_a_total_row_is_named_and_can_be_read_after_all(app, visit):
    page = visit(app.url + "/extract")
    upload(page, {"a.csv": "Shop,Sum\nElm,6.40\nOak,80.00\nAsh,12.00\nTotal,98.40"})
    expect(page.locator(".st-key-plan")).to_contain_text(re.compile("3 records.*Left out as a total: a.csv, row 5"))
    page.get_by_text("Read the total rows too").click()
    expect(page.locator(".st-key-plan")).to_contain_text("4 records")


def test_a_form_is_suggested_changed_saved_exported_and_imported(app, visit, server):
    guest = {"name": "Guest", "description": "Who stays", "type": "text", "options": None, "is_opinion": False}
    server.will(fills(kind_of_document="Booking", columns=[guest, guest | {"name": "Nights", "type": "whole_number"}]))
    page = visit(app.url + "/extract")
    button(page, "New form").click()
    button(page, "Save form").click()
    expect(page.get_by_role("alert")).to_contain_text("Give the form a name")
    box(page, "Say what you want to collect").fill("Guests and nights")
    button(page, "Suggest fields").click()
    expect(box(page, "Form name")).to_have_value("Booking")
    button(page, "Rules").last.click()
    page.get_by_role("spinbutton", name="Maximum").fill("14")
    page.keyboard.press("Enter")
    expect(button(page, "Rules (1)")).to_be_visible()
    page.keyboard.press("Escape")
    button(page, "Add a field").click()
    expect(box(page, "Field name")).to_have_count(3)
    box(page, "Field name").last.fill("Hotel")
    button(page, "Save form").click()
    expect(page.get_by_role("radio", name="Booking")).to_be_checked()
    button(page, "More").click()
    exported = download(page, "Export this form").path()
    fields = json.loads(exported.read_text())["fields"]
    assert [(field["name"], field.get("maximum")) for field in fields] == [
        ("Guest", None),
        ("Nights", 14),
        ("Hotel", None),
    ]

    other = visit(app.url + "/extract")
    button(other, "More").click()
    other.get_by_test_id("stPopoverBody").locator("input[type=file]").set_input_files(exported)
    expect(other.get_by_role("cell", name="Who stays")).to_have_count(2)


def test_another_output_style_shows_its_parser(app, visit, server):
    server.will(says("tea, milk"))
    page = visit(app.url + "/extract")
    page.get_by_text("Advanced").click()
    page.get_by_text("Comma-separated list").click()
    expect(box(page, "What should the model do with each text?")).to_be_visible()
    box(page, "Or paste one text").fill("Tea with milk")
    press(page, "Extract")
    expect(box(page, "Answer")).to_have_value("tea\nmilk")
    page.get_by_text("How it worked").click()
    expect(page.get_by_text("Parsed with LangChain's CommaSeparatedListOutputParser")).to_be_visible()


def test_a_waiting_batch_tests_its_key_and_then_stops_asking_for_it(app, visit, server):
    server.otherwise = fills(pros=["good"])
    page = visit(app.url + "/extract")
    choose(page, "Review")
    upload(page, {"r.csv": "Text\n" + "".join(f"Review {n}\n" for n in range(6))})
    button(page, "Try 5 first").click()
    expect(button(page, "Continue with the other 1")).to_be_visible()
    # A key that another process was given is gone for this one, as after a restart.
    other = make_engine(app.output.with_name("home"))
    store = other.store(visitor_of({each["name"]: each["value"] for each in page.context.cookies()}))
    other.models.connect(store, other.models.own_endpoint(store, server.address, "mine", "right-key"))
    other.close()
    button(page, "Continue with the other 1").click()
    server.will(Fails(401, {}))
    page.get_by_label("Enter your key again").fill("wrong-key")
    button(page, "Use this key").click()
    expect(page.get_by_role("alert")).to_contain_text("refused")
    page.get_by_label("Enter your key again").fill("right-key")
    button(page, "Use this key").click()
    expect(button(page, "Use this key")).to_have_count(0)
    expect(page.get_by_role("alert")).to_have_count(0)
    button(page, "Continue with the other 1").click()
    expect(page.get_by_text("6 of 6 done")).to_be_visible()
    assert server.received[-1].authorization == "Bearer right-key"


def test_a_batch_survives_a_closed_tab_and_a_kill_without_paying_twice(tmp_path, visit, server):
    server.otherwise = lambda request: fills(pros=["good"]) if int(request.text.split()[1]) < 10 else [Pause()]
    with App(tmp_path, environment(tmp_path / "home", server)) as app:
        page = visit(app.url + "/extract")
        choose(page, "Review")
        upload(page, {"r.csv": "Text\n" + "".join(f"Review {n}\n" for n in range(30))})
        button(page, "Extract all 30").click()
        expect(page.get_by_text(re.compile("10 of 30 records finished · about .* left"))).to_be_visible()
        context = page.context
        page.close()
        server.otherwise = fills(pros=["good"])
        app.kill_and_restart()
        wait_until(lambda: len({request.text for request in server.received}) == 30, 60)
        page = context.new_page()
        page.goto(app.url + "/extract")
        button(page, "Review: r.csv").click()
        expect(page.get_by_text("30 of 30 done")).to_be_visible()
    sent = Counter(request.text for request in server.received)
    assert [sent[f"Review {n}"] for n in range(10)] == [1] * 10
