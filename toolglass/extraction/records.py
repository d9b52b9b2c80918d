"""A record: one document or row, what was found in it, and a person's review of it."""

import json
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from enum import StrEnum
from functools import cached_property
from typing import Any, Self

from pydantic import BaseModel

from toolglass.conversation.steps import to_json
from toolglass.extraction.evidence import Finding
from toolglass.extraction.source import Habits
from toolglass.fields.field import Value
from toolglass.storage.job_store import Status


class RecordStanding(StrEnum):
    """Where a record stands, with the words that pages and downloads show."""

    TO_CHECK = "To check"
    CONFIRMED = "Confirmed"
    NOT_FLAGGED = "Not flagged"
    FAILED = "Failed"
    NO_TEXT = "No text"
    NOT_DONE = "Not done yet"


@dataclass(frozen=True)
class Quantity:
    """A sheet's number with a currency or a percent sign."""

    value: Decimal
    unit: str
    text: str

    def __str__(self) -> str:
        return self.text


class Payload(BaseModel):
    @classmethod
    def load(cls, payload: str | None) -> Self:
        return cls.model_validate(json.loads(payload or "{}"))

    def dump(self) -> str:
        return to_json(self.model_dump(exclude_defaults=True))


class Origin(Payload):
    file: str
    sheet: str = ""
    row: int | None = None
    cells: dict[str, str] = {}
    """The whole row, with the columns that the model wasn't sent."""
    numbers: dict[str, tuple[str, str]] = {}
    """The digits and the currency or “%” of those cells that are numbers."""
    dates: dict[str, str] = {}
    """Those cells that are dates, as 2026-03-18 or 2026-03-18 09:30."""
    has_no_text: bool = False
    """Whether the row is empty in every column that the model reads. It is listed, but not sent."""
    habits: Habits | None = None
    original: str | None = None
    """The digest of the file as it was given."""
    is_scanned: bool = False
    warnings: list[str] = []
    tokens: int = 0

    def typed_cell(self, name: str) -> Quantity | Decimal | date | str | None:
        if name in self.numbers:
            digits, unit = self.numbers[name]
            return Quantity(Decimal(digits), unit, self.cells[name]) if unit else Decimal(digits)
        if moment := self.dates.get(name):
            return datetime.fromisoformat(moment) if ":" in moment else date.fromisoformat(moment)
        return self.cells.get(name) or None

    @property
    def source(self) -> str:
        return ", ".join(filter(None, [self.file, self.sheet, f"row {self.row}" if self.row else ""]))


class Outcome(Payload):
    findings: dict[str, Finding] = {}
    from_knowledge: bool = False
    error: str | None = None


class Review(Payload):
    corrections: dict[str, Value] = {}
    confirmed: list[str] | None = None
    """The record's flags when a person confirmed it. Any new flag means that it needs checking again."""


@dataclass(frozen=True)
class RecordInput:
    """A record before its batch exists: either its text, or why there is none."""

    origin: Origin
    text: str = ""
    problem: str | None = None


@dataclass(frozen=True)
class Record:
    number: int
    status: Status
    log: str | None
    origin: Origin
    outcome: Outcome
    review: Review

    @classmethod
    def from_row(cls, row: Any) -> Self:
        payloads = Origin.load(row.origin), Outcome.load(row.outcome), Review.load(row.review)
        return cls(row.number, row.status, row.log, *payloads)

    @cached_property
    def values(self) -> dict[str, Value]:
        return {name: finding.value for name, finding in self.outcome.findings.items()} | self.review.corrections

    @property
    def has_failed(self) -> bool:
        return self.status in ("failed", "unreadable") and not self.origin.has_no_text
