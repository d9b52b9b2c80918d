"""Choosing a model, entering a key and testing the connection."""

import streamlit as st

from components.conversation.model_notice import download_sentence
from components.runtime.services import engine, store
from components.settings.effort import show_effort
from components.settings.key_status import show_key_status, show_remember_box
from components.settings.own_model import show_own_model, test_connection
from components.widgets.frame import show_problem
from components.widgets.safe_text import literal
from toolglass.models.choice import Source
from toolglass.refusal import Refusal

LABELS: dict[Source, str] = {
    "builtin": "The built-in model",
    "server": "This server's model",
    "own": "Another model",
}


def show_model_picker() -> None:
    models = engine().models
    choice = models.choice(store())
    captions: dict[Source, str] = {
        "builtin": "Free, and needs no key. It is small and makes mistakes.",
        "server": literal(models.server_model_name or "No longer available"),
        "own": "From OpenAI, Anthropic, Gemini, Ollama and others.",
    }
    sources = [source for source in LABELS if source != "server" or models.server_model_name or choice.source == source]
    if st.session_state.get("model_source") not in sources:
        st.session_state.model_source = choice.source
    source = st.radio(
        "Which model should answer you?",
        sources,
        format_func=LABELS.__getitem__,
        captions=[captions[source] for source in sources],
        key="model_source",
        on_change=_choose,
    )
    if source == "own":
        show_own_model(choice)
        # The form may just have connected a model.
        if models.choice(store()).source == "own":
            show_effort()
        return
    if choice.has_key and models.holds_key(store(), choice.address):
        with st.expander("The key that you entered is still kept", type="compact"):
            show_remember_box()
            show_key_status()
    if source == "builtin":
        builtin = models.builtin.source
        st.caption(f"It is {literal(builtin.name)}, and runs on the same computer as Toolglass: no text leaves it.")
        if builtin.needs_download:
            st.info(download_sentence(), icon=":material/download:")
            return
    elif budget := models.budget(store()):
        st.caption(f"You have {budget.left:,} of today's {budget.for_a_visitor:,} tokens left.")
    if st.button("Test the connection"):
        try:
            st.success(test_connection(models.model(store())), icon=":material/check_circle:")
        except Refusal as refusal:
            show_problem(str(refusal))
    # This comes after the test, which may show that the model reasons.
    show_effort()


def _choose() -> None:
    # Another model takes over only once it has passed its test.
    if (source := st.session_state.model_source) != "own":
        engine().models.choose(store(), source)
