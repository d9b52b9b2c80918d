"""What a visitor has uploaded or pasted, before it becomes a batch."""

import asyncio
import hashlib
import re
import secrets
from concurrent.futures import Future
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from functools import cached_property
from statistics import median

from toolglass.documents.document import MAX_ROWS, Document, length_problem
from toolglass.documents.sheet import Sheet
from toolglass.extraction.records import RecordInput, RecordOrigin
from toolglass.extraction.source import SourceText
from toolglass.fields.dates import dates_in
from toolglass.reading.progress import Progress
from toolglass.refusal import Refusal
from toolglass.runs.runner import cause_of
from toolglass.sheets.data_rows import DataRows, SheetCell, data_rows
from toolglass.text import counted, estimate_tokens, shorten, well_formed

MAX_FILES = 2_000
MAX_UPLOADED_BYTES = 2_000_000_000
HABIT_CHARACTERS = 200_000
PASTED = "Pasted text"
NO_TEXT = "This row has no text in the columns that the model reads."
DATE_AND_TIME = re.compile(r"\d{4}-\d\d-\d\d[ T]([01]\d|2[0-3])(:[0-5]\d){1,2}")
HEADING_WORDS = 6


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
    totals: list[str] = field(default_factory=list)
    """Where the rows are that `entries` took for totals."""
    keeps_totals: bool = False
    """Whether those rows become records after all."""
    progress: Progress = field(default_factory=Progress)
    _cached_entries: tuple[object, list[RecordInput]] | None = None

    @property
    def document(self) -> Document | None:
        return self.reading.result() if self.reading.done() and not self.reading.exception() else None

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(self.data).hexdigest()

    def entries(self) -> list[RecordInput]:
        choices = (self.is_one_record, self.keeps_totals, self.sheets and dict(self.sheets))
        if self._cached_entries is None or self._cached_entries[0] != choices:
            self._cached_entries = (choices, self._entries())
        return self._cached_entries[1]

    def _entries(self) -> list[RecordInput]:
        origin, self.totals = RecordOrigin(file=well_formed(self.name)), []
        if error := self.reading.exception():
            return [RecordInput(origin, problem=cause_of(error))]
        document = self.reading.result()
        if self.is_one_record or not document.sheets:
            about = {"original": self.digest, "is_scanned": document.is_scanned, "warnings": document.warnings}
            return [_entry(origin.model_copy(update=about), document.whole_text)]
        sheets = (
            self.sheets
            if self.sheets is not None
            else {each.name: SheetChoice(header_of(each)) for each in document.sheets}
        )
        entries = []
        for sheet in document.sheets:
            if sheet.name in sheets:
                origin.sheet = sheet.name if len(document.sheets) > 1 else ""
                table = data_rows(sheet, sheets[sheet.name].header, keeps_totals=self.keeps_totals)
                entries += _row_entries(origin, table, sheets[sheet.name], sheet.decimal_mark)
                self.totals += [origin.model_copy(update={"row": row}).source for row in table.totals]
        if all(entry.origin.has_no_text for entry in entries):
            problem = "It has no rows with text in the chosen columns, below the column names."
            return [RecordInput(origin, problem=problem)]
        return entries


@dataclass
class Uploads:
    files: list[Upload] = field(default_factory=list)
    pasted: str = ""
    reading_lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    key: str = field(default_factory=lambda: secrets.token_hex(4))

    @property
    def size(self) -> int:
        return sum(len(each.data) for each in self.files)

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
        if len(self.files) >= MAX_FILES or size + self.size > MAX_UPLOADED_BYTES:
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
            entries.append(_entry(RecordOrigin(file=PASTED), text))
            if not self.files and entries[0].problem:
                raise Refusal(entries[0].problem)
        if not entries:
            raise Refusal("There is nothing to read yet. Add files, or paste a text.")
        if len(entries) > MAX_ROWS:
            raise Refusal(f"These are {len(entries):,} records, and a batch holds {MAX_ROWS:,}. Split them up.")
        return entries

    def originals(self) -> dict[str, bytes]:
        return {each.digest: each.data for each in self.files if each.entries()[0].origin.original}


def header_of(sheet: Sheet) -> int:
    """Return the row that names a sheet's columns. Over one column of texts, that may be a question or a phrase."""
    if (header := sheet.guess_header()) or any(sum(map(bool, cells)) > 1 for cells in sheet.rows.values()):
        return header
    first, *others = ("".join(cells) for cells in sheet.rows.values())
    if len(others) < 2:
        return 0
    is_asking = first.endswith(("?", ":")) and sum(each[-1:] == first[-1] for each in others) * 4 < len(others)
    is_phrase = len(first.split()) <= HEADING_WORDS and first[-1] not in ".!?" and not any(map(str.isdigit, first))
    are_sentences = sum(each.endswith((".", "!", "?")) for each in others) * 4 >= len(others) * 3
    is_unlike = is_asking or (is_phrase and (are_sentences or len(first) * 2 < median(map(len, others))))
    return min(sheet.rows) if is_unlike else 0


def left_out_note(totals: list[str]) -> str:
    """Say which rows didn't become records."""
    return f"Left out as {'a total' if len(totals) == 1 else 'totals'}: {shorten('; '.join(totals), 300)}."


def _entry(origin: RecordOrigin, text: str) -> RecordInput:
    if problem := length_problem(text):
        return RecordInput(origin, problem=problem)
    origin.tokens = estimate_tokens(text)
    return RecordInput(origin, text)


def _iso_date(cell: SheetCell) -> str | None:
    """Return a date cell in ISO form. One that would lose its time, or gain a day of the month, stays text."""
    if not isinstance(cell.value, date):
        return None
    if ":" not in cell.text:
        return cell.value.isoformat() if dates_in(cell.text) else None
    return cell.text if DATE_AND_TIME.fullmatch(cell.text) else None


def _row_entries(
    origin: RecordOrigin, table: DataRows, choice: SheetChoice, decimal_mark: str | None
) -> list[RecordInput]:
    columns = [name for name in table.columns if choice.columns is None or name in choice.columns]
    # The rest of the sheet can show whether its 03/04/2026 is in March or in April.
    sample = "\n".join([*columns, *(row[name].text for row in table.rows.values() for name in columns)])
    habits = SourceText(sample[:HABIT_CHARACTERS]).habits
    habits.decimal_mark = decimal_mark or habits.decimal_mark
    entries = []
    for number, row in table.rows.items():
        cells = {name: cell.text for name, cell in row.items()}
        lines = [cells[name] if len(columns) == 1 else f"{name}: {cells[name]}" for name in columns if cells[name]]
        about = {
            "row": number,
            "cells": cells,
            "numbers": {
                name: (f"{cell.value:f}", cell.unit) for name, cell in row.items() if isinstance(cell.value, Decimal)
            },
            "dates": {name: moment for name, cell in row.items() if (moment := _iso_date(cell))},
            "has_no_text": not lines,
            "habits": habits,
        }
        of_row = origin.model_copy(update=about)
        entries.append(_entry(of_row, "\n".join(lines)) if lines else RecordInput(of_row, problem=NO_TEXT))
    return entries
