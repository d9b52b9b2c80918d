"""Filling a form for each of a batch's queued records."""

import json
import time
from collections.abc import Callable
from typing import Any

from toolglass.conversation.log import Writer
from toolglass.conversation.pictures import saved_picture
from toolglass.conversation.steps import ModelCall, Question
from toolglass.documents.message_pictures import MessagePicture
from toolglass.documents.picture import AS_PICTURES
from toolglass.extraction.estimate import Estimator
from toolglass.extraction.filling import Filling
from toolglass.extraction.form import Form
from toolglass.extraction.instructions import is_from_knowledge
from toolglass.extraction.records import RecordOrigin, RecordOutcome
from toolglass.models.model import Model
from toolglass.reading.reader import Reader
from toolglass.refusal import Refusal
from toolglass.runs.job_run import JobRun
from toolglass.runs.run import Run
from toolglass.storage.job_store import JobStore
from toolglass.storage.leases import Lease

MIN_RECORDS_FOR_PACE = 3


class BatchRun(JobRun):
    """The job that fills a form for each record of a batch."""

    def __init__(self, stored: JobStore, lease: Lease, model: Model, definition: str, reader: Reader) -> None:
        super().__init__(stored, lease, model)
        self.form = Form.model_validate(json.loads(definition))
        self.estimator = Estimator(stored.store, model, self.form)
        self._definition = self.form.definition()
        self._reader = reader
        self._finished = 0
        self._started = self._last_finished = time.monotonic()
        self._effort_done = self._seconds_worked = 0.0

    def seconds_left(self, sizes: list[int]) -> float:
        """Estimate the time for queued records of these sizes, by the pace so far if there is one."""
        if self._effort_done and self._finished >= max(self.throttle.most, MIN_RECORDS_FOR_PACE):
            # A model that takes one at a time may have been starting, or answering somebody else.
            elapsed = self._seconds_worked if self.throttle.most == 1 else self._last_finished - self._started
            return self.estimator.effort(sizes) * elapsed / self._effort_done
        return self.estimator.estimate(sizes).seconds

    async def work(self) -> None:
        await super().work()
        if self._seconds_worked:
            self.estimator.learn(self._effort_done, self._seconds_worked)

    def begin_log(self, log: Writer, row: Any) -> None:
        log.append(Question(text=json.loads(row.text), definition=log.attach(self._definition)))

    async def outcome_of(self, run: Run, row: Any, save_steps: Callable[[], None]) -> str:
        origin = RecordOrigin.load(row.origin)
        pictures = await self._pictures_of(origin, run.log)
        findings = await Filling(run, self.form, origin.habits, on_part=save_steps, pictures=pictures).findings()
        from_knowledge = is_from_knowledge(self.form, run.log.turn.question.text)
        return RecordOutcome(findings=findings, from_knowledge=from_knowledge).dump()

    async def _pictures_of(self, origin: RecordOrigin, log: Writer) -> list[MessagePicture]:
        """Return a scan's pages for a model that may see them."""
        if not (origin.is_scanned and origin.original and self.model.may_see):
            return []
        try:
            data = self.stored.original(origin.original) or b""
            scan = await self._reader.read(AS_PICTURES, data, self.stored.store.visitor)
        except Refusal:
            return []  # The recognised text is enough to go on with.
        return [MessagePicture(origin.file, saved_picture(log, picture)) for picture in scan.pictures]

    def failed_outcome(self, cause: str) -> str:
        return RecordOutcome(error=cause).dump()

    def count_finished(self, row: Any, model_calls: list[ModelCall]) -> None:
        self._finished += 1
        self._last_finished = time.monotonic()
        self._effort_done += self.estimator.effort([RecordOrigin.load(row.origin).tokens])
        self._seconds_worked += sum(call.compute_seconds or call.seconds for call in model_calls)
