"""A record's values in boxes that can be changed. A change is saved as soon as its box is left."""

import secrets
from contextlib import suppress
from datetime import date
from decimal import Decimal
from functools import partial
from typing import Any

import streamlit as st

from components.extract.document import anchor
from components.extract.state import ExtractPageState
from components.widgets.frame import show_problem
from components.widgets.problems import attempt, attempting
from components.widgets.safe_text import escaped, literal
from toolglass.extraction.batch import Batch
from toolglass.extraction.evidence import STANDINGS
from toolglass.extraction.records import Record
from toolglass.fields.dates import in_words
from toolglass.fields.field import Cell, Field, Value
from toolglass.fields.values import is_empty, read_typed, rows_of, typed, written
from toolglass.refusal import Refusal
from toolglass.text import counted, short_hash, shorten

ONE_LINE = 55
MAX_FLAGS_SHOWN = 8


def show_value(
    state: ExtractPageState, batch: Batch, record: Record, field: Field, text: str, *, is_marked: bool
) -> None:
    finding, flags = record.outcome.findings[field.name], batch.field_flags(record, field)
    is_corrected = field.name in record.review.corrections
    standing = "Corrected by you" if is_corrected else STANDINGS[finding.standing]
    badge = f'<a href="#{anchor(field)}">{standing}</a>' if is_marked else standing
    with st.container(gap="xxsmall", key=f"value-{anchor(field)}"):
        kind = "corrected" if is_corrected else finding.standing
        st.html(f'<div class="tg-value"><b>{escaped(field.label)}</b><span class="tg-{kind}">{badge}</span></div>')
        drawn = _keep_grid(state, batch, record, field) if field.fields else record.values[field.name]
        _show_box(field, drawn, _key(batch, record, field, drawn), partial(save_typing, state, batch, record))
        if understood := _how_understood(field, record, text):
            st.caption(literal(understood))
        if problem := state.typing_problems.get(field.name):
            show_problem(f"Not saved. {problem}")
        if flags:
            more = [f"And {len(flags) - MAX_FLAGS_SHOWN:,} more."] if len(flags) > MAX_FLAGS_SHOWN else []
            st.html("".join(f'<div class="tg-flag">{escaped(flag)}</div>' for flag in flags[:MAX_FLAGS_SHOWN] + more))
        if is_corrected or finding.options:
            with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
                (_show_original if is_corrected else _show_options)(state, batch, record, field)


def save_typing(state: ExtractPageState, batch: Batch, record: Record) -> bool:
    """Save every box that was changed, and say whether all of them could be."""
    corrections, state.typing_problems = {}, {}
    for field in batch.form.fields:
        value = record.values[field.name]
        drawn = state.grids.get(field.name, value)
        entered = st.session_state.get(_key(batch, record, field, drawn), _in_box(field, drawn))
        try:
            if entered != _in_box(field, drawn) and (changed := _read(field, drawn, entered)) != value:
                corrections[field.name] = changed
        except Refusal as refusal:
            state.typing_problems[field.name] = str(refusal)
    is_saved = not corrections or attempt(state.extraction, lambda: batch.correct({record.number: corrections}))
    return is_saved and not state.typing_problems


def save_open_record(state: ExtractPageState, batch: Batch) -> bool:
    """Save the boxes of the record on the page, if there is one, and say whether it may be left."""
    record = batch.records[state.record_number]
    is_open = record.status == "done" and (state.view == "Record" or len(batch.records) == 1)
    if not is_open or save_typing(state, batch, record):
        return True
    if refused := [batch.form.field(name).label for name in state.typing_problems]:
        state.extraction.problem = f"Your change to {' and '.join(refused)} isn't saved. Correct it or empty it first."
    return False


def _how_understood(field: Field, record: Record, text: str) -> str | None:
    """Say how a date or number was understood, unless its box and the text already show the same."""
    finding, value = record.outcome.findings[field.name], typed(field, record.values[field.name])
    if not isinstance(value, date | Decimal):
        return None
    words = in_words(value) if isinstance(value, date) else written(field, record.values[field.name])
    if field.name in record.review.corrections or not finding.places:
        return f"Read as {words}" if isinstance(value, date) else None
    spelling = text[slice(*finding.places[0])]
    return (
        None
        if (isinstance(value, Decimal) and spelling.isdigit()) or spelling == words.removeprefix("-")
        else f"“{spelling}” read as {words}"
    )


def _keep_grid(state: ExtractPageState, batch: Batch, record: Record, field: Field) -> Value:
    """Return the rows to draw a table field's grid with.

    A grid that is given new rows loses the cell that is being typed in, so it keeps its first rows and its edits.
    """
    value = record.values[field.name]
    drawn = state.grids.setdefault(field.name, value)
    with suppress(Refusal):
        if _read(field, drawn, st.session_state.get(_key(batch, record, field, drawn))) != value:
            st.session_state[f"grid-{field.name}"] = secrets.token_hex(4)
            state.grids[field.name] = value
    return state.grids[field.name]


def _key(batch: Batch, record: Record, field: Field, value: Value) -> str:
    """Return a box's widget key.

    It changes with the value, so that a box never writes back what another tab has since changed.
    """
    about = (batch.id, record.number, field.name, value, st.session_state.get(f"grid-{field.name}"))
    return f"box-{short_hash(about, 16)}"


def _in_box(field: Field, value: Value) -> Any:
    if field.type == "list":
        return "\n".join(map(str, value)) if isinstance(value, list) else ""
    return written(field, value) or (None if field.type in ("choice", "yes_no") else "")


def _show_box(field: Field, value: Value, key: str, save: Any) -> None:
    shown, label = _in_box(field, value), literal(field.label)
    common: dict[str, Any] = {"key": key, "on_change": save}
    if field.type == "table":
        import pandas

        cells = [[written(column, row[column.name]) for column in field.fields] for row in rows_of(value)]
        frame = pandas.DataFrame(cells, columns=[column.label for column in field.fields], dtype="string")
        st.data_editor(frame, num_rows="dynamic", hide_index=True, placeholder="", alt=field.label, **common)
        return
    common["label_visibility"] = "collapsed"
    if field.type in ("choice", "yes_no"):
        options = [written(field, each) for each in field.choices] or ["Yes", "No"]
        st.session_state.setdefault(key, shown)
        st.selectbox(label, options, index=None, placeholder="", **common)
    elif field.type == "list" or len(shown) > ONE_LINE or "\n" in shown:
        st.text_area(label, shown, height="content", **common)
    else:
        st.text_input(label, shown, **common)


def _read(field: Field, value: Value, entered: Any) -> Value:
    if field.type == "table":
        return _edited_rows(field, rows_of(value), entered) if entered else value
    if field.type == "list":
        return [item for line in (entered or "").splitlines() if isinstance(item := read_typed(field, line), str)]
    return read_typed(field, entered or "")


def _edited_rows(field: Field, rows: list[dict[str, Cell]], edits: Any) -> list[dict[str, Cell]]:
    def changed(row: dict[str, Cell], cells: dict[str, Any]) -> dict[str, Cell]:
        return row | {
            each.name: read_typed(each, cells[each.label] or "") for each in field.fields if each.label in cells
        }

    edited = [changed(row, edits["edited_rows"].get(place, {})) for place, row in enumerate(rows)]
    kept = [row for place, row in enumerate(edited) if place not in edits["deleted_rows"]]
    kept += [changed(dict.fromkeys(each.name for each in field.fields), cells) for cells in edits["added_rows"]]
    return [row for row in kept if any(cell is not None for cell in row.values())]


def _show_original(state: ExtractPageState, batch: Batch, record: Record, field: Field) -> None:
    original = record.outcome.findings[field.name].value
    st.caption("It was empty." if is_empty(original) else f"It was: {literal(shorten(written(field, original), 300))}")
    st.button(
        "Undo",
        type="tertiary",
        icon=":material/undo:",
        key=f"undo-{anchor(field)}",
        on_click=attempting(state.extraction, lambda: batch.undo(record.number, field.name)),
    )
    finding, value = record.outcome.findings[field.name], record.values[field.name]
    is_chosen_order = field.type == "date" and finding.has_doubtful_order and value in finding.options
    others = sum(map(len, batch.doubtful_dates().values())) if is_chosen_order else 0
    if others:
        reading = finding.options.index(str(value))
        st.button(
            f"Read {counted(others, 'more doubtful date')} {('day', 'month')[reading]} first too",
            key=f"settle-{anchor(field)}",
            on_click=attempting(state.extraction, lambda: batch.settle_dates(reading)),
        )


def _show_options(state: ExtractPageState, batch: Batch, record: Record, field: Field) -> None:
    for place, option in enumerate(record.outcome.findings[field.name].options):
        try:
            value = option if field.is_number else read_typed(field, option)
        except Refusal:
            continue
        words = in_words(typed(field, value)) if field.type == "date" else shorten(written(field, value), 30)
        correct = partial(batch.correct, {record.number: {field.name: value}})
        st.button(
            f"Use {literal(words)}",
            key=f"option-{place}-{anchor(field)}",
            on_click=attempting(state.extraction, correct),
        )
