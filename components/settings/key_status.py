"""Where a visitor's key is kept, and the choice to remember it."""

from urllib.parse import urlsplit

import streamlit as st

from components.runtime.services import engine, store
from components.widgets.frame import show_problem
from components.widgets.safe_text import literal
from toolglass.models.providers import provider_at
from toolglass.refusal import Refusal

BOX, PROBLEM = "remember-key", "remember-problem"


def show_remember_box() -> bool:
    """Show the tick box, and return whether it is ticked. For a key that is already held, it acts at once."""
    if engine().settings.is_hosted:
        return False
    if _holds_key():
        st.session_state[BOX] = engine().models.remembered_in(store()) is not None
    is_ticked = st.checkbox("Remember on this computer", key=BOX, on_change=_set_remembered)
    if problem := st.session_state.pop(PROBLEM, None):
        show_problem(problem)
    return is_ticked


def show_key_status() -> None:
    """Say where the visitor's key is now, if they have entered one."""
    models = engine().models
    choice = models.choice(store())
    if not choice.has_key:
        return
    provider = provider_at(choice.address)
    your_key = literal(f"Your key for {provider.title if provider.is_fixed else urlsplit(choice.address).netloc}")
    if not _holds_key():
        if choice.source == "own":
            why = "is no longer saved on this computer" if choice.is_remembered else "was lost when Toolglass restarted"
            st.warning(f"{your_key} {why}. Enter it again, or this model can't answer.", icon=":material/key_off:")
    elif place := models.remembered_in(store()):
        st.caption(f"{your_key} is saved in {literal(place)}. Untick Remember to remove it from there.")
    else:
        st.caption(f"{your_key} is kept only in memory, until Toolglass restarts.")


def _holds_key() -> bool:
    return engine().models.holds_key(store(), engine().models.choice(store()).address)


def _set_remembered() -> None:
    if not _holds_key():
        return
    try:
        engine().models.set_remembered(store(), st.session_state[BOX])
    except Refusal as refusal:
        st.session_state[PROBLEM] = str(refusal)
