"""Making or changing a form."""

import streamlit as st

from components.conversation.live import show_progress
from components.conversation.model_notice import show_download_notice, show_model_notice
from components.extract.state import ExtractPageState, FormDraft
from components.runtime.services import engine, store
from components.widgets.field_editor import FieldDraft, bound, finished_fields, show_field_editor
from components.widgets.problems import attempt, attempting, show_refusal
from components.widgets.reading import PendingFiles, finish_when_read, show_pending_files
from toolglass.conversation.log import Log
from toolglass.conversation.steps import Halt
from toolglass.documents.document import MAX_FILE_MEGABYTES
from toolglass.extraction.form import Form
from toolglass.extraction.saved_forms import save_form
from toolglass.extraction.suggestion import suggest_fields, suggested
from toolglass.refusal import Refusal


def edit_form(state: ExtractPageState, form: Form | None, form_id: str | None) -> None:
    parts = form.model_dump() if form else {"name": "", "description": ""}
    fields = [FieldDraft.of(field) for field in form.fields] if form else [FieldDraft()]
    state.draft = FormDraft(form_id, parts, fields, form)


def show_form_editor(state: ExtractPageState, draft: FormDraft) -> None:
    _take_suggestion(state, draft)
    with st.container(horizontal_alignment="center"), st.container(width=900, key="form-editor"):
        st.title("Change the form" if draft.form_id else "New form", anchor=False)
        with st.expander(
            "Let the model suggest the fields", icon=":material/lightbulb:", expanded=draft.based_on is None
        ):
            _show_suggesting(state, draft)
        with st.container(horizontal=True):
            parts = draft.parts
            parts["name"] = st.text_input("Form name", key=bound(parts, "name", draft.key), max_chars=64, width=280)
            parts["description"] = st.text_input(
                "What the documents are", key=bound(parts, "description", draft.key), max_chars=1000
            )
        show_field_editor(draft.fields)
    with st.bottom, st.container(horizontal_alignment="center"), st.container(width=900):
        show_refusal(state.extraction)
        with st.container(horizontal=True):
            if st.button("Save form", type="primary", key="once-save-form"):
                attempt(state.extraction, lambda: _save(state, draft))
                st.rerun()
            st.button("Cancel", key="once-cancel-form", on_click=state.close_editor)


def _show_suggesting(state: ExtractPageState, draft: FormDraft) -> None:
    wish, sample = st.columns(2)
    wish.text_area(
        "Say what you want to collect",
        key="wish",
        placeholder="The guest, the dates and the price of each hotel booking",
    )
    sample.file_uploader("Or add a sample document", key="sample", max_upload_size=MAX_FILE_MEGABYTES)
    if draft.suggestion:
        show_progress(draft.suggestion)
        st.button(
            "Stop",
            icon=":material/stop_circle:",
            key="once-stop-suggesting",
            on_click=engine().runner.stop,
            args=(draft.suggestion,),
        )
    elif state.extraction.pending:
        show_pending_files(state.extraction)
    elif st.button("Suggest fields", key="once-suggest"):
        _read_and_suggest(state, draft)
        st.rerun()
    show_download_notice()
    show_model_notice(state.extraction)


def _read_and_suggest(state: ExtractPageState, draft: FormDraft) -> None:
    wish, file = st.session_state.wish, st.session_state.sample
    readings = [engine().files.read(file.name, file.getvalue(), store().visitor)] if file else []

    def suggest() -> None:
        sample = readings[0].result().whole_text if readings else ""
        run = suggest_fields(engine().turns, store(), f"{wish}\n\n{sample}")
        draft.suggestion = Log(run.log.store, run.log.listing)

    finish_when_read(state.extraction, PendingFiles(readings, attempting(state.extraction, suggest)))


def _take_suggestion(state: ExtractPageState, draft: FormDraft) -> None:
    """Add the suggested fields below the existing ones, once the model has finished."""
    if (log := draft.suggestion) is None:
        return
    is_running = engine().runner.is_running(log)
    log.refresh()
    if is_running:
        return
    draft.suggestion = None
    log.store.delete(log.id)
    name, fields = suggested(log)
    if isinstance(last := log.steps[-1], Halt):
        state.extraction.problem = last.message if last.status == "failed" else None
    elif not fields:
        state.extraction.problem = "The model suggested no fields. Say more about what you want, or add them below."
    else:
        have = {each.parts["name"].casefold() for each in draft.fields}
        draft.fields[:] = [each for each in draft.fields if not each.is_blank]
        draft.fields += [FieldDraft.of(field) for field in fields if field.name.casefold() not in have]
        draft.parts["name"] = st.session_state[f"name-{draft.key}"] = draft.parts["name"] or name


def _save(state: ExtractPageState, draft: FormDraft) -> None:
    fields = finished_fields(draft.fields)
    if not draft.parts["name"].strip():
        raise Refusal("Give the form a name.")
    if not fields or not all(each["name"].strip() for field in fields for each in [field, *field["fields"]]):
        raise Refusal("Give each field a name." if fields else "Add at least one field.")
    form = Form.checked(draft.parts | {"fields": fields, "sum": None, "duplicates": ()})
    if draft.based_on:
        form = form.with_checks_of(draft.based_on)
    state.form_id = save_form(store(), form, draft.form_id)
    state.close_editor()
