"""Working through a job's queued records, several at once. A subclass says what is done with each."""

import asyncio
import secrets
import threading
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from toolglass.conversation.log import Log, Writer
from toolglass.conversation.steps import Halt, ModelCall
from toolglass.models.errors import RateLimited, Unreachable, Unusable
from toolglass.models.model import Model
from toolglass.refusal import Refusal
from toolglass.runs.retry import FOR_JOBS
from toolglass.runs.run import Run
from toolglass.runs.runner import cause_of
from toolglass.runs.throttle import Throttle
from toolglass.storage.job_store import JobStore, Status
from toolglass.storage.leases import Lease
from toolglass.storage.store import Listing

FETCHED_AT_ONCE = 32
MAX_FAILURES_IN_A_ROW = 20
# The throttle waits out a rate limit for all records together, so one that gets past it is final.
FOR_ONE_RECORD = replace(FOR_JOBS, rate_limit_retries=0)


class JobRun(ABC):
    """A job while this process works on it. It lives on the runner's loop, and other threads only read it."""

    def __init__(self, stored: JobStore, lease: Lease, model: Model) -> None:
        self.stored, self.lease, self.model = stored, lease, model
        self.throttle = Throttle(model.pace.at_once, FOR_JOBS)
        self.current: dict[int, Run] = {}
        self.stop = asyncio.Event()
        self.ended = threading.Event()
        self._fetched: deque[Any] = deque()
        self._failures_in_a_row = 0

    @abstractmethod
    def begin_log(self, log: Writer, row: Any) -> None:
        """Write the first steps of a record's log."""

    @abstractmethod
    async def outcome_of(self, run: Run, row: Any, save_steps: Callable[[], None]) -> str:
        """Do a record, going on from what its log has, and return its outcome as it is stored."""

    @abstractmethod
    def failed_outcome(self, cause: str) -> str:
        """Return the stored outcome of a record that failed."""

    @abstractmethod
    def count_finished(self, row: Any, model_calls: list[ModelCall]) -> None:
        """Take a finished record into the estimate of the time left."""

    async def work(self) -> None:
        """Do all queued records. A Refusal from here is about the whole job, and the records left keep their place."""
        workers = [asyncio.create_task(self._work_through_queue()) for _ in range(self.throttle.most)]
        try:
            await asyncio.gather(*workers)
        finally:
            for worker in workers:
                worker.cancel()
            await asyncio.gather(*workers, return_exceptions=True)

    async def _work_through_queue(self) -> None:
        while True:
            if not self._fetched:
                self._fetched += self.stored.queued(FETCHED_AT_ONCE, but=list(self.current))
            if not self._fetched:
                return
            row = self._fetched.popleft()
            self.current[row.number] = run = Run(self._open_log(row), self.model)
            try:
                await self._do_record(run, row)
            finally:
                del self.current[row.number]

    def _open_log(self, row: Any) -> Writer:
        store = self.stored.store
        saved = Log.open(store, row.log) if row.log else None
        log = Writer(saved or Log(store, Listing(secrets.token_hex(8), self.stored.record_kind, "")))
        if not log.steps:
            self.begin_log(log, row)
        return log

    async def _do_record(self, run: Run, row: Any) -> None:
        def save(ending: tuple[Status, str] | None = None) -> None:
            self.stored.save(self.lease, row.number, run.log.unsaved, ending)
            run.log.unsaved.steps.clear()
            run.log.unsaved.blobs.clear()

        earlier_calls = len(_model_calls(run.log))
        attempt = partial(self.throttle.run, partial(self.outcome_of, run, row, save))
        try:
            outcome = await FOR_ONE_RECORD.run(attempt)
        except (asyncio.CancelledError, Unusable, Unreachable, RateLimited):
            save()
            raise
        except Exception as error:
            cause = cause_of(error)
            if run.log.turns:
                run.log.append(Halt(status="failed", message=cause))
            save(("failed", self.failed_outcome(cause)))
            self._count_failure(cause)
        else:
            save(("done", outcome))
            self._failures_in_a_row = 0
        self.count_finished(row, _model_calls(run.log)[earlier_calls:])

    def _count_failure(self, cause: str) -> None:
        self._failures_in_a_row += 1
        if self._failures_in_a_row >= MAX_FAILURES_IN_A_ROW:
            raise Refusal(f"{MAX_FAILURES_IN_A_ROW} records in a row failed, so the rest were not sent. {cause}")


def _model_calls(log: Log) -> list[ModelCall]:
    return [call for turn in log.turns for call in turn.model_calls]
