"""What a browser tab remembers of the Extract page."""

import secrets
from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from components.conversation.state import OpenConversation, open_conversation
from components.runtime.services import store
from components.widgets.field_editor import FieldDraft
from components.widgets.reading import stop_reading
from toolglass.conversation.log import Log
from toolglass.extraction.batch import Batch
from toolglass.extraction.form import Form
from toolglass.extraction.forms import TICKET
from toolglass.extraction.uploads import Upload, Uploads
from toolglass.fields.field import Value
from toolglass.refusal import Refusal
from toolglass.storage.kinds import ConversationKind

LAST_FORM = "last form"


@dataclass
class FormDraft:
    """A form that is being edited."""

    form_id: str | None
    """The saved form's id, or None for a new form."""
    parts: dict[str, Any]
    fields: list[FieldDraft]
    based_on: Form | None
    suggestion: Log | None = None
    key: str = field(default_factory=lambda: secrets.token_hex(4))


@dataclass
class ExtractPageState:
    extraction: OpenConversation
    form_id: str
    draft: FormDraft | None = None
    uploads: Uploads = field(default_factory=Uploads)
    in_uploader: dict[str, Upload] = field(default_factory=dict)
    """The uploads that are in the upload box, by file id. Leaving the page empties the box, but not `uploads`."""
    uploader_number: int = 0
    trial: str | None = None
    """The batch that is a trial run on the uploads."""
    batch: Batch | None = None
    view: str = "Table"
    record_number: int = 1
    typing_problems: dict[str, str] = field(default_factory=dict)
    notice: str | None = None
    download_answer: tuple[str, bool] | None = None
    """The last request for a download, and whether all that was typed could be saved first."""
    filtered: list[int] = field(default_factory=list)
    """The records that Previous and Next go through: those that the table showed, or the flagged ones."""
    filtered_as: str = ""
    """The word for those records, such as "flagged"."""
    grids: dict[str, Value] = field(default_factory=dict)
    """The rows that each of the open record's grids was first drawn with, by field name."""
    flags_shown: dict[str, float] | None = None
    """When each of the open record's flags appeared. Those that it opened with have 0."""

    def open_record(self, number: int) -> None:
        self.view, self.record_number, self.typing_problems = "Record", number, {}
        self.extraction.selected, self.grids, self.flags_shown = None, {}, None

    def open_among(self, numbers: list[int], number: int, described_as: str) -> None:
        """Open a record, and limit Previous and Next to `numbers`."""
        self.open_record(number)
        self.filtered, self.filtered_as = numbers, described_as

    def close_editor(self) -> None:
        self.draft = None
        stop_reading(self.extraction)

    def stop_reading(self) -> None:
        """Remove the files that haven't been read yet, and keep the others."""
        self.uploads.files[:] = [each for each in self.uploads.files if not each.reading.cancel()]
        self.in_uploader = {}
        self.uploader_number += 1

    def clear_uploads(self) -> None:
        for upload in self.uploads.files:
            upload.reading.cancel()
        self.uploads, self.in_uploader, self.trial = Uploads(), {}, None
        self.uploader_number += 1


def extract_page_state() -> ExtractPageState:
    extraction = open_conversation(ConversationKind.EXTRACT)
    if "extract_page" not in st.session_state:
        st.session_state.extract_page = ExtractPageState(extraction, store().preference(LAST_FORM) or TICKET.name)
    state: ExtractPageState = st.session_state.extract_page
    try:
        if extraction.log is None:
            state.batch = None
        elif state.batch is None or state.batch.id != extraction.log.id:
            state.batch = Batch(extraction.log.store, extraction.log.listing)
            state.open_record(1)
            state.view, state.filtered = "Table", []
        else:
            state.batch.refresh()
    except Refusal as refusal:
        extraction.switch_to(None)
        state.batch, extraction.problem = None, str(refusal)
    if state.batch and state.batch.id == state.trial and not state.batch.counts["waiting"]:
        state.clear_uploads()
    return state
