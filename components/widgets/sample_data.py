"""The visitor's sample database and pretend outbox."""

import csv

import streamlit as st

from components.runtime.services import store
from components.widgets.artifacts import rows_html
from components.widgets.safe_text import note_html
from components.widgets.values import quote_html, show_label
from toolglass.samples import CUSTOMERS, ORDERS, POLICY, sample_text
from toolglass.tools.kits.orders import tables
from toolglass.tools.kits.outbox import outbox


def show_outbox() -> None:
    show_label("Your pretend outbox")
    st.html(rows_html(outbox(store())) or note_html("It is empty."))


def show_sample_database() -> None:
    show_label("Your sample database")
    database = dict(reversed(tables(store()).items()))
    for tab, rows in zip(st.tabs([name.capitalize() for name in database]), database.values(), strict=True):
        with tab:
            st.html(rows_html(rows))


def show_support_samples() -> None:
    with st.expander("The sample policy", type="compact"):
        st.html(quote_html(sample_text(POLICY)))
    for title, file in (("The sample orders", ORDERS), ("The sample customers", CUSTOMERS)):
        with st.expander(title, type="compact"):
            st.html(rows_html(list(csv.DictReader(sample_text(file).splitlines()))))
