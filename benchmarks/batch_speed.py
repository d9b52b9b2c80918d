"""Batches of 1,000 and 10,000 rows in the real app, against a scripted server with a fixed delay.

Chromium watches each batch, and during the larger one keeps switching between the table and a record.
"""

import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from playwright.sync_api import expect, sync_playwright

from tests.browser.app import App, button, download, upload
from tests.prepare import find_chromium
from tests.scripted_server import ScriptedServer, fills
from tests.support import environment
from toolglass.settings import Settings

AT_ONCE = Settings.model_fields["concurrency"].default
REPLY = fills(
    category="billing",
    priority="high",
    sentiment="negative",
    summary="The customer was charged twice this month.",
    requires_human=True,
    suggested_response="We are sorry, and will refund the second payment today.",
)


def run(page, url: str, server: ScriptedServer, rows: int, delay: float, is_clicking: bool) -> float:
    """Run one batch, and return the seconds from the click on Extract to the last reply."""
    replied: list[float] = []

    def reply(_):
        time.sleep(delay)
        replied.append(time.perf_counter())
        return REPLY

    server.otherwise = reply
    page.goto(f"{url}/extract")
    upload(
        page, {"tickets.csv": "Id,Text\n" + "".join(f"{n},I was charged twice for order {n}.\n" for n in range(rows))}
    )
    button(page, "Extract all").wait_for()
    started = time.perf_counter()
    button(page, "Extract all").click()
    waits = []
    while len(replied) < rows:
        page.wait_for_timeout(10_000 if is_clicking else 500)
        for view, sign in [("One at a time", "Previous"), ("Table", "Click a row")] if is_clicking else []:
            clicked = time.perf_counter()
            page.get_by_role("radio", name=view).click()
            page.get_by_text(sign).wait_for()
            waits.append(time.perf_counter() - clicked)
    expect(page.get_by_text(f"{rows:,} of {rows:,} done")).to_be_visible()
    assert len(replied) == rows
    seconds, ideal, clicked = max(replied) - started, rows * delay / AT_ONCE, time.perf_counter()
    download(page, "Download workbook").path()
    print(f"{rows:,} rows: {seconds:.1f} s, {seconds / ideal:.2f} times the ideal {ideal:.1f} s")
    print(f"  the workbook took {time.perf_counter() - clicked:.1f} s", flush=True)
    if waits:
        print(f"  {len(waits)} clicks took a median of {median(waits):.1f} s, and at most {max(waits):.1f} s")
    return seconds


def main(delay: float) -> None:
    server = ScriptedServer()
    expect.set_options(timeout=60_000)
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=find_chromium()).new_page()
        with App(Path(folder), environment(Path(folder) / "home", server)) as app:
            small = run(page, app.url, server, 1_000, delay, is_clicking=False)
            large = run(page, app.url, server, 10_000, delay, is_clicking=True)
    print(f"10,000 rows took {large / small:.1f} times as long as 1,000")


if __name__ == "__main__":
    main(float(sys.argv[1]) if sys.argv[1:] else 0.25)
