"""Toolglass against Chainlit and Gradio in Chromium, on one instant scripted model: python -m benchmarks.speed

One app runs at a time. The peers are installed in environments of their own, in the user's cache folder.
"""

import argparse
import shutil
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from importlib.metadata import version
from pathlib import Path
from statistics import median

import platformdirs
from playwright.sync_api import Browser, Page, sync_playwright

from benchmarks.answers import LONG, SHORT, answer
from tests.browser.app import TOOLGLASS, App
from tests.prepare import find_chromium
from tests.scripted_server import ScriptedServer, asks, call, delta, ending, says
from tests.support import environment

PEERS = platformdirs.user_cache_path("toolglass-benchmarks")
VERSIONS = {"chainlit": "chainlit>=2.12,<3", "gradio": "gradio>=6.34,<7"}
SAMPLE, PAUSE_MILLISECONDS, SETTLING_MILLISECONDS = 4, 200, 1500
STREAMED_WORDS, TOKENS_A_SECOND = 4000, 200
# It ends the questions that only lengthen a conversation. The peers would take seconds to stream each answer.
IN_ONE_PIECE = " Be quick."
ONLY_LOOPBACK = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
# From the key or the click until the frame after each of the words is in the page, on the browser's own clock.
# It reads only the nodes that have changed, so its cost doesn't grow with the page.
STOPWATCH = """([event, words]) => {
  const time = (word) => new Promise((done, fail) => document.addEventListener(event, ({ timeStamp }) => {
    const hasWord = (node) => node.textContent.includes(word);
    const bringsWord = ({ type, target, addedNodes }) =>
      type === "characterData" ? hasWord(target) : [...addedNodes].some(hasWord);
    const watcher = new MutationObserver((changes) => {
      if (!changes.some(bringsWord)) return;
      watcher.disconnect();
      requestAnimationFrame(() => setTimeout(() => done(performance.now() - timeStamp)));
    });
    watcher.observe(document.body, { childList: true, subtree: true, characterData: true });
    setTimeout(() => fail(new Error(`${word} never came`)), 120_000);
  }, { once: true, capture: true }));
  window.timed = Promise.all(words.map(time));
}"""

Times = dict[str, list[float]]
"""One app's samples in milliseconds, by the name of the measure."""


@dataclass(frozen=True)
class Contestant:
    command: tuple
    box: str
    send: str
    busy: str


CONTESTANTS = {
    "toolglass": Contestant(
        (TOOLGLASS, "--no-browser", "--port"),
        "[data-testid=stChatInputTextArea]",
        "[data-testid=stChatInputSubmitButton]",
        "[data-test-script-state=running]",
    ),
    "chainlit": Contestant(
        (PEERS / "chainlit/bin/chainlit", "run", "chainlit_app.py", "--headless", "--port"),
        "#chat-input",
        "#chat-submit",
        "#stop-button",
    ),
    "gradio": Contestant(
        (PEERS / "gradio/bin/python", "gradio_app.py"),
        "textarea[data-testid=textbox]",
        ".submit-button",
        ".stop-button",
    ),
}


def reply(words: int, pace: float | None, request):
    messages = request.messages
    questions = [message["content"] for message in messages if message["role"] == "user"]
    last, asked = messages[-1], len(questions)
    if last["content"] == "Stream":
        paragraphs = "".join("word " if number % 60 else "word.\n\n" for number in range(1, STREAMED_WORDS))
        return paced(says(f"{paragraphs}Finis"), TOKENS_A_SECOND)
    if last["role"] == "user":
        return asks(call("calculator", {"operation": "multiply", "a": asked, "b": 23}))
    text = answer(words, f"Reply{asked}x", last["content"], f"End{asked}x")
    if questions[-1].endswith(IN_ONE_PIECE):
        return [delta(content=text), *ending("stop")]
    return paced(says(text), pace) if pace else says(text)


def paced(chunks: list, a_second: float):
    started = time.perf_counter()
    for number, chunk in enumerate(chunks):
        time.sleep(max(started + number / a_second - time.perf_counter(), 0))
        yield chunk


def install(name: str) -> None:
    """Install a peer, with the versions of LangChain and OpenAI's library that Toolglass has."""
    uv, python = Path(sys.executable).with_name("uv"), PEERS / name / "bin/python"
    if not python.exists():
        subprocess.run([uv, "venv", "--quiet", "--python", sys.executable, PEERS / name], check=True)
    shared = [f"{each}=={version(each)}" for each in ("langchain-core", "langchain-openai", "openai")]
    subprocess.run(
        [uv, "pip", "install", "--quiet", "--compile-bytecode", "--python", python, VERSIONS[name], *shared], check=True
    )


@dataclass
class Visit:
    """A page with an app's chat box."""

    page: Page
    contestant: Contestant
    turn: int = 0

    def ask(self, pause: float = PAUSE_MILLISECONDS, postscript: str = "") -> list[float]:
        """Ask the next question, and return the milliseconds to its answer's first and last word."""
        self.turn += 1
        question = f"What is {self.turn} times 23?{postscript}"
        return self.send(question, [f"Reply{self.turn}x", f"End{self.turn}x"], pause)

    def ask_until(self, turn: int) -> None:
        while self.turn < turn:
            self.ask(0, IN_ONE_PIECE)

    def send(self, question: str, words: list[str], pause: float) -> list[float]:
        self.page.locator(self.contestant.box).fill(question)
        self.page.wait_for_timeout(pause)
        self.page.evaluate(STOPWATCH, ["keydown", words])
        self.page.keyboard.press("Enter")
        milliseconds = self.page.evaluate("window.timed")
        self.page.wait_for_timeout(PAUSE_MILLISECONDS)
        self.page.wait_for_function("busy => !document.querySelector(busy)", arg=self.contestant.busy)
        return milliseconds


@dataclass(frozen=True)
class Launcher:
    browser: Browser
    server: ScriptedServer
    folder: Path
    pace: float | None

    @contextmanager
    def launched(self, name: str, words: int) -> Iterator[tuple[Visit, float]]:
        """Launch an app whose answers have `words` words. Yield a visit, and the milliseconds to its usable box."""
        folder, contestant, answering = self.folder / name, CONTESTANTS[name], partial(reply, words, self.pace)
        shutil.copytree(Path(__file__).with_name("peers"), folder, dirs_exist_ok=True)
        self.server.otherwise = lambda request: (self.server.received.clear(), answering(request))[1]
        # Every app starts from compiled modules, as it does on a user's computer.
        settings = environment(
            folder / "home", self.server, GRADIO_ANALYTICS_ENABLED="False", PYTHONDONTWRITEBYTECODE=""
        )
        page, started = self.browser.new_page(viewport={"width": 1366, "height": 768}), time.perf_counter()
        with App(folder, settings, contestant.command) as app:
            page.goto(app.url, wait_until="commit")
            page.wait_for_function("box => document.querySelector(box)", arg=contestant.box, timeout=120_000)
            page.locator(contestant.box).fill("Ready")
            # Chainlit's box takes typing before it has connected, and ignores Enter until then.
            page.wait_for_function("send => document.querySelector(send)", arg=f"{contestant.send}:enabled")
            yield Visit(page, contestant), (time.perf_counter() - started) * 1000
            page.close()


def time_turns(visit: Visit, sample: int, when: str, times: Times) -> list[float]:
    firsts, lasts = zip(*(visit.ask() for _ in range(sample)), strict=True)
    times[f"first word, {when}"] += firsts
    times[f"last word, {when}"] += lasts
    return list(firsts)


def time_visit(launcher: Launcher, name: str, words: int, sample: int, late_turn: int, times: Times) -> None:
    """Time a launch, a question sent at once, the early turns and, unless it is 0, those up to `late_turn`."""
    with launcher.launched(name, words) as (visit, launch):
        at_once, _ = visit.ask(pause=0)
        visit.page.wait_for_timeout(SETTLING_MILLISECONDS)
        early = time_turns(visit, sample, f"early turns, {words} words", times)
        times["launch to a usable box"].append(launch)
        times["extra wait of a question sent at once"].append(at_once - median(early))
        times["launch to that question's first word"].append(launch + at_once)
        if late_turn:
            visit.ask_until(late_turn - sample)
            time_turns(visit, sample, f"turn {late_turn}, {words} words", times)


def compare(launcher: Launcher, names: list[str], rounds: int, sample: int, late_turn: int) -> None:
    """Time the apps in rounds, each in a new order, so that changes in the machine's speed affect them equally."""
    times: dict[str, Times] = {name: defaultdict(list) for name in names}
    for name in names:
        # The first launch fills the disk's cache, compiles modules and creates any files that the app keeps.
        with launcher.launched(name, SHORT) as (visit, _):
            visit.ask()
    for number in range(rounds):
        order = names[number % len(names) :] + names[: number % len(names)]
        for words in (SHORT, LONG):
            goes_on = words == LONG and number == rounds - 1
            for name in order:
                time_visit(launcher, name, words, sample, late_turn if goes_on else 0, times[name])
    print("Milliseconds: the median (least to most), and Toolglass's over the faster peer's")
    for measure in sorted(times[names[0]]):
        samples = {name: times[name][measure] for name in names}
        figures = [f"{name} {median(each):.0f} ({min(each):.0f} to {max(each):.0f})" for name, each in samples.items()]
        ours, peers = samples.pop("toolglass", None), [median(each) for each in samples.values()]
        ratio = [f"ratio {median(ours) / min(peers):.2f}"] if ours and peers and min(peers) > 0 else []
        print(f"{measure}: {', '.join(figures + ratio)}")


def time_long_conversation(launcher: Launcher, sample: int, turns: int) -> None:
    """Time Toolglass's late turns, each beside a new visitor's early turn, then opening a step and a slow answer."""
    with launcher.launched("toolglass", LONG) as (visit, _):
        visit.ask_until(turns - sample)
        page, new = visit.page, Visit(launcher.browser.new_page(viewport=visit.page.viewport_size), visit.contestant)
        new.page.goto(page.url.partition("?")[0])
        new.ask()
        times: Times = defaultdict(list)
        for _ in range(sample):
            times[f"turn {turns}"].append(visit.ask()[0])
            times["early turns"].append(new.ask()[0])
        for _ in range(sample):
            for name, place, words in [("a model call", -1, "Context used"), ("a tool call", -2, "The app ran it")]:
                page.evaluate(STOPWATCH, ["click", [words]])
                page.locator(".tg-step").nth(place).click()
                times[f"opening {name}"] += page.evaluate("window.timed")
                page.wait_for_timeout(2 * PAUSE_MILLISECONDS)
        [streamed] = visit.send("Stream", ["Finis"], PAUSE_MILLISECONDS)
    for measure, each in times.items():
        print(f"{measure}: {median(each):.0f} ms, {median(each) / median(times['early turns']):.2f} of the early turns")
    ratio = streamed / 1000 / (STREAMED_WORDS / TOKENS_A_SECOND)
    print(f"the last of {STREAMED_WORDS:,} words: {streamed:.0f} ms, {ratio:.3f} of the stream's length")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--app", action="append", choices=CONTESTANTS, help="run only this app; it can be repeated")
    parser.add_argument("--quick", action="store_true", help="one round, and no late turns")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--sample", type=int, default=SAMPLE, help="the turns that are timed together")
    parser.add_argument("--late-turn", type=int, default=60, help="0 for none")
    parser.add_argument("--pace", type=float, help="the model's words a second; by default it is instant")
    parser.add_argument("--long", type=int, metavar="TURNS", help="time only Toolglass, in a conversation this long")
    given, server = parser.parse_args(), ScriptedServer()
    names = given.app or list(CONTESTANTS)
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as folder:
        browser = playwright.chromium.launch(executable_path=find_chromium(), args=[ONLY_LOOPBACK])
        launcher = Launcher(browser, server, Path(folder), given.pace)
        if given.long:
            time_long_conversation(launcher, given.sample, given.long)
            return
        for name in VERSIONS.keys() & names:
            install(name)
        rounds, late_turn = (1, 0) if given.quick else (given.rounds, given.late_turn)
        compare(launcher, names, rounds, given.sample, late_turn)


if __name__ == "__main__":
    main()
