"""All of a batch's records: a table that sorts and filters, and a chart for each choice."""

from collections import Counter
from typing import Any

import streamlit as st

from components.extract.state import ExtractPageState
from components.widgets.charts import show_bars
from components.widgets.clicks import is_browsing, when_pressed
from components.widgets.safe_text import literal
from toolglass.extraction.batch import Batch
from toolglass.extraction.tables import RecordColumn, records_table
from toolglass.fields.field import Field, Value
from toolglass.fields.values import written
from toolglass.text import counted

STANDINGS = ("To check", "Confirmed", "Not flagged", "Failed", "Not done yet")
LARGEST_EXACT_FLOAT = 2**53


def has_charts(batch: Batch) -> bool:
    return bool(_choice_fields(batch))


def show_records_table(state: ExtractPageState, batch: Batch) -> None:
    table = records_table(batch, batch.records.values())
    rows = _show_filters(batch, table.columns, table.rows)
    cells = {
        column.title: _for_the_grid(column, [row[place] for row in rows]) for place, column in enumerate(table.columns)
    }
    state.filtered = []
    if batch.counts["done"]:
        cells = {title: values for title, values in cells.items() if not rows or values.count(None) < len(values)}
    config = {column.title: _layout(column, cells[column.title]) for column in table.columns if column.title in cells}
    key = f"records-{batch.id}"

    def open_selected(_: str = "") -> None:
        for place, _column in st.session_state[key].selection.cells if key in st.session_state else ():
            state.open_among([row[0] for row in rows], rows[place][0])

    when_pressed("open-record", open_selected)
    st.dataframe(
        cells,
        key=key,
        hide_index=True,
        placeholder="",
        height="auto" if len(rows) < 11 else 430,
        column_config=config,
        on_select=lambda: None if is_browsing() else open_selected(),
        selection_mode="single-cell",
        alt="The records",
    )
    shown = (
        counted(len(rows), "record")
        if len(rows) == len(table.rows)
        else f"{len(rows):,} of {len(table.rows):,} records"
    )
    shown += ", without the columns that are empty" if len(cells) < len(table.columns) - 2 else ""
    st.caption(f"{shown}. Click a row (or press Enter) to see where its values came from. Headings sort.")


def show_charts(state: ExtractPageState, batch: Batch) -> None:
    done = [record for record in batch.records.values() if record.status == "done"]
    columns = st.columns(2, gap="large")
    for place, field in enumerate(_choice_fields(batch)):
        counts = Counter(written(field, record.values[field.name]) or "(No value)" for record in done)
        with columns[place % 2]:
            st.subheader(literal(field.label), anchor=False)
            if counts:
                show_bars(dict(counts.most_common()), f"Records by {field.label}")
    st.caption(f"These count the model's judgements and your corrections, in {counted(len(done), 'finished record')}.")


def _show_filters(batch: Batch, columns: list[RecordColumn], rows: list[list[Any]]) -> list[list[Any]]:
    """Show the search and the filters, and return the rows that match.

    A row needs one of the chosen values in every filtered column.
    """
    filters: dict[str, tuple[int, Value]] = {standing: (2, standing) for standing in STANDINGS}
    for place, column in enumerate(columns):
        if column.field in _choice_fields(batch) and column.field:
            values: tuple[Value, ...] = column.field.choices or (True, False)
            filters |= {f"{column.title}: {written(column.field, value)}": (place, value) for value in values}
    search, only = st.columns(2)
    words = search.text_input(
        "Search",
        key=f"search-{batch.id}",
        placeholder="Search",
        icon=":material/search:",
        label_visibility="collapsed",
        persist_state="session",
    )
    chosen = only.multiselect(
        "Show only",
        list(filters),
        key=f"only-{batch.id}",
        placeholder="Show only…",
        label_visibility="collapsed",
        select_all=False,
        persist_state="session",
    )
    for place in {filters[name][0] for name in chosen}:
        wanted = [filters[name][1] for name in chosen if filters[name][0] == place]
        rows = [row for row in rows if row[place] in wanted]
    if phrase := " ".join(words.casefold().split()):
        rows = [row for row in rows if any(phrase in str(cell).casefold() for cell in row if cell is not None)]
    return rows


def _layout(column: RecordColumn, cells: list[Any]) -> Any:
    """Configure a column's width and format.

    Otherwise the grid keeps the widths that it had while the batch was still empty.
    """
    longest = max((len(str(cell)) for cell in cells[:200] if cell is not None), default=0)
    width = min(max(longest, len(column.title)) * 7 + 24, 420 if column.title == "Flags" else 260)
    if column.field and column.field.type == "money" and not any(isinstance(cell, str) for cell in cells):
        return st.column_config.NumberColumn(width=width + 20, format="%,.2f")
    return st.column_config.Column(width=width)


def _for_the_grid(column: RecordColumn, cells: list[Any]) -> list[Any]:
    """Convert a column's cells to one type.

    Dates become text, which sorts correctly and can hold a doubtful date too.
    """
    if (field := column.field) is None:
        return cells
    if field.is_number and all(abs(cell or 0) < LARGEST_EXACT_FLOAT for cell in cells):
        return [cell if cell is None else float(cell) for cell in cells]
    return [cell if cell is None else written(field, cell if isinstance(cell, bool) else str(cell)) for cell in cells]


def _choice_fields(batch: Batch) -> list[Field]:
    return [field for field in batch.form.fields if field.type in ("choice", "yes_no")]
