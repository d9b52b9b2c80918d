"""Starting, stopping and resuming batches. Every method may be called from any thread."""

import asyncio
import contextlib
import json
import logging

from sqlalchemy.exc import SQLAlchemyError

from toolglass.conversation.steps import to_json
from toolglass.extraction.batch import Batch
from toolglass.extraction.batch_run import BatchRun
from toolglass.extraction.estimate import identity
from toolglass.extraction.filling import part_tokens
from toolglass.extraction.form import Form
from toolglass.extraction.records import Outcome, RecordInput
from toolglass.extraction.uploads import Uploads
from toolglass.models.choice import Models
from toolglass.refusal import Refusal
from toolglass.runs.runner import Runner, cause_of, watched
from toolglass.storage.batch_store import BatchStore, Status, abandoned_batches
from toolglass.storage.database import Database
from toolglass.storage.leases import LeaseLost
from toolglass.storage.store import Busy, Store
from toolglass.text import shorten

logger = logging.getLogger(__name__)

TRIAL_RECORDS = 5
TITLE_CHARACTERS = 80
LOOK_ROUND_SECONDS = 2
OTHER_MODEL = "The model was changed in Settings after this began. Continue to send the rest to the new one."


class Batches:
    def __init__(self, database: Database, models: Models, runner: Runner) -> None:
        self._database, self._models, self._runner = database, models, runner
        self._runs: dict[str, BatchRun] = {}
        self._is_closing = False

    def start(self, store: Store, form: Form, uploads: Uploads, *, is_trial: bool = False) -> Batch:
        """Save every record of the uploads, and begin on all of them or, as a trial, on the first few."""
        entries = uploads.entries()
        part_tokens(self._models.model(store), form)
        title = shorten(f"{form.title}: {uploads.title}", TITLE_CHARACTERS)
        rows = [_row(number, entry) for number, entry in enumerate(entries, 1)]
        stored = BatchStore.create(store, title, to_json(form.definition()), rows, uploads.originals())
        batch = Batch.open(store, stored.id)
        assert batch
        readable = [number for number, record in batch.records.items() if record.status == "waiting"]
        self.go_on(batch, "waiting", readable[:TRIAL_RECORDS] if is_trial else None)
        return batch

    def go_on(self, batch: Batch, status: Status, numbers: list[int] | None = None) -> None:
        """Queue the records that are waiting, or those that failed, for the visitor's present model."""
        model = self._models.model(batch.stored.store)
        if (run := self.find(batch)) and identity(run.model) != identity(model):
            self._end(run)
        batch.stored.queue(to_json(identity(model)), status, numbers)
        self.resume(batch.stored)
        batch.refresh()

    def resume(self, stored: BatchStore) -> None:
        """Work on the queued records, unless a run already does."""
        try:
            lease = stored.store.lease(stored.id)
        except Busy:
            return
        try:
            header, model = stored.header(), self._models.model(stored.store)
            # The visitor agreed to send the text to one place.
            if to_json(identity(model)) != header.model:
                raise Refusal(OTHER_MODEL)
            run = BatchRun(stored, lease, model, Form.model_validate(json.loads(header.form)))
        except Refusal as refusal:
            stored.hold(to_json(str(refusal)))
            lease.release()
            return
        self._runs[stored.id] = run
        self._runner.submit(self._supervise(run))

    def find(self, batch: Batch) -> BatchRun | None:
        """The batch's run, if it is in this process."""
        return self._runs.get(batch.id)

    def stop(self, batch: Batch) -> None:
        batch.stored.hold(None)
        if run := self.find(batch):
            self._end(run)
        else:
            batch.stored.store.request_stop(batch.id)

    def keep_resuming(self, but_visitor: str) -> None:
        """From now on, take up batches that a restart, or the death of another process, has left unfinished."""

        async def look_round() -> None:
            while not self._is_closing:
                with contextlib.suppress(SQLAlchemyError, Refusal):
                    for stored in abandoned_batches(self._database):
                        if stored.store.visitor != but_visitor:
                            self.resume(stored)
                await asyncio.sleep(LOOK_ROUND_SECONDS)

        self._runner.submit(look_round())

    def close(self) -> None:
        """Queued records stay queued, for the next start."""
        self._is_closing = True
        for run in list(self._runs.values()):
            self._end(run)

    def _end(self, run: BatchRun) -> None:
        self._runner.call(run.stop.set)
        run.ended.wait(5)

    async def _supervise(self, run: BatchRun) -> None:
        try:
            work = await watched(run.work(), run.lease, run.stop)
            if not work.cancelled() and (error := work.exception()) and not isinstance(error, LeaseLost):
                run.stored.hold(to_json(cause_of(error)))
        except LeaseLost:
            pass  # It was deleted, or another process has taken it over.
        except (SQLAlchemyError, Refusal):
            logger.exception("A batch could not be written to")
        finally:
            with contextlib.suppress(SQLAlchemyError):
                run.lease.release()
            if self._runs.get(run.stored.id) is run:
                del self._runs[run.stored.id]
            run.ended.set()


def _row(number: int, entry: RecordInput) -> dict[str, object]:
    return {
        "number": number,
        "status": "unreadable" if entry.problem else "waiting",
        "origin": entry.origin.dump(),
        "outcome": Outcome(error=entry.problem).dump(),
        "text": to_json(entry.text),
    }
