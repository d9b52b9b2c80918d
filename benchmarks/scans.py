"""Scanned receipts from upload to workbook, in Chromium, on the built-in model. Each row is printed with labels."""

import json
import os
import tempfile
import time
from pathlib import Path

import openpyxl
from playwright.sync_api import sync_playwright

from tests.browser.app import App, download, upload
from tests.prepare import find_chromium
from tests.support import environment


def main(folder: Path) -> None:
    receipts = map(json.loads, (folder / "receipts.jsonl").read_text("utf-8").splitlines())
    labels = {f"{receipt['id']}.jpg": receipt["fields"] for receipt in receipts}
    scans = {file.name: file.read_bytes() for file in sorted((folder / "scans").iterdir())}
    with tempfile.TemporaryDirectory() as name, App(Path(name), environment(name)) as app, sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=find_chromium()).new_page()
        page.set_default_timeout(900_000)
        page.goto(f"{app.url}/extract")
        page.get_by_role("radio", name="Receipt").click()
        page.get_by_role("cell", name="Company").wait_for()
        started = time.perf_counter()
        upload(page, scans)
        print(page.locator(".st-key-plan").inner_text())
        page.get_by_role("button", name="Extract", exact=True).click()
        page.get_by_text(f"{len(scans)} of {len(scans)} done").wait_for()
        download(page, "Download workbook").save_as(workbook := Path(name, "records.xlsx"))
        print(f"{time.perf_counter() - started:.0f} s from upload to workbook")
        for row in list(openpyxl.load_workbook(workbook)["Records"].values)[1:]:
            print(*row, f"labels: {labels[row[1]]}", sep=" | ")


if __name__ == "__main__":
    main(Path(os.environ["TOOLGLASS_TEST_DATA"], "sroie"))
