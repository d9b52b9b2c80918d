"""Choosing a form or another output style, and seeing its fields."""

import streamlit as st

from components.extract.form_editor import edit_form
from components.extract.state import LAST_FORM, ExtractPageState
from components.runtime.services import store
from components.widgets.problems import attempting
from components.widgets.safe_text import literal, show_table
from toolglass.extraction.form import Form, Style, answer_field
from toolglass.extraction.forms import FORMS, TICKET
from toolglass.extraction.instructions import PARSERS
from toolglass.extraction.saved_forms import all_forms, save_form, with_free_name
from toolglass.fields.field import TYPE_NAMES, Field, capitalised
from toolglass.text import decode, shorten

STYLES: dict[Style, tuple[str, str]] = {
    "fields": ("A form's fields", ""),
    "text": ("Plain text", "Summarise it in one sentence."),
    "list": ("Comma-separated list", "List its main topics."),
    "json": ("Free JSON", "Give its main facts."),
}


def show_form_choice(state: ExtractPageState) -> Form:
    style: Style = st.session_state.get("style", "fields")
    with st.container():
        form = _show_forms(state) if style == "fields" else _show_request(style)
    with st.expander("Advanced", type="compact", key="advanced"):
        st.radio(
            "Output style", list(STYLES), format_func=lambda name: STYLES[name][0], key="style", persist_state="session"
        )
    return form


def _show_request(style: Style) -> Form:
    name, suggestion = STYLES[style]
    request = st.text_area(
        "What should the model do with each text?",
        suggestion,
        key=f"request-{style}",
        max_chars=1000,
        persist_state="session",
    )
    st.caption(f"{name}, read by LangChain's {PARSERS[style]}. The answer isn't checked against the text.")
    return Form(name=name, description=request.strip() or suggestion, style=style, fields=(answer_field(style),))


def _show_forms(state: ExtractPageState) -> Form:
    forms = all_forms(store())
    st.session_state.form = state.form_id = state.form_id if state.form_id in forms else TICKET.name
    st.pills(
        "Form",
        list(forms),
        format_func=lambda form_id: literal(forms[form_id].title),
        key="form",
        required=True,
        wrap=True,
        label_visibility="collapsed",
        on_change=attempting(state.extraction, lambda: _choose(state)),
    )
    form = forms[state.form_id]
    show_table(["Field", "What goes in it"], [(field.label, _summary(field)) for field in form.fields])
    checks = []
    if form.sum:
        checks.append("lines that don't add up to the total")
    if form.duplicates:
        checks.append("duplicates")
    if checks:
        st.caption(f"It also flags {', and '.join(checks)}.")
    with st.container(horizontal=True, gap="xsmall"):
        st.button("New form", icon=":material/add:", on_click=edit_form, args=(state, None, None))
        if state.form_id not in FORMS:
            st.button("Change", icon=":material/edit:", on_click=edit_form, args=(state, form, state.form_id))
        with st.popover("More", key=f"more-{state.form_id}"):
            st.button(
                "Copy and change",
                icon=":material/content_copy:",
                on_click=lambda: edit_form(state, with_free_name(store(), form), None),
            )
            st.link_button("Export this form", f"downloads/forms/{state.form_id}.json", icon=":material/download:")
            key = f"import-{state.form_id}"
            st.file_uploader(
                "Import a form",
                key=key,
                max_upload_size=1,
                on_change=attempting(state.extraction, lambda: _import(state, key)),
            )
            if state.form_id not in FORMS:
                with st.expander("Delete this form", icon=":material/delete:", type="compact"):
                    st.caption("This can't be undone. Past extractions keep their own copy.")
                    st.button("Delete for good", on_click=store().set_form, args=(state.form_id, None))
    return form


def _choose(state: ExtractPageState) -> None:
    state.form_id = st.session_state.form
    store().set_preference(LAST_FORM, state.form_id)


def _import(state: ExtractPageState, key: str) -> None:
    if file := st.session_state[key]:
        state.form_id = save_form(store(), with_free_name(store(), Form.from_json(decode(file.getvalue()))))


def _summary(field: Field) -> str:
    listed = [column.label for column in field.fields] or [choice.replace("_", " ") for choice in field.choices]
    summary = shorten(", ".join(listed), 200) or field.description or TYPE_NAMES[field.type]
    return capitalised(summary)
