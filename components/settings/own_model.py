"""Connecting a provider of one's own."""

import time

import streamlit as st

from components.runtime.services import engine, store
from components.settings.key_status import show_key_status, show_remember_box
from components.widgets.frame import show_problem
from components.widgets.safe_text import literal
from toolglass.models.choice import Choice
from toolglass.models.connection import check_connection, list_models
from toolglass.models.model import Model
from toolglass.models.ollama import HOW_TO_ENLARGE
from toolglass.models.providers import AZURE, PROVIDERS, provider_at
from toolglass.models.remote import RemoteModel
from toolglass.refusal import Refusal

HERE = "the form above"
WITHOUT_TOOLS = "Chat and Extract will work, but agents may not."
# Below this, an agent's tools and a few results fill the context.
SMALL_CONTEXT = 16_000


def show_own_model(choice: Choice) -> None:
    models, current = engine().models, provider_at(choice.address)
    provider = st.selectbox("Provider", PROVIDERS, PROVIDERS.index(current), lambda each: each.title, key="provider")
    is_current, tag = provider.title == current.title, provider.title
    with st.container(border=True):
        address = provider.address
        if not provider.is_fixed:
            address = st.text_input("Address", choice.address if is_current else address, key=f"address-{tag}")
        if provider.note:
            st.caption(provider.note)
        has_key = is_current and models.holds_key(store(), choice.address)
        hint = "" if provider.keys_at else "Leave empty if none is needed"
        if has_key:
            hint = "Leave empty to keep the key that you entered"
        key = st.text_input("Key", type="password", key=f"key-{tag}", autocomplete="off", placeholder=hint)
        link = f"[Get a key]({provider.keys_at}). " if provider.keys_at else ""
        st.caption(f"{link}It goes only to this provider.")
        is_remembered = show_remember_box()
        key_status = st.container()
        # This is a text box, because a list forgets a typed name unless Enter is pressed.
        st.session_state.setdefault(f"model-{tag}", choice.model if is_current else "")
        with st.container(horizontal=True, vertical_alignment="bottom"):
            name = st.text_input("Model name", key=f"model-{tag}", autocomplete="off")
            is_listing = provider.title != AZURE.title and st.button("List its models")
        _show_listed_models(tag)
        is_submitted = st.button("Test and use this model", type="primary")
    outcome = st.container(key="outcome")
    try:
        if is_listing:
            with outcome, st.spinner("Asking for its models…"):
                endpoint = models.own_endpoint(store(), address, "any", key, HERE)
                found = engine().runner.submit(list_models(endpoint)).result()
            if not found:
                raise Refusal("It has no models for chat yet.")
            st.session_state[f"listed-{tag}"] = found
            st.rerun()
        if is_submitted:
            endpoint = models.own_endpoint(store(), address, name, key, HERE)
            with outcome:
                words = test_connection(models.remote(store(), endpoint))
                models.connect(store(), endpoint, is_remembered=is_remembered)
                st.success(f"{words} It answers you from now on.", icon=":material/check_circle:")
                st.page_link("pages/playground.py", label="Try it in the Playground", icon=":material/arrow_forward:")
    except Refusal as refusal:
        with outcome:
            show_problem(str(refusal))
    with key_status:
        show_key_status()
        if not (is_remembered or models.choice(store()).has_key):
            st.caption("A key is kept only in memory, until Toolglass restarts.")
    if models.choice(store()).source != "own":
        st.caption("The current model keeps answering until this one has passed the test.")


def _show_listed_models(tag: str) -> None:
    """Offer the provider's models, once they have been listed. Choosing one fills in its name."""
    key = f"listed-choice-{tag}"

    def fill_in() -> None:
        st.session_state[f"model-{tag}"] = st.session_state[key] or st.session_state[f"model-{tag}"]
        st.session_state[key] = None

    if listed := st.session_state.get(f"listed-{tag}"):
        hint = f"It has {len(listed):,} to choose from"
        st.selectbox(
            "Its models", listed, None, key=key, placeholder=hint, on_change=fill_in, label_visibility="collapsed"
        )


def test_connection(model: Model) -> str:
    """Test a model, and describe the outcome in Markdown."""
    start = time.perf_counter()
    with st.spinner("Asking the model to call a tool…"):
        problem = engine().runner.submit(check_connection(model)).result()
    tools = f"{literal(problem)} {WITHOUT_TOOLS}" if problem else "It can call tools."
    if isinstance(model, RemoteModel) and (context := model.quirks.context_tokens):
        advice = f" That is little. {HOW_TO_ENLARGE}" if context < SMALL_CONTEXT else ""
        tools += f" Ollama lets it read {context:,} tokens at once.{advice}"
    return f"Connected: {literal(model.name)} replied in {time.perf_counter() - start:.1f} s. {tools}"
