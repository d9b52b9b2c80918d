"""Choosing how hard a reasoning model thinks."""

import streamlit as st

from components.runtime.services import engine, store
from toolglass.models.profiles import Effort
from toolglass.models.remote import RemoteModel
from toolglass.refusal import Refusal

EFFORTS: dict[str, Effort | None] = {"Default": None, "Low": "low", "Medium": "medium", "High": "high"}


def show_effort() -> None:
    """Show the control for the visitor's model, if that model reasons."""
    models = engine().models
    try:
        model = models.model(store())
    except Refusal:
        return
    if not (isinstance(model, RemoteModel) and model.takes_effort):
        return
    chosen = models.chosen_effort(store(), model)
    st.session_state.effort = next(label for label, effort in EFFORTS.items() if effort == chosen)
    st.segmented_control(
        "Thinking effort",
        list(EFFORTS),
        key="effort",
        required=True,
        on_change=lambda: models.choose_effort(store(), model, EFFORTS[st.session_state.effort]),
    )
    st.caption("More effort helps with hard questions, but is slower and costs more.")
