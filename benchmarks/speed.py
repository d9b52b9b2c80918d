"""Toolglass against Chainlit and Gradio in Chromium, on one instant scripted model: python -m benchmarks.speed

The peers are installed in environments of their own, in the user's cache folder. Naming apps runs only those.
"""

import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from statistics import median

import platformdirs
from playwright.sync_api import Page, sync_playwright

from tests.browser.app import TOOLGLASS, App
from tests.prepare import find_chromium
from tests.scripted_server import ScriptedServer, asks, call, delta, ending, says
from tests.support import environment

PEERS = platformdirs.user_cache_path("toolglass-benchmarks")
VERSIONS = {"chainlit": "chainlit>=2.12,<3", "gradio": "gradio>=6.34,<7"}
SAMPLE, LAUNCHES, PAUSE_MILLISECONDS, SETTLING_SECONDS = 9, 9, 400, 5
LONG_WORDS, TOKENS_A_SECOND = 4000, 200
ONLY_LOOPBACK = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
# From the key or the click until the frame after the words are in the page, on the browser's own clock.
STOPWATCH = """([event, words, within]) => {
  window.timed = new Promise((done) => document.addEventListener(event, ({ timeStamp }) => {
    const watcher = new MutationObserver(() => {
      if (!document.querySelector(within)?.textContent.includes(words)) return;
      watcher.disconnect();
      requestAnimationFrame(() => setTimeout(() => done(performance.now() - timeStamp)));
    });
    watcher.observe(document.body, { childList: true, subtree: true, characterData: true });
  }, { once: true, capture: true }));
}"""


@dataclass(frozen=True)
class Contestant:
    command: tuple
    box: str
    busy: str


CONTESTANTS = {
    "toolglass": Contestant(
        (TOOLGLASS, "--no-browser", "--port"),
        "[data-testid=stChatInputTextArea]",
        "[data-test-script-state=running]",
    ),
    "chainlit": Contestant(
        (PEERS / "chainlit/bin/chainlit", "run", "chainlit_app.py", "--headless", "--port"),
        "#chat-input",
        "#stop-button",
    ),
    "gradio": Contestant(
        (PEERS / "gradio/bin/python", "gradio_app.py"), "textarea[data-testid=textbox]", ".stop-button"
    ),
}


def reply(request):
    last, asked = request.messages[-1], sum(message["role"] == "user" for message in request.messages)
    if last["content"] == "Long":
        return long_answer()
    if last["role"] == "user":
        return asks(call("calculator", {"operation": "multiply", "a": asked, "b": 23}))
    return says(f"Reply{asked}x is {last['content']}, which the calculator has just worked out for you.")


def long_answer():
    started = time.perf_counter()
    for number in range(1, LONG_WORDS + 1):
        time.sleep(max(started + number / TOKENS_A_SECOND - time.perf_counter(), 0))
        yield delta(content="Finis" if number == LONG_WORDS else "word " if number % 60 else "word.\n\n")
    yield from ending("stop")


def install(name: str) -> None:
    if not (python := PEERS / name / "bin/python").exists():
        uv = Path(sys.executable).with_name("uv")
        subprocess.run([uv, "venv", "--quiet", "--python", sys.executable, PEERS / name], check=True)
        subprocess.run(
            [uv, "pip", "install", "--quiet", "--compile-bytecode", "--python", python, VERSIONS[name], "openai"],
            check=True,
        )


def first_word(page, contestant: Contestant, question: str, words: str) -> float:
    page.locator(contestant.box).fill(question)
    page.wait_for_timeout(PAUSE_MILLISECONDS / 2)
    page.evaluate(STOPWATCH, ["keydown", words, "body"])
    page.keyboard.press("Enter")
    milliseconds = page.evaluate("window.timed")
    page.wait_for_timeout(PAUSE_MILLISECONDS / 2)
    page.locator(contestant.busy).wait_for(state="detached")
    return milliseconds


def opening_steps(page) -> dict[str, float]:
    times = {"a tool call": [], "a model call": []}
    for _ in range(SAMPLE):
        for name, place, words in [("a model call", -1, "Context used"), ("a tool call", -2, "The app ran it")]:
            page.evaluate(STOPWATCH, ["click", words, "[class*='st-key-inspector-']"])
            page.locator(".tg-step").nth(place).click()
            times[name].append(page.evaluate("window.timed"))
            page.wait_for_timeout(PAUSE_MILLISECONDS)
    return {f"opening {name}": median(each) for name, each in times.items()}


@contextmanager
def launched(name: str, browser, server, folder: Path) -> Iterator[tuple[Page, float]]:
    """Launch an app, and yield a page with a usable chat box and the milliseconds that took."""
    settings = environment(folder / "home", server, GRADIO_ANALYTICS_ENABLED="False")
    page, started = browser.new_page(viewport={"width": 1366, "height": 768}), time.perf_counter()
    with App(folder, settings, CONTESTANTS[name].command) as app:
        page.goto(app.url, wait_until="commit")
        page.wait_for_function("box => document.querySelector(box)", arg=CONTESTANTS[name].box)
        page.locator(CONTESTANTS[name].box).fill("Ready")
        yield page, (time.perf_counter() - started) * 1000
        page.close()


def measure(folders: dict[str, Path], browser, server) -> dict[str, dict[str, float]]:
    """Time each app's launches and turns.

    The apps alternate, so that changes in the machine's speed affect them equally.
    """
    launches, times = ({name: [] for name in folders} for _ in range(2))
    for _, (name, folder) in product(range(LAUNCHES), folders.items()):
        with launched(name, browser, server, folder) as (_, milliseconds):
            launches[name].append(milliseconds)
    with ExitStack() as running:
        pages = {name: running.enter_context(launched(name, browser, server, folders[name]))[0] for name in folders}
        time.sleep(SETTLING_SECONDS)
        for turn, name in product(range(1, 61), folders):
            times[name].append(ask(pages[name], name, turn))
        figures = {
            name: {
                "launch": median(launches[name]),
                "early": median(each[1 : 1 + SAMPLE]),
                "turn 60": median(each[-SAMPLE:]),
            }
            for name, each in times.items()
        }
        if page := pages.get("toolglass"):
            figures["toolglass"] |= measure_long_conversation(page, browser)
    return figures


def ask(page, name: str, turn: int) -> float:
    return first_word(page, CONTESTANTS[name], f"What is {turn} times 23?", f"Reply{turn}x")


def measure_long_conversation(page, browser) -> dict[str, float]:
    """Time turns 192 to 200, each beside an early turn of a new visitor, then opening a step and a long answer."""
    for turn in range(61, 200 - SAMPLE + 1):
        ask(page, "toolglass", turn)
    new = browser.new_page(viewport=page.viewport_size)
    new.goto(page.url.partition("?")[0])
    ask(new, "toolglass", 1)
    pairs = [(ask(page, "toolglass", 201 - SAMPLE + n), ask(new, "toolglass", 2 + n)) for n in range(SAMPLE)]
    late, early = map(median, zip(*pairs, strict=True))
    figures = {"turn 200": late, "early beside it": early, **opening_steps(page)}
    return figures | {"long answer": first_word(page, CONTESTANTS["toolglass"], "Long", "Finis")}


def main(names: list[str]) -> None:
    server = ScriptedServer()
    server.otherwise = lambda request: (server.received.clear(), reply(request))[1]
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as parent:
        folders = {name: Path(parent, name) for name in names}
        for name, folder in folders.items():
            shutil.copytree(Path(__file__).with_name("peers"), folder)
            if name in VERSIONS:
                install(name)
        browser = playwright.chromium.launch(executable_path=find_chromium(), args=[ONLY_LOOPBACK])
        figures = measure(folders, browser, server)
    for name, own in figures.items():
        print(name, {measure: round(each) for measure, each in own.items()}, "(ms)")
    if ours := figures.pop("toolglass", None):
        for each in ("early", "turn 60", "launch") if figures else ():
            print(f"{each}: {ours[each] / min(peer[each] for peer in figures.values()):.2f} times the faster peer")
        for each in ("turn 200", "opening a tool call", "opening a model call"):
            print(f"{each}: {ours[each] / ours['early beside it']:.2f} times our early turns")
        print(
            f"long answer: {ours['long answer'] / 1000 / (LONG_WORDS / TOKENS_A_SECOND):.3f} times the stream's length"
        )


if __name__ == "__main__":
    main(sys.argv[1:] or list(CONTESTANTS))
