"""The real app in a process of its own, and the things that a visitor does in it."""

import re
import socket
import subprocess
import sys
from pathlib import Path

from playwright.sync_api import expect

from tests.support import free_port, wait_until

TOOLGLASS = Path(sys.executable).with_name("toolglass")


class App:
    def __init__(self, folder, environment, command=(TOOLGLASS, "--no-browser", "--port")):
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.output = folder / "output.txt"
        self._folder, self._environment, self._command = folder, environment, command

    def __enter__(self):
        with self.output.open("ab") as output:
            self.process = subprocess.Popen(
                [*self._command, str(self.port)], cwd=self._folder, env=self._environment, stdout=output, stderr=output
            )
        wait_until(self._is_listening, 90)
        return self

    def __exit__(self, *_):
        self.process.terminate()
        self.process.wait(30)

    def kill_and_restart(self):
        self.process.kill()
        self.process.wait()
        self.__enter__()

    def _is_listening(self):
        assert self.process.poll() is None, self.output.read_text()
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0


def question_box(page):
    return page.get_by_placeholder("Ask a question")


def say(page, text):
    question_box(page).fill(text)
    question_box(page).press("Enter")


def button(page, name):
    return page.get_by_role("button", name=name)


def box(page, label):
    return page.get_by_role("textbox", name=label, exact=True)


def stop_button(page):
    """Streamlit has one of its own, which shows until our style has loaded."""
    return page.get_by_test_id("stBottom").get_by_role("button", name="Stop")


def replies(page):
    return page.get_by_label("Chat message from assistant")


def inspector(page):
    return page.locator("[class*='st-key-inspector-']")


def go_to(page, title):
    if title in ("Tools", "Replay", "Settings"):
        page.get_by_test_id("stTopNavSection").click()
    page.get_by_test_id(re.compile("^stTopNav(Dropdown)?Link$")).filter(has_text=title).click()
    expect(page).to_have_title(f"{title} · Toolglass")


def choose_for_agent(page, label):
    """From the agent's menu, below the question box."""
    page.locator("[popovertarget=agent-menu]").click()
    button(page.locator("#agent-menu"), label).click()


def wait_until_idle(page, seconds=20):
    expect(stop_button(page)).to_have_count(0, timeout=seconds * 1000)
    expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")


def is_uncovered(control):
    """Playwright counts a control that is behind a bar as in view."""
    return control.evaluate(
        """control => {
            const { x, y, width, height } = control.getBoundingClientRect();
            return control.contains(document.elementFromPoint(x + width / 2, y + height / 2));
        }"""
    )


def upload(page, files):
    """Into the Extract page's box for documents."""
    as_bytes = {name: content.encode() if isinstance(content, str) else content for name, content in files.items()}
    given = [{"name": name, "mimeType": "application/octet-stream", "buffer": data} for name, data in as_bytes.items()]
    page.locator("[class*='st-key-uploader-'] input[type=file]").set_input_files(given)


def download(page, name):
    with page.expect_download() as started:
        page.get_by_role("link", name=name).click()
    return started.value


def drop_sheet(page, name, data):
    given = {"name": name, "mimeType": "application/octet-stream", "buffer": data}
    page.locator("[class*='st-key-sheet-'] input[type=file]").set_input_files(given)
