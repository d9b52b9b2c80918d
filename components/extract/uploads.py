"""Uploading files, and choosing a spreadsheet's sheets and columns."""

import streamlit as st

from components.extract.state import ExtractPageState
from components.runtime.services import engine, store
from components.widgets.reading import show_progress_bar
from components.widgets.safe_text import literal, show_table
from toolglass.documents.document import MAX_FILE_MEGABYTES
from toolglass.documents.sheet import Sheet
from toolglass.extraction.uploads import SheetChoice, Upload, Uploads, header_of
from toolglass.text import shorten

PREVIEWED_ROWS = 3
OFFERED_HEADERS = 30


def show_uploader(state: ExtractPageState) -> None:
    key = f"uploader-{state.uploader_number}"
    in_box = st.file_uploader(
        "Files",
        key=key,
        accept_multiple_files=True,
        max_upload_size=MAX_FILE_MEGABYTES,
        label_visibility="collapsed",
        on_change=_take_files,
        args=(state, key),
    )
    if not in_box:
        state.in_uploader.clear()
    if not (files := state.uploads.files):
        st.caption(
            "PDF, Word, email, web pages, text, scans and photos, or a CSV or Excel sheet with one record in each row."
        )
    elif len(files) > len(in_box) or len(files) > 6:
        with st.container(horizontal=True, vertical_alignment="center"):
            more = f" and {len(files) - 2:,} more" if len(files) > 2 else ""
            st.caption(literal(", ".join(shorten(each.name, 28) for each in files[:2]) + more))
            st.button("Remove all", type="tertiary", icon=":material/close:", on_click=state.clear_uploads)


@st.fragment(run_every=0.3)
def show_reading(state: ExtractPageState) -> None:
    files = state.uploads.files
    if not (unread := [each for each in files if not each.reading.done()]):
        st.rerun()
    show_progress_bar(unread[0].name, unread[0].progress, len(files) - len(unread), len(files), state.stop_reading)


def show_sheet_choices(uploads: Uploads) -> None:
    workbooks = [(each, each.document.sheets) for each in uploads.files if each.document and each.document.sheets]
    for upload, sheets in workbooks:
        key = str(id(upload))
        with st.expander(
            literal(upload.name), icon=":material/table:", expanded=len(workbooks) == 1, key=f"workbook-{key}"
        ):
            chosen = {}
            # After a reload, the controls start from what was chosen before.
            earlier, was_one_record = st.session_state.setdefault(
                f"before-{key}", (upload.sheets, upload.is_one_record)
            )
            if not st.session_state.get(f"whole-{key}", was_one_record):
                names = [sheet.name for sheet in sheets]
                if len(sheets) > 1:
                    names = st.multiselect(
                        "Sheets", names, list(earlier or names), key=f"sheets-{key}", persist_state="session", wrap=True
                    )
                for sheet in sheets:
                    if sheet.name in names:
                        usual = (earlier or {}).get(sheet.name) or SheetChoice(header_of(sheet))
                        chosen[sheet.name] = _show_sheet(sheet, usual, f"{key}-{sheet.name}", is_named=len(sheets) > 1)
            upload.sheets = chosen
            upload.is_one_record = st.checkbox(
                "Read the whole file as one document", was_one_record, key=f"whole-{key}", persist_state="session"
            )
            if upload.entries() and upload.totals:
                kept_before = st.session_state.setdefault(f"totals-before-{key}", upload.keeps_totals)
                upload.keeps_totals = st.checkbox(
                    "Read the total rows too", kept_before, key=f"totals-{key}", persist_state="session"
                )


def _show_sheet(sheet: Sheet, usual: SheetChoice, key: str, is_named: bool) -> SheetChoice:
    headers = [*list(sheet.rows)[:OFFERED_HEADERS], 0]
    if is_named:
        st.markdown(f"**{literal(sheet.name)}**")
    with st.container(horizontal=True):
        header = st.selectbox(
            "Column names are in",
            headers,
            index=headers.index(usual.header),
            format_func=lambda number: f"Row {number}" if number else "No row",
            key=f"header-{key}",
            persist_state="session",
            width=150,
        )
        table = sheet.table(header)
        columns = st.multiselect(
            "Columns for the model to read",
            table.columns,
            table.columns if usual.columns is None or header != usual.header else list(usual.columns),
            key=f"columns-{key}-{header}",
            persist_state="session",
            wrap=True,
        )
    if columns:
        first = list(table.rows.values())[:PREVIEWED_ROWS]
        show_table(columns, [[shorten(cells[name], 70) for name in columns] for cells in first])
    return SheetChoice(header, tuple(columns))


def _take_files(state: ExtractPageState, key: str) -> None:
    state.trial = None
    files = {file.file_id: file for file in st.session_state[key]}
    for file_id in state.in_uploader.keys() - files:
        removed: Upload = state.in_uploader.pop(file_id)
        removed.reading.cancel()
        state.uploads.files[:] = [each for each in state.uploads.files if each is not removed]
    for file_id, file in files.items():
        if file_id not in state.in_uploader:
            state.in_uploader[file_id] = engine().files.add_upload(
                state.uploads, file.name, file.getvalue(), store().visitor
            )
