"""Running turns as tasks on one background loop. Runs belong to the server, and pages only watch them."""

import asyncio
import contextlib
import logging
import threading
from collections.abc import Callable, Coroutine
from concurrent.futures import Future
from typing import Any, TypeVar

from sqlalchemy.exc import OperationalError, SQLAlchemyError

from toolglass.conversation.log import Log
from toolglass.conversation.results import close_calls
from toolglass.conversation.steps import Halt
from toolglass.models.errors import TooLong
from toolglass.refusal import Refusal
from toolglass.runs.run import Run
from toolglass.storage.leases import Lease, LeaseLost

logger = logging.getLogger(__name__)

HEARTBEAT_SECONDS = 2.0

T = TypeVar("T")
Work = Callable[[Run], Coroutine[Any, Any, None]]


class Runner:
    def __init__(self, loop: asyncio.AbstractEventLoop | None = None) -> None:
        self._loop = loop or asyncio.new_event_loop()
        self._runs: dict[str, Run] = {}
        self._thread = threading.Thread(target=self._loop.run_forever, name="toolglass-runner", daemon=True)
        self._thread.start()

    def submit(self, work: Coroutine[Any, Any, T]) -> Future[T]:
        return asyncio.run_coroutine_threadsafe(work, self._loop)

    def call(self, function: Callable[[], object]) -> None:
        self._loop.call_soon_threadsafe(function)

    def start(self, run: Run, lease: Lease, job: Work) -> None:
        """Do `job` in the background. The run holds the conversation's lease, and gives it up at the end."""
        self._runs[run.log.id] = run
        self.submit(self._supervise(run, lease, job))

    def find(self, log: Log) -> Run | None:
        """Return the conversation's run, if it is in this process."""
        return self._runs.get(log.id)

    @property
    def count(self) -> int:
        return len(self._runs)

    def is_running(self, log: Log) -> bool:
        return log.id in self._runs or log.store.is_running(log.id)

    def stop(self, log: Log) -> None:
        if run := self.find(log):
            self.call(run.stop.set)
            run.ended.wait(2)
        else:
            log.store.request_stop(log.id)

    def stop_all(self) -> None:
        for run in list(self._runs.values()):
            run.why_stopped = "Toolglass was shut down before this was finished."
            self.stop(run.log)

    def close(self) -> None:
        self.submit(_cancel_other_tasks()).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    async def _supervise(self, run: Run, lease: Lease, job: Work) -> None:
        try:
            if halt := await _outcome(run, lease, job):
                close_calls(run.log, was_stopped=halt.status == "stopped")
                run.log.append(halt)
        except LeaseLost:
            pass  # The conversation was deleted, or another run has taken it over.
        except SQLAlchemyError:
            # The turn stays open, and is shown as interrupted.
            logger.exception("A run could not write to its conversation")
        finally:
            with contextlib.suppress(SQLAlchemyError):
                lease.release()
            if self._runs.get(run.log.id) is run:
                del self._runs[run.log.id]
            run.ended.set()
            run.changed.set()


async def watched(job: Coroutine[Any, Any, None], lease: Lease, stop_event: asyncio.Event) -> asyncio.Task[None]:
    """Keep the lease alive until `job` ends or is stopped, from this process or another, and return its task."""
    work = asyncio.create_task(job)
    stop = asyncio.create_task(stop_event.wait())
    try:
        while not (await asyncio.wait([work, stop], timeout=HEARTBEAT_SECONDS, return_when=asyncio.FIRST_COMPLETED))[0]:
            # The database may be back by the time that there is a step to save.
            with contextlib.suppress(OperationalError):
                if lease.beat():
                    break
    finally:
        stop.cancel()
        work.cancel()
        await asyncio.gather(work, return_exceptions=True)
    return work


def cause_of(error: BaseException) -> str:
    """Return an error's message for the visitor. An unexpected error is logged, and gets a general message."""
    if isinstance(error, Refusal):
        return str(error)
    if isinstance(error, LeaseLost):
        raise error
    logger.error("A run failed", exc_info=error)
    if isinstance(error, SQLAlchemyError):
        return "A step couldn't be saved: the disk is full, or the database is unreachable. Try again."
    return "Something went wrong inside Toolglass. Try again."


async def _outcome(run: Run, lease: Lease, job: Work) -> Halt | None:
    work = await watched(job(run), lease, run.stop)
    if work.cancelled():
        # A Stop can come after the answer was saved, while the graph is still winding up.
        return None if run.log.turn.status == "done" else Halt(status="stopped", message=run.why_stopped)
    if error := work.exception():
        return Halt(status="failed", message=cause_of(error), is_too_long=isinstance(error, TooLong))
    return None


async def _cancel_other_tasks() -> None:
    tasks = asyncio.all_tasks() - {asyncio.current_task()}
    for task in tasks:
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)
    await asyncio.get_running_loop().shutdown_asyncgens()
