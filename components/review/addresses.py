"""A run's address on the Review and Replay pages."""

from dataclasses import replace

import streamlit as st

from components.runtime.services import store, timezone
from toolglass.conversation.log import Log
from toolglass.review.index import KINDS
from toolglass.review.story import Story, story_of

MISSING = "That run isn't here. It was deleted, or the link is from another browser."


def open_run(name: str) -> Story | None:
    """Return the story of the run with this id, or None if the visitor has no such run."""
    conversation, _, seq = name.partition("-")
    log = Log.open(store(), conversation)
    turn = log and log.listing.kind in KINDS and next((each for each in log.turns if str(each.seq) == seq), None)
    return replace(story_of(log, turn), timezone=timezone()) if log and turn else None


def go_to(**query: str) -> None:
    """Replace the address's query, which decides what the Review page shows."""
    st.query_params.from_dict(query)
