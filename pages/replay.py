"""A conversation, or one of the recordings, played back."""

import streamlit as st

from components.review.addresses import MISSING
from components.review.overview import show_recordings
from components.review.player import show_player
from components.runtime.services import store
from components.widgets.frame import show_problem
from toolglass.conversation.log import Log
from toolglass.review.index import KINDS
from toolglass.review.recorded import recordings

conversation, recording = st.query_params.get("c", ""), st.query_params.get("recording", "")
log = Log.open(store(), conversation) if conversation else recordings(store()).get(recording)
if log and log.turns and (recording or log.listing.kind in KINDS):
    show_player(log, conversation or recording)
else:
    if conversation or recording:
        show_problem(MISSING)
    show_recordings()
