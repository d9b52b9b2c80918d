"""The built-in model through the real pages in Chromium: what it does, and how long a visitor waits.

    python -m benchmarks.in_browser

It asks the Playground's examples and a follow-up, has Chat recall a name, and classifies the example tickets.
"""

import tempfile
import time
from pathlib import Path
from statistics import median

from playwright.sync_api import sync_playwright

from tests.browser.app import App, button, go_to, question_box, replies, stop_button, wait_until_idle
from tests.prepare import find_chromium
from tests.support import environment, make_engine
from toolglass.agent.presets import SHOP
from toolglass.conversation.log import Log
from toolglass.extraction.forms import TICKET
from toolglass.server.visitors import visitor_of

READING_SECONDS = 60
PLAYGROUND = [*([example] for example in SHOP.examples), ["what is the weather in sf", "what about ny"], ["Hello"]]
CHAT = ["Hi, my name is Kit.", "Name one planet.", "What is my name?"]


def timed_turn(page, store, question: str):
    place = replies(page).count()
    question_box(page).fill(question)
    start = time.perf_counter()
    question_box(page).press("Enter")
    replies(page).nth(place).locator(".tg-prose").first.wait_for()
    first_word = time.perf_counter() - start
    stop_button(page).wait_for(state="detached")
    seconds = time.perf_counter() - start
    turn = Log.open(store, page.url.rpartition("=")[2]).turns[-1]
    calls = ", ".join(f"{call.name} {call.arguments}" for call in turn.calls)
    print(f"{first_word:.1f} s | {question} | {calls} | {replies(page).last.locator('.tg-prose').all_inner_texts()}")
    return turn, first_word, seconds


def main(home: Path) -> None:
    reader = make_engine(home)
    with App(home, environment(home)) as app, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_chromium())
        page = browser.new_page(viewport={"width": 1366, "height": 768})
        page.set_default_timeout(300_000)
        page.goto(app.url)
        page.wait_for_timeout(READING_SECONDS * 1000)
        store = reader.store(visitor_of({cookie["name"]: cookie["value"] for cookie in page.context.cookies()}))

        first_words, ratios = [], []
        for questions in PLAYGROUND:
            for question in questions:
                turn, first_word, seconds = timed_turn(page, store, question)
                if len(turn.calls) == 1:
                    first_words.append(first_word)
                    ratios.append(seconds / sum(step.compute_seconds for step in turn.model_calls))
            button(page, "New conversation").click()
            page.get_by_text("Try one").wait_for()
            wait_until_idle(page)

        go_to(page, "Chat")
        wait_until_idle(page)
        for question in CHAT:
            timed_turn(page, store, question)

        go_to(page, "Extract")
        for example in TICKET.examples:
            page.get_by_text(example).click()
            wait_until_idle(page)
            page.get_by_role("button", name="Extract", exact=True).click()
            page.get_by_text("How it worked").wait_for()
            print(example, [page.get_by_role("combobox", name=name).input_value() for name in ("Category", "Priority")])
            button(page, "Extract another").click()
    reader.close()
    print(f"\nOne-tool turns: {len(ratios)}. Seconds to first word: median {median(first_words):.1f}")
    print(f"Enter to the finished page / the model's own time: median {median(ratios):.2f}, worst {max(ratios):.2f}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
