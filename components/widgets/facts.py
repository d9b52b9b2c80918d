"""The facts that agents have kept about the visitor."""

import streamlit as st

from components.runtime.services import engine, store
from components.widgets.safe_text import show_text
from toolglass.tools.kits.facts import saved_facts


def show_facts() -> None:
    visitor, kept = store().visitor, engine().facts
    if not (facts := saved_facts(kept, visitor)):
        st.caption("None yet. The Playground's personal assistant keeps what you tell it about yourself.")
    with st.container(gap="xxsmall", key="facts"):
        for key, fact in facts.items():
            with st.container(horizontal=True, wrap=False, vertical_alignment="center"):
                show_text(fact)
                st.button(
                    "Delete",
                    icon=":material/delete:",
                    type="tertiary",
                    key=f"fact-{key}",
                    on_click=kept.delete,
                    args=((visitor,), key),
                )
