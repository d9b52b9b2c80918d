from playwright.sync_api import expect

from tests.browser.app import button, replies, say, wait_until_idle
from tests.scripted_server import Pause, asks, call, fills, says


def test_the_wording_is_checked_stopped_kept_inspected_and_reviewed(page, server):
    server.will(asks(call("get_weather", {"city": "Delhi"})), says("You will need a thick coat outside."))
    say(page, "How hot is Delhi?")
    expect(replies(page)).to_contain_text("1 sentence not checked")
    wait_until_idle(page)

    server.will([Pause()])
    button(page, "Check the wording").click()
    expect(replies(page)).to_contain_text("A model is checking the wording")
    button(replies(page), "Stop").click()
    expect(replies(page)).to_contain_text("The wording wasn't checked. Stopped.")

    judged = fills(judgements=[{"sentence": 1, "quotation": "38", "outcome": "contradicted"}])
    server.will(judged)
    button(page, "Check the wording").click()
    expect(replies(page)).to_contain_text("1 thing to check")
    page.reload()
    replies(page).get_by_text("A model's opinion of the wording: 1 contradicted").click()
    button(page, "See how it was reached").click()
    expect(page.locator(".st-key-inspector-opened")).to_contain_text("You check sentences")

    button(replies(page), "Review").click()
    page.get_by_text("How the opinion was reached").click()
    button(page, "Remove the opinion").click()
    server.will(judged)
    button(page, "Check the wording").click()
    expect(button(page, "To check: You will need")).to_be_visible()
