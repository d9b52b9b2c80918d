"""Choosing a model, and deleting data."""

import streamlit as st

from components.settings.model_picker import show_model_picker
from components.settings.your_data import show_your_data

with st.container(horizontal_alignment="center"), st.container(width=640):
    st.title("Settings", anchor=False)
    st.caption("What you choose here applies to this browser only.")
    show_model_picker()
    show_your_data()
