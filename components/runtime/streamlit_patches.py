"""Changes to Streamlit itself, for which it has no setting.

Each has a test that an upgrade would break, in tests/upgrades or tests/browser/test_streamlit_page.py.
"""

import asyncio
import gc
from functools import cache
from typing import Any

from streamlit import config, net_util
from streamlit.components.v2 import manifest_scanner
from streamlit.proto.WidgetStates_pb2 import WidgetStates
from streamlit.runtime import Runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.state.common import user_key_from_element_id
from streamlit.runtime.state.session_state import SessionState, WStates, _is_stale_widget

SWEEP_SECONDS = 5
PRESSES = ("trigger_value", "string_trigger_value", "json_trigger_value", "chat_input_value")

_remove_stale_widgets = WStates.remove_stale_widgets
_set_widgets = SessionState.set_widgets_from_proto


def patch_streamlit() -> None:
    # It would read the metadata of every installed package, in search of components that Toolglass doesn't use.
    manifest_scanner.scan_component_manifests = lambda *_, **__: []
    # It would look through all its options six times for each page, to find the theme.
    config.get_options_for_section = cache(config.get_options_for_section)
    # It would ask a service of Amazon's for this computer's address, at start-up and for each foreign origin.
    net_util.get_external_ip = cache(lambda: None)
    WStates.remove_stale_widgets = _remove_with_their_callbacks  # type: ignore[method-assign,assignment]
    SessionState.set_widgets_from_proto = _set_all_but_kept_widgets  # type: ignore[method-assign,assignment]


def _remove_with_their_callbacks(states: WStates, *drawn: Any) -> None:
    """The browser can still send the value of a control that has gone, which would count as a new change."""
    _remove_stale_widgets(states, *drawn)
    states.widget_metadata = {
        name: each
        for name, each in dict(states.widget_metadata).items()
        if each.value_type in PRESSES or not _is_stale_widget(each, *drawn)
    }


def _set_all_but_kept_widgets(session: SessionState, sent: WidgetStates) -> None:
    """Ignore a late value from a control that has gone, if its value is being kept for its return.

    Streamlit would take it that the browser still has the value, and the control would come back empty.
    """
    _set_widgets(session, sent)
    states = session._new_widget_state
    for widget in sent.widgets:
        if widget.id not in states.widget_metadata and user_key_from_element_id(widget.id) in session._old_state:
            states.states.pop(widget.id, None)


def came_by_back_or_forward() -> bool:
    """Say whether the browser's Back or Forward button started this script. Streamlit knows, but has no call for it."""
    context = get_script_run_ctx()
    return context is not None and context.is_history_navigation


async def keep_sweeping() -> None:
    """Streamlit drops an expired session, with its uploads, only when the next visitor leaves."""
    sessions: Any = Runtime.instance()._session_mgr
    while True:
        await asyncio.sleep(SWEEP_SECONDS)
        if _drop(sessions._session_storage._cache.expire()):
            gc.collect()


def _drop(expired: list[Any]) -> bool:
    # The collector never looks at a session that began during start-up.
    for _, each in expired:
        each.session.shutdown()
        each.session.session_state.clear()
    return bool(expired)
