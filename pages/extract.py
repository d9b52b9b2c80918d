"""From documents to a spreadsheet."""

import streamlit as st

from components.conversation.history import show_history
from components.conversation.model_notice import warm_model
from components.extract.form_editor import show_form_editor
from components.extract.results import show_results
from components.extract.start import show_start
from components.extract.state import extract_page_state
from components.runtime.drafts import keep_draft, kept_uploads
from components.runtime.services import engine, store
from components.widgets.key_request import show_key_request

state = extract_page_state()
keep_draft(state, "form")
state.uploads = kept_uploads(state.uploads)
show_history(state.extraction, "extraction", state)
with st.container(key="key-request"):
    show_key_request(state.extraction, engine().models.choice(store()), is_tested=True)
if state.batch:
    show_results(state, state.batch)
elif state.draft:
    show_form_editor(state, state.draft)
else:
    show_start(state)
warm_model(None)
