import re

import httpx
from playwright.sync_api import expect

from tests.browser.app import App, button, download, go_to, replies, say, wait_until_idle
from tests.review.saved_runs import FILES, QUESTION
from tests.scripted_server import Fails, Pause, asks, call, says
from tests.support import KEY, environment

HOSTILE = '<img src="http://a.example/x.png" onerror="document.title=1"><script>document.title=1</script>![x](http://a.example/y.png)'


def weather(page, server, answer="It is 38 °C, and 41 tomorrow."):
    server.will(asks(call("get_weather", {"city": "Delhi"})), says(answer))
    say(page, "How hot is Delhi?")
    expect(replies(page).last).to_contain_text(answer[:10])
    wait_until_idle(page)


def test_a_value_opens_its_step_and_a_what_if_is_compared_with_the_original(page, server):
    weather(page, server)
    expect(replies(page).get_by_text("1 thing to check")).to_be_visible()
    mark, card = button(page, "To check: 41"), page.get_by_role("dialog", name="Evidence")
    mark.press("Enter")
    expect(card).to_contain_text("41")
    page.keyboard.press("Escape")
    expect(card).to_have_count(0)
    expect(mark).to_be_focused()
    replies(page).locator(".rv-mark").get_by_text("38 °C").click()
    expect(card.locator("mark")).to_have_text("38 °C")
    button(card, "Open the step").click()
    expect(page.locator(".st-key-inspector-opened")).to_contain_text("Delhi")
    page.get_by_role("tab", name="What if").click()
    page.get_by_role("textbox", name="The tool's result").fill("Delhi: 2 °C, snow")
    server.will(says("It snows, at 2 °C."))
    button(page, "Continue from here").click()
    expect(replies(page)).to_contain_text("Step 2 (edited) gives 2 °C")
    expect(button(page, "Delhi: 2 °C, snow")).to_contain_text("Edited result")
    page.get_by_role("link", name="Compare them").click()
    expect(page.get_by_role("row").filter(has_text="Call 1")).to_contain_text("Other result")


def test_runs_are_filtered_judged_charted_exported_imported_and_replayed(app, page, visit, server):
    weather(page, server)
    weather(page, server, "Still 38 °C.")
    go_to(page, "Review")
    runs = page.locator(".st-key-runs button")
    expect(runs).to_have_count(2)
    button(page, "1 Something to check").click()
    expect(runs).to_have_count(1)
    listed_at = re.search(r"\d\d:\d\d", runs.inner_text())[0]
    runs.click()
    expect(page.get_by_role("row", name="When")).to_contain_text(f"{listed_at} JST")
    page.get_by_role("radio", name="Wrong").click()
    page.locator("summary").filter(has_text="Looked up the weather").click()
    page.get_by_role("textbox", name="Comment on step 2").fill("Only today")
    page.keyboard.press("Enter")
    expect(page.locator(".rv-remark")).to_contain_text("Only today")
    button(page, "More").press("Enter")
    expect(page.get_by_role("link", name="Replay the conversation")).to_be_focused()
    exported = download(page, "Export as JSON").path()
    page.keyboard.press("Escape")
    button(page, "All runs").click()
    expect(runs).to_contain_text(re.compile("Wrong.*1 comment"))
    page.get_by_role("radio", name="Charts").click()
    expect(page.get_by_text("The cost of 1 run is unknown")).to_be_visible()

    asked = len(server.received)
    other = visit(app.url + "/review")
    button(other, "Import runs").click()
    other.locator("input[type=file]").set_input_files(exported)
    expect(other.get_by_text("Imported from a file, and unverified")).to_be_visible()
    expect(other.locator(".rv-remark").filter(has_text="on step 2").first).to_contain_text("Only today")
    button(other, "More").click()
    other.get_by_role("link", name="Replay the conversation").click()
    stage = other.locator(".pl-run:visible")
    button(other, "Next").click()
    expect(stage.get_by_text("The model asked to use “Weather”")).to_be_visible()
    other.get_by_role("button", name="Play", exact=True).click()
    expect(stage.get_by_text("1 thing to check")).to_be_visible()
    assert len(server.received) == asked
    button(other, "Close").click()
    button(other, "More").click()
    other.get_by_text("Delete this import").click()
    button(other, "Delete for good").dblclick()
    expect(button(other, "Import runs")).to_be_visible()
    expect(other.locator(".st-key-runs button")).to_have_count(0)


def test_other_programs_files_import_together_and_once_and_open_in_the_inspector(app, visit, server):
    def drop(**files):
        button(page, "Import runs").click()
        listed = [{"name": name, "mimeType": "text/plain", "buffer": data} for name, data in files.items()]
        page.locator("input[type=file]").set_input_files(listed)

    page = visit(app.url + "/review")
    drop(trace=FILES["langsmith tree"], messages=FILES["anthropic request"], notes=b"{}")
    expect(page.get_by_text("Imported 2 runs.")).to_be_visible()
    expect(page.get_by_text("notes: This file isn't in a format")).to_be_visible()
    expect(page.locator(".st-key-runs button").filter(has_text=QUESTION)).to_have_count(2)
    drop(again=FILES["langsmith tree"])
    expect(page.get_by_text("1 run had been imported already.")).to_be_visible()
    expect(page.get_by_text("1 thing to check")).to_be_visible()
    step = page.get_by_test_id("stExpander").filter(has_text="2. Used weather")
    step.locator("summary").click()
    step.get_by_text("Show in the inspector").click()
    step.get_by_role("tab", name="Raw messages").click()
    expect(step).to_contain_text(re.compile("ToolMessage.*38 °C", re.DOTALL))
    step = page.get_by_test_id("stExpander").filter(has_text="4. The model wrote the answer")
    step.locator("summary").first.click()
    step.get_by_text("Show in the inspector").click()
    expect(step).to_contain_text("read 100 tokens, wrote 10")
    assert server.received == []


def test_one_question_goes_to_two_agents(page, server):
    def reply(request):
        is_due = "tools" in request.json and request.messages[-1]["role"] == "user"
        return (
            asks(call("get_weather", {"city": "Delhi"}))
            if is_due
            else says("Hot" if "tools" in request.json else "No idea")
        )

    server.otherwise = reply
    go_to(page, "Review")
    page.get_by_role("radio", name="Compare").click()
    page.get_by_role("textbox", name="Question").fill("How hot is Delhi?")
    button(page, "Ask both").click()
    expect(page.get_by_role("row").filter(has_text="Call 1")).to_contain_text("Only in the first")
    expect(page.get_by_role("row").filter(has_text="Tokens").get_by_role("cell")).to_have_text(["96", "48"])


def ask_both(page, question):
    page.get_by_role("textbox", name="Question").fill(question)
    button(page, "Ask both").click()


def choose(page, label, option):
    page.get_by_role("combobox", name=label).click()
    page.get_by_role("option", name=option).click()
    wait_until_idle(page)


def test_a_comparison_looks_like_a_failure_only_once_a_run_has_failed(app, visit, server):
    pause = Pause()
    server.otherwise = [pause, *says("Mild")]
    page = visit(app.url + "/review", width=390)
    page.get_by_role("radio", name="Compare").click()
    expect(page.get_by_text("Once you have asked two questions")).to_be_visible()
    expect(page.get_by_role("combobox")).to_have_count(2)
    ask_both(page, "How is Oslo?")
    expect(page.get_by_text("Still working")).to_have_count(2)
    expect(page.locator(".rv-warning, .rv-differs")).to_have_count(0)
    expect(page.get_by_role("link", name="Open the second conversation")).to_be_visible()
    pause.set()
    expect(page.get_by_text("Mild")).to_have_count(2)
    expect(button(page, "Review the")).to_have_count(2)
    first, second = (each.bounding_box() for each in button(page, "Review the").all())
    assert first["x"] + first["width"] <= second["x"]

    server.otherwise = Fails(500, {})
    button(page, "All runs").click()
    ask_both(page, "How is Bergen?")
    expect(page.locator(".rv-warning").filter(has_text="The provider had a problem")).to_have_count(2)
    button(page, "Review the first run").click()
    page.get_by_role("link", name="Open the conversation to try again").click()
    expect(button(page, "Try again")).to_be_visible()


def test_neither_agent_is_asked_if_the_second_model_has_lost_its_key(tmp_path, visit, server):
    server.will(asks(call("get_code", {})))
    with App(tmp_path, environment(tmp_path / "home", server)) as app:
        page = visit(app.url + "/settings")
        page.get_by_text("Another model").click()
        choose(page, "Provider", "Ollama")
        page.get_by_role("textbox", name="Address").fill(server.address)
        page.get_by_role("textbox", name="Model name").fill("mine")
        page.get_by_label("Key", exact=True).fill("visitors-key")
        button(page, "Test and use this model").click()
        expect(page.get_by_text("Connected: mine replied")).to_be_visible()
        app.kill_and_restart()
        page.goto(app.url + "/review")
        page.get_by_role("radio", name="Compare").click()
        page.get_by_text("Use other models").click()
        choose(page, "The first model", "This server's model")
        ask_both(page, "How is Oslo?")
        expect(page.get_by_role("alert")).to_contain_text("Neither agent was asked, because the second model")
        expect(page.get_by_role("textbox", name="Question")).to_have_value("How is Oslo?")
        page.get_by_role("radio", name="Charts").click()
        expect(page.get_by_text("There is nothing to chart")).to_be_visible()
        page.get_by_role("radio", name="Compare").click()
        expect(page.get_by_role("combobox", name="The first model")).to_have_value("This server's model")
    assert len(server.received) == 1


def test_a_failed_run_is_not_in_the_average_time_for_an_answer(page, server):
    server.will(Fails(500, {}))
    say(page, "How is Oslo?")
    expect(button(page, "Try again")).to_be_visible()
    go_to(page, "Review")
    page.get_by_role("radio", name="Charts").click()
    expect(page.get_by_text("No answer was timed.")).to_be_visible()


def test_a_run_is_shared_judged_by_a_guest_and_revoked_and_its_report_is_inert(tmp_path, browser, visit, server):
    with App(tmp_path, environment(tmp_path / "home", server, TOOLGLASS_PASSWORD="open sesame")) as app:
        owner = visit(app.url)
        owner.get_by_label("Enter the password").fill("open sesame")
        owner.keyboard.press("Enter")
        server.will(asks(call("get_weather", {"city": HOSTILE})), says(f"None. {HOSTILE}"), says("Private answer"))
        say(owner, "How hot is it?")
        expect(replies(owner)).to_contain_text("None.")
        wait_until_idle(owner)
        say(owner, "Private question")
        expect(replies(owner).last).to_contain_text("Private answer")
        replies(owner).first.get_by_role("button", name="Review").click()
        button(owner, "Share").click()
        expect(owner.frame_locator("iframe").get_by_text("How hot is it?")).to_be_visible()
        button(owner, "Create the link").click()
        expect(owner.get_by_role("dialog").get_by_role("button", name="Copy", exact=True)).to_be_focused()
        link = owner.get_by_role("dialog").locator("code").inner_text()

        assert "How hot is it?" in httpx.get(f"{link}/", trust_env=False).text
        guest = visit(f"{link}.")
        assert "Private" not in guest.content()
        assert [each["name"] for each in guest.context.cookies()] == ["toolglass_guest"]
        guest.get_by_label("Your name").fill("The owner")
        guest.get_by_label("Comment").fill(f"Odd {HOSTILE}")
        guest.get_by_label("Wrong").check()
        button(guest, "Send").dblclick()
        expect(guest.locator(".rv-remark")).to_contain_text("Name unverified")
        assert guest.request.get(app.url).status == 401

        owner.reload()
        expect(owner.locator(".rv-remark")).to_contain_text(re.compile("Name unverified.*Verdict: Wrong.*Odd", re.S))
        for _ in range(2):
            owner.get_by_text("Unsure", exact=True).dblclick(delay=150)
            expect(button(owner, "Clear")).to_be_visible()
        owner.get_by_placeholder("Comment on the whole run").fill("Said once")
        button(owner, "Add").first.dblclick(delay=50)
        expect(owner.locator(".rv-remark").filter(has_text="Said once")).to_have_count(1)
        download(owner, "Download report").save_as(file := tmp_path / "report.html")
        button(owner, "Shared").click()
        button(owner, "Revoke the link").click()
        expect(button(owner, "Create the link")).to_be_visible()
        assert guest.reload().status == 404

    with browser.new_context(offline=True) as context:
        requests, page = [], context.new_page()
        page.on("request", lambda request: requests.append(request.url))
        page.goto(file.as_uri())
        page.locator("summary").nth(1).click()
        expect(page.get_by_role("cell", name=HOSTILE)).to_be_visible()
        assert (requests, page.title(), page.locator("script, img").count()) == (
            [file.as_uri()],
            "Report: How hot is it?",
            0,
        )
    assert KEY not in file.read_text()
    assert [file.read_text().count(words) for words in ("Said once", "Verdict: Unsure", "Verdict: Wrong")] == [1, 1, 1]
