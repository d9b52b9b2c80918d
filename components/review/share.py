"""Sharing a run: as a file, and on a hosted app as a link."""

import streamlit as st

from components.runtime.services import engine
from components.widgets.share_link import show_how_to_host, show_share_link
from toolglass.publishing.shares import SharedRun
from toolglass.review.rendering import report
from toolglass.review.story import Story
from toolglass.storage.shares import share, share_of


def show_sharing(story: Story) -> None:
    log, turn, is_hosted = story.log, story.turn, engine().settings.is_hosted
    address = f"downloads/runs/{log.id}/{turn.seq}.html"
    st.link_button("Download report", address, icon=":material/download:", type="secondary" if is_hosted else "primary")
    label = "Shared" if share_of(log.store, log.id, turn.seq) else "Share"
    if st.button(label, icon=":material/link:", type="primary" if is_hosted else "secondary"):
        if is_hosted:
            _show_dialog(story)
        else:
            st.dialog("Share this run")(show_how_to_host)()


@st.dialog("Share this run", width="large", on_dismiss="rerun")
def _show_dialog(story: Story) -> None:
    log, turn = story.log, story.turn
    remarks = []
    if (link := share_of(log.store, log.id, turn.seq)) and (shared := SharedRun.open(link)):
        show_share_link(link, "the run")
        story, remarks = shared.story, shared.remarks()
    else:
        st.write(
            "There is no link now. One would show everything below: this question, its steps and answer, and the "
            "agent's instructions. Your comments and other questions stay private."
        )
        st.button(
            "Create the link",
            "once-share",
            type="primary",
            icon=":material/link:",
            on_click=share,
            args=(log.store, log.id, turn.seq, turn.end),
        )
    st.iframe(report(story, remarks, is_preview=True), height=420, alt="What the link shows")
