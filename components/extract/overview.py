"""All of a batch's records: a table that sorts and filters, and a chart for each choice."""

from collections import Counter
from decimal import Decimal
from typing import Any

import streamlit as st

from components.extract.state import ExtractPageState
from components.widgets.charts import show_bars
from components.widgets.clicks import is_browsing, when_pressed
from components.widgets.safe_text import literal
from toolglass.extraction.batch import Batch
from toolglass.extraction.records import RecordStanding
from toolglass.extraction.tables import RecordColumn, Role, records_table
from toolglass.fields.field import Field, Value
from toolglass.fields.values import written
from toolglass.text import counted

LARGEST_EXACT_FLOAT = 2**53
# In pixels. The table has this much room on a 1280 px screen, and text columns shrink to fit it.
TABLE_WIDTH, NARROWEST_TEXT, WIDEST_TEXT, WIDEST_FLAGS = 900, 80, 260, 300
FIELDS_THAT_FIT = 5
FIRST_ROLES = (Role.NUMBER, Role.FILE, Role.STANDING, Role.FLAGS)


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
    config = _layout([column for column in table.columns if column.title in cells], cells)
    key = f"records-{batch.id}"

    def open_selected(_: str = "") -> None:
        for place, _column in st.session_state[key].selection.cells if key in st.session_state else ():
            state.open_among([row[0] for row in rows], rows[place][0], "matching")

    when_pressed("open-record", open_selected)
    st.dataframe(
        cells,
        key=key,
        hide_index=True,
        placeholder="",
        height="auto" if len(rows) < 11 else 430,
        column_config=config,
        column_order=_in_order(table.columns, cells),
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
    st.caption(f"{shown}. Click a row (or press Enter) to see where its values came from, or a heading to sort.")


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
    filters: dict[str, tuple[int, Value]] = {}
    for place, column in enumerate(columns):
        if column.role is Role.STANDING:
            filters |= {standing.value: (place, standing) for standing in RecordStanding}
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
        rows = [row for row in rows if phrase in "\n".join(map(_searchable, columns, row)).casefold()]
    return rows


def _in_order(columns: list[RecordColumn], cells: dict[str, list[Any]]) -> list[str]:
    """Put the flags and the total early if there are many fields, so that they stay in sight."""
    shown = [column for column in columns if column.title in cells]
    if _has_many_fields(shown):
        total = [column for column in shown if _is_money(column)][-1:]
        shown.sort(key=lambda column: column.role not in FIRST_ROLES and column not in total)
    return [column.title for column in shown]


def _searchable(column: RecordColumn, cell: Any) -> str:
    """Return a cell as it is stored and as it is shown, so that both 1452.6 and 1,452.60 are found."""
    if cell is None:
        return ""
    stored = f"{cell:f}" if isinstance(cell, Decimal) else str(cell)
    shown = written(column.field, cell if isinstance(cell, bool) else stored) if column.field else ""
    return " ".join(f"{stored} | {shown}".split())


def _layout(columns: list[RecordColumn], cells: dict[str, list[Any]]) -> dict[str, Any]:
    """Configure the columns' widths and formats.

    Otherwise the grid keeps the widths that it had while the batch was still empty.
    """
    widths = {}
    for column in columns:
        longest = max((len(str(cell)) for cell in cells[column.title][:200] if cell is not None), default=0)
        widest = WIDEST_FLAGS if column.role is Role.FLAGS else WIDEST_TEXT
        widths[column] = min(max(longest, len(column.title)) * 7 + (40 if _is_money(column) else 20), widest)
    ours = [column for column in columns if column.role not in (Role.CORRECTIONS, Role.SHEET_COLUMN)]
    texts = [] if _has_many_fields(columns) else [column for column in ours if _is_text(column)]
    while texts and sum(widths[column] for column in ours) > TABLE_WIDTH:
        widest_column = max(texts, key=widths.__getitem__)
        if widths[widest_column] <= NARROWEST_TEXT:
            break
        widths[widest_column] -= 5
    return {
        column.title: st.column_config.NumberColumn(width=width, format=_money_format(cells[column.title]))
        if _is_money(column) and not any(isinstance(cell, str) for cell in cells[column.title])
        else st.column_config.Column(width=width)
        for column, width in widths.items()
    }


def _money_format(amounts: list[float | None]) -> str:
    has_mills = any(amount != round(amount, 2) for amount in amounts if amount)
    return "%,.3f" if has_mills else "%,.2f"


def _has_many_fields(columns: list[RecordColumn]) -> bool:
    return sum(column.role is Role.FIELD for column in columns) > FIELDS_THAT_FIT


def _is_money(column: RecordColumn) -> bool:
    return column.field is not None and column.field.type == "money"


def _is_text(column: RecordColumn) -> bool:
    return column.role in (Role.FILE, Role.FLAGS) or (
        column.field is not None and column.field.type in ("text", "list")
    )


def _for_the_grid(column: RecordColumn, cells: list[Any]) -> list[Any]:
    """Convert a column's cells to one type.

    Dates become text, which sorts correctly and can hold a doubtful date too.
    """
    if column.role is Role.SHEET_COLUMN and all(isinstance(cell, Decimal | None) for cell in cells):
        field: Field | None = Field(name="cell", type="number")
    else:
        field = column.field
    if field is None:
        return [cell if isinstance(cell, int | None) else str(cell) for cell in cells]
    if field.is_number and all(abs(cell or 0) < LARGEST_EXACT_FLOAT for cell in cells):
        return [cell if cell is None else float(cell) for cell in cells]
    return [cell if cell is None else written(field, cell if isinstance(cell, bool) else str(cell)) for cell in cells]


def _choice_fields(batch: Batch) -> list[Field]:
    return [field for field in batch.form.fields if field.type in ("choice", "yes_no")]
