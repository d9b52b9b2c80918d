from playwright.sync_api import expect

from tests.browser.app import App, box, button, go_to, inspector, replies, say, wait_until_idle
from tests.scripted_server import asks, call, fills, says
from tests.support import environment


def test_gpt_6_answers_with_two_tools_takes_a_follow_up_and_fills_a_form(tmp_path, visit, server):
    calls = call("get_weather", {"city": "Delhi"}), call("calculator", {"operation": "multiply", "a": 37, "b": 41})
    server.will(asks(*calls, reasoning="I need the weather and a product."), says("It is hot, and that makes 1,517."))
    server.will(says("Yes, I am sure."), fills(company="Oak Cafe", date=None, address=None, total=4.5))
    with App(tmp_path, environment(tmp_path / "home", server, TOOLGLASS_MODEL="gpt-6-astra")) as app:
        page = visit(app.url + "/settings")
        page.get_by_role("radio", name="High").click()
        expect(page.get_by_role("radio", name="High")).to_be_checked()
        wait_until_idle(page)
        go_to(page, "Playground")
        say(page, "How hot is Delhi, and what is 37 times 41?")
        expect(replies(page)).to_contain_text("that makes 1,517")
        wait_until_idle(page)
        button(page, "The model asked").click()
        inspector(page).get_by_role("tab", name="What it replied").click()
        expect(inspector(page)).to_contain_text("I need the weather and a product.")
        inspector(page).get_by_role("tab", name="Raw request").click()
        expect(inspector(page)).to_contain_text("Exactly what was sent")
        say(page, "Are you sure?")
        expect(replies(page).last).to_contain_text("Yes, I am sure.")
        wait_until_idle(page)
        button(page, "The model wrote the answer").last.click()
        expect(inspector(page)).to_contain_text("sent back encrypted")

        go_to(page, "Extract")
        page.get_by_role("radio", name="Receipt", exact=True).click()
        wait_until_idle(page)
        box(page, "Or paste one text").fill("Oak Cafe\nTotal 4.50")
        box(page, "Or paste one text").blur()
        page.get_by_role("button", name="Extract", exact=True).click()
        expect(page.locator("mark")).to_have_text(["Oak Cafe", "4.50"])
    assert [(each.path, each.json["reasoning"]["effort"]) for each in server.received] == [
        ("/v1/responses", "high")
    ] * 4
    outputs = [item["output"] for item in server.received[1].messages if item["type"] == "function_call_output"]
    assert ("Delhi" in outputs[0], "1517" in outputs[1].replace(",", "")) == (True, True)
