"""A new extraction: the form, the documents, and what the batch will take."""

import streamlit as st

from components.conversation.model_notice import show_download_notice, show_model_notice
from components.extract.forecast import destination, forecast
from components.extract.form_choice import show_form_choice
from components.extract.state import LAST_FORM, ExtractPageState
from components.extract.uploads import show_reading, show_sheet_choices, show_uploader
from components.runtime.services import engine, store
from components.widgets.frame import show_problem
from components.widgets.problems import attempt, show_refusal
from components.widgets.safe_text import literal, show_table
from toolglass.conversation.log import Log
from toolglass.extraction.batches import TRIAL_RECORDS
from toolglass.extraction.estimate import Estimator
from toolglass.extraction.form import Form
from toolglass.extraction.records import RecordInput
from toolglass.extraction.uploads import left_out_note
from toolglass.refusal import Refusal
from toolglass.text import counted


def show_start(state: ExtractPageState) -> None:
    st.title("Turn documents into a spreadsheet", anchor=False)
    fields, documents = st.columns(2, gap="large")
    with fields:
        st.subheader("1. Choose the fields", anchor=False)
        form = show_form_choice(state)
    with documents:
        st.subheader("2. Add the documents", anchor=False)
        show_uploader(state)
        if state.uploads.unread:
            show_reading(state)
        elif state.uploads.files:
            # The plan depends on the choices, but stands above them so that its button is on the screen.
            plan = st.container()
            show_sheet_choices(state.uploads)
            with plan:
                _show_plan(state, form)
        else:
            _show_pasting(state, form)
        show_download_notice()
        show_model_notice(state.extraction)


def _show_pasting(state: ExtractPageState, form: Form) -> None:
    def use_example() -> None:
        example, st.session_state.text_example = st.session_state.text_example, None
        if example:
            st.session_state.text = form.examples[example]

    st.text_area("Or paste one text", key="text", height=150, persist_state="session")
    if form.examples:
        st.pills(
            "Or try an example",
            list(form.examples),
            format_func=literal,
            key="text_example",
            wrap=True,
            on_change=use_example,
        )
    show_refusal(state.extraction)
    if st.button("Extract", type="primary"):
        state.uploads.pasted = st.session_state.text
        _start(state, form, is_trial=False)


def _show_plan(state: ExtractPageState, form: Form) -> None:
    state.uploads.pasted = ""
    try:
        entries, model = state.uploads.entries(), engine().models.model(store())
        sizes = [entry.origin.tokens for entry in entries if not entry.problem]
        estimate = Estimator(store(), model, form).estimate(sizes)
    except Refusal as refusal:
        show_problem(str(refusal))
        return
    _show_unreadable(entries)
    if not sizes:
        return
    with st.container(gap=None, key="plan"):
        st.markdown(f"**{counted(len(sizes), 'record')}** · {literal(forecast(estimate))}")
        st.caption(literal(destination(model)))
        if without_text := sum(entry.origin.has_no_text for entry in entries):
            st.caption(f"{counted(without_text, 'row')} with no text will be listed, but not read.")
        if totals := [row for upload in state.uploads.files if not upload.keeps_totals for row in upload.totals]:
            st.caption(literal(left_out_note(totals)))
    show_refusal(state.extraction)
    with st.container(horizontal=True):
        has_trial = len(sizes) > TRIAL_RECORDS
        if st.button(f"Extract all {len(sizes):,}" if has_trial else "Extract", "extract-all", type="primary"):
            _start(state, form, is_trial=False)
        if has_trial and st.button(f"Try {TRIAL_RECORDS} first"):
            _start(state, form, is_trial=True)


def _show_unreadable(entries: list[RecordInput]) -> None:
    if unreadable := [
        (entry.origin.source, entry.problem) for entry in entries if entry.problem and not entry.origin.has_no_text
    ]:
        st.warning(
            f"{counted(len(unreadable), 'file')} can't be read, and will be listed as failed.",
            icon=":material/warning:",
        )
        with st.container(key="unreadable"):
            show_table([], unreadable)


def _start(state: ExtractPageState, form: Form, *, is_trial: bool) -> None:
    def begin() -> None:
        store().set_preference(LAST_FORM, state.form_id)
        batch = engine().batches.start(store(), form, state.uploads, is_trial=is_trial)
        # After a trial the files stay, so that the form can be corrected and tried again.
        state.trial = batch.id if is_trial else None
        if not is_trial:
            state.clear_uploads()
        state.extraction.switch_to(Log(batch.stored.store, batch.listing))

    attempt(state.extraction, begin)
    st.rerun()
