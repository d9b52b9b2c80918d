"""Dropping files, and listing a visitor's documents and spreadsheets with a way to replace each."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Protocol

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from components.runtime.outage import rerunning_on_outage
from components.runtime.services import engine, roster, store, toolbox
from components.widgets.problems import attempt
from components.widgets.reading import PendingFiles, finish_when_read
from components.widgets.safe_text import escaped, literal, note_html
from toolglass.documents.document import MAX_FILE_MEGABYTES
from toolglass.files import Reading, becomes_a_tool
from toolglass.knowledge.embedding import DOWNLOAD_MEGABYTES
from toolglass.knowledge.library import SavedDocument
from toolglass.text import counted, shorten
from toolglass.tools.custom.openapi.api import Api
from toolglass.tools.custom.sheet import SheetDesign

REDRAW_SECONDS = 1.0
CHARACTERS_A_WORD = 6


class PageWithFiles(Protocol):
    problem: str | None
    notice: str | None
    pending: PendingFiles | None


@dataclass
class Dropped:
    """What some dropped files became."""

    tool_ids: list[str] = field(default_factory=list)
    documents: list[SavedDocument] = field(default_factory=list)
    apis: list[Api] = field(default_factory=list)


def start_reading(file: UploadedFile, agent_id: str | None = None) -> Reading[Any]:
    """Start saving a file, which may have been dropped on an agent."""
    if becomes_a_tool(file.name, is_chat=False):
        return engine().files.read_sheets(roster(), file.name, file.getvalue(), agent_id)
    return engine().files.read_document(store(), file.name, file.getvalue())


def replacement_notice(name: str) -> str:
    return f"“{shorten(name, 60)}” is replaced, for every agent that uses it."


def show_file_drop(
    page: PageWithFiles,
    label: str,
    key: str,
    take: Callable[[Dropped], object],
    read: Callable[[UploadedFile], Reading[Any]] = start_reading,
) -> None:
    """Show the box for any files. `take` gets those that could be read, and the others are named as a problem."""

    def start(files: list[UploadedFile]) -> None:
        readings = [read(file) for file in files]
        finish = partial(_hand_over, page, readings, take)
        finish_when_read(page, PendingFiles(readings, finish, finish))

    _show_uploader(page, label, key, start, takes_several=True)


def show_document(page: PageWithFiles, document: SavedDocument, remove: Callable[[], None] | None = None) -> None:
    def replace(file: UploadedFile) -> Reading[Any]:
        return engine().files.read_document(store(), file.name, file.getvalue(), document)

    with st.container(horizontal=True, vertical_alignment="center", wrap=False, key=f"file-{document.id}"):
        words = max(document.characters // CHARACTERS_A_WORD, 1)
        size = (
            counted(document.pages, "page") if document.pages else f"about {counted(round(words, -1) or words, 'word')}"
        )
        _show_name("description", document.name, "Sample data" if document.is_sample else size)
        if not document.is_sample:
            _show_replace(page, document.id, document.name, replace)
        _show_remove(document.id, remove)
    for warning in document.warnings:
        st.warning(literal(warning))


def show_workbook(page: PageWithFiles, sheets: list[SheetDesign], remove: Callable[[], None] | None = None) -> None:
    """Show the file that these sheets are of."""
    file, workbook = sheets[0].file, sheets[0].workbook

    def replace(new: UploadedFile) -> Reading[Any]:
        return engine().files.replace_sheets(toolbox(), workbook, new.name, new.getvalue())

    with st.container(horizontal=True, vertical_alignment="center", wrap=False, key=f"file-{workbook}"):
        _show_name("table", file, counted(sum(each.dataset.rows for each in sheets), "row"))
        _show_replace(page, workbook, file, replace)
        _show_remove(workbook, remove)


def show_indexing(documents: Sequence[SavedDocument]) -> None:
    """Show how far the documents are indexed by meaning, while that lasts."""
    if documents and engine().search.progress(store().visitor, documents) is not None:
        _follow_indexing(documents)


@st.fragment(run_every=REDRAW_SECONDS)
@rerunning_on_outage()
def _follow_indexing(documents: Sequence[SavedDocument]) -> None:
    search = engine().search
    if (share := search.progress(store().visitor, documents)) is None:
        st.rerun()
    doing = f"Preparing the search by meaning: {share:.0%}"
    if search.model.needs_download:
        doing = f"Downloading the model that searches by meaning ({DOWNLOAD_MEGABYTES} MB, once)"
    st.progress(share, f"{doing}. You can ask now, and the search will match words only.")


def _hand_over(page: PageWithFiles, readings: list[Reading[Any]], take: Callable[[Dropped], object]) -> None:
    dropped, problems, notices = Dropped(), [], []
    for reading in (each for each in readings if not each.future.cancelled()):
        if not attempt(page, reading.result):
            problems.append(page.problem or "")
        elif isinstance(result := reading.result(), SavedDocument):
            dropped.documents.append(result)
        elif isinstance(result, Api):
            dropped.apis.append(result)
        else:
            dropped.tool_ids += result.tool_ids
            if result.is_replacement:
                notices.append(replacement_notice(reading.name))
    page.problem, page.notice = " ".join(problems) or None, " ".join(notices) or None
    if dropped.documents or dropped.tool_ids or dropped.apis:
        attempt(page, partial(take, dropped))


def _show_uploader(
    page: PageWithFiles, label: str, key: str, start: Callable[[list[UploadedFile]], None], *, takes_several: bool
) -> None:
    # A new key is the only way to empty the box.
    key = f"{key}-{st.session_state.setdefault('drops', 0)}"

    def take() -> None:
        if given := st.session_state[key]:
            st.session_state.drops += 1
            start(given if takes_several else [given])

    st.file_uploader(
        label,
        key=key,
        accept_multiple_files=takes_several,
        max_upload_size=MAX_FILE_MEGABYTES,
        on_change=take,
        disabled=page.pending is not None,
    )


def _show_name(icon: str, name: str, size: str) -> None:
    st.html(f'<div class="tg-file">{note_html(shorten(name, 80), icon)}<span>{escaped(size)}</span></div>')


def _show_replace(page: PageWithFiles, key: str, name: str, read: Callable[[UploadedFile], Reading[Any]]) -> None:
    def finish(reading: Reading[Any]) -> None:
        if attempt(page, reading.result):
            page.notice = replacement_notice(name)
            if isinstance(unused := reading.result(), list) and unused:
                page.notice += f" Its new tables aren't used: {shorten(', '.join(unused), 100)}."
                page.notice += " To use them, add them in a file of their own."

    def start(files: list[UploadedFile]) -> None:
        reading = read(files[0])
        finish_when_read(page, PendingFiles([reading], partial(finish, reading)))

    with st.popover("Replace", type="tertiary", key=f"replacing-{key}-{st.session_state.get('drops', 0)}"):
        label = "Choose the newer file. Every agent will use it, and past runs keep what they saw."
        _show_uploader(page, label, f"replace-{key}", start, takes_several=False)


def _show_remove(key: str, remove: Callable[[], None] | None) -> None:
    if remove:
        st.button("Remove", f"remove-{key}", type="tertiary", on_click=remove)
