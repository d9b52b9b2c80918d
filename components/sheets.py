"""Taking in a spreadsheet as a tool, and showing how it was read."""

from functools import partial

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from components.actions import HasProblem, attempt
from components.services import engine, toolbox
from components.untrusted import literal, show_table
from toolglass.documents.dataset import Dataset, Layout
from toolglass.refusal import Refusal
from toolglass.text import counted, shorten
from toolglass.tools.made.sheet import SheetDesign
from toolglass.tools.tool import Tool

KINDS = {"text": "text", "number": "numbers", "date": "dates"}
GUESSES = {
    "date_order": ("Nothing shows which day 03/04 is", {"DMY": "3 April", "MDY": "March 4"}),
    "decimal_mark": ("Nothing shows which is one thousand", {".": "1,000", ",": "1.000"}),
}


def tools_from(file: UploadedFile) -> list[Tool]:
    box = toolbox()
    try:
        with st.spinner(f"Reading {literal(file.name)}…"):
            return box.find(engine().runner.submit(box.workshop.add_workbook(file.name, file.getvalue())).result())
    except Refusal as refusal:
        raise Refusal(f"“{shorten(file.name, 60)}” can't be used. {refusal}") from None


def show_preview(page: HasProblem, made_id: str, design: SheetDesign) -> None:
    dataset = design.dataset
    with st.container(gap="xsmall", key=f"preview-{made_id}"):
        st.markdown(f"**{literal(design.name)}** · {counted(dataset.rows, 'row')}")
        kinds = [" ".join([KINDS[each.kind], *(f"in {unit}" for unit in each.units[:1])]) for each in dataset.columns]
        show_table([f"{each.name}\n{kind}" for each, kind in zip(dataset.columns, kinds, strict=True)], dataset.preview)
        for column in dataset.columns:
            if rows := column.unreadable:
                where = shorten(", ".join(map(str, rows[:20])), 50)
                st.caption(literal(f"{column.name} has no {column.kind} in row {where}, which counts as empty."))
            if len(column.units) > 1:
                st.warning(literal(f"{column.name} mixes {' and '.join(column.units)}. They aren't converted."))
        if dataset.left_out:
            with st.expander(f"Left out as totals or notes: {counted(len(dataset.left_out), 'row')}", type="compact"):
                show_table(["Row", "Begins"], [(str(row), text) for row, text in list(dataset.left_out.items())[:200]])
        _show_layout(page, made_id, design.layout, dataset)


def _show_layout(page: HasProblem, made_id: str, layout: Layout, dataset: Dataset) -> None:
    def change(name: str) -> None:
        changed = layout.model_copy(update={name: st.session_state[f"{name}-{made_id}"]})
        with st.spinner("Reading the sheet again…"):
            attempt(page, lambda: engine().runner.submit(toolbox().workshop.lay_out(made_id, changed)).result())

    for name, (question, readings) in GUESSES.items():
        if guess := getattr(dataset, f"guessed_{name}"):
            st.session_state[key := f"{name}-{made_id}"] = guess
            st.radio(
                f"{question}. It is read as",
                list(readings),
                format_func=readings.__getitem__,
                key=key,
                horizontal=True,
                on_change=partial(change, name),
            )
    where = f"The column names are in row {dataset.header}" if dataset.header else "No row seems to name the columns"
    with st.expander(where, type="compact", key=f"layout-{made_id}"):
        st.session_state[key := f"header-{made_id}"] = dataset.header
        st.number_input("Row, or 0 for none", 0, 1000, key=key, on_change=partial(change, "header"), width=200)
