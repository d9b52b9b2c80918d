"""Working through a batch's queued records, several at once."""

import asyncio
import json
import secrets
import threading
import time
from collections import deque
from typing import Any

from toolglass.conversation.log import Log, Writer
from toolglass.conversation.steps import Halt, Question
from toolglass.extraction.estimate import Estimator
from toolglass.extraction.filling import Filling
from toolglass.extraction.form import Form
from toolglass.extraction.instructions import is_from_knowledge
from toolglass.extraction.records import Origin, Outcome
from toolglass.extraction.throttle import Throttle
from toolglass.models.errors import RateLimited, Unavailable, Unreachable, Unusable
from toolglass.models.model import Model
from toolglass.refusal import Refusal
from toolglass.runs.run import Run
from toolglass.runs.runner import cause_of
from toolglass.storage.batch_store import BatchStore, Status
from toolglass.storage.leases import Lease
from toolglass.storage.store import Listing

FEWEST_FOR_A_PACE = 3
FETCHED_AT_ONCE = 32
RETRY_SECONDS = (0.5, 2.0)
MAX_FAILURES_IN_A_ROW = 20


class BatchRun:
    """It lives on the runner's loop. Other threads only read it, and wait on `ended`."""

    def __init__(self, stored: BatchStore, lease: Lease, model: Model, form: Form) -> None:
        self.stored, self.lease, self.model, self.form = stored, lease, model, form
        self.estimator = Estimator(stored.store, model, form)
        self.throttle = Throttle(model.pace.at_once)
        self.current: dict[int, Run] = {}
        self.stop = asyncio.Event()
        self.ended = threading.Event()
        self._definition = form.definition()
        self._fetched: deque[Any] = deque()
        self._finished = self._failures_in_a_row = 0
        self._started = self._last_finished = time.monotonic()
        self._effort_done = self._seconds_worked = 0.0

    def seconds_left(self, sizes: list[int]) -> float:
        """For queued records of these sizes: by the pace so far, or else by the estimate."""
        if self._effort_done and self._finished >= max(self.throttle.most, FEWEST_FOR_A_PACE):
            # A model that takes one at a time may have been starting, or answering somebody else.
            elapsed = self._seconds_worked if self.throttle.most == 1 else self._last_finished - self._started
            return self.estimator.effort(sizes) * elapsed / self._effort_done
        return self.estimator.estimate(sizes).seconds

    async def work(self) -> None:
        """A Refusal from here is about the whole batch. The records that are left keep their place."""
        workers = [asyncio.create_task(self._work_on()) for _ in range(self.throttle.most)]
        try:
            await asyncio.gather(*workers)
        finally:
            for worker in workers:
                worker.cancel()
            await asyncio.gather(*workers, return_exceptions=True)
        if self._seconds_worked:
            self.estimator.learn(self._effort_done, self._seconds_worked)

    async def _work_on(self) -> None:
        while True:
            if not self._fetched:
                self._fetched += self.stored.queued(FETCHED_AT_ONCE, but=list(self.current))
            if not self._fetched:
                return
            row = self._fetched.popleft()
            self.current[row.number] = run = Run(self._open_log(row), self.model)
            try:
                await self._do(run, row.number, Origin.load(row.origin))
            finally:
                del self.current[row.number]

    def _open_log(self, row: Any) -> Writer:
        store = self.stored.store
        log = Writer((row.log and Log.open(store, row.log)) or Log(store, Listing(secrets.token_hex(8), "record", "")))
        if not log.steps:
            log.append(Question(text=json.loads(row.text), definition=log.attach(self._definition)))
        return log

    async def _do(self, run: Run, number: int, origin: Origin) -> None:
        def save(ending: tuple[Status, str] | None = None) -> None:
            self.stored.save(self.lease, number, run.log.unsaved, ending)
            run.log.unsaved.steps.clear()
            run.log.unsaved.blobs.clear()

        earlier_calls = len(run.log.turn.model_calls)
        try:
            outcome = await self._patiently(Filling(run, self.form, origin.habits, on_part=save))
        except (asyncio.CancelledError, Unusable, Unreachable, RateLimited):
            save()
            raise
        except Exception as error:
            outcome = Outcome(error=cause_of(error))
            run.log.append(Halt(status="failed", message=outcome.error or ""))
        save(("failed" if outcome.error else "done", outcome.dump()))

        self._failures_in_a_row = self._failures_in_a_row + 1 if outcome.error else 0
        if self._failures_in_a_row >= MAX_FAILURES_IN_A_ROW:
            raise Refusal(
                f"{MAX_FAILURES_IN_A_ROW} records in a row failed, so the rest were not sent. {outcome.error}"
            )
        self._finished += 1
        self._last_finished = time.monotonic()
        self._effort_done += self.estimator.effort([origin.tokens])
        calls = run.log.turn.model_calls[earlier_calls:]
        self._seconds_worked += sum(call.compute_seconds or call.seconds for call in calls)

    async def _patiently(self, filling: Filling) -> Outcome:
        pauses = list(RETRY_SECONDS)
        while True:
            try:
                async with self.throttle.slot():
                    findings = await filling.findings()
            except RateLimited:
                if self.throttle.has_given_up:
                    raise
            except Unavailable:
                if not pauses:
                    raise
                await asyncio.sleep(pauses.pop(0))
            else:
                text = filling.run.log.turn.question.text
                return Outcome(findings=findings, from_knowledge=is_from_knowledge(self.form, text))
