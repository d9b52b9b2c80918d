"""An open extraction: its progress, its downloads, and its records as a table, as charts or one at a time."""

import streamlit as st

from components.extract.corrections import save_open_record
from components.extract.overview import has_charts, show_charts, show_records_table
from components.extract.progress import show_batch_progress, show_continue_button
from components.extract.record import show_record
from components.extract.state import ExtractPageState
from components.widgets.clicks import when_pressed
from components.widgets.problems import show_refusal
from components.widgets.safe_text import escaped, literal, show_text
from toolglass.extraction.batch import Batch
from toolglass.text import counted

VIEWS = {
    "Table": ":material/table: Table",
    "Record": ":material/fact_check: One at a time",
    "Charts": ":material/bar_chart: Charts",
}


def show_results(state: ExtractPageState, batch: Batch) -> None:
    with st.container(horizontal=True, vertical_alignment="center", key="results-heading"):
        show_text(state.extraction.log.listing.title if state.extraction.log else "", "tg-heading")
        if len(batch.records) == 1:
            st.button("Extract another", icon=":material/add:", on_click=_extract_another, args=(state, batch))
        _show_downloads(batch)
    # All that appears and disappears shares one container, so that the fields below keep what is being typed.
    with st.container(gap="small", key="results-state"):
        show_refusal(state.extraction)
        show_batch_progress(state, batch)
        if len(batch.records) > 1:
            _show_views(state, batch)
        if state.notice:
            st.success(state.notice, icon=":material/done_all:")
            state.notice = None
    view = state.view if len(batch.records) > 1 else "Record"
    with st.container(key=f"view-{view}"):
        {"Table": show_records_table, "Charts": show_charts, "Record": show_record}[view](state, batch)
    _answer_downloads(state, batch)


def _extract_another(state: ExtractPageState, batch: Batch) -> None:
    if save_open_record(state, batch):
        state.extraction.switch_to(None)


def _change_view(state: ExtractPageState, batch: Batch) -> None:
    if save_open_record(state, batch):
        state.view = st.session_state.view


def _answer_downloads(state: ExtractPageState, batch: Batch) -> None:
    """Save what was typed when a download is asked for, and tell the browser whether to go ahead."""

    def answer(request: str) -> None:
        state.download_answer = request, save_open_record(state, batch)

    when_pressed("download", answer)
    if state.download_answer:
        request, is_saved = state.download_answer
        st.html(f'<span hidden data-request="{escaped(request)}" data-saved="{"yes" if is_saved else "no"}"></span>')


def _show_views(state: ExtractPageState, batch: Batch) -> None:
    counts, to_check = batch.counts, batch.to_check
    st.session_state.view = state.view
    with st.container(horizontal=True, vertical_alignment="center"):
        st.segmented_control(
            "View",
            [view for view in VIEWS if view != "Charts" or has_charts(batch)],
            format_func=VIEWS.__getitem__,
            key="view",
            required=True,
            label_visibility="collapsed",
            on_change=_change_view,
            args=(state, batch),
        )
        failed = sum(record.has_failed for record in batch.records.values())
        without_text = sum(record.origin.has_no_text for record in batch.records.values())
        # While records are being read, the progress bar counts them.
        facts = [] if counts["queued"] else [f"{counts['done']:,} of {len(batch.records):,} done"]
        facts.append(f"{len(to_check):,} to check")
        # Retry leaves out the files that can't be read, so its number may be the smaller one.
        unreadable = failed - counts["failed"]
        failed_words = f"failed ({unreadable:,} can't be read)" if unreadable and counts["failed"] else "failed"
        facts += [
            f"{count:,} {words}" for count, words in [(failed, failed_words), (without_text, "with no text")] if count
        ]
        st.caption(" · ".join(facts))
        if counts["failed"] and not counts["queued"]:
            show_continue_button(state, batch, f"Retry {counts['failed']:,} failed", "failed")
        if to_check and state.view != "Record":
            label = f"Check {counted(len(to_check), 'flagged record')}"
            st.button(
                label,
                type="primary",
                icon=":material/flag:",
                key="check-flagged",
                on_click=state.open_among,
                args=(to_check, to_check[0], "flagged"),
            )


def _show_downloads(batch: Batch) -> None:
    folder, icon = f"downloads/{batch.id}", ":material/download:"
    if batch.counts["done"]:
        st.link_button("Download workbook", f"{folder}/records.xlsx", icon=icon, key="downloads-workbook")
    formats = st.popover("Other formats" if batch.counts["done"] else "Download", key=f"more-{batch.id}")
    with formats, st.container(key="downloads-others"):
        st.link_button("Download CSV", f"{folder}/table-0.csv", icon=icon, type="tertiary")
        for number, field in enumerate([field for field in batch.form.fields if field.fields], 1):
            st.link_button(f"{literal(field.label)} as CSV", f"{folder}/table-{number}.csv", icon=icon, type="tertiary")
        st.link_button("Download JSON", f"{folder}/records.json", icon=icon, type="tertiary")
