"""Showing how a spreadsheet was read, and correcting that."""

import re
from collections.abc import Callable, Coroutine
from functools import partial
from itertools import compress, islice
from typing import Any, cast

import streamlit as st

from components.runtime.services import engine, toolbox
from components.widgets.problems import HasProblem, attempt
from components.widgets.safe_text import literal, show_table
from toolglass.refusal import Refusal
from toolglass.sheets.dataset import MAX_DATASET_ROWS, ORDER_WORDS, ROLE_NOUNS, Dataset, Layout
from toolglass.sheets.plain_workbook import PLAIN_LAYOUT
from toolglass.sheets.result_notes import mismatch_in_words
from toolglass.text import counted, shorten
from toolglass.tools.artifacts import table_of
from toolglass.tools.custom.sheet import SheetDesign
from toolglass.tools.custom.sheet_tool import SheetTool
from toolglass.tools.tool import Tool

KINDS = {"text": "text", "number": "numbers", "date": "dates"}
READING_AGAIN = "Reading the sheet again…"
MAX_LISTED_ROWS = 200
ROWS = {"left_out": "Also leave out these rows", "kept": "Keep these rows after all"}
MAX_CHOSEN_ROWS = 1_000


def choose_hidden_columns(tool: Tool, hidden: tuple[str, ...], key: str) -> tuple[str, ...]:
    """Ask which columns to hide from an agent, if the tool is a sheet's."""
    if not isinstance(tool, SheetTool):
        return ()
    names = [column.name for column in tool.saved.dataset.columns]
    still_there = [name for name in hidden if name in names]
    if lost := st.session_state.setdefault(f"lost-{key}", [name for name in hidden if name not in names]):
        st.warning(literal(f"{', '.join(lost)} was hidden, and is no longer a column. Check what to hide now."))
    chosen = st.multiselect(
        f"Columns to hide in {literal(tool.title)}",
        names,
        still_there,
        key=f"hidden-{key}",
        placeholder="None",
        select_all=False,
    )
    return tuple(chosen)


def show_preview(page: HasProblem, custom_id: str, design: SheetDesign, tool: Tool | None = None) -> None:
    """Show how a sheet was read. With an agent's `tool`, also show its links and what is hidden from that agent."""
    if design.is_outdated:
        _read_again(page, lambda: toolbox().custom_tools.lay_out(custom_id, None))
        design = cast(SheetDesign, toolbox().custom_tools.designs().get(custom_id, design))
    dataset = design.dataset
    with st.container(gap="xsmall", key=f"preview-{custom_id}"):
        st.markdown(f"**{literal(design.name)}** · {counted(dataset.rows, 'row')}")
        kinds = [" ".join([KINDS[each.kind], *(f"in {unit}" for unit in each.units[-1:])]) for each in dataset.columns]
        names = [f"{each.name}\n{kind}" for each, kind in zip(dataset.columns, kinds, strict=True)]
        is_shown = [not (isinstance(tool, SheetTool) and each.name in tool.hidden) for each in dataset.columns]
        show_table(list(compress(names, is_shown)), [list(compress(row, is_shown)) for row in dataset.preview])
        if isinstance(tool, SheetTool):
            for sentence in tool.link_sentences:
                st.caption(f":material/link: {literal(sentence)}")
            if tool.hidden:
                st.caption(f":material/visibility_off: Hidden from this agent: {literal(', '.join(tool.hidden))}.")
        for column in dataset.columns:
            if rows := column.unreadable:
                where = shorten(", ".join(map(str, rows[:20])), 50)
                st.caption(literal(f"{column.name} has no {column.kind} in row {where}, which counts as empty."))
            if column.mismatches:
                st.warning(literal(mismatch_in_words(column)))
            if len(column.units) > 1:
                units = " and ".join(each or "plain numbers" for each in column.units)
                st.warning(literal(f"{column.name} mixes {units}. They aren't converted."))
        for sentence in dataset.not_read:
            st.warning(literal(sentence))
        for index, doubt in enumerate(dataset.doubts):
            with st.container(horizontal=True, vertical_alignment="center"):
                st.caption(literal(doubt.taken), width="content")
                take = partial(toolbox().custom_tools.take_reading, custom_id, doubt.change)
                key = f"doubt-{custom_id}-{hash(design.layout)}-{index}"
                st.button(literal(doubt.action), key, on_click=_read_again, args=(page, take))
        if dataset.left_out:
            with st.expander(f"Left out: {counted(len(dataset.left_out), 'row')}", type="compact"):
                listed = islice(dataset.left_out.items(), MAX_LISTED_ROWS)
                show_table(
                    ["Row", "Read as", "Begins"],
                    [(str(row), ROLE_NOUNS[dataset.roles.get(row, "note")], text) for row, text in listed],
                )
        _show_layout(page, custom_id, design.layout, dataset)


def take_other_reading(artifact: Any, index: str) -> None:
    """Read a sheet the other way that one of a result's doubts offers."""
    table = table_of(artifact)
    if table is None or not index.isdecimal() or int(index) >= len(table.doubts):
        raise Refusal("That result has no other reading.")
    doubt = table.doubts[int(index)]
    with st.spinner(READING_AGAIN):
        engine().runner.submit(toolbox().custom_tools.take_reading(doubt.tool or table.tool, doubt.change)).result()


def _read_again(page: HasProblem, read: Callable[[], Coroutine[Any, Any, None]]) -> None:
    with st.spinner(READING_AGAIN):
        attempt(page, lambda: engine().runner.submit(read()).result())


def _show_layout(page: HasProblem, custom_id: str, layout: Layout, dataset: Dataset) -> None:
    def lay_out(changed: Layout) -> None:
        _read_again(page, lambda: toolbox().custom_tools.lay_out(custom_id, changed))

    def change(name: str) -> None:
        given = st.session_state[f"{name}-{custom_id}"]
        lay_out(layout.model_copy(update={name: _row_numbers(given) if name in ROWS else given}))

    with st.expander("Change which rows are read", type="compact", key=f"layout-{custom_id}"):
        key = f"header-{custom_id}"
        st.session_state[key] = dataset.header
        label = "The row with the column names, or 0 for none"
        st.number_input(label, 0, max(dataset.header, MAX_DATASET_ROWS), key=key, on_change=partial(change, "header"))
        for name, label in ROWS.items():
            key = f"{name}-{custom_id}"
            st.session_state[key] = ", ".join(map(str, getattr(layout, name)))
            st.text_input(label, key=key, placeholder="Such as 12, 40-42", on_change=partial(change, name))
    if layout not in (Layout(), PLAIN_LAYOUT):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption(literal(_corrections(layout)), width="content")
            st.button("Undo my changes", f"undo-{custom_id}", on_click=lay_out, args=(Layout(),))


def _corrections(layout: Layout) -> str:
    choices = [
        f"column names in row {layout.header}" if layout.header is not None else "",
        f"dates with the {ORDER_WORDS[layout.date_order]} first" if layout.date_order else "",
        {".": "a decimal point", ",": "a decimal comma", None: ""}[layout.decimal_mark],
        f"{counted(len(layout.left_out), 'row')} left out" if layout.left_out else "",
        f"{counted(len(layout.kept), 'row')} kept" if layout.kept else "",
        "no hidden rows" if layout.counts_hidden is False else "",
        "no cells filled from above" if not layout.fills_down else "",
        *(f"{name} filled from above" for name in layout.filled),
        *(f"{name} not filled from above" for name in layout.unfilled),
    ]
    return f"You chose: {', '.join(filter(None, choices))}."


def _row_numbers(typed: str) -> tuple[int, ...]:
    spans = re.findall(r"(\d{1,6})(?: ?[-–] ?(\d{1,6}))?", typed)
    numbers = (number for first, last in spans for number in range(int(first), int(last or first) + 1))
    return tuple(islice(numbers, MAX_CHOSEN_ROWS))
