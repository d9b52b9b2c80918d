"""The Review page with no run open."""

import streamlit as st

from components.review.addresses import go_to
from components.review.compare import show_compare_start
from components.review.runs import show_charts, show_filters, show_runs
from components.runtime.services import store
from components.widgets.problems import Problems, attempt, show_refusal
from components.widgets.safe_text import literal
from toolglass.review.importers.files import MAX_MEGABYTES, import_conversation
from toolglass.review.index import briefs_of, run_id
from toolglass.review.recorded import recordings
from toolglass.text import counted

VIEWS = ("Runs", "Charts", "Compare", "Recordings")


def show_overview(page: Problems) -> None:
    st.title("Review", anchor=False)
    with st.spinner("Reading your runs…"):
        briefs = briefs_of(store())
    with st.container(horizontal=True, horizontal_alignment="distribute"):
        view = st.segmented_control(
            "View",
            VIEWS,
            default="Runs",
            key="review-view",
            required=True,
            label_visibility="collapsed",
            persist_state="session",
            wrap=True,
        )
        with st.popover("Import a run"):
            st.file_uploader(
                "A JSON file: a Toolglass export, or another program's Chat Completions messages",
                key="run-file",
                max_upload_size=MAX_MEGABYTES,
                on_change=_import,
                args=(page,),
            )
    with st.container():
        show_refusal(page)
    with st.container(key=f"review-{view}"):
        if view == "Compare":
            show_compare_start(page, briefs)
        elif view == "Recordings" or not briefs:
            if not briefs and view != "Recordings":
                st.write("Each question that you ask will be listed here, to be checked, judged and sent on.")
                st.page_link("pages/playground.py", label="Ask one in the Playground", icon=":material/arrow_forward:")
            show_recordings()
        else:
            with st.container(horizontal=True, vertical_alignment="center"):
                shown = show_filters(briefs)
                total = counted(len(briefs), "run")
                st.caption(total if shown == briefs else f"{len(shown):,} of {total}")
            if shown:
                (show_charts if view == "Charts" else show_runs)(shown)


def show_recordings() -> None:
    st.subheader("Watch a recording of a real run", anchor=False)
    for name, log in recordings(store()).items():
        st.page_link(
            "pages/replay.py",
            label=literal(log.listing.title),
            icon=":material/play_circle:",
            query_params={"recording": name},
        )


def _import(page: Problems) -> None:
    def read() -> None:
        if file := st.session_state["run-file"]:
            log = import_conversation(store(), file.getvalue())
            go_to(run=run_id(log.id, log.turns[-1].seq))

    attempt(page, read)
