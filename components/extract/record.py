"""One record: its document beside its fields, and the steps that filled them."""

import time

import streamlit as st

from components.conversation.timeline import timeline_html
from components.extract.corrections import save_open_record, save_typing, show_value
from components.extract.document import places_of, show_document
from components.extract.progress import show_continue_button
from components.extract.state import ExtractPageState
from components.inspector.panel import show_entry
from components.widgets.clicks import when_pressed
from components.widgets.frame import show_problem
from components.widgets.problems import attempt
from components.widgets.safe_text import literal
from components.widgets.values import show_raw
from toolglass.conversation.log import Log
from toolglass.conversation.timeline import timeline
from toolglass.extraction.batch import Batch
from toolglass.extraction.instructions import FROM_KNOWLEDGE_NOTE
from toolglass.extraction.records import Record, RecordStanding
from toolglass.fields.field import Field

BADGES = {RecordStanding.TO_CHECK: "orange", RecordStanding.CONFIRMED: "green", RecordStanding.FAILED: "red"}
READING_SECONDS = 1.5


def show_record(state: ExtractPageState, batch: Batch) -> None:
    record = batch.records[state.record_number]
    text = batch.stored.text(record.number)
    places = places_of(batch, record, text)
    _show_navigation(state, batch, record)
    document, fields = st.columns([9, 11], gap="medium")
    with document:
        if text:
            show_document(batch, record, text, places)
    # The outer key is the same for every record, so the focus moves to the fields only when this view opens.
    side = (fields if text else st).container(key="record-fields")
    with side, st.container(key=f"fields-{record.number}", gap="small"):
        if record.status == "done":
            since = 0 if state.flags_shown is None else time.monotonic()
            state.flags_shown = dict.fromkeys(batch.flags(record), since) | (state.flags_shown or {})
            _show_remarks(batch, record)
            for field in _flagged_first(batch, record):
                show_value(state, batch, record, field, text, is_marked=bool(places[field]))
            if batch.form.style == "json" and isinstance(answer := record.values["answer"], str):
                show_raw(answer)
        elif record.origin.has_no_text:
            st.info(literal(record.outcome.error or ""))
        elif record.outcome.error:
            show_problem(record.outcome.error)
            if record.status == "failed":
                show_continue_button(state, batch, "Try this one again", "failed", record.number)
        else:
            st.caption(
                "The fields will appear here." if record.status == "queued" else "This one hasn't been read yet."
            )
    if record.log:
        _show_how_it_worked(state, batch, record.log)


def _flagged_first(batch: Batch, record: Record) -> list[Field]:
    """Put the fields to check first. This goes by the original flags, so that a correction moves no box."""
    return sorted(batch.form.fields, key=lambda field: not record.outcome.findings[field.name].all_flags)


def _show_navigation(state: ExtractPageState, batch: Batch, record: Record) -> None:
    number, standing, count = record.number, batch.standing(record), len(batch.records)
    if count == 1 and standing not in (RecordStanding.TO_CHECK, RecordStanding.CONFIRMED):
        st.empty()
        return
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="walk"):
        walk = state.filtered if number in state.filtered else list(batch.records)
        before, after = [each for each in walk if each < number][-1:], [each for each in walk if each > number][:1]
        for label, side, target in [("Previous", "left", before), ("Next", "right", after)] if count > 1 else []:
            st.button(
                label,
                icon=f":material/chevron_{side}:",
                disabled=not target,
                on_click=_go_to,
                args=(state, batch, *target),
            )
        among = f"{len(walk):,} {state.filtered_as}" if len(walk) < count else f"{count:,}"
        place = f"{walk.index(number) + 1:,} of {among} · {literal(record.origin.source)}" if count > 1 else ""
        st.markdown(f"{place} :{BADGES.get(standing, 'gray')}-badge[{standing}]".strip())
        if record.status == "done" and (count > 1 or standing is RecordStanding.TO_CHECK):
            label = "Confirm and next" if count > 1 else "Confirm"
            st.button(
                label,
                type="primary",
                icon=":material/check:",
                key=f"once-confirm-{number}",
                on_click=_confirm,
                args=(state, batch, record),
            )


def _go_to(state: ExtractPageState, batch: Batch, number: int) -> None:
    if save_open_record(state, batch):
        state.open_record(number)


def _confirm(state: ExtractPageState, batch: Batch, record: Record) -> None:
    was_flagged = (
        any(finding.all_flags for finding in record.outcome.findings.values())
        or batch.flags(record)
        or record.review.corrections
    )
    if not save_typing(state, batch, record):
        return
    # Leaving a box for this button saves it, which can raise a flag that nobody has had time to read.
    now, shown = time.monotonic(), state.flags_shown or {}
    if any(now - shown.get(flag, now) < READING_SECONDS for flag in batch.flags(batch.records[record.number])):
        state.extraction.problem = "Your change is saved, and has raised a new flag. Read it, then confirm."
        return
    if not attempt(state.extraction, lambda: batch.confirm(record.number)):
        return
    to_check = batch.to_check
    following = [number for number in to_check if number > record.number] or to_check
    if not (following or was_flagged):
        following = [
            number for number, each in batch.records.items() if number > record.number and each.status == "done"
        ]
    if following:
        state.open_record(following[0])
    elif len(batch.records) > 1:
        so_far = "No flagged records so far. The rest are still being read."
        state.view, state.notice = "Table", so_far if batch.counts["queued"] else "No flagged records are left."


def _show_remarks(batch: Batch, record: Record) -> None:
    with st.container(gap="xsmall", key="remarks"):
        if record.outcome.from_knowledge:
            st.info(FROM_KNOWLEDGE_NOTE, icon=":material/psychology:")
        flagged = [field.label for field in batch.form.fields if batch.field_flags(record, field)]
        flags = list(batch.record_flags(record))
        if flagged:
            flags.append(f"To check below: {', '.join(flagged)}.")
        if flags:
            st.warning("  \n".join(map(literal, flags)), icon=":material/flag:")


def _show_how_it_worked(state: ExtractPageState, batch: Batch, log_id: str) -> None:
    section = st.expander("How it worked", icon=":material/visibility:", key="how-it-worked", on_change="rerun")
    log = Log.open(batch.stored.store, log_id) if section.open else None
    if log and log.turns and (entries := timeline(log, log.turns[-1], is_live=False)):
        shown = next((entry for entry in entries if entry.key == state.extraction.selected), entries[-1])
        with section:
            steps, details = st.columns([2, 3], gap="large")
            with steps:
                st.html(timeline_html(entries, shown.key))
                when_pressed("select", state.extraction.select)
            with details:
                show_entry(log, shown)
