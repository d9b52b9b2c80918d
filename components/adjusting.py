"""Changes to Streamlit itself, for which it has no setting. Each needs a look at every upgrade."""

from functools import cache
from typing import Any

from streamlit import config, net_util
from streamlit.components.v2 import manifest_scanner
from streamlit.runtime.state.session_state import WStates, _is_stale_widget

PRESSES = ("trigger_value", "string_trigger_value", "json_trigger_value", "chat_input_value")

_remove_stale_widgets = WStates.remove_stale_widgets


def adjust_streamlit() -> None:
    # It would read the metadata of every installed package, in search of components that Toolglass doesn't use.
    manifest_scanner.scan_component_manifests = lambda *_, **__: []
    # It would look through all its options six times for each page, to find the theme.
    config.get_options_for_section = cache(config.get_options_for_section)
    # It would ask a service of Amazon's for this computer's address, at start-up and for each foreign origin.
    net_util.get_external_ip = cache(lambda: None)
    WStates.remove_stale_widgets = _remove_with_their_callbacks  # type: ignore[method-assign,assignment]


def _remove_with_their_callbacks(states: WStates, *drawn: Any) -> None:
    """The browser can still send the value of a control that has gone, which would count as a new change."""
    _remove_stale_widgets(states, *drawn)
    states.widget_metadata = {
        name: each
        for name, each in dict(states.widget_metadata).items()
        if each.value_type in PRESSES or not _is_stale_widget(each, *drawn)
    }
