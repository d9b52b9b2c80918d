"""What Toolglass relies on in a running Streamlit that isn't documented."""

import ast
import re
import sys

from playwright.sync_api import expect

from tests.browser.app import App, button
from tests.support import ROOT, environment, wait_until

SCRIPT = ROOT / "tests" / "browser" / "streamlit_page.py"
# Importing the script would patch Streamlit in this process.
TEXT = ast.literal_eval(re.search(r"TEXT = (.+)", SCRIPT.read_text("utf-8"))[1])
OPTIONS = (
    "--server.address=127.0.0.1",
    "--server.headless=true",
    "--server.fileWatcherType=none",
    "--server.disconnectedSessionTTL=1",
    "--browser.gatherUsageStats=false",
    # Otherwise a second script starts without waiting for the first to end.
    "--runner.fastReruns=false",
)
# The nestings that style.css and the scripts depend on.
NESTINGS = (
    "[data-testid='stLayoutWrapper'] > .st-key-text",
    "[data-testid='stColumn'] [data-testid='stElementContainer'] > [data-testid='stEmpty']",
    "[data-testid='stRadioOption']:not([data-selected]) > div > div:first-child",
    "[data-testid='stRadioOption'][data-selected]",
    "[data-testid='stCheckbox'] > label:not([data-selected]) > span + div",
    "[data-testid='stButtonGroup'] [aria-checked='true'] p",
    "[data-testid='stExpander'] summary p",
    "[data-testid='stPopoverButton'] [data-testid='stMarkdownContainer']",
    "[data-testid='stFileUploaderDropzone'] > input",
    "[data-testid='stFileUploader'] [data-testid='stFileChips'] > div",
    "[data-testid*='Button-primary']",
)


def test_nestings_plain_text_ending_a_script_and_forgetting_a_session(tmp_path, visit):
    command = (sys.executable, "-m", "streamlit", "run", SCRIPT, *OPTIONS, "--server.port")
    with App(tmp_path, environment(tmp_path / "home", PYTHONPATH=str(ROOT)), command) as app:
        page = visit(app.url)
        expect(button(page, "Interrupt")).to_be_visible()
        assert page.locator(".st-key-text").inner_text().replace("\N{WORD JOINER}", "").strip() == TEXT
        assert page.locator(".st-key-text a").count() == 0

        page.locator("input[type=file]").set_input_files({"name": "a.txt", "mimeType": "text/plain", "buffer": b"a"})
        for nesting in NESTINGS:
            expect(page.locator(nesting).first).to_be_attached()

        # The script does nothing but read the session's state, as ours does while an answer is written.
        button(page, "Interrupt").click()
        expect(page.get_by_text("Interrupted")).to_be_visible()
        expect(page.locator("[data-test-script-state='notRunning']")).to_be_attached()

        assert not (tmp_path / "forgotten").exists()
        page.close()
        wait_until((tmp_path / "forgotten").exists)
