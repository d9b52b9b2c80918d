import os
import re
import subprocess
import sys
import zipfile

import psutil
from playwright.sync_api import expect

from tests.browser.app import App, button, replies, say, stop_button
from tests.hub import Hub
from tests.scripted_server import says
from tests.small_model import serving_small_model
from tests.support import ROOT, environment, wait_until


def test_with_no_key_the_page_offers_the_built_in_model_and_shows_its_download(tmp_path, visit):
    with Hub() as hub, App(tmp_path, environment(tmp_path / "home", **hub.settings(tmp_path / "cache"))) as app:
        page = visit(app.url)
        expect(page.get_by_text("The built-in model is small and makes mistakes")).to_be_visible()
        expect(page.get_by_role("button", name="Connect a stronger one in Settings")).to_be_visible()
        expect(page.get_by_text("is downloaded once")).to_be_visible()
        say(page, "Hello")
        expect(page.get_by_text("3.1 of 6.0 MB")).to_be_visible()
        expect(page.get_by_role("progressbar")).to_have_attribute("value", "0.524")
        stop_button(page).click()
        expect(button(page, "Try again")).to_be_visible()


def test_an_interrupted_download_says_so_and_carries_on_from_where_it_was(tmp_path, visit):
    with Hub() as hub, App(tmp_path, environment(tmp_path / "home", **hub.settings(tmp_path / "cache"))) as app:
        say(page := visit(app.url + "/chat"), "Hello")
        expect(page.get_by_text("3.1 of 6.0 MB")).to_be_visible()
        hub.may_finish = False
        hub.go_on.set()
        expect(page.get_by_role("alert")).to_contain_text("download")
        hub.may_finish, attempts = True, len(hub.starts)
        button(page, "Try again").click()
        wait_until(lambda: hub.starts[attempts:] == [hub.first_bytes])


def test_when_the_built_in_models_process_dies_the_page_says_so_and_it_can_try_again(tmp_path, visit):
    with (
        serving_small_model(tmp_path / "cache") as model,
        App(tmp_path, environment(tmp_path / "home", **model)) as app,
    ):
        say(page := visit(app.url + "/chat"), "Write a long story about a lighthouse.")
        writing = replies(page).last.locator(".tg-prose")
        expect(writing).to_contain_text(re.compile(r"\w+ \w+"), timeout=120_000)
        max(psutil.Process(app.process.pid).children(recursive=True), key=lambda each: each.memory_info().rss).kill()
        expect(page.get_by_role("alert")).to_contain_text("shut down unexpectedly")
        expect(page.get_by_text("This is only part of an answer.")).to_be_visible()
        button(page, "Try again").click()
        expect(page.get_by_role("alert")).to_have_count(0)
        expect(writing).to_contain_text(re.compile(r"\w+ \w+"), timeout=120_000)


def test_a_wheel_carries_the_whole_app(tmp_path, visit, server):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True)
    site = tmp_path / "site"
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(site)
    # -S leaves out the link to the checkout, which is in a .pth file.
    libraries = [path for path in sys.path if path.endswith("site-packages")]
    settings = environment(tmp_path / "home", server, PYTHONPATH=os.pathsep.join([str(site), *libraries]))
    command = (sys.executable, "-S", "-c", "from toolglass.cli.main import app; app()", "--no-browser", "--port")
    with App(tmp_path, settings, command) as app:
        page = visit(app.url + "/chat")
        server.will(says("From the wheel"))
        say(page, "Hello")
        expect(replies(page)).to_contain_text("From the wheel")
        expect(page.get_by_test_id("stSidebar")).to_have_css("background-color", "rgb(241, 244, 245)")


def test_a_data_folder_that_cannot_be_used_gives_a_message_and_no_traceback(tmp_path, visit):
    (tmp_path / "file").touch()
    with App(tmp_path, environment(tmp_path / "file" / "home")) as app:
        page = visit(app.url)
        expect(page.get_by_role("alert")).to_contain_text("Set TOOLGLASS_HOME to another folder")
        expect(page.get_by_test_id("stException")).to_have_count(0)
