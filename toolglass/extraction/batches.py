"""Turning uploads into a batch, and putting its records on the job queue."""

from toolglass.conversation.steps import to_json
from toolglass.extraction.batch import Batch
from toolglass.extraction.batch_run import BatchRun
from toolglass.extraction.filling import part_tokens
from toolglass.extraction.form import Form
from toolglass.extraction.records import RecordInput, RecordOutcome
from toolglass.extraction.uploads import Uploads
from toolglass.models.choice import Models
from toolglass.runs.job_queue import JobQueue
from toolglass.storage.job_store import JobStore, Status
from toolglass.storage.kinds import ConversationKind
from toolglass.storage.store import Store
from toolglass.text import shorten

TRIAL_RECORDS = 5
TITLE_CHARACTERS = 80


class Batches:
    def __init__(self, models: Models, jobs: JobQueue) -> None:
        self._models, self._jobs = models, jobs

    def start(self, store: Store, form: Form, uploads: Uploads, *, is_trial: bool = False) -> Batch:
        """Save every record of the uploads, and begin on all of them or, as a trial, on the first few."""
        entries = uploads.entries()
        # This refuses a form that leaves the model no room for a text, before anything is saved.
        part_tokens(self._models.model(store), form)
        title = shorten(f"{form.title}: {uploads.title}", TITLE_CHARACTERS)
        rows = [_row(number, entry) for number, entry in enumerate(entries, 1)]
        stored = JobStore.create(
            store, ConversationKind.EXTRACT, title, to_json(form.definition()), rows, uploads.originals()
        )
        batch = Batch.open(store, stored.id)
        assert batch
        readable = [number for number, record in batch.records.items() if record.status == "waiting"]
        self.go_on(batch, "waiting", readable[:TRIAL_RECORDS] if is_trial else None)
        return batch

    def go_on(self, batch: Batch, status: Status, numbers: list[int] | None = None) -> None:
        """Queue the records that are waiting, or those that failed, for the visitor's current model."""
        self._jobs.enqueue(batch.stored, status, numbers)
        batch.refresh()

    def find(self, batch: Batch) -> BatchRun | None:
        """Return the batch's run, if it is in this process."""
        run = self._jobs.find(batch.stored)
        return run if isinstance(run, BatchRun) else None

    def stop(self, batch: Batch) -> None:
        self._jobs.stop(batch.stored)


def _row(number: int, entry: RecordInput) -> dict[str, object]:
    return {
        "number": number,
        "status": "unreadable" if entry.problem else "waiting",
        "origin": entry.origin.dump(),
        "outcome": RecordOutcome(error=entry.problem).dump(),
        "text": to_json(entry.text),
    }
