"""A new extraction: the form, the documents, and what the batch will take."""

import streamlit as st

from components.actions import attempt, show_refusal
from components.extract.desk import LAST_FORM, Desk
from components.extract.forecast import destination, forecast
from components.extract.form_choice import show_form_choice
from components.extract.uploads import show_reading, show_sheet_choices, show_uploader
from components.frame import show_problem
from components.model_notice import show_download_notice, show_model_notice
from components.services import engine, store
from components.untrusted import literal, show_table
from toolglass.conversation.log import Log
from toolglass.extraction.batches import TRIAL_RECORDS
from toolglass.extraction.estimate import Estimator
from toolglass.extraction.form import Form
from toolglass.extraction.records import Entry
from toolglass.refusal import Refusal
from toolglass.text import counted


def show_start(desk: Desk) -> None:
    st.title("Turn documents into a spreadsheet", anchor=False)
    fields, documents = st.columns(2, gap="large")
    with fields:
        st.subheader("1. Choose the fields", anchor=False)
        form = show_form_choice(desk)
    with documents:
        st.subheader("2. Add the documents", anchor=False)
        show_uploader(desk)
        if desk.pile.unread:
            show_reading(desk.pile)
        elif desk.pile.uploads:
            show_sheet_choices(desk.pile)
            _show_plan(desk, form)
        else:
            _show_pasting(desk, form)
        show_download_notice()
        show_model_notice(desk.extraction)


def _show_pasting(desk: Desk, form: Form) -> None:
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
    show_refusal(desk.extraction)
    if st.button("Extract", type="primary"):
        desk.pile.pasted = st.session_state.text
        _start(desk, form, is_trial=False)


def _show_plan(desk: Desk, form: Form) -> None:
    desk.pile.pasted = ""
    try:
        entries, model = desk.pile.entries(), engine().models.model(store())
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
    show_refusal(desk.extraction)
    with st.container(horizontal=True):
        has_trial = len(sizes) > TRIAL_RECORDS
        if st.button(f"Extract all {len(sizes):,}" if has_trial else "Extract", "extract-pile", type="primary"):
            _start(desk, form, is_trial=False)
        if has_trial and st.button(f"Try {TRIAL_RECORDS} first"):
            _start(desk, form, is_trial=True)


def _show_unreadable(entries: list[Entry]) -> None:
    if unreadable := [(entry.origin.source, entry.problem) for entry in entries if entry.problem]:
        st.warning(
            f"{counted(len(unreadable), 'file')} can't be read, and will be listed as failed.",
            icon=":material/warning:",
        )
        with st.container(key="unreadable"):
            show_table([], unreadable)


def _start(desk: Desk, form: Form, *, is_trial: bool) -> None:
    def begin() -> None:
        store().set_preference(LAST_FORM, desk.form_id)
        batch = engine().batches.start(store(), form, desk.pile, is_trial=is_trial)
        # After a trial the files stay, so that the form can be mended and tried again.
        desk.trial = batch.id if is_trial else None
        if not is_trial:
            desk.clear_pile()
        desk.extraction.switch_to(Log(batch.stored.store, batch.listing))

    attempt(desk.extraction, begin)
    st.rerun()
