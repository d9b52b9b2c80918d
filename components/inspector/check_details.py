"""The parsing of a form's reply in the inspector."""

import streamlit as st

from components.widgets.safe_text import show_text
from components.widgets.values import show_label, show_raw
from toolglass.conversation.log import Log
from toolglass.conversation.timeline import CheckEntry
from toolglass.exact_json import exact_json, parse_object
from toolglass.extraction.form import Form
from toolglass.extraction.instructions import PARSERS, format_instructions
from toolglass.extraction.replies import raw_reply


def show_check(log: Log, entry: CheckEntry) -> None:
    form = Form.model_validate(log.blob(log.turns[-1].question.definition))
    show_label("The format instructions that were sent")
    if instructions := format_instructions(form):
        show_text(instructions, "tg-quote")
    else:
        st.caption("None: any text will do.")
    show_label("The raw reply")
    show_text(raw_reply(entry.replied_in), "tg-quote")
    if entry.step.values:
        values = parse_object(entry.step.values)
        show_label("The parsed result")
        if form.style == "json":
            show_raw(values["answer"])
        else:
            show_raw(exact_json(values if form.style == "fields" else values["answer"], indent=2))
    if form.style == "fields":
        st.caption("The app checks each reply against the form, and looks for its values in the text itself.")
    else:
        st.caption(f"Parsed with LangChain's {PARSERS[form.style]}.")
