"""Asking for a second opinion on the Review page, and seeing how it was reached."""

from functools import partial

import streamlit as st

from components.conversation.live import CLOCK_SECONDS
from components.inspector.opinion_details import show_opinion
from components.runtime.outage import rerunning_on_outage
from components.runtime.services import engine
from components.widgets.opinions import offer_label, progress_words, why_unfinished
from components.widgets.problems import Problems, attempting
from components.widgets.safe_text import note_html
from toolglass.conversation.log import Log
from toolglass.conversation.opinions import opinion_in, opinion_log
from toolglass.review.check.checker import Checker
from toolglass.review.story import Story


def show_opinion_controls(page: Problems, story: Story) -> None:
    log, turn, opinions = story.log, story.turn, engine().opinions
    if not story.check.unchecked or turn.status != "done":
        return
    own = opinion_log(log, turn)
    if own and story.check.opinion:
        with st.expander("How the opinion was reached", type="compact"), st.container(gap="xsmall"):
            show_opinion(own)
            st.button("Remove the opinion", type="tertiary", on_click=opinions.remove, args=(log, turn))
    elif own and engine().runner.is_running(own):
        with st.container(horizontal=True, vertical_alignment="center"):
            _wait_for(own, story)
            st.button("Stop", icon=":material/stop_circle:", on_click=engine().runner.stop, args=(own,))
    else:
        # It may have ended since the run was read.
        if own and (own.refresh() or Checker(log).check(turn).opinion):
            st.rerun()
        if own and not opinion_in(own):
            st.html(note_html(why_unfinished(own), "stop_circle"))
        start = attempting(page, partial(opinions.start, log, turn))
        st.button(offer_label(log, turn), icon=":material/rate_review:", on_click=start)


@st.fragment(run_every=CLOCK_SECONDS)
@rerunning_on_outage()
def _wait_for(own: Log, story: Story) -> None:
    if not engine().runner.is_running(own):
        st.rerun()
    st.html(note_html(progress_words(story.log, story.turn), "more_horiz"))
