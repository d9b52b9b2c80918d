"""What a visitor has uploaded or pasted, before it becomes a batch."""

import asyncio
import hashlib
from concurrent.futures import Future
from dataclasses import dataclass, field
from functools import cached_property

from toolglass.documents.document import MAX_ROWS, Document, length_problem
from toolglass.documents.sheet import Sheet
from toolglass.extraction.records import Origin, RecordInput
from toolglass.extraction.source import SourceText
from toolglass.refusal import Refusal
from toolglass.runs.runner import cause_of
from toolglass.text import counted, estimate_tokens, shorten, well_formed

MAX_FILES = 2_000
MAX_UPLOADED_BYTES = 2_000_000_000
HABIT_CHARACTERS = 200_000
PASTED = "Pasted text"


@dataclass(frozen=True)
class SheetChoice:
    header: int
    columns: tuple[str, ...] | None = None
    """The columns to send, or None for all."""


@dataclass
class Upload:
    name: str
    data: bytes
    reading: Future[Document]
    sheets: dict[str, SheetChoice] | None = None
    """The sheets to make records from. None for all of them, with guessed header rows."""
    is_one_record: bool = False
    _made: tuple[object, list[RecordInput]] | None = None

    @property
    def document(self) -> Document | None:
        return self.reading.result() if self.reading.done() and not self.reading.exception() else None

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(self.data).hexdigest()

    def entries(self) -> list[RecordInput]:
        choices = (self.is_one_record, self.sheets and dict(self.sheets))
        if self._made is None or self._made[0] != choices:
            self._made = (choices, self._entries())
        return self._made[1]

    def _entries(self) -> list[RecordInput]:
        origin = Origin(file=well_formed(self.name))
        if error := self.reading.exception():
            return [RecordInput(origin, problem=cause_of(error))]
        document = self.reading.result()
        if self.is_one_record or not document.sheets:
            about = {"original": self.digest, "is_scanned": document.is_scanned, "warnings": document.warnings}
            return [_entry(origin.model_copy(update=about), document.whole_text)]
        sheets = (
            self.sheets
            if self.sheets is not None
            else {each.name: SheetChoice(each.guess_header()) for each in document.sheets}
        )
        entries = []
        for sheet in document.sheets:
            if sheet.name in sheets:
                origin.sheet = sheet.name if len(document.sheets) > 1 else ""
                entries += _rows(origin, sheet, sheets[sheet.name])
        return entries or [
            RecordInput(origin, problem="It has no rows with text in the chosen columns, below the column names.")
        ]


@dataclass
class Uploads:
    files: list[Upload] = field(default_factory=list)
    pasted: str = ""
    reading_lock: asyncio.Lock = field(default_factory=asyncio.Lock)

    @property
    def unread(self) -> int:
        return sum(not upload.reading.done() for upload in self.files)

    @property
    def title(self) -> str:
        if not self.files:
            return shorten(well_formed(self.pasted), 80)
        first = well_formed(self.files[0].name)
        return first if len(self.files) == 1 else f"{counted(len(self.files), 'file')}, from {first}"

    def check_room_for(self, size: int) -> None:
        if len(self.files) >= MAX_FILES or size + sum(len(each.data) for each in self.files) > MAX_UPLOADED_BYTES:
            raise Refusal(
                f"A batch holds up to {MAX_FILES:,} files and {MAX_UPLOADED_BYTES / 1e9:g} GB. "
                "Put this file in another."
            )

    def add_unreadable(self, name: str, refusal: Refusal) -> Upload:
        self.files.append(Upload(name, b"", Future()))
        self.files[-1].reading.set_exception(refusal)
        return self.files[-1]

    def entries(self) -> list[RecordInput]:
        """Return the input of every record, waiting for any file that is still being read."""
        entries = [entry for upload in self.files for entry in upload.entries()]
        if text := well_formed(self.pasted).strip():
            entries.append(_entry(Origin(file=PASTED), text))
            if not self.files and entries[0].problem:
                raise Refusal(entries[0].problem)
        if not entries:
            raise Refusal("There is nothing to read yet. Add files, or paste a text.")
        if len(entries) > MAX_ROWS:
            raise Refusal(f"These are {len(entries):,} records, and a batch holds {MAX_ROWS:,}. Split them up.")
        return entries

    def originals(self) -> dict[str, bytes]:
        return {each.digest: each.data for each in self.files if each.entries()[0].origin.original}


def _entry(origin: Origin, text: str) -> RecordInput:
    if problem := length_problem(text):
        return RecordInput(origin, problem=problem)
    origin.tokens = estimate_tokens(text)
    return RecordInput(origin, text)


def _rows(origin: Origin, sheet: Sheet, choice: SheetChoice) -> list[RecordInput]:
    table = sheet.table(choice.header)
    columns = [name for name in table.columns if choice.columns is None or name in choice.columns]
    # The rest of the sheet can show whether its 03/04/2026 is in March or in April.
    sample = "\n".join(cells[name] for cells in table.rows.values() for name in columns)[:HABIT_CHARACTERS]
    habits = SourceText(sample).habits
    habits.decimal_mark = sheet.decimal_mark or habits.decimal_mark
    entries = []
    for number, cells in table.rows.items():
        lines = [cells[name] if len(columns) == 1 else f"{name}: {cells[name]}" for name in columns if cells[name]]
        if lines:
            about = {"row": number, "cells": cells, "habits": habits}
            entries.append(_entry(origin.model_copy(update=about), "\n".join(lines)))
    return entries
