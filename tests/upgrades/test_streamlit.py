"""What Toolglass relies on in Streamlit that isn't documented. tests/browser/test_streamlit_page.py has the rest."""

import importlib.metadata
import re
from pathlib import Path
from typing import get_args
from unittest.mock import Mock

import pytest
import streamlit
from streamlit import config, net_util
from streamlit.components.v2 import manifest_scanner
from streamlit.components.v2.component_manager import BidiComponentManager
from streamlit.proto.NewSession_pb2 import CustomThemeConfig
from streamlit.runtime.app_session import _populate_theme_msg
from streamlit.runtime.state.common import ValueFieldName
from streamlit.runtime.state.session_state import SessionState, WStates
from streamlit.testing.v1 import AppTest
from streamlit.web.server.server_util import is_url_from_allowed_origins

from components.runtime.streamlit_patches import PRESSES, patch_streamlit
from tests.support import ROOT

PATCHED = (
    (manifest_scanner, "scan_component_manifests"),
    (config, "get_options_for_section"),
    (net_util, "get_external_ip"),
    (WStates, "remove_stale_widgets"),
    (SessionState, "set_widgets_from_proto"),
)
# Test ids, and the attributes that say whether a script is running, an element is out of date or an option is chosen.
PAGE_HOOK = re.compile(r"""data-testid=["'](\w[\w-]*)|(data-(?:stale|selected|test-script-state))\b""")


@pytest.fixture(autouse=True)
def _undo_the_patches(monkeypatch):
    for owner, name in PATCHED:
        monkeypatch.setattr(owner, name, getattr(owner, name))


def test_installed_packages_are_not_searched_for_components(monkeypatch):
    monkeypatch.setattr(importlib.metadata, "distributions", list_packages := Mock(return_value=[]))
    BidiComponentManager().discover_and_register_components(start_file_watching=False)
    assert list_packages.call_count == 1
    patch_streamlit()
    BidiComponentManager().discover_and_register_components(start_file_watching=False)
    assert list_packages.call_count == 1


def test_the_theme_is_looked_up_once_and_stays_the_same():
    _populate_theme_msg(unpatched := CustomThemeConfig())
    patch_streamlit()
    for _ in range(2):
        _populate_theme_msg(theme := CustomThemeConfig())
        assert theme == unpatched
    assert config.get_options_for_section.cache_info()[:2] == (1, 1)


@pytest.mark.parametrize(("is_patched", "asks"), [(False, True), (True, False)])
def test_a_foreign_origin_is_checked_without_asking_for_this_computers_address(monkeypatch, is_patched, asks):
    monkeypatch.setattr("requests.Session.request", request := Mock(side_effect=OSError))
    monkeypatch.setattr(net_util, "get_internal_ip", lambda: None)
    net_util.get_external_ip.cache_clear()
    if is_patched:
        patch_streamlit()
    assert not is_url_from_allowed_origins("https://elsewhere.example")
    assert request.called == asks


def with_a_value_sent_again(page, times):
    app = AppTest.from_function(page, default_timeout=30).run()
    app.text_input[0].set_value("Ada")
    from_the_browser = app._tree.get_widget_states()
    for _ in range(times):
        app._run(from_the_browser)
    return app


def page_whose_box_goes_away():
    import streamlit as st

    changes = st.session_state.setdefault("changes", [])
    if not changes:
        st.text_input("Name", on_change=changes.append, args=("changed",))


@pytest.mark.parametrize(("is_patched", "changes"), [(False, 2), (True, 1)])
def test_a_late_value_from_a_control_that_has_gone_is_no_change(is_patched, changes):
    if is_patched:
        patch_streamlit()
    app = with_a_value_sent_again(page_whose_box_goes_away, times=2)
    assert len(app.session_state["changes"]) == changes


def page_whose_box_comes_back():
    import streamlit as st

    st.session_state.runs = st.session_state.get("runs", 0) + 1
    if st.session_state.runs != 3:
        st.text_input("Name", key="name", persist_state="session")


@pytest.mark.parametrize(("is_patched", "sent_back"), [(False, ""), (True, "Ada")])
def test_a_kept_control_gets_its_value_back_though_the_browser_was_late_to_forget_it(is_patched, sent_back):
    if is_patched:
        patch_streamlit()
    app = with_a_value_sent_again(page_whose_box_comes_back, times=3)
    assert app.text_input[0].proto.value == sent_back


def test_every_kind_of_press_is_known_to_the_patch():
    kinds = {kind for kind in get_args(ValueFieldName) if "trigger" in kind or "chat_input" in kind}
    assert kinds == set(PRESSES)


def test_every_hook_that_our_styles_and_scripts_use_is_in_streamlits_own_scripts():
    ours = [file for kind in ("css", "js", "py") for file in (ROOT / "components").rglob(f"*.{kind}")]
    hooks = {test_id or name for file in ours for test_id, name in PAGE_HOOK.findall(file.read_text("utf-8"))}
    assert {"stChatInputTextArea", "data-stale"} <= hooks
    for script in (Path(streamlit.__file__).parent / "static").rglob("*.js"):
        hooks -= set(re.findall(r"""["'`]((?:st[A-Z]|data-)[\w-]+)(?=["'`])""", script.read_text("utf-8")))
    assert hooks == set()
