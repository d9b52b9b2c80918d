"""From a pile of documents to a spreadsheet."""

import streamlit as st

from components.extract.desk import open_desk
from components.extract.form_editor import show_form_editor
from components.extract.results import show_results
from components.extract.start import show_start
from components.history import show_history
from components.key_request import show_key_request
from components.model_notice import warm_model
from components.reloading import keep_draft
from components.services import engine, store

desk = open_desk()
keep_draft(desk, "form")
show_history(desk.extraction, "extraction")
with st.container(key="key-request"):
    show_key_request(desk.extraction, engine().models.choice(store()))
if desk.batch:
    show_results(desk, desk.batch)
elif desk.draft:
    show_form_editor(desk, desk.draft)
else:
    show_start(desk)
warm_model(None)
