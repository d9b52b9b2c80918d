from playwright.sync_api import expect

from tests import samples, sheets
from tests.browser.app import App, box, button, download, drop_sheet, go_to, inspector, replies, say, wait_until_idle
from tests.scripted_server import asks, call, says
from tests.sheet_questions import inputs, ranking
from tests.support import environment, mcp_config
from tests.tools.library_api import LIBRARY


def fill(page, label, text, place=0):
    box(page, label).nth(place).fill(text)
    box(page, label).nth(place).blur()
    wait_until_idle(page)


def tick(page, label):
    page.locator("label").filter(has_text=label).first.click()


def test_a_dropped_sheet_of_100000_rows_is_previewed_queried_and_charted(page, server):
    rows, name, data = sheets.sales(100_000)
    drop_sheet(page, name, data)
    expect(inspector(page)).to_contain_text("100,000 rows", timeout=90_000)
    page.reload()
    expect(inspector(page).get_by_role("columnheader").last).to_have_text("Revenue numbers in $")
    by_region = call("sales", inputs("sum", "Revenue", "Region", ("Date", "=", "May")))
    server.will(asks(by_region), lambda request: says(request.messages[-1]["content"].splitlines()[1]))
    say(page, "Who led in May?")
    best = ranking([row for row in rows if row["Date"].month == 5], "Region", "Revenue")[0]
    expect(replies(page).locator(".tg-prose")).to_contain_text(best)
    expect(replies(page).get_by_role("figure")).to_be_visible()
    page.reload()
    server.will(says("Still here"))
    say(page, "And now?")
    expect(replies(page).last).to_contain_text("Still here")
    assert [tool["function"]["name"] for tool in server.received[-1].json["tools"]] == ["sales"]
    button(replies(page).first, "Review").click()
    expect(page.get_by_text(name)).to_be_visible()


def test_a_sheets_inputs_are_folded_away_until_it_is_tried_and_are_in_plain_words(app, visit, server):
    # An open list of choices closes if the page scrolls, so the whole form has to fit.
    page = visit(app.url + "/tools", height=2000)
    teas = {"name": "teas.csv", "mimeType": "text/csv", "buffer": b"Tea,Cups\nGreen,1\nBlack,2"}
    page.locator("input[type=file]").set_input_files(teas)
    expect(button(page, "Ask about it")).to_be_visible()
    wait_until_idle(page)
    sql = "Or an SQL query, in place of all the above"
    expect(box(page, sql)).to_be_hidden()
    page.get_by_text("Try it without a model").click()
    button(page, "Add one").click()
    expect(box(page, "Value")).to_be_visible()
    wait_until_idle(page)
    for label, option in (("What to calculate", "Count the rows"), ("Column", "Cups"), ("Condition", "is above")):
        (choice := page.get_by_role("combobox", name=label, exact=True)).click()
        page.get_by_role("option", name=option).click()
        expect(choice).to_have_value(option)
        expect(page.get_by_role("listbox")).to_be_hidden()
        wait_until_idle(page)
    fill(page, "Value", "1")
    button(page, "Try it").click()
    expect(inspector(page).locator(".tg-quote")).to_contain_text("Number of rows, where Cups is above 1")
    fill(page, sql, 'SELECT sum("Cups") * 111 FROM "teas"')
    button(page, "Try it").click()
    expect(inspector(page).locator(".tg-quote")).to_contain_text("333")


def test_calls_are_approved_edited_and_declined_once_each_and_across_tabs(page, server):
    page.get_by_role("radio", name="Orders").click()
    expect(page.get_by_text("Cancel order 104")).to_be_visible()
    emails = [
        call("send_email", {"to": "a@example.com", "subject": each, "body": "Hi"}) for each in ("One", "Two", "Three")
    ]
    server.will(asks(*emails), says("All decided"))
    say(page, "Write to them")
    card = page.locator("[class*='st-key-approval-']")
    expect(card).to_contain_text("Put an email to a@example.com in the pretend outbox")
    expect(card.get_by_role("listitem").first).to_contain_text("a@example.com is from nowhere")
    stale = page.context.new_page()
    stale.goto(page.url)
    expect(button(stale, "Approve")).to_be_visible()
    button(card, "Approve").click(click_count=2, delay=400)
    expect(card).to_contain_text("Two")
    button(stale, "Approve").click()
    expect(stale.locator("[class*='st-key-approval-']")).to_contain_text("Two")
    button(stale, "Edit first").click()
    box(stale, "Subject").fill("Too late")
    button(card, "Edit first").click()
    box(card, "Subject").fill("Deux")
    button(card, "Approve with these inputs").click()
    expect(card).to_contain_text("Three")
    box(stale, "Subject").press("Enter")
    expect(stale.get_by_text("already approved, in another tab. Your edit wasn't used")).to_be_visible()
    button(card, "Decline…").click()
    card.get_by_role("textbox").fill("Enough")
    card.get_by_role("button", name="Decline", exact=True).click()
    expect(replies(page)).to_contain_text("All decided")
    expect(button(page, "Edited and approved")).to_be_visible()
    assert server.received[-1].messages[-1]["content"].endswith("Enough")
    expect(page.get_by_text("in another tab")).to_have_count(0)
    button(page, "See the outbox").click()
    expect(inspector(page)).to_contain_text("Your pretend outbox")
    go_to(page, "Tools")
    button(page, "Send an email").click()
    expect(inspector(page).get_by_role("table").last.locator("td:nth-child(2)")).to_have_text(["Deux", "One"])


def test_a_pretend_tool_is_made_tried_given_to_an_agent_and_exported(app, page, visit, server):
    go_to(page, "Tools")
    button(page, "Pretend tool").click()
    for label, text in [
        ("Tool name", "Track parcel"),
        ("What it does, so that the model knows when to use it", "Finds one"),
        ("Input name", "number"),
    ]:
        fill(page, label, text)
    tick(page, "Required")
    fill(page, "If number is", "A1")
    fill(page, "Reply", "{number} is in Oslo")
    button(page, "Save tool").click()
    button(page, "Try it").click()
    expect(page.get_by_role("alert")).to_contain_text("it needs number")
    box(page, "Number").fill("a1")
    button(page, "Try it").click()
    expect(inspector(page).locator(".tg-quote")).to_have_text("a1 is in Oslo (pretend)")

    go_to(page, "Playground")
    button(page, "New agent").click()
    fill(page, "Name", "Courier")
    expect(page.get_by_role("checkbox", name="Track parcel")).to_have_accessible_name("Track parcel Pretend")
    tick(page, "Track parcel")
    expect(page.get_by_text("Show the result as the final answer")).to_be_visible()
    page.reload()
    fill(page, "Example questions, one on each line", "Where is A1?")
    tick(page, "Show the result as the final answer")
    button(page, "Save agent").click()
    expect(page.get_by_role("radio", name="Courier")).to_be_checked()
    button(page, "More").click()
    exported = download(page, "Export this agent").path()

    other = visit(app.url)
    button(other, "More").click()
    other.get_by_test_id("stPopoverBody").locator("input[type=file]").set_input_files(exported)
    server.will(asks(call("Track_parcel", {"number": "A1"})))
    other.get_by_text("Where is A1?").click()
    expect(replies(other).locator(".tg-prose")).to_have_text("A1 is in Oslo (pretend)")
    expect(button(other, "Track parcel: A1 is in Oslo")).to_contain_text("Pretend")


def test_mcp_web_api_and_openapi_tools_are_listed_called_and_inspected(tmp_path, visit, server, site):
    site.pages["/parcels/7"] = {"where": "Oslo"}
    more = {"TOOLGLASS_MCP_CONFIG": str(mcp_config(tmp_path)), "TOOLGLASS_ALLOWED_HOSTS": site.host}
    with App(tmp_path, environment(tmp_path / "home", server, **more)) as app:
        page = visit(app.url + "/tools")
        expect(button(page, "Add note")).to_contain_text("Changes things")
        button(page, "Web API").click()
        texts = {
            "Tool name": "Parcels",
            "What it does, so that the model knows when to use it": "Finds one",
            "Input name": "n",
        }
        for label, text in (
            texts | {"Address": site.address + "/parcels/{n}", "Secret header (optional)": "X-Key", "Secret": "s3cret"}
        ).items():
            fill(page, label, text)
        button(page, "Save tool").click()
        box(page, "N (optional)").fill("7")
        button(page, "Try it").click()
        expect(inspector(page).locator(".tg-quote")).to_have_text('{"where": "Oslo"}')
        assert site.seen[0].headers["X-Key"] == "s3cret"

        go_to(page, "Playground")
        button(page, "New agent").click()
        fill(page, "Name", "Scribe")
        page.get_by_text("MCP: notes").click()
        tick(page, "Add note")
        expect(page.get_by_role("radio", name="Asks first")).to_be_checked()
        button(page, "Save agent").click()
        server.will(asks(call("notes_add_note", {"text": "Tea"})), says("Noted"))
        say(page, "Note tea")
        button(page, "Approve").click()
        expect(replies(page)).to_contain_text("Noted")
        expect(inspector(page).locator(".tg-quote").first).to_contain_text("Added Tea")

        go_to(page, "Tools")
        button(page, "New tool").click()
        page.locator("input[type=file]").set_input_files({"name": "a.yaml", "mimeType": "text/yaml", "buffer": LIBRARY})
        expect(page.get_by_text("1 operation can't be used")).to_be_visible()
        fill(page, "Search the operations", "book")
        expect(page.get_by_role("checkbox")).to_have_count(2)
        expect(page.get_by_role("checkbox").last).to_have_accessible_name(
            "Change a book Changes things PUT /books/{id}"
        )
        fill(page, "Address", site.address)
        fill(page, "API key", "library-s3cret")
        button(page, "Tick all").click()
        button(page, "Add 2 tools").click()
        button(page, "Use in an agent").click()
        expect(page.get_by_role("radio", name="Library")).to_be_checked()
        site.pages["/v1/books/7"] = {"title": "Tides"}
        server.will(asks(call("getBook", {"id": 7})), asks(call("changeBook", {"id": 7, "title": "Ebb"})), says("Done"))
        say(page, "Rename book 7 to Ebb")
        expect(page.get_by_text(f"Send a PUT request to {site.address}/v1/books/7").first).to_be_visible()
        assert [seen.method for seen in site.seen[1:]] == ["GET"]
        button(page, "Approve").click()
        expect(replies(page)).to_contain_text("Done")
        assert (site.seen[-1].headers["X-Key"], site.seen[-1].body) == ("library-s3cret", b'{"title": "Ebb"}')


def test_a_doubt_about_a_sheet_is_shown_with_its_result_and_a_click_takes_the_other_reading(page, server):
    drop_sheet(page, "costs.csv", b"Day,Item,Amount\n03/04/2026,Tea,5\n04/05/2026,Jam,7\nTotal,,12")
    expect(inspector(page)).to_contain_text("read with the day first", timeout=30_000)
    for _ in range(2):
        in_april = call("costs", inputs("sum", "Amount", period="April"))
        server.will(asks(in_april), lambda request: says(request.messages[-1]["content"].splitlines()[0]))
    say(page, "How much in April?")
    expect(replies(page).locator(".tg-prose")).to_contain_text("rows): 5")
    expect(replies(page)).to_contain_text("Used 1 of 2 rows. Left out: 1 total row.")
    button(replies(page), "Read 03/04/2026 as 4 March 2026 and ask again").click()
    expect(replies(page).locator(".tg-prose")).to_contain_text("rows): 7", timeout=30_000)
    expect(replies(page).locator(".tg-doubt")).to_have_count(0)


def test_linked_sheets_are_shown_and_a_column_is_hidden_in_the_builder(page, server):
    orders = [["Order", "Customer ID"], [1041, 2], [1042, 1], [1043, 1]]
    customers = [["ID", "Email", "Passphrase"], [1, "ann@example.com", "zq-one"], [2, "bo@example.com", "zq-two"]]
    drop_sheet(page, "shop.xlsx", samples.xlsx(Orders=orders, Customers=customers))
    expect(inspector(page)).to_contain_text("Linked to Customers: Customer ID", timeout=30_000)
    button(page, "More").click()
    button(page, "Copy and change").click()
    box(page, "Name").fill("Order desk")
    page.get_by_role("combobox", name="Columns to hide in shop Customers").click()
    page.get_by_role("option", name="Passphrase").click()
    page.keyboard.press("Escape")
    button(page, "Save agent").click()
    expect(inspector(page)).to_contain_text("Hidden from this agent: Passphrase.")
    expect(inspector(page)).not_to_contain_text("zq-one")
    look_up = call("shop_Orders", inputs("look_up", "Customers.Email", None, ("Order", "=", 1042)))
    server.will(asks(look_up), lambda request: says(request.messages[-1]["content"].splitlines()[0]))
    say(page, "Who placed order 1042?")
    expect(replies(page).locator(".tg-prose")).to_contain_text("ann@example.com")
    assert "zq-" not in repr([each.json for each in server.received])
