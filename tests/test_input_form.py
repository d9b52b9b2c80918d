import pytest
from streamlit.testing.v1 import AppTest

from components.widgets.input_wording import CALCULATION_WORDS
from toolglass.sheets.query import CALCULATIONS


def page(items, value):
    import streamlit as st

    from components.widgets.input_form import show_input_form

    schema = {"properties": {"names": {"type": "array", "items": items}}}
    st.session_state.entered = show_input_form(schema, "form", {"names": value})


@pytest.mark.parametrize("items", [{"type": "string"}, {"properties": {"first": {"type": "string"}}}])
@pytest.mark.parametrize("value", [[1], "Ada", 7, [None, "Ada"], {"first": "Ada"}])
def test_a_list_that_does_not_fit_its_schema_is_shown_and_kept_as_it_is(items, value):
    app = AppTest.from_function(page, args=(items, value), default_timeout=30).run()
    assert (list(app.exception), app.session_state.entered) == ([], {"names": value})


def test_every_calculation_of_a_sheet_has_plain_words():
    assert CALCULATIONS.keys() <= CALCULATION_WORDS.keys()
