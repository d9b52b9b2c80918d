"""One reader's copy of a batch: its records, their flags, and the changes that a person makes."""

import json
from bisect import bisect_left, insort
from collections import Counter, defaultdict
from collections.abc import Callable
from functools import partial
from typing import Self

from toolglass.extraction.checks import identities, product_flags, sum_flag
from toolglass.extraction.corrected import corrected_flags
from toolglass.extraction.form import Form
from toolglass.extraction.records import Record, RecordStanding, Review
from toolglass.fields.field import Field, Value
from toolglass.fields.values import is_empty, typed
from toolglass.storage.job_store import JobStore, Status
from toolglass.storage.kinds import ConversationKind
from toolglass.storage.store import Listing, Store


class Batch:
    """A batch's records, flags and corrections.

    It belongs to one thread, and `refresh` fetches only the records that have changed.
    """

    def __init__(self, store: Store, listing: Listing) -> None:
        self.listing = listing
        self.stored = JobStore(store, listing.id, listing.kind)
        self.form = Form.model_validate(json.loads(self.stored.header().definition))
        self.problem: str | None = None
        self.revision = -1
        self.records: dict[int, Record] = {}
        self._own_flags: dict[int, list[str]] = {}
        self._identities: dict[int, list[bytes]] = {}
        self._holders: dict[bytes, list[int]] = defaultdict(list)
        """The numbers of the records that have each identity, in order."""
        self.refresh()

    @classmethod
    def open(cls, store: Store, batch: str) -> Self | None:
        listing = store.find(batch)
        return cls(store, listing) if listing and listing.kind == ConversationKind.EXTRACT else None

    @property
    def id(self) -> str:
        return self.listing.id

    @property
    def counts(self) -> Counter[Status]:
        return Counter(record.status for record in self.records.values())

    @property
    def to_check(self) -> list[int]:
        return [number for number, record in self.records.items() if self.needs_checking(record)]

    def refresh(self) -> bool:
        """Catch up with the database, and say whether anything was new."""
        header = self.stored.header()
        if header.revision == self.revision:
            return False
        for row in sorted(self.stored.changed_records(self.revision), key=lambda row: row.number):
            self._index_record(Record.from_row(row))
        self.revision, self.problem = header.revision, header.problem and json.loads(header.problem)
        return True

    def field_flags(self, record: Record, field: Field) -> list[str]:
        finding = record.outcome.findings[field.name]
        if field.name not in record.review.corrections:
            return finding.all_flags
        return corrected_flags(field, record.values[field.name], finding)

    def record_flags(self, record: Record) -> list[str]:
        """Return a finished record's flags that belong to no single field."""
        flags = [sum_flag(self.form, record.values), *product_flags(self.form, record.values)]
        if all(map(is_empty, record.values.values())):
            flags.append("No field has a value.")
        return [*record.origin.warnings, *filter(None, flags), *self._duplicate_flags(record)]

    def flags(self, record: Record) -> list[str]:
        return self._own_flags[record.number] + self._duplicate_flags(record)

    def needs_checking(self, record: Record) -> bool:
        return bool(set(self.flags(record)) - set(record.review.confirmed or []))

    def standing(self, record: Record) -> RecordStanding:
        if record.origin.has_no_text:
            return RecordStanding.NO_TEXT
        if record.status != "done":
            return RecordStanding.FAILED if record.has_failed else RecordStanding.NOT_DONE
        if self.needs_checking(record):
            return RecordStanding.TO_CHECK
        return RecordStanding.NOT_FLAGGED if record.review.confirmed is None else RecordStanding.CONFIRMED

    def correct(self, corrections: dict[int, dict[str, Value]]) -> None:
        """Save corrected values, by record and field.

        Restoring the model's value removes the correction, unless the value was in doubt and this confirms it.
        """

        def change(number: int, review: Review) -> None:
            for name, value in corrections[number].items():
                finding = self.records[number].outcome.findings[name]
                review.corrections[name] = value
                if value == finding.value and value not in finding.options:
                    del review.corrections[name]
            self.records[number].release_outcome()

        self._review(list(corrections), change)

    def doubtful_dates(self) -> dict[int, dict[str, list[str]]]:
        """Return the day-first and month-first readings of each ambiguous date, by record and field."""
        fields = [field for field in self.form.fields if field.type == "date"]
        doubtful: dict[int, dict[str, list[str]]] = defaultdict(dict)
        for number, record in self.records.items():
            # A date in doubt is kept as it was written, so the others' findings needn't be read.
            for name in (each.name for each in fields if isinstance(typed(each, record.values.get(each.name)), str)):
                finding = record.outcome.findings[name]
                if finding.has_doubtful_order and record.values[name] == finding.value:
                    doubtful[number][name] = finding.options
            record.release_outcome()
        return doubtful

    def settle_dates(self, reading: int) -> None:
        """Correct every ambiguous date to its day-first (0) or month-first (1) reading."""
        doubtful = self.doubtful_dates().items()
        self.correct({number: {name: days[reading] for name, days in dates.items()} for number, dates in doubtful})

    def undo(self, number: int, name: str) -> None:
        self._review([number], lambda _, review: review.corrections.pop(name, None))

    def confirm(self, number: int) -> None:
        def change(number: int, review: Review) -> None:
            review.confirmed = self.flags(self.records[number])

        self._review([number], change)

    def _review(self, numbers: list[int], change: Callable[[int, Review], object]) -> None:
        def changed(number: int, payload: str | None) -> str:
            review = Review.load(payload)
            change(number, review)
            return review.dump()

        self.stored.review({number: partial(changed, number) for number in numbers})
        self.refresh()

    def _index_record(self, record: Record) -> None:
        number, flags = record.number, []
        for identity in self._identities.pop(number, []):
            del self._holders[identity][bisect_left(self._holders[identity], number)]
        if record.status == "done":
            flags = [f"{field.label}: {flag}" for field in self.form.fields for flag in self.field_flags(record, field)]
            flags += self.record_flags(record)
            self._identities[number] = list(dict.fromkeys(identities(self.form, record.values)))
            for identity in self._identities[number]:
                insort(self._holders[identity], number)
        record.release_outcome()
        self.records[number], self._own_flags[number] = record, flags

    def _duplicate_flags(self, record: Record) -> list[str]:
        for identity in self._identities.get(record.number, []):
            if other := next((each for each in self._holders[identity] if each != record.number), None):
                return [f"It may be a duplicate of record {other}, {self.records[other].origin.source}."]
        return []
