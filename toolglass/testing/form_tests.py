"""Testing a form: its confirmed records are filled in again, and each field is compared with what was confirmed."""

import json
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from toolglass.conversation.steps import to_json
from toolglass.extraction.batch import Batch
from toolglass.extraction.form import Form
from toolglass.extraction.records import Record, RecordStanding, Review
from toolglass.fields.field import Field, Value
from toolglass.fields.values import is_empty, rows_of
from toolglass.refusal import Refusal
from toolglass.runs.job_queue import JobQueue
from toolglass.storage.job_store import JobStore
from toolglass.storage.kinds import ConversationKind
from toolglass.storage.store import Listing, Store
from toolglass.testing.sets import MAX_TESTS

BATCHES_READ = 100
NONE_CONFIRMED = "No record of this form is confirmed yet. Extract some, check them, and confirm those that are right."


@dataclass(frozen=True)
class Confirmed:
    """A record that a person confirmed, with its values for the fields that can be marked."""

    batch: Batch
    record: Record
    values: dict[str, Value]


@dataclass(frozen=True)
class FieldScore:
    field: Field
    marked: int
    wrong: list[Record]

    @property
    def right(self) -> int:
        return self.marked - len(self.wrong)


def can_be_marked(field: Field) -> bool:
    """A summary or a reply can be right in many wordings, so code doesn't mark those."""
    return not (field.judged and field.type in ("text", "list") and not field.choices)


def confirmed_records(store: Store, form: Form) -> list[Confirmed]:
    """Return the confirmed records of extractions with a form of this title, the newest extraction first."""
    confirmed = []
    for listing in store.recent(ConversationKind.EXTRACT, BATCHES_READ):
        stored = JobStore(store, listing.id, listing.kind)
        then = Form.model_validate(json.loads(stored.header().definition))
        if then.title != form.title or not stored.has_reviews():
            continue
        types = {field.name: _shape(field) for field in then.fields}
        names = [field.name for field in form.fields if can_be_marked(field) and types.get(field.name) == _shape(field)]
        batch = Batch(store, listing)
        confirmed += [
            Confirmed(batch, record, {name: record.values[name] for name in names})
            for record in batch.records.values()
            if names and batch.standing(record) == RecordStanding.CONFIRMED
        ]
    return confirmed[:MAX_TESTS]


def start_form_test(jobs: JobQueue, store: Store, form_id: str, form: Form) -> Batch:
    """Fill the form again from each confirmed record's text. The right values are stored as a person's corrections."""
    rows: dict[str, dict[str, Any]] = {}
    originals = {}
    for each in confirmed_records(store, form):
        origin, text = each.record.origin, each.batch.stored.text(each.record.number)
        row = {"origin": origin.dump(), "text": to_json(text), "review": Review(corrections=each.values).dump()}
        rows.setdefault(text, row | {"number": len(rows) + 1, "status": "waiting"})
        if origin.is_scanned and origin.original:
            originals[origin.original] = each.batch.stored.original(origin.original) or b""
    if not rows:
        raise Refusal(NONE_CONFIRMED)
    kind, definition = ConversationKind.FORM_TEST, to_json(form.definition())
    stored = JobStore.create(store, kind, form.title, definition, list(rows.values()), originals, parent=form_id)
    jobs.enqueue(stored, "waiting")
    return Batch(store, Listing(stored.id, kind, form.title, form_id))


def field_scores(batch: Batch) -> list[FieldScore]:
    """Return each field's score, the field with the most failures first."""
    scores = []
    for field in batch.form.fields:
        done = (each for each in batch.records.values() if each.status == "done")
        if marked := [each for each in done if field.name in each.review.corrections]:
            wrong = [
                each
                for each in marked
                if _plain(field, each.outcome.findings[field.name].value) != _plain(field, each.values[field.name])
            ]
            scores.append(FieldScore(field, len(marked), wrong))
    return sorted(scores, key=lambda score: -len(score.wrong))


def _shape(field: Field) -> tuple[Any, ...]:
    return field.type, [(column.name, column.type) for column in field.fields]


def _plain(field: Field, value: Value) -> Any:
    """Reduce a value so that spacing, letter case, trailing zeros and a list's order make no difference."""
    if is_empty(value):
        return None
    if field.fields:
        return [[_plain(column, row.get(column.name)) for column in field.fields] for row in rows_of(value)]
    if isinstance(value, list):
        return sorted(" ".join(str(each).casefold().split()) for each in value)
    if isinstance(value, str):
        return Decimal(value) if field.is_number else " ".join(value.casefold().split())
    return value
