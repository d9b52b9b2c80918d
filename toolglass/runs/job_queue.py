"""The queue of long jobs. A job is a list of records in the database, and whoever holds its lease works on them."""

import asyncio
import contextlib
import logging
from collections.abc import Callable, Mapping

from sqlalchemy.exc import SQLAlchemyError

from toolglass.conversation.steps import to_json
from toolglass.models.choice import KeyIsGone, Models
from toolglass.models.model import Model, identity
from toolglass.refusal import Refusal
from toolglass.runs.job_run import JobRun
from toolglass.runs.runner import Runner, cause_of, watched
from toolglass.storage.database import Database
from toolglass.storage.job_store import JobStore, Status, abandoned_jobs
from toolglass.storage.kinds import ConversationKind
from toolglass.storage.leases import Lease, LeaseLost
from toolglass.storage.store import Busy

logger = logging.getLogger(__name__)

RESUME_CHECK_SECONDS = 2
OTHER_MODEL = "The model was changed in Settings after this began. Continue to send the rest to the new one."

OpenJob = Callable[[JobStore, Lease, Model, str], JobRun]
"""A function that makes the run for one kind of job. The last argument is the job's stored definition."""


class JobQueue:
    """Starts, stops and resumes jobs. Every method may be called from any thread."""

    def __init__(
        self, database: Database, models: Models, runner: Runner, kinds: Mapping[ConversationKind, OpenJob]
    ) -> None:
        self._database, self._models, self._runner, self._kinds = database, models, runner, kinds
        self._runs: dict[str, JobRun] = {}
        self._is_closing = False

    def enqueue(self, stored: JobStore, status: Status, numbers: list[int] | None = None) -> None:
        """Queue the records that have `status`, or some of them, for the visitor's current model."""
        model = self._models.model(stored.store, stored.wanted_model())
        if (run := self.find(stored)) and identity(run.model) != identity(model):
            self._end(run)
        stored.queue(to_json(identity(model)), status, numbers)
        self.resume(stored)

    def resume(self, stored: JobStore) -> None:
        """Work on the queued records, unless a run already does."""
        try:
            lease = stored.store.lease(stored.id)
        except Busy:
            return
        try:
            header, model = stored.header(), self._models.model(stored.store, stored.wanted_model())
            # The visitor agreed to send the text to one place.
            if to_json(identity(model)) != header.model:
                raise Refusal(OTHER_MODEL)
            run = self._kinds[stored.kind](stored, lease, model, header.definition)
        except Refusal as refusal:
            # Pages ask for a missing key themselves, and stop asking once it is entered.
            stored.hold(None if isinstance(refusal, KeyIsGone) else to_json(str(refusal)))
            lease.release()
            return
        self._runs[stored.id] = run
        self._runner.submit(self._supervise(run))

    def find(self, stored: JobStore) -> JobRun | None:
        """Return the job's run, if it is in this process."""
        return self._runs.get(stored.id)

    def stop(self, stored: JobStore) -> None:
        stored.hold(None)
        if run := self.find(stored):
            self._end(run)
        else:
            stored.store.request_stop(stored.id)

    def keep_resuming(self, but_visitor: str) -> None:
        """From now on, take up jobs that a restart, or the death of another process, has left unfinished."""

        async def resume_abandoned() -> None:
            while not self._is_closing:
                with contextlib.suppress(SQLAlchemyError, Refusal):
                    for stored in abandoned_jobs(self._database):
                        if stored.store.visitor != but_visitor:
                            self.resume(stored)
                await asyncio.sleep(RESUME_CHECK_SECONDS)

        self._runner.submit(resume_abandoned())

    def close(self) -> None:
        """End every run. Queued records stay queued, for the next start."""
        self._is_closing = True
        for run in list(self._runs.values()):
            self._end(run)

    def _end(self, run: JobRun) -> None:
        self._runner.call(run.stop.set)
        run.ended.wait(5)

    async def _supervise(self, run: JobRun) -> None:
        is_finished = False
        try:
            work = await watched(run.work(), run.lease, run.stop)
            is_finished = not (work.cancelled() or work.exception())
            if not work.cancelled() and (error := work.exception()) and not isinstance(error, LeaseLost):
                run.stored.hold(to_json(cause_of(error)))
        except LeaseLost:
            pass  # It was deleted, or another process has taken it over.
        except (SQLAlchemyError, Refusal):
            logger.exception("A job could not be written to")
        finally:
            with contextlib.suppress(SQLAlchemyError):
                run.lease.release()
            if self._runs.get(run.stored.id) is run:
                del self._runs[run.stored.id]
            run.ended.set()
        # Whoever queued a record just as this run found its queue empty couldn't take the lease.
        with contextlib.suppress(SQLAlchemyError, Refusal):
            if is_finished and not self._is_closing and run.stored.queued(1, but=()):
                self.resume(run.stored)
