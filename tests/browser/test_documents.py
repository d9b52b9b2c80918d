from playwright.sync_api import expect

from tests.browser.app import (
    box,
    button,
    choose_for_agent,
    download,
    drop_sheet,
    go_to,
    inspector,
    replies,
    say,
    wait_until_idle,
)
from tests.scripted_server import asks, call, says

POLICY = b"# Returns\nWe like our customers. Shoes may be sent back within 30 days.\n\n# Delivery\nParcels go by post."


def file(name, data):
    return {"name": name, "mimeType": "application/octet-stream", "buffer": data}


def answer_from_a_search(page, server, answer):
    server.will(asks(call("search_documents", {"query": "shoes"})), says(answer))
    say(page, "How long for shoes?")
    expect(replies(page).last.locator(".tg-prose")).to_contain_text(answer)


def test_a_dropped_policy_is_searched_opened_and_replaced(page, server):
    drop_sheet(page, "policy.md", POLICY)
    expect(inspector(page)).to_contain_text("policy.md")
    page.reload()
    answer_from_a_search(page, server, "You can send shoes back within 30 days.")
    replies(page).locator(".tg-prose").get_by_role("button", name="Source A: policy.md, Returns").click()
    expect(inspector(page).locator("mark")).to_have_text("Shoes may be sent back within 30 days.")
    expect(inspector(page).locator(".tg-page")).to_contain_text("Parcels go by post.")

    choose_for_agent(page, "Tools")
    button(inspector(page), "Replace").click()
    newer = file("new.md", POLICY.replace(b"30", b"14"))
    page.get_by_test_id("stPopoverBody").locator("input[type=file]").set_input_files(newer)
    expect(page.get_by_text("“policy.md” is replaced")).to_be_visible()
    answer_from_a_search(page, server, "Now it is 14 days.")
    assert "14 days" in server.received[-1].messages[-1]["content"]
    button(replies(page).first, "Found 1 passage in policy.md").click()
    button(inspector(page), "policy.md, Returns").click()
    expect(inspector(page)).to_contain_text("since been replaced")
    expect(inspector(page).locator(".tg-page")).to_contain_text("30 days")


def test_a_sheet_is_dropped_again_and_its_agent_is_kept_from_the_conversation_by_keyboard(page, server):
    drop_sheet(page, "teas.csv", b"Tea,Cups\nGreen,1\nBlack,2")
    expect(inspector(page)).to_contain_text("2 rows")
    drop_sheet(page, "teas.csv", b"Tea,Cups\nGreen,1\nBlack,2\nWhite,4")
    expect(page.get_by_text("“teas.csv” is replaced")).to_be_visible()
    expect(inspector(page)).to_contain_text("3 rows")
    server.will(says("Three."))
    say(page, "How many teas?")
    expect(replies(page)).to_contain_text("Three.")
    assert [tool["function"]["name"] for tool in server.received[-1].json["tools"]] == ["teas"]

    wait_until_idle(page)
    button(page, "Your sheet").press("Enter")
    for key in ("Tab", "Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(box(page, "Name")).to_have_value("Ask about teas")
    button(page, "Save agent").press("Enter")
    expect(page.get_by_role("radio", name="Ask about teas")).to_be_checked()
    expect(inspector(page)).to_contain_text("3 rows")


def test_the_builder_takes_any_files_and_the_agent_is_exported_with_them(app, page, visit, server):
    button(page, "New agent").click()
    box(page, "Name").fill("Desk")
    files = [file("policy.md", POLICY), file("broken.pdf", b"No"), file("teas.csv", b"Tea,Cups\nGreen,1\nBlack,2")]
    page.locator(".st-key-builder-files input[type=file]").set_input_files(files)
    expect(page.get_by_role("alert")).to_contain_text("“broken.pdf” can't be used")
    expect(page.get_by_role("checkbox", name="teas")).to_be_checked()
    button(page, "Save agent").click()
    expect(page.get_by_role("radio", name="Desk")).to_be_checked()
    button(page, "More").click()
    exported = download(page, "Export with its files").path()

    other = visit(app.url)
    button(other, "More").click()
    other.get_by_test_id("stPopoverBody").locator("input[type=file]").set_input_files(exported)
    expect(other.get_by_role("radio", name="Desk")).to_be_checked()
    answer_from_a_search(other, server, "Within 30 days.")
    assert [tool["function"]["name"] for tool in server.received[-1].json["tools"]][:2] == ["search_documents", "teas"]
    assert "30 days" in server.received[-1].messages[-1]["content"]


def test_an_approval_shows_the_closest_rule_and_says_that_it_was_not_checked(page, server):
    page.get_by_role("radio", name="Support").click()
    expect(page.get_by_text("Please refund order 1046")).to_be_visible()
    refund = call("sample_refund", {"order_id": 1046, "amount": 38.5})
    server.will(asks(call("search_documents", {"query": "gift cards personalised food"})), asks(refund))
    say(page, "Refund my gift card")
    card = page.locator("[class*='st-key-approval-']")
    expect(card).to_contain_text("That hasn't been checked")
    expect(card).to_contain_text("Gift cards, personalised items and food can't be returned.")
    button(card, "Items that can't be returned").click()
    expect(inspector(page).locator(".tg-page")).to_contain_text("Sale items")


def test_a_tool_from_the_tools_page_joins_the_agent_that_is_being_built(page):
    button(page, "New agent").click()
    box(page, "Name").fill("Half built")
    box(page, "Name").press("Enter")
    wait_until_idle(page)
    go_to(page, "Tools")
    expect(page.get_by_text("Give an agent your own tools")).to_be_visible()
    wait_until_idle(page)
    page.locator("input[type=file]").set_input_files(file("teas.csv", b"Tea,Cups\nGreen,1\nBlack,2"))
    button(page, "Add to the agent that you are building").click()
    expect(box(page, "Name")).to_have_value("Half built")
    button(page, "Save agent").click()
    expect(page.get_by_role("radio", name="Half built")).to_be_checked()
    expect(inspector(page)).to_contain_text("teas · 2 rows")
