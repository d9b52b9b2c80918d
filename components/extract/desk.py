"""What a browser tab remembers of the Extract page."""

import secrets
from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from components.field_editor import FieldDraft
from components.opened import OpenConversation, open_conversation
from components.services import store
from toolglass.conversation.log import Log
from toolglass.extraction.batch import Batch
from toolglass.extraction.form import Form
from toolglass.extraction.forms import TICKET
from toolglass.extraction.pile import Pile, Upload
from toolglass.fields.field import Value
from toolglass.refusal import Refusal

LAST_FORM = "last form"


@dataclass
class FormDraft:
    form_id: str | None
    """None until it is first saved."""
    parts: dict[str, Any]
    fields: list[FieldDraft]
    based_on: Form | None
    suggestion: Log | None = None
    key: str = field(default_factory=lambda: secrets.token_hex(4))


@dataclass
class Desk:
    extraction: OpenConversation
    form_id: str
    draft: FormDraft | None = None
    pile: Pile = field(default_factory=Pile)
    in_uploader: dict[str, Upload] = field(default_factory=dict)
    """The pile outlives the upload box, which is emptied by a visit to another page."""
    uploader_number: int = 0
    trial: str | None = None
    """The batch that is trying the pile out."""
    batch: Batch | None = None
    view: str = "Table"
    record_number: int = 1
    typing_problems: dict[str, str] = field(default_factory=dict)
    notice: str | None = None
    filtered: list[int] = field(default_factory=list)
    """The records that Previous and Next go through: those that the table showed, or the flagged ones."""
    grids: dict[str, Value] = field(default_factory=dict)
    """By field, the rows that the open record's grid was first drawn with."""
    flags_shown: dict[str, float] | None = None
    """When each of the open record's flags appeared. Those that it opened with have 0."""

    def open_record(self, number: int) -> None:
        self.view, self.record_number, self.typing_problems = "Record", number, {}
        self.extraction.selected, self.grids, self.flags_shown = None, {}, None

    def open_among(self, numbers: list[int], number: int) -> None:
        self.open_record(number)
        self.filtered = numbers

    def clear_pile(self) -> None:
        for upload in self.pile.uploads:
            upload.reading.cancel()
        self.pile, self.in_uploader, self.trial = Pile(), {}, None
        self.uploader_number += 1


def open_desk() -> Desk:
    extraction = open_conversation("extract")
    if "desk" not in st.session_state:
        st.session_state.desk = Desk(extraction, store().preference(LAST_FORM) or TICKET.name)
    desk: Desk = st.session_state.desk
    try:
        if extraction.log is None:
            desk.batch = None
        elif desk.batch is None or desk.batch.id != extraction.log.id:
            desk.batch = Batch(extraction.log.store, extraction.log.listing)
            desk.open_record(1)
            desk.view, desk.filtered = "Table", []
        else:
            desk.batch.refresh()
    except Refusal as refusal:
        extraction.switch_to(None)
        desk.batch, extraction.problem = None, str(refusal)
    if desk.batch and desk.batch.id == desk.trial and not desk.batch.counts["waiting"]:
        desk.clear_pile()
    return desk
