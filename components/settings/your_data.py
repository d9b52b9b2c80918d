"""What Toolglass keeps of a visitor, and deleting it."""

import streamlit as st

from components.runtime.drafts import forget_drafts
from components.runtime.services import engine, store
from components.widgets.facts import show_facts
from components.widgets.safe_text import literal


def show_your_data() -> None:
    st.subheader("Your data", anchor=False)
    if st.session_state.pop("was_deleted", False):
        st.success(f"All your data was deleted. {_default_model()} answers you now.", icon=":material/check_circle:")
    with st.expander("Facts that agents keep about you", icon=":material/sticky_note_2:"):
        show_facts()
    with st.expander("Delete all my data", icon=":material/delete_forever:"):
        st.write(
            "This deletes your conversations, demos, extractions, files, forms, agents, tools, facts, keys "
            "and settings."
        )
        if engine().settings.is_hosted:
            st.write("Your links stop working, and your guests' conversations are deleted too.")
        st.caption(f"{_default_model()} will answer you afterwards.")
        st.button("Delete everything for good", on_click=_delete_everything)
    settings = engine().settings
    if settings.retention_days:
        st.caption(f"This server deletes what has been left alone for {settings.retention_days:g} days.")
    if settings.oidc_issuer:
        st.html('<a href="sign-out">Sign out</a>')


def _delete_everything() -> None:
    engine().deletion.delete_everything(store())
    forget_drafts()
    st.session_state.clear()
    st.session_state.was_deleted = True
    # Clearing the state doesn't reach the browser, which would go on showing the old choice.
    st.session_state.model_source = engine().models.choice(store()).source


def _default_model() -> str:
    name = engine().models.server_model_name
    return f"This server's model, {literal(name)}," if name else "The built-in model"
