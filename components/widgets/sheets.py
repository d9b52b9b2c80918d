"""Turning a spreadsheet into tools, and showing how it was read."""

import re
from functools import partial
from itertools import islice
from typing import Any

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from components.runtime.services import engine, toolbox
from components.widgets.problems import HasProblem, attempt
from components.widgets.safe_text import literal, show_table
from toolglass.sheets.dataset import Dataset, Layout
from toolglass.text import counted, shorten
from toolglass.tools.custom.sheet import SheetDesign
from toolglass.tools.tool import Tool

KINDS = {"text": "text", "number": "numbers", "date": "dates"}
GUESSES: dict[str, tuple[str, dict[Any, str]]] = {
    "date_order": ("A date such as 03/04 is read as", {"DMY": "3 April", "MDY": "March 4"}),
    "decimal_mark": ("A number such as 1,250 is read as", {".": "over a thousand", ",": "one and a quarter"}),
    "fills_down": ("An empty cell in the first column is read as", {True: "the one above", False: "empty"}),
}
ROWS = {"left_out": "Also leave out these rows", "kept": "Keep these rows after all"}
MAX_CHOSEN_ROWS = 1_000


def tools_from(file: UploadedFile) -> list[Tool]:
    """Save a tool for each sheet of an uploaded spreadsheet, and return those tools."""
    with st.spinner(f"Reading {literal(file.name)}…"):
        return engine().files.sheet_tools(toolbox(), file.name, file.getvalue())


def show_preview(page: HasProblem, custom_id: str, design: SheetDesign) -> None:
    dataset = design.dataset
    with st.container(gap="xsmall", key=f"preview-{custom_id}"):
        st.markdown(f"**{literal(design.name)}** · {counted(dataset.rows, 'row')}")
        kinds = [" ".join([KINDS[each.kind], *(f"in {unit}" for unit in each.units[:1])]) for each in dataset.columns]
        show_table([f"{each.name}\n{kind}" for each, kind in zip(dataset.columns, kinds, strict=True)], dataset.preview)
        for column in dataset.columns:
            if rows := column.unreadable:
                where = shorten(", ".join(map(str, rows[:20])), 50)
                st.caption(literal(f"{column.name} has no {column.kind} in row {where}, which counts as empty."))
            if not column.is_written_once:
                for caution in column.cautions:
                    st.warning(literal(caution))
            if len(column.units) > 1:
                st.warning(literal(f"{column.name} mixes {' and '.join(column.units)}. They aren't converted."))
        if dataset.left_out:
            with st.expander(f"Left out as totals or notes: {counted(len(dataset.left_out), 'row')}", type="compact"):
                show_table(["Row", "Begins"], [(str(row), text) for row, text in list(dataset.left_out.items())[:200]])
        _show_layout(page, custom_id, design.layout, dataset)


def _show_layout(page: HasProblem, custom_id: str, layout: Layout, dataset: Dataset) -> None:
    def change(name: str) -> None:
        given = st.session_state[f"{name}-{custom_id}"]
        changed = layout.model_copy(update={name: _row_numbers(given) if name in ROWS else given})
        with st.spinner("Reading the sheet again…"):
            attempt(page, lambda: engine().runner.submit(toolbox().custom_tools.lay_out(custom_id, changed)).result())

    guesses = {
        "date_order": dataset.guessed_date_order,
        "decimal_mark": dataset.guessed_decimal_mark,
        "fills_down": layout.fills_down if dataset.columns[0].is_written_once else None,
    }
    for name, (question, readings) in GUESSES.items():
        if guesses[name] is not None:
            key = f"{name}-{custom_id}"
            st.session_state[key] = guesses[name]
            st.radio(
                question,
                list(readings),
                format_func=readings.__getitem__,
                key=key,
                horizontal=True,
                on_change=partial(change, name),
            )
    with st.expander("Change which rows are read", type="compact", key=f"layout-{custom_id}"):
        key = f"header-{custom_id}"
        st.session_state[key] = dataset.header
        label = "The row with the column names, or 0 for none"
        st.number_input(label, 0, 1000, key=key, on_change=partial(change, "header"))
        for name, label in ROWS.items():
            key = f"{name}-{custom_id}"
            st.session_state[key] = ", ".join(map(str, getattr(layout, name)))
            st.text_input(label, key=key, placeholder="Such as 12, 40-42", on_change=partial(change, name))


def _row_numbers(typed: str) -> tuple[int, ...]:
    spans = re.findall(r"(\d{1,6})(?: ?[-–] ?(\d{1,6}))?", typed)
    numbers = (number for first, last in spans for number in range(int(first), int(last or first) + 1))
    return tuple(islice(numbers, MAX_CHOSEN_ROWS))
