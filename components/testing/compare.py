"""Any two runs of a set side by side, and a chart of the scores."""

import streamlit as st

from components.testing.result import show_result
from components.testing.scorecard import change_html, show_groups
from components.testing.state import TestsPageState
from components.widgets.charts import show_bars
from toolglass.storage.store import Listing
from toolglass.testing.changes import ScoreChange

RUNS_CHARTED = 12


def show_compare(state: TestsPageState, runs: list[Listing]) -> None:
    names = {each: f"{len(runs) - place}. {each.title}" for place, each in enumerate(runs)}
    listed, beside = st.columns([11, 9], gap="medium")
    with listed:
        with st.container(horizontal=True):
            before, after = (
                state.scorecard(st.selectbox(label, runs, index, names.__getitem__, key=f"{label}-{runs[0].id}"))
                for label, index in (("Before", 1), ("After", 0))
            )
        change = ScoreChange.between(before, after)
        if change.pairs:
            st.html(change_html(change))
            show_groups(state, {"Got worse": change.worse, "Got better": change.better})
        else:
            st.write("These two runs have no marked question in common.")
    with beside:
        if state.opened:
            show_result(state, after, [])
        scores = {names[each]: state.scorecard(each).score for each in reversed(runs[:RUNS_CHARTED])}
        st.subheader("Right (%)", anchor=False)
        shares = {name: round(100 * right / marked) for name, (right, marked) in scores.items() if marked}
        show_bars(shares, "The share of right answers in each run")
