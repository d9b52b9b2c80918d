from playwright.sync_api import expect

from tests.browser.app import (
    box,
    button,
    drop_sheet,
    go_to,
    inspector,
    is_uncovered,
    question_box,
    replies,
    say,
    wait_until_idle,
)
from tests.scripted_server import asks, call, fills, says


def test_calls_are_declined_and_approved_with_the_focus_never_far_and_never_on_approve(page, server):
    page.get_by_role("radio", name="Orders").press("Enter")
    expect(page.get_by_text("Cancel order 104")).to_be_visible()
    emails = [call("send_email", {"to": "a@example.com", "subject": each, "body": "Hi"}) for each in ("One", "Two")]
    server.will(asks(*emails), says("Decided"))
    say(page, "Write to them")
    card = page.locator("[class*='st-key-approval-']")
    expect(card).to_be_visible()
    expect(question_box(page)).to_be_focused()
    button(card, "Decline…").press("Enter")
    expect(card.get_by_role("textbox")).to_be_focused()
    page.keyboard.type("Wrong address")
    page.keyboard.press("Enter")
    expect(card).to_contain_text("Two")
    expect(card).to_be_focused()
    # The inputs' evidence comes before the decision.
    for _ in range(card.get_by_role("list").get_by_role("button").count() + 1):
        page.keyboard.press("Tab")
    expect(button(card, "Approve")).to_be_focused()
    page.keyboard.press("Enter")
    expect(replies(page)).to_contain_text("Decided")
    expect(question_box(page)).to_be_focused()
    assert server.received[-1].messages[-2]["content"].endswith("Wrong address")

    wait_until_idle(page)
    inspector(page).get_by_role("tab", name="What happened").press("ArrowRight")
    expect(inspector(page).get_by_role("tabpanel", name="What if").get_by_role("button").first).to_be_visible()
    expect(inspector(page).get_by_role("tab", name="What if")).to_be_focused()
    button(replies(page).last, "More").press("Enter")
    button(replies(page), "Edit").press("Enter")
    expect(box(page, "Your question")).to_be_focused()


def test_the_other_pages_are_reached_from_the_menu(page):
    expect(page.get_by_text("Try one")).to_be_visible()
    wait_until_idle(page)
    expect(button(page, "Other pages")).to_have_css("font-weight", "400")
    button(page, "Other pages").press("Enter")
    expect(page.get_by_test_id("stTopNavDropdownLink").first).to_be_focused()
    for key in ("ArrowDown", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    expect(page).to_have_title("Settings · Toolglass")
    expect(button(page, "Other pages")).to_have_css("font-weight", "600")


def test_a_chosen_tool_takes_the_focus_and_escape_gives_it_back(page):
    go_to(page, "Tools")
    button(page, "Calculator").press("Enter")
    expect(page.get_by_role("combobox", name="Operation")).to_be_focused()
    box(page, "A").fill("12")
    page.keyboard.press("Tab")
    wait_until_idle(page)
    expect(box(page, "B")).to_be_focused()
    page.keyboard.press("Escape")
    expect(button(page, "Calculator")).to_be_focused()


def test_on_a_phone_the_focus_stays_on_what_can_be_seen(app, visit):
    page = visit(app.url + "/tools", width=390, height=600)
    expect(button(page, "Work out a sum")).to_be_visible()
    wait_until_idle(page)
    expect(button(page, "Character counter")).to_be_hidden()
    button(page, "Work out a sum").press("Enter")
    expect(button(page, "Close")).to_be_focused()
    expect(button(page, "Try it")).to_be_visible()
    page.keyboard.press("Shift+Tab")
    expect(button(page, "Try it")).to_be_focused()
    page.keyboard.press("Escape")
    expect(inspector(page)).to_be_hidden()
    wait_until_idle(page)

    button(page, "Expand sidebar").press("Enter")
    expect(page.get_by_role("link", name="Tools")).to_be_focused()
    page.keyboard.press("Escape")
    expect(button(page, "Expand sidebar")).to_be_focused()
    page.keyboard.press("Enter")
    page.get_by_role("link", name="Playground").press("Enter")
    expect(page.get_by_role("link", name="Playground")).to_be_hidden()
    button(page, "New agent").press("Enter")
    expect(box(page, "Example questions, one on each line")).to_be_visible()
    wait_until_idle(page)
    before, toolkit = (page.locator("summary").filter(has_text=name) for name in ("Your files", "Facts about you"))
    before.focus()
    toolkit.evaluate("toolkit => toolkit.scrollIntoView(false)")
    page.keyboard.press("Tab")
    expect(toolkit).to_be_focused()
    assert is_uncovered(toolkit)
    button(page, "Save agent").press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("Give the agent a name.")


def test_files_are_extracted_and_checked_with_enter_and_the_table_opens_only_what_is_asked_for(page, server):
    server.otherwise = fills(company="Shop", date="03/04/2026", address=None, total="1.50")
    go_to(page, "Extract")
    page.get_by_role("radio", name="Receipt").click()
    expect(page.get_by_text("The date of the purchase")).to_be_visible()
    with page.expect_file_chooser() as choosing:
        page.locator("[class*='st-key-uploader-'] button").press("Enter")
    texts = (f"Shop\n03/04/2026\nTotal 1.50\nTill {number}" for number in range(3))
    choosing.value.set_files(
        [{"name": f"{name}.txt", "mimeType": "text/plain", "buffer": text.encode()} for name, text in enumerate(texts)]
    )
    expect(page.get_by_role("button", name="Extract", exact=True)).to_be_focused()
    wait_until_idle(page)
    page.keyboard.press("Enter")
    expect(button(page, "Check 3 flagged records")).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.get_by_text("1 of 3 · 0.txt")).to_be_visible()
    expect(box(page, "Date")).to_be_focused()
    button(page, "Confirm and next").press("Enter")
    expect(page.get_by_text("2 of 3 · 1.txt")).to_be_visible()
    expect(button(page, "Confirm and next")).to_be_focused()

    page.get_by_role("radio", name="Table").press("Enter")
    page.get_by_role("combobox", name="Show only").focus()
    page.keyboard.press("Tab")
    for _ in range(2):
        page.wait_for_timeout(500)
        page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.get_by_text("3 of 3 · 2.txt")).to_be_visible()

    page.goto(page.url.partition("?")[0])
    expect(page.get_by_role("radio", name="Receipt")).to_be_checked()


def test_a_sheet_can_be_come_back_to_after_another_agent(page):
    drop_sheet(page, "teas.csv", b"Tea,Cups\nGreen,1\nBlack,2")
    expect(inspector(page)).to_contain_text("2 rows")
    page.get_by_role("radio", name="Shop").press("Enter")
    expect(inspector(page)).to_contain_text("Calculator")
    page.get_by_role("radio", name="Your sheet").press("Enter")
    expect(inspector(page)).to_contain_text("2 rows")
