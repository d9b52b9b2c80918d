"""An open extraction: its progress, its downloads, and its records as a table, as charts or one at a time."""

import streamlit as st

from components.actions import show_refusal
from components.extract.desk import Desk
from components.extract.overview import has_charts, show_charts, show_records_table
from components.extract.progress import show_batch_progress, show_go_on_button
from components.extract.record import show_record
from components.untrusted import literal, show_text
from toolglass.extraction.batch import Batch
from toolglass.text import counted

VIEWS = {
    "Table": ":material/table: Table",
    "Record": ":material/fact_check: One at a time",
    "Charts": ":material/bar_chart: Charts",
}


def show_results(desk: Desk, batch: Batch) -> None:
    with st.container(horizontal=True, vertical_alignment="center", key="results-heading"):
        show_text(desk.extraction.log.listing.title if desk.extraction.log else "", "tg-heading")
        if len(batch.records) == 1:
            st.button("Extract another", icon=":material/add:", on_click=desk.extraction.switch_to, args=(None,))
        _show_downloads(batch)
    # One place for all that comes and goes, so that the fields below keep what is being typed in them.
    with st.container(gap="small", key="results-state"):
        show_refusal(desk.extraction)
        show_batch_progress(desk, batch)
        if len(batch.records) > 1:
            _show_views(desk, batch)
        if desk.notice:
            st.success(desk.notice, icon=":material/done_all:")
            desk.notice = None
    view = desk.view if len(batch.records) > 1 else "Record"
    with st.container(key=f"view-{view}"):
        {"Table": show_records_table, "Charts": show_charts, "Record": show_record}[view](desk, batch)


def _show_views(desk: Desk, batch: Batch) -> None:
    counts, to_check = batch.counts, batch.to_check
    st.session_state.view = desk.view
    with st.container(horizontal=True, vertical_alignment="center"):
        st.segmented_control(
            "View",
            [view for view in VIEWS if view != "Charts" or has_charts(batch)],
            format_func=VIEWS.__getitem__,
            key="view",
            required=True,
            label_visibility="collapsed",
            on_change=lambda: setattr(desk, "view", st.session_state.view),
        )
        failed = counts["failed"] + counts["unreadable"]
        facts = [f"{counts['done']:,} of {len(batch.records):,} done", f"{len(to_check):,} to check"]
        st.caption(" · ".join(facts + ([f"{failed:,} failed"] if failed else [])))
        if counts["failed"] and not counts["queued"]:
            show_go_on_button(desk, batch, f"Retry {counts['failed']:,} failed", "failed")
        if to_check and desk.view != "Record":
            label = f"Check {counted(len(to_check), 'flagged record')}"
            st.button(
                label,
                type="primary",
                icon=":material/flag:",
                key="check-flagged",
                on_click=desk.open_among,
                args=(to_check, to_check[0]),
            )


def _show_downloads(batch: Batch) -> None:
    folder, icon = f"downloads/{batch.id}", ":material/download:"
    if batch.counts["done"]:
        st.link_button("Download workbook", f"{folder}/records.xlsx", icon=icon)
    with st.popover("Other formats" if batch.counts["done"] else "Download", key=f"more-{batch.id}"):
        st.link_button("Download CSV", f"{folder}/table-0.csv", icon=icon, type="tertiary")
        for number, field in enumerate([field for field in batch.form.fields if field.fields], 1):
            st.link_button(f"{literal(field.label)} as CSV", f"{folder}/table-{number}.csv", icon=icon, type="tertiary")
        st.link_button("Download JSON", f"{folder}/records.json", icon=icon, type="tertiary")
