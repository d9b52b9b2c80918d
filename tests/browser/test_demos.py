from playwright.sync_api import expect

from tests.browser.app import box, button, download, go_to
from tests.browser.test_review import HOSTILE, weather

LONG_LIST = "\n".join(f"{number}. Drink water" for number in range(3, 33))


def walk_through(page):
    """Plays the demo with a clicker, jumps and reloads."""
    shown = page.locator(".pl-run:visible")
    expect(page.get_by_role("heading", name="For the board")).to_be_visible()
    page.keyboard.press("PageDown")
    expect(shown).to_contain_text("Order 2 wireless mice")
    button(page, "Question 1 of 2").click()
    button(page, "How hot is Delhi?").click()
    expect(shown.get_by_text(HOSTILE)).to_be_visible()
    for key in ("PageDown", "PageDown", "PageDown", "PageUp"):
        page.keyboard.press(key)
    page.reload()
    expect(shown.get_by_text("The model was told")).to_be_visible()
    page.keyboard.press("PageDown")
    items = shown.locator(".tg-prose ol[start='3'] > li")
    expect(items.first).to_have_css("list-style-type", "decimal")
    expect(items.first).to_have_css("border-left-width", "0px")
    expect(items.last).not_to_be_in_viewport()
    page.keyboard.press("PageDown")
    page.keyboard.press("PageDown")
    expect(items.last).to_be_in_viewport()


def test_a_demo_is_made_and_plays_in_the_app_and_from_its_file(page, server, browser, tmp_path):
    weather(page, server, f"It is 38 °C.\n\n{LONG_LIST}")
    go_to(page, "Replay")
    button(page, "Make a demo").press("Enter")
    expect(box(page, "Name")).to_be_focused()
    box(page, "Name").fill("For the board")
    button(page, "How hot is Delhi?").click()
    expect(box(page, "Caption for run 1")).to_be_visible()
    button(page, "Order 2 wireless mice").click()
    button(page, "Move up").click()
    expect(page.get_by_text("2. How hot is Delhi?")).to_be_visible()
    box(page, "Caption for run 2").fill(HOSTILE)
    download(page, "Download").save_as(file := tmp_path / "demo.html")
    asked = len(server.received)
    button(page, "Play").click()
    walk_through(page)
    button(page, "Close").click()
    expect(box(page, "Name")).to_have_value("For the board")
    button(page, "Play").click()
    expect(page.get_by_role("heading", name="For the board")).to_be_visible()
    assert len(server.received) == asked
    page.keyboard.press("Escape")
    go_to(page, "Playground")
    button(page, "How hot is Delhi?").click()
    button(page, "Options").click()
    page.get_by_text("Delete this conversation").click()
    expect(page.get_by_text("gone from your demo “For the board”")).to_be_visible()

    with browser.new_context(offline=True, viewport={"width": 1366, "height": 768}) as context:
        requests, opened = set(), context.new_page()
        opened.on("request", lambda request: requests.add(request.url))
        opened.goto(file.as_uri())
        walk_through(opened)
        assert (requests, opened.title()) == ({file.as_uri()}, "For the board")
