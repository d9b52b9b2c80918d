import re

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.app import App
from tests.prepare import find_chromium
from tests.scripted_server import ScriptedServer
from tests.support import environment

expect.set_options(timeout=20_000)
# Chromium would spend a second on each window's own toolbar. This list replaces Playwright's, hence the last line.
UNWANTED = (
    "InitialWebUI,WebUIOmniboxPopup,WebUIOmniboxAimPopup,SpareRendererForSitePerProcess,"
    "HttpsUpgrades,MediaRouter,NetworkTimeServiceQuerying,OptimizationHints,PaintHolding,PreconnectToSearch,AimEnabled"
)
# While a section unfolds, Playwright scrolls inside it and then clicks where its target no longer is.
WITHOUT_ANIMATIONS = """
const animate = Element.prototype.animate;
Element.prototype.animate = function (frames) { return animate.call(this, frames, 0); };
"""


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=find_chromium(), args=[f"--disable-features={UNWANTED}"])


@pytest.fixture(scope="session")
def _shared_server():
    server = ScriptedServer()
    yield server
    server.close()


@pytest.fixture
def server(_shared_server):
    for record in (_shared_server.script, _shared_server.received, _shared_server.complaints):
        record.clear()
    _shared_server.otherwise = None
    yield _shared_server
    assert _shared_server.complaints == []


@pytest.fixture(scope="session")
def app(tmp_path_factory, _shared_server):
    folder = tmp_path_factory.mktemp("app")
    with App(folder, environment(folder / "home", _shared_server)) as app:
        yield app


@pytest.fixture
def visit(browser):
    """Opens an address as a new visitor. Any request that leaves the app is blocked, and fails the test."""
    contexts, strays = [], []

    def visit(url, width=1366, height=768, **options):
        context = browser.new_context(viewport={"width": width, "height": height}, **options)
        context.add_init_script(WITHOUT_ANIMATIONS)
        contexts.append(context)
        origin = "/".join(url.split("/")[:3])

        def block(route):
            strays.append(route.request.url)
            route.abort()

        context.route(re.compile(f"^(?!{re.escape(origin)})"), block)
        page = context.new_page()
        page.goto(url)
        return page

    yield visit
    for context in contexts:
        context.close()
    assert strays == []


@pytest.fixture
def page(app, visit, server):
    return visit(app.url, timezone_id="Asia/Tokyo")
