"""A run's address on the Review and Replay pages."""

from dataclasses import replace

import streamlit as st

from components.runtime.services import store, timezone
from toolglass.review.index import find_run
from toolglass.review.story import Story, story_of

MISSING = "That run isn't here. It was deleted, or the link is from another browser."


def open_run(name: str) -> Story | None:
    """Return the story of the run with this id, or None if the visitor has no such run."""
    found = find_run(store(), name)
    return replace(story_of(*found), timezone=timezone()) if found else None


def go_to(**query: str) -> None:
    """Replace the address's query, which decides what the Review page shows."""
    st.query_params.from_dict(query)
