"""Takes the manual's screenshots of real runs on the built-in model: python -m docs.screenshot"""

import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

from tests.browser.app import App, box, button, drop_sheet, say, stop_button, wait_until_idle
from tests.prepare import find_chromium
from tests.sheets import sales
from tests.support import environment
from toolglass.agent.presets import CHAT, SHOP, SUPPORT
from toolglass.review.recorded import RECORDINGS

QUESTIONS = """How long do I have to return something? | 30 days
How much is express delivery? | $14
Can I return a gift card? | No
How long is the warranty on a tent? | 5 years
What is the status of order 1049? | Shipped
When is standard delivery free? | Over $75
I lost the box of a $120 backpack. How much do you keep if I return it? | $12
How many days does whoever placed order 1032 have to return it? | 60 days"""


def ask(page, *questions):
    for question in questions:
        say(page, question)
        stop_button(page).wait_for()
        wait_until_idle(page, seconds=600)


def save(page, name):
    page.mouse.move(0, 700)
    page.wait_for_timeout(1000)
    page.screenshot(path=Path(__file__).with_name(f"{name}.png"))


with tempfile.TemporaryDirectory() as name, App(Path(name), environment(name)) as app, sync_playwright() as playwright:
    page = playwright.chromium.launch(executable_path=find_chromium()).new_page(viewport={"width": 1366, "height": 768})
    page.set_default_timeout(600_000)
    page.goto(app.url)
    ask(page, SHOP.examples[0], SHOP.examples[-1])
    save(page, "playground")

    page.goto(app.url)
    drop_sheet(page, *sales()[1:])
    page.get_by_text("240 rows").first.wait_for()
    ask(page, "Which region sold most in March?")
    save(page, "sheet")

    page.goto(f"{app.url}/review")
    button(page, "Import runs").click()
    page.locator("input[type=file]").set_input_files(RECORDINGS / "3-mistake.json")
    page.get_by_text("Your verdict").first.wait_for()
    page.locator(".rv-mark.rv-problem").last.click()
    save(page, "review")

    page.goto(f"{app.url}/tests?agent={SUPPORT.name}")
    box(page, "Or type or paste them, one on each line").fill(QUESTIONS)
    button(page, "Add these").click()
    button(page, f"Run {len(QUESTIONS.splitlines())} questions").click()
    button(page, "Document to sign").wait_for()
    save(page, "scorecard")

    page.goto(f"{app.url}/chat")
    ask(page, CHAT.examples[0], "What is my name?")
    button(page, "Ask again without memory").click()
    button(page, "See its request").wait_for()
    save(page, "chat")

    page.goto(f"{app.url}/extract")
    page.get_by_role("radio", name="Invoice").click()
    page.get_by_text("Lines that don't", exact=True).click()
    page.wait_for_timeout(1000)
    page.get_by_role("button", name="Extract", exact=True).click()
    button(page, "Confirm").wait_for()
    save(page, "extract")
