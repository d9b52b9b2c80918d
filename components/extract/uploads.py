"""Taking in files, and choosing a spreadsheet's sheets and columns."""

import streamlit as st

from components.extract.desk import Desk
from components.services import engine
from components.untrusted import literal, show_table
from toolglass.documents.document import MAX_FILE_MEGABYTES
from toolglass.documents.sheet import Sheet
from toolglass.extraction.pile import Pile, SheetChoice, Upload
from toolglass.text import shorten

PREVIEWED_ROWS = 3
OFFERED_HEADERS = 30


def show_uploader(desk: Desk) -> None:
    key = f"uploader-{desk.uploader_number}"
    in_box = st.file_uploader(
        "Files",
        key=key,
        accept_multiple_files=True,
        max_upload_size=MAX_FILE_MEGABYTES,
        label_visibility="collapsed",
        on_change=_take_files,
        args=(desk, key),
    )
    if not in_box:
        desk.in_uploader.clear()
    if not (uploads := desk.pile.uploads):
        st.caption(
            "PDF, Word, email, web pages, text, scans and photos, or a CSV or Excel sheet with one record in each row."
        )
    elif len(uploads) > len(in_box) or len(uploads) > 6:
        with st.container(horizontal=True, vertical_alignment="center"):
            more = f" and {len(uploads) - 2:,} more" if len(uploads) > 2 else ""
            st.caption(literal(", ".join(shorten(each.name, 28) for each in uploads[:2]) + more))
            st.button("Remove all", type="tertiary", icon=":material/close:", on_click=desk.clear_pile)


@st.fragment(run_every=0.3)
def show_reading(pile: Pile) -> None:
    if not pile.unread:
        st.rerun()
    read = len(pile.uploads) - pile.unread
    st.progress(read / len(pile.uploads), f"Reading file {read + 1:,} of {len(pile.uploads):,} on this computer…")


def show_sheet_choices(pile: Pile) -> None:
    workbooks = [(each, each.document.sheets) for each in pile.uploads if each.document and each.document.sheets]
    for upload, sheets in workbooks:
        key = str(id(upload))
        with st.expander(
            literal(upload.name), icon=":material/table:", expanded=len(workbooks) == 1, key=f"workbook-{key}"
        ):
            chosen = {}
            if not st.session_state.get(f"whole-{key}"):
                names = [sheet.name for sheet in sheets]
                if len(sheets) > 1:
                    names = st.multiselect(
                        "Sheets", names, names, key=f"sheets-{key}", persist_state="session", wrap=True
                    )
                for sheet in sheets:
                    if sheet.name in names:
                        chosen[sheet.name] = _show_sheet(sheet, f"{key}-{sheet.name}", is_named=len(sheets) > 1)
            upload.sheets = chosen
            upload.is_one_record = st.checkbox(
                "Read the whole file as one document", key=f"whole-{key}", persist_state="session"
            )


def _show_sheet(sheet: Sheet, key: str, is_named: bool) -> SheetChoice:
    headers = [*list(sheet.rows)[:OFFERED_HEADERS], 0]
    if is_named:
        st.markdown(f"**{literal(sheet.name)}**")
    with st.container(horizontal=True):
        header = st.selectbox(
            "Column names are in",
            headers,
            index=headers.index(sheet.guess_header()),
            format_func=lambda number: f"Row {number}" if number else "No row",
            key=f"header-{key}",
            persist_state="session",
            width=150,
        )
        table = sheet.table(header)
        columns = st.multiselect(
            "Columns for the model to read",
            table.columns,
            table.columns,
            key=f"columns-{key}-{header}",
            persist_state="session",
            wrap=True,
        )
    if columns:
        first = list(table.rows.values())[:PREVIEWED_ROWS]
        show_table(columns, [[shorten(cells[name], 70) for name in columns] for cells in first])
    return SheetChoice(header, tuple(columns))


def _take_files(desk: Desk, key: str) -> None:
    desk.trial = None
    files = {file.file_id: file for file in st.session_state[key]}
    for file_id in desk.in_uploader.keys() - files:
        removed: Upload = desk.in_uploader.pop(file_id)
        removed.reading.cancel()
        desk.pile.uploads[:] = [each for each in desk.pile.uploads if each is not removed]
    for file_id, file in files.items():
        if file_id not in desk.in_uploader:
            desk.in_uploader[file_id] = engine().add_file(desk.pile, file.name, file.getvalue())
