import re

from playwright.sync_api import expect

from tests.browser.app import TOOLGLASS, App, box, button, go_to, question_box, say
from tests.scripted_server import asks, call, says
from tests.support import environment

HOST = (TOOLGLASS, "host", "--host", "127.0.0.1", "--no-browser", "--port")


def test_a_local_app_says_how_to_host(page):
    button(page, "Publish").click()
    expect(page.get_by_role("dialog").get_by_role("listitem")).to_have_count(3)
    expect(page.get_by_role("dialog")).to_contain_text("make host")


def test_an_agent_is_published_tried_on_a_phone_made_a_test_and_revoked(tmp_path, visit, server):
    with App(tmp_path, environment(tmp_path / "home", server), HOST) as app:
        printed = app.output.read_text()
        assert f"Address for others:  {app.url}" in printed
        owner = visit(app.url)
        owner.get_by_label("Enter the password").fill(re.search(r"Password: +(\S+)", printed)[1])
        button(owner, "Open").click()
        button(owner, "Publish").click()
        dialog = owner.get_by_role("dialog")
        expect(dialog).to_contain_text("Product search (sample data)")
        expect(dialog).to_contain_text("This server's key pays")
        button(owner, "Create the link").click()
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

        button(owner, "See feedback").click()
        expect(owner.get_by_text("1 guest tried it: 0 thumbs up, 1 down and 1 comment.")).to_be_visible()
        expect(owner.get_by_text("It is 1,500")).to_be_visible()
        button(owner, "Make it a test").click()
        expect(owner.get_by_role("link", name="It is a test")).to_be_visible()
        button(owner, "Revoke the link").click()
        expect(owner.get_by_text("Revoked")).to_be_visible()
        go_to(owner, "Tests")
        expect(owner.get_by_text("How much is a mouse?")).to_be_visible()

        say(guest, "Still there?")
        expect(guest.get_by_role("alert")).to_contain_text("its owner has revoked it")
        expect(question_box(guest)).to_have_value("Still there?")
