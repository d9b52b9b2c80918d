import re

from playwright.sync_api import expect

from tests.browser.app import (
    TOOLGLASS,
    App,
    box,
    button,
    download,
    drop_sheet,
    go_to,
    is_uncovered,
    question_box,
    replies,
    say,
    wait_until_idle,
)
from tests.scripted_server import Pause, asks, call, says
from tests.support import environment

HOST = (TOOLGLASS, "host", "--host", "127.0.0.1", "--no-browser", "--port")


def open_as_owner(app, visit):
    owner = visit(app.url)
    owner.get_by_label("Enter the password").fill(re.search(r"Password: +(\S+)", app.output.read_text())[1])
    button(owner, "Open").click()
    return owner


def test_a_local_app_says_how_to_host(page):
    button(page, "Publish").click()
    expect(page.get_by_role("dialog").get_by_role("listitem")).to_have_count(3)
    expect(page.get_by_role("dialog")).to_contain_text("make host")


def test_an_agent_is_published_tried_on_a_phone_made_a_test_and_revoked(tmp_path, visit, server):
    with App(tmp_path, environment(tmp_path / "home", server), HOST) as app:
        assert f"Address for others:  {app.url}" in app.output.read_text()
        owner = open_as_owner(app, visit)
        button(owner, "Publish").click()
        dialog = owner.get_by_role("dialog")
        expect(dialog).to_contain_text("Product search (sample data)")
        expect(dialog).to_contain_text("This server's key pays, and guests share your own 200,000 tokens a day")
        button(owner, "Create the link").press("Enter")
        expect(dialog.get_by_role("button", name="Copy", exact=True)).to_be_focused()
        address = dialog.locator("code").inner_text()

        guest = visit(f"{address}.", 390, 760, is_mobile=True, has_touch=True)
        expect(guest.get_by_role("heading", name="Shop")).to_be_visible()
        expect(guest.get_by_text("Its owner sees your conversations")).to_be_visible()
        server.will(says("Hello there"), asks(call("search_products", {"query": "mouse"})), says("It costs ₹1,600."))
        button(guest, "What's today's date?").tap()
        expect(button(guest, "Good answer")).to_be_visible()
        say(guest, "How much is a mouse?")
        answer = guest.get_by_role("group", name="Answer").nth(1)
        expect(answer.locator(".rv-mark.rv-problem")).to_contain_text("1,600")
        expect(question_box(guest)).to_be_empty()
        answer.get_by_text("See the steps").tap()
        expect(answer.locator(".step").nth(1)).to_contain_text("Wireless Mouse")
        button(answer, "Good answer").tap()
        button(answer, "Bad answer").tap()
        expect(button(answer, "Bad answer")).to_have_attribute("aria-pressed", "true")
        box(answer, "Your comment").fill("It is 1,500")
        button(answer, "Send").tap()
        expect(answer).to_contain_text("Sent to the owner")
        guest.reload()
        expect(button(answer, "Bad answer")).to_have_attribute("aria-pressed", "true")
        assert guest.evaluate("document.documentElement.scrollWidth") == 390
        guest.set_viewport_size({"width": 390, "height": 300})
        thumb = button(answer, "Good answer")
        thumb.evaluate("thumb => scrollBy(0, thumb.getBoundingClientRect().bottom - innerHeight)")
        assert not is_uncovered(thumb)
        thumb.focus()
        assert is_uncovered(thumb)

        button(owner, "See feedback").click()
        expect(owner.get_by_text("1 guest tried it: 0 thumbs up, 1 down and 1 comment.")).to_be_visible()
        expect(owner.get_by_text("It is 1,500")).to_be_visible()
        expect(button(owner.get_by_test_id("stSidebar"), "How much is a mouse?")).to_be_visible()
        button(owner, "Save as a test").click()
        expect(owner.get_by_role("link", name="Add its right answer")).to_be_visible()
        owner.get_by_role("button", name="Revoke").click()
        button(owner, "Revoke the link").click()
        expect(owner.get_by_text("Revoked")).to_be_visible()
        go_to(owner, "Tests")
        expect(owner.locator(".tg-test").get_by_text("How much is a mouse?")).to_be_visible()

        say(guest, "Still there?")
        expect(guest.get_by_role("alert")).to_contain_text("its owner has revoked it")
        expect(question_box(guest)).to_have_value("Still there?")


def test_each_page_leads_to_the_next_from_dropped_files_to_the_document_to_sign(tmp_path, visit, server):
    def model(request):
        is_first = request.messages[-1]["role"] == "user"
        return asks(call("bikes", {})) if is_first else says("The Cargo bike costs 81 a day.")

    server.otherwise, question = model, "What does the Cargo bike cost?"
    with App(tmp_path, environment(tmp_path / "home", server), HOST) as app:
        owner = open_as_owner(app, visit)
        drop_sheet(owner, "bikes.csv", b"Bike,Price\nCity,9\nCargo,18")
        expect(owner.get_by_text("Add more files")).to_be_visible(timeout=60_000)
        drop_sheet(owner, "shops.csv", b"Shop,Town\nNorth,Oslo\nSouth,Rome")
        expect(owner.get_by_text("shops · 2 rows")).to_be_visible()
        say(owner, question)
        expect(replies(owner).locator(".rv-mark.rv-problem")).to_contain_text("81")

        button(owner, "Test this agent").click()
        box(owner, "Or type or paste them, one on each line").fill(f"{question} | 18")
        button(owner, "Add these").click()
        button(owner, "Run 1 question").click()
        expect(owner.get_by_text("0 of 1 right")).to_be_visible()
        assert {"bikes", "shops"} <= {tool["function"]["name"] for tool in server.received[-1].json["tools"]}

        button(owner, "Publish").click()
        expect(dialog := owner.get_by_role("dialog")).to_contain_text("shops, every row")
        expect(dialog).not_to_contain_text("changed since this run")
        button(owner, "Create the link").click()
        guest = visit(dialog.locator("code").inner_text())
        say(guest, question)
        button(guest, "Bad answer").click()
        expect(button(guest, "Bad answer")).to_have_attribute("aria-pressed", "true")

        button(dialog, "Close").click()
        expect(button(owner, "Published")).to_be_visible()
        button(owner, "Document to sign").click()
        document = download(owner, "Download the document").path().read_text("utf-8")
        assert "0 of 1 right" in document and "1 guest tried" in document
        assert "<title>For signing: Ask about bikes</title>" in document


def test_a_waiting_guest_leaves_a_replay_alone_and_the_list_follows_the_decision(tmp_path, visit, server):
    with App(tmp_path, environment(tmp_path / "home", server), HOST) as app:
        owner = open_as_owner(app, visit)
        owner.get_by_role("radio", name="Research").click()
        expect(owner.get_by_role("radio", name="Research")).to_be_checked()
        wait_until_idle(owner)
        button(owner, "Publish").click()
        button(owner, "Create the link").click()
        guest = visit(owner.get_by_role("dialog").locator("code").inner_text())
        server.will(asks(call("read_web_page", {"address": server.address})), [pause := Pause(), *says("I couldn't")])
        say(guest, "Read it")
        owner.keyboard.press("Escape")
        go_to(owner, "Replay")
        expect(notice := owner.get_by_text("1 guest waiting for you")).to_be_visible()
        owner.get_by_role("link", name="Watch").first.click()
        expect(button(owner, "Next")).to_be_visible()
        expect(notice).to_be_hidden()
        button(owner, "Close").click()

        notice.click()
        button(owner, "Decline…").click()
        owner.get_by_role("button", name="Decline", exact=True).click()
        expect(button(owner, "Read it")).to_contain_text("Not finished")
        pause.set()
        expect(button(owner, "Read it")).to_contain_text("I couldn't")
