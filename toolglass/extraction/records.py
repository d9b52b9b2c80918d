"""A record: one document or row, what was found in it, and a person's review of it."""

import json
import sys
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from enum import StrEnum
from functools import cached_property
from typing import Any, Self

from pydantic import BaseModel, Field

from toolglass.conversation.steps import to_json
from toolglass.extraction.evidence import Finding
from toolglass.extraction.habits import Habits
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
class NumberWithUnit:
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


class RecordOrigin(Payload):
    file: str
    sheet: str = ""
    row: int | None = None
    cells: dict[str, str] = Field(default_factory=dict)
    """The whole row, with the columns that the model wasn't sent."""
    numbers: dict[str, tuple[str, str]] = Field(default_factory=dict)
    """The digits and the currency or “%” of those cells that are numbers."""
    dates: dict[str, str] = Field(default_factory=dict)
    """Those cells that are dates, as 2026-03-18 or 2026-03-18 09:30."""
    has_no_text: bool = False
    """Whether the row is empty in every column that the model reads. It is listed, but not sent."""
    habits: Habits | None = None
    original: str | None = None
    """The digest of the file as it was given."""
    is_scanned: bool = False
    warnings: list[str] = Field(default_factory=list)
    tokens: int = 0

    def typed_cell(self, name: str) -> NumberWithUnit | Decimal | date | str | None:
        if name in self.numbers:
            digits, unit = self.numbers[name]
            return NumberWithUnit(Decimal(digits), unit, self.cells[name]) if unit else Decimal(digits)
        if moment := self.dates.get(name):
            return datetime.fromisoformat(moment) if ":" in moment else date.fromisoformat(moment)
        return self.cells.get(name) or None

    @property
    def source(self) -> str:
        return ", ".join(filter(None, [self.file, self.sheet, f"row {self.row}" if self.row else ""]))


class RecordOutcome(Payload):
    findings: dict[str, Finding] = Field(default_factory=dict)
    from_knowledge: bool = False
    error: str | None = None


class Review(Payload):
    corrections: dict[str, Value] = {}
    confirmed: list[str] | None = None
    """The record's flags when a person confirmed it. Any new flag means that it needs checking again."""


NOT_REVIEWED = Review()


@dataclass(frozen=True)
class RecordInput:
    """A record before its batch exists: either its text, or why there is none."""

    origin: RecordOrigin
    text: str = ""
    problem: str | None = None


@dataclass(frozen=True)
class Record:
    number: int
    status: Status
    log: str | None
    origin: RecordOrigin
    review: Review
    stored_outcome: str | None

    @classmethod
    def from_row(cls, row: Any) -> Self:
        review = Review.load(row.review) if row.review else NOT_REVIEWED
        return cls(row.number, row.status, row.log, RecordOrigin.load(row.origin), review, row.outcome)

    @cached_property
    def outcome(self) -> RecordOutcome:
        return RecordOutcome.load(self.stored_outcome)

    @cached_property
    def values(self) -> dict[str, Value]:
        found = {sys.intern(name): finding.value for name, finding in self.outcome.findings.items()}
        return found | self.review.corrections

    @cached_property
    def error(self) -> str | None:
        return self.outcome.error

    def release_outcome(self) -> None:
        """Keep the values and any error, and free the findings until they are next used.

        Parsed, they take ten times the room of their JSON. Whatever goes through all of a batch's findings calls this.
        """
        vars(self).update(values=self.values, error=self.error)
        vars(self).pop("outcome", None)

    @property
    def has_failed(self) -> bool:
        return self.status in ("failed", "unreadable") and not self.origin.has_no_text
