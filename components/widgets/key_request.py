"""Asking for a visitor's key again, where the work that needs it is waiting."""

import streamlit as st

from components.runtime.services import engine, store
from components.widgets.problems import HasProblem, attempting
from toolglass.models.choice import Choice
from toolglass.models.connection import check_connection
from toolglass.models.providers import provider_at


def show_key_request(page: HasProblem, choice: Choice, *, is_tested: bool = False) -> None:
    """Ask for the key if it is missing. With `is_tested`, it is taken only once the provider has accepted it."""
    models = engine().models
    if choice.source != "own" or not choice.has_key or models.holds_key(store(), choice.address):
        return

    def enter() -> None:
        key = st.session_state["key-again"]
        if is_tested:
            model = models.remote(
                store(), models.own_endpoint(store(), choice.address, choice.model, key, "the box above")
            )
            engine().runner.submit(check_connection(model)).result()
        models.enter_key(store(), key)

    with st.form("key-form"), st.container(horizontal=True, vertical_alignment="bottom"):
        provider = provider_at(choice.address)
        which_key = f"key for {provider.title}" if provider.is_fixed else "key"
        label = f"Enter your {which_key} again. It is kept only in memory."
        st.text_input(label, type="password", key="key-again", autocomplete="off")
        st.form_submit_button("Use this key", type="primary", on_click=attempting(page, enter))
