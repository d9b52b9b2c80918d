"""A run of tests in the real app, against a scripted server with a fixed delay.

    python -m benchmarks.scoring_speed [QUESTIONS] [SECONDS]

Each question takes two requests, with a tool call between them. Chromium watches, and keeps switching views.
"""

import re
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from playwright.sync_api import expect, sync_playwright

from tests.browser.app import App, button, download
from tests.prepare import find_chromium
from tests.scripted_server import ScriptedServer, asks, call, says
from tests.support import environment
from toolglass.settings import Settings

AT_ONCE = Settings.model_fields["concurrency"].default
REQUESTS_A_QUESTION = 2


def main(questions: int, delay: float) -> None:
    server, asked, replied, waits = ScriptedServer(), list[float](), list[float](), list[float]()

    def reply(request):
        asked.append(time.perf_counter())
        time.sleep(delay)
        replied.append(time.perf_counter())
        last = request.messages[-1]
        number = int(re.findall(r"\d+", last["content"])[0])
        if last["role"] == "tool":
            # One in five is wrong, as finding a failure's cause takes time too.
            return says(f"It is {number if number % 5 else number + 1}.")
        return asks(call("calculator", {"operation": "add", "a": number, "b": number}))

    server.otherwise = reply
    sheet = "Question,Right answer\n" + "".join(f"What is twice {n}?,{2 * n}\n" for n in range(1, questions + 1))
    expect.set_options(timeout=60_000)
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=find_chromium()).new_page()
        with App(Path(folder), environment(Path(folder) / "home", server)) as app:
            page.goto(f"{app.url}/tests")
            file = {"name": "questions.csv", "mimeType": "text/csv", "buffer": sheet.encode()}
            page.locator("[class*='st-key-questions-file'] input[type=file]").set_input_files(file)
            (run := button(page, f"Run {questions:,} questions")).wait_for()
            started = time.perf_counter()
            run.click()
            while len(replied) < questions * REQUESTS_A_QUESTION:
                page.wait_for_timeout(10_000)
                for view, sign in [("Questions", "Or type or paste them"), ("Scorecard", "Marked by code")]:
                    clicked = time.perf_counter()
                    page.get_by_role("radio", name=view).click()
                    page.get_by_text(sign).wait_for()
                    waits.append(time.perf_counter() - clicked)
            expect(page.get_by_text(f"{questions - questions // 5:,} of {questions:,} right")).to_be_visible()
            clicked = time.perf_counter()
            button(page, "Document to sign").click()
            download(page, "Download the document").path()
            document_seconds = time.perf_counter() - clicked
    assert len(replied) == questions * REQUESTS_A_QUESTION
    seconds, ideal = max(replied) - started, len(replied) * delay / AT_ONCE
    print(f"{questions:,} questions: {seconds:.1f} s, {seconds / ideal:.2f} times the ideal {ideal:.1f} s")
    print(f"  the first request came {min(asked) - started:.1f} s after the click")
    print(f"  {len(waits)} clicks took a median of {median(waits):.1f} s, and at most {max(waits):.1f} s")
    print(f"  the document took {document_seconds:.1f} s to preview and download")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1_000, float(sys.argv[2]) if sys.argv[2:] else 1.0)
