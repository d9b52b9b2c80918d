"""Judging runs: the list, one run, or two side by side."""

import streamlit as st

from components.review.addresses import MISSING, go_to, open_run
from components.review.compare import show_comparison
from components.review.overview import show_overview
from components.review.run import show_run
from components.review.runs import show_runs_beside
from components.widgets.problems import Problems
from toolglass.review.index import run_id

page: Problems = st.session_state.setdefault("review", Problems())
named = [open_run(st.query_params[name]) for name in ("run", "with") if name in st.query_params]
stories = [story for story in named if story]
if len(stories) < len(named):
    page.problem, stories = MISSING, []
    go_to()
if stories:
    show_runs_beside([run_id(story.log.id, story.turn.seq) for story in stories])
with st.container(key="review"):
    if len(stories) == 2:
        show_comparison(*stories)
    elif stories:
        show_run(page, stories[0])
    else:
        show_overview(page)
