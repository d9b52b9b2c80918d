import io
import json
import re
from base64 import b64encode

import pytest
from langchain_core.tools import tool
from PIL import Image
from playwright.sync_api import expect

from tests.browser.app import button, go_to, inspector, question_box, replies, say, stop_button, wait_until_idle
from tests.scripted_server import Fails, Pause, asks, call, delta, ending, says
from tests.support import KEY, agent_with, ask, make_engine
from toolglass.server.visitors import visitor_of

MULTIPLY = call("calculator", {"operation": "multiply", "a": 1847, "b": 23}, id="call_shared")


def open_tab(page, name):
    inspector(page).get_by_role("tab", name=name).click()
    return inspector(page).get_by_role("tabpanel", name=name)


def test_an_example_streams_its_answer_while_the_steps_and_the_diagram_keep_up(page, server):
    before_call, mid_answer = Pause(), Pause()
    server.will([before_call, *asks(MULTIPLY)], [delta(content="It is "), mid_answer, *says("42,481.")])
    here = page.locator(".tg-here")
    expect(here).to_contain_text("You")
    page.get_by_text("What is 1847 multiplied by 23?").click()
    expect(here).to_contain_text("Model")
    expect(page.get_by_text("Try one")).to_have_count(0)
    before_call.set()
    expect(button(page, "Multiplied 1,847 by 23: 42,481")).to_be_visible()
    expect(replies(page).locator(".tg-prose")).to_have_text("It is")
    mid_answer.set()
    expect(replies(page).locator(".tg-prose")).to_have_text("It is 42,481.")
    expect(here).to_contain_text("Answer")
    expect(replies(page).locator(".tg-step")).to_have_text(
        [
            re.compile(text)
            for text in ("The model asked to use “Calculator”", "Multiplied", "The model wrote the answer")
        ]
    )


def test_the_inspector_shows_a_call_and_the_exact_request(page, server):
    search = call("search_products", {"query": "laptops", "max_price": 50000})
    server.will(asks(MULTIPLY, search), says("Both done.", reasoning="I have both results."))
    say(page, "Two things")
    button(page, "Multiplied").click()
    expect(inspector(page).get_by_role("row", name="operation multiply")).to_be_visible()
    expect(inspector(page)).to_contain_text(re.compile(r"Done.*\d+ ms.*The app ran it, and got\s*42481", re.DOTALL))
    expect(open_tab(page, "The tool")).to_contain_text(
        re.compile(r'divide two numbers exactly.*one of "add"', re.DOTALL)
    )
    expect(open_tab(page, "Raw messages")).to_contain_text(
        re.compile(r'AIMessage.*"id": "call_shared".*ToolMessage.*"tool_call_id": "call_shared"', re.DOTALL)
    )
    expect(inspector(page)).not_to_contain_text('"id": "lc_')

    button(page, "Searched for").click()
    expect(inspector(page).get_by_role("row", name="Budget Laptop Z 35,000 4.1")).to_be_visible()
    expect(inspector(page)).to_contain_text("Sample data")

    button(page, "The model wrote the answer").click()
    expect(inspector(page).locator(".tg-message > b")).to_have_text(["System", "Human", "AI", "Tool", "Tool"])
    expect(inspector(page)).to_contain_text("read 41 tokens, wrote 7")
    expect(open_tab(page, "What it replied")).to_contain_text("I have both results.")
    raw = open_tab(page, "Raw request").locator("code")
    expect(raw).to_contain_text("Two things")
    assert json.loads(raw.inner_text()) == server.received[1].json


def test_a_call_that_did_not_work_says_why(page, server):
    divide = call("calculator", {"operation": "divide", "a": 1, "b": 0})
    server.will(asks(divide, call("calculator", '{"a": 1'), call("teleport", {})), says("Sorry."))
    say(page, "Try these")
    expect(button(page, re.compile("divided by zero.*Failed"))).to_be_visible()
    expect(button(page, re.compile("couldn't be read.*Invalid"))).to_be_visible()
    button(page, "there is no tool").click()
    expect(open_tab(page, "The tool")).to_contain_text("The model made the name up")


def test_a_picture_from_a_tool_is_shown(app, page, server):
    picture = io.BytesIO()
    Image.new("RGB", (40, 30), "teal").save(picture, "PNG")

    @tool(response_format="content_and_artifact")
    async def draw() -> tuple[str, dict]:
        """Draws."""
        return "Drawn", {"type": "image", "mime_type": "image/png", "base64": b64encode(picture.getvalue()).decode()}

    engine = make_engine(app.output.parent / "home", OPENAI_BASE_URL=server.address)
    visitor = visitor_of({cookie["name"]: cookie["value"] for cookie in page.context.cookies()})
    server.will(asks(call("draw", {})), says("There."))
    log = ask(engine, engine.store(visitor), agent=agent_with(draw))
    engine.close()
    page.goto(f"{app.url}/?c={log.id}")
    expect(inspector(page).get_by_alt_text("The tool's result")).to_have_js_property("naturalWidth", 40)


def test_a_step_that_mostly_waited_says_so(page, server):
    pause = Pause()
    server.will([pause, *says("Late."), {"choices": [], "timings": {"prompt_ms": 60, "predicted_ms": 40}}])
    say(page, "Hello")
    assert pause.reached.wait(20)
    page.wait_for_timeout(3200)
    pause.set()
    expect(inspector(page)).to_contain_text("It worked for 0.1 s")


def test_the_clock_uses_the_browsers_time_zone(page, server):
    server.will(asks(call("get_datetime", {})), says("Now."))
    say(page, "When?")
    expect(button(page, "(Asia/Tokyo)")).to_be_visible()


def test_stop_ends_the_request_and_try_again_goes_on(page, server):
    pause = Pause()
    server.will([delta(content="Half of"), pause], says("All of it."))
    say(page, "Go")
    expect(replies(page)).to_contain_text("Half of")
    stop_button(page).click()
    assert pause.client_left.wait(10)
    expect(replies(page)).to_contain_text("This is only part of an answer")
    expect(page.locator(".tg-here")).to_have_count(0)
    button(page, "Try again").click()
    expect(replies(page).locator(".tg-prose")).to_have_text("All of it.")


def test_a_reload_a_page_change_and_a_second_tab_only_watch_a_run(page, server):
    pause = Pause()
    server.will([delta(content="Working "), pause, *says("done.")])
    say(page, "Go")
    expect(replies(page)).to_contain_text("Working")
    page.reload()
    expect(replies(page)).to_contain_text("Working")
    go_to(page, "Chat")
    go_to(page, "Playground")
    expect(replies(page)).to_contain_text("Working")
    second = page.context.new_page()
    second.goto(page.url)
    expect(replies(second)).to_contain_text("Working")

    say(second, "Too soon")
    expect(second.get_by_text("still being answered")).to_be_visible()
    expect(question_box(second)).to_have_value("Too soon")
    pause.set()
    for tab in (page, second):
        expect(replies(tab)).to_contain_text("Working done.")
    assert len(server.received) == 1


def test_what_is_typed_during_an_answer_stays_in_the_box(page, server):
    pause = Pause()
    server.will([pause, *asks(MULTIPLY)], says("Done."))
    say(page, "Go")
    expect(stop_button(page)).to_be_visible()
    question_box(page).press_sequentially("My next")
    pause.set()
    wait_until_idle(page)
    expect(question_box(page)).to_have_value("My next")
    expect(question_box(page)).to_be_focused()


def test_a_providers_refusal_is_plain_and_the_question_is_kept(page, server):
    server.will(Fails(401, {"error": {"message": f"Bad key {KEY}"}}))
    say(page, "Keep me")
    expect(page.get_by_role("alert")).to_contain_text("The provider refused this key")
    expect(page.get_by_label("Chat message from user")).to_contain_text("Keep me")
    assert KEY not in page.content()


@pytest.mark.parametrize(
    "text",
    ["$5 or $x$ -> :red[a] :smile: :material/home: -- <b>x</b>", "<img src=http://127.0.0.1:9/a.png onerror=alert(1)>"],
)
def test_text_from_visitors_models_and_tools_stays_text(page, server, text):
    server.will(asks(call("get_weather", {"city": text})), says(f"{text}\n\n![picture](http://127.0.0.1:9/b.png)"))
    say(page, text)
    # Only in an answer is a formula drawn as one.
    expect(replies(page).locator(".tg-prose p").first).to_have_text(text.replace("$x$", "x"))
    wait_until_idle(page)
    expect(page.get_by_label("Chat message from user").locator(".tg-text")).to_have_text(text)
    expect(inspector(page).get_by_role("cell", name=text)).to_be_visible()
    for label in (button(page, "Found no weather"), page.locator(".st-key-history button").first):
        assert text in label.inner_text().replace("\N{WORD JOINER}", "")
    expect(page.get_by_test_id("stMain").locator("img, .katex")).to_have_count(0)


def test_an_idle_page_sends_nothing(app, visit, server):
    page, frames = visit(app.url + "/settings"), []
    page.on("websocket", lambda socket: socket.on("framesent", frames.append))
    page.goto(app.url)
    server.will([delta(content="Hi."), *ending("stop")])
    say(page, "Hello")
    expect(replies(page)).to_contain_text("Hi.")
    wait_until_idle(page)
    page.wait_for_timeout(500)
    sent = len(frames)
    page.wait_for_timeout(1000)
    assert len(frames) == sent > 0


def test_on_a_phone_a_step_opens_over_the_conversation(app, visit, server):
    page = visit(app.url, width=390, height=760)
    server.will(asks(MULTIPLY), says("It is 42,481."))
    say(page, "Multiply")
    expect(page.get_by_text("It is 42,481.")).to_be_in_viewport()
    expect(inspector(page)).to_be_hidden()
    wait_until_idle(page)
    transcript = page.locator("[class*='st-key-transcript-']").bounding_box()
    assert transcript["y"] + transcript["height"] <= page.get_by_test_id("stBottom").bounding_box()["y"]
    button(page, "Multiplied").click()
    expect(inspector(page).get_by_role("row", name="operation multiply")).to_be_in_viewport()
    button(page, "Close").click()
    expect(inspector(page)).to_be_hidden()
    assert page.evaluate("document.documentElement.scrollWidth") <= 390


def test_back_and_new_conversation_leave_a_conversation_or_the_builder(page, server):
    welcome, builder = page.get_by_text("Try one"), page.get_by_role("heading", name="New agent")
    page.get_by_role("radio", name="Orders").click()
    expect(page.get_by_text("Cancel order 104")).to_be_visible()
    server.will(says("Hello there"))
    say(page, "First question")
    expect(replies(page)).to_contain_text("Hello there")
    go_to(page, "Tools")
    go_to(page, "Playground")
    expect(replies(page)).to_contain_text("Hello there")
    page.go_back()
    expect(page).to_have_title("Tools · Toolglass")
    page.go_back()
    expect(replies(page)).to_contain_text("Hello there")
    page.go_back()
    expect(page.get_by_role("radio", name="Orders", exact=True)).to_be_checked()
    page.go_back()
    expect(page.get_by_role("radio", name="Shop", exact=True)).to_be_checked()

    button(page, "New agent").click()
    page.get_by_role("textbox", name="Name").fill("Unsaved")
    page.keyboard.press("Enter")
    wait_until_idle(page)
    page.go_back()
    expect(welcome).to_be_visible()
    page.go_forward()
    expect(page.get_by_role("textbox", name="Name")).to_have_value("Unsaved")
    button(page, "New conversation").click()
    expect(welcome).to_be_visible()
    button(page, "New agent").click()
    expect(builder).to_be_visible()
    button(page, "First question").click()
    expect(replies(page)).to_contain_text("Hello there")
    button(page, "New conversation").click()
    expect(welcome).to_be_visible()
