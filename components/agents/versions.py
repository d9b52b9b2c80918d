"""An agent's earlier versions, each of which can be restored."""

from functools import partial

import streamlit as st

from components.runtime.services import roster, timezone
from components.widgets.problems import HasProblem, attempt
from components.widgets.safe_text import show_text
from toolglass.review.story import moment
from toolglass.text import counted


def show_versions(page: HasProblem, agent_id: str) -> bool:
    """Show the earlier versions, if there are any, and return whether Restore was pressed."""
    earlier = {each.number: each for each in reversed(roster().versions.of(agent_id)[:-1])}
    if not earlier:
        return False
    with st.expander("Earlier versions", icon=":material/history:", type="compact"):
        number = st.selectbox(
            "Version",
            list(earlier),
            format_func=lambda number: f"Version {number}, {moment(earlier[number].at, timezone())}",
            label_visibility="collapsed",
        )
        blueprint = earlier[number].blueprint
        show_text(blueprint.instructions)
        st.caption(f"{counted(len(blueprint.tools), 'tool')} and {counted(len(blueprint.documents), 'document')}")
        if is_pressed := st.button("Restore this version", key="once-restore"):
            attempt(page, partial(roster().restore, agent_id, earlier[number]))
    return is_pressed
