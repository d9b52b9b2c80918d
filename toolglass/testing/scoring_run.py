"""Asking and marking each queued question of a run of tests."""

import asyncio
import time
from collections.abc import Callable, Sequence
from typing import Any

from toolglass.agent.agents import Agent, OutOfSteps
from toolglass.agent.questions import checked_question
from toolglass.agent.rehearsal import FAULTS, Rehearsal
from toolglass.agent.roster import Roster
from toolglass.agent.turns import Turns, with_search_for
from toolglass.conversation.log import Writer
from toolglass.conversation.pictures import with_pictures_saved
from toolglass.conversation.spending import spending_of
from toolglass.conversation.steps import Halt, ModelCall, ToolResult
from toolglass.models.model import Model
from toolglass.refusal import Refusal
from toolglass.runs.job_run import JobRun
from toolglass.runs.run import Run
from toolglass.storage.job_store import JobStore
from toolglass.storage.leases import Lease
from toolglass.storage.store import Store
from toolglass.testing.harder import mark_fault, reworded, with_slips
from toolglass.testing.judges import Judge, ProviderJudge
from toolglass.testing.marking import Mark, cause_of_failure, mark_turn
from toolglass.testing.records import Asking, Outcome, Plan
from toolglass.testing.right_answers import AnswerMatch
from toolglass.testing.sets import AgentTest

STEPS_OF_A_CALL = ("call_started", "tool_result")
AGENT_CHANGED = "A tool or a document of this agent was changed or deleted after the run began. Start a new run."


class ScoringRun(JobRun):
    """The job that asks an agent a set's questions."""

    def __init__(
        self,
        stored: JobStore,
        lease: Lease,
        model: Model,
        definition: str,
        turns: Turns,
        roster_of: Callable[[Store], Roster],
        small_judge: Judge,
    ) -> None:
        super().__init__(stored, lease, model)
        self._plan, self._turns, self._roster = Plan.load(definition), turns, roster_of(stored.store)
        is_small = self._plan.has_small_judge or model.address is None
        self._judge = small_judge if is_small else ProviderJudge(stored.store, model)
        self._agent: Agent
        self._rehearsals: dict[int, Rehearsal] = {}
        self._finished, self._started = 0, time.monotonic()

    def seconds_left(self, records: int) -> float | None:
        """Estimate the time for this many records from the pace so far. Return None if too few have finished."""
        if self._finished < self.throttle.most:
            return None
        return records * (time.monotonic() - self._started) / self._finished

    async def work(self) -> None:
        wanted = self._plan.agent
        # Finding tools may wait for this loop.
        self._agent = await asyncio.to_thread(self._roster.rebuilt, wanted)
        # A replaced document keeps its id, so only its version shows the change.
        versions = {each.version for each in self._agent.documents}
        if len(self._agent.tools) < len(wanted.tools) or versions != set(self._plan.document_versions):
            raise Refusal(AGENT_CHANGED)
        await super().work()

    def begin_log(self, log: Writer, row: Any) -> None:
        """Write nothing, as the question may first have to be reworded."""

    async def outcome_of(self, run: Run, row: Any, save_steps: Callable[[], None]) -> str:
        asking = Asking.load(row.origin)
        test = AgentTest.load(row.text)
        try:
            await self._converse(run, test, asking, self._rehearsals.setdefault(row.number, Rehearsal()))
        except asyncio.CancelledError:
            # A call that was cut short would count as unknown. Here it changes nothing, so it can be made again.
            while run.log.unsaved.steps and run.log.unsaved.steps[-1][1] in STEPS_OF_A_CALL:
                run.log.unsaved.steps.pop()
            raise
        except OutOfSteps:
            reason = "It was still calling tools at its limit of steps, and gave no answer."
            run.log.append(Halt(status="failed", message=reason))
            marks = [Mark(is_right=False, reason=reason, cause="other")]
        else:
            marks = await self._marks(run, test, asking, save_steps)
        turn, has_failed = run.log.turn, any(mark.is_right is False for mark in marks)
        timed = (step for step in turn.steps.values() if isinstance(step, ModelCall | ToolResult))
        return Outcome(
            asked=turn.question.text,
            answer=turn.answer,
            tools=tuple(call.name for call in turn.calls),
            marks=tuple(marks),
            cause=await asyncio.to_thread(cause_of_failure, run.log, test, marks) if has_failed else None,
            seconds=round(sum(step.seconds or 0 for step in timed), 3),
            dollars=spending_of(turn.steps.values()).dollars,
        ).dump()

    def failed_outcome(self, cause: str) -> str:
        return Outcome(error=cause).dump()

    def count_finished(self, row: Any, model_calls: list[ModelCall]) -> None:
        self._finished += 1
        self._rehearsals.pop(row.number, None)

    async def _converse(self, run: Run, test: AgentTest, asking: Asking, rehearsal: Rehearsal) -> None:
        """Ask the earlier questions and then the test's own, going on from what the log has."""
        log, questions = run.log, [*test.earlier, test.question]
        for place in range(max(len(log.turns) - 1, 0), len(questions)):
            is_last = place == len(questions) - 1
            if place == len(log.turns):
                text = await self._worded(questions[place], asking) if is_last else questions[place]
                attachments = () if place else test.attachments
                question = checked_question(text, attachments, self._plan.timezone, self.model, self._agent)
                agent = with_search_for(self._agent, [*(turn.question for turn in log.turns), question])
                saved = {
                    "definition": log.attach(agent.definition().dump()),
                    "attachments": with_pictures_saved(log, question.attachments),
                }
                log.append(question.model_copy(update=saved))
            rehearsal.fault = next((each for each in FAULTS if is_last and each == asking.variant), None)
            await self._turns.rehearse(
                run, with_search_for(self._agent, [each.question for each in log.turns]), rehearsal
            )

    async def _worded(self, question: str, asking: Asking) -> str:
        if asking.variant == "reworded":
            return await reworded(self.stored.store, self.model, question)
        return with_slips(question) if asking.variant == "slips" else question

    async def _marks(self, run: Run, test: AgentTest, asking: Asking, save_steps: Callable[[], None]) -> list[Mark]:
        if asking.variant in FAULTS:
            turn = run.log.turn
            return [mark_fault(turn, asking.variant)] if Rehearsal.met_fault(turn, self._agent) else []
        return await mark_turn(run.log, test, _SavingFirst(self._judge, save_steps))


class _SavingFirst:
    """A judge that first saves the answer, so that a crash while it thinks doesn't cost the answer."""

    def __init__(self, judge: Judge, save_steps: Callable[[], None]) -> None:
        self.name, self._judge, self._save_steps = judge.name, judge, save_steps

    async def judge(self, question: str, right_answers: Sequence[str], answer: str) -> AnswerMatch:
        self._save_steps()
        return await self._judge.judge(question, right_answers, answer)
