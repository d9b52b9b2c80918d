"""Starting and removing second opinions."""

import asyncio
import threading
import time
from functools import partial

from toolglass.agent.turns import Turns
from toolglass.conversation.log import Log
from toolglass.conversation.opinions import JUDGE, new_opinion_log, opinion_log
from toolglass.conversation.spending import spending_of
from toolglass.conversation.steps import OpinionGiven, Question
from toolglass.conversation.turns import Turn
from toolglass.encoders.entailment import Entailment, EntailmentModel
from toolglass.models.choice import Models
from toolglass.refusal import Refusal
from toolglass.review.check.checker import Checker
from toolglass.review.check.result import Judgement, Opinion
from toolglass.review.opinion.by_entailment import EntailmentJudge
from toolglass.review.opinion.by_model import judge_by_model
from toolglass.review.opinion.wording import Wording, wording_of
from toolglass.runs.run import Run
from toolglass.runs.runner import Runner
from toolglass.storage.digests import forget_digest
from toolglass.storage.kinds import ConversationKind

NOT_ON_THIS_SYSTEM = (
    "Without a key, checking the wording needs onnxruntime, which a Mac with Python 3.14 doesn't have. "
    "Connect a model in Settings, or run Toolglass with Python 3.13."
)
NOT_DOWNLOADED = (
    "The model that checks wording couldn't be downloaded or started. "
    "Check the connection and that the disk has 1 GB free, then try again."
)
NOTHING_TO_JUDGE = "This answer has no sentence that a model could judge."


class Opinions:
    """Has the visitor's model judge an answer's wording, or the entailment model if they use the built-in one."""

    def __init__(self, turns: Turns, models: Models, runner: Runner, entailment: EntailmentModel) -> None:
        self.entailment = entailment
        self._turns, self._models, self._runner = turns, models, runner
        self._starting, self._entailing = threading.Lock(), asyncio.Lock()

    def needs_download(self, log: Log, turn: Turn) -> bool:
        return self.entailment.needs_download and self._uses_entailment(log, turn)

    def _uses_entailment(self, log: Log, turn: Turn) -> bool:
        return self._models.choice(log.store, _wanted_model(log, turn)).source == "builtin"

    def start(self, log: Log, turn: Turn) -> Run | None:
        """Start judging an answer. Return None if a second click or another tab has already done so."""
        with self._starting:
            earlier = opinion_log(log, turn)
            is_running = earlier and self._runner.is_running(earlier)
            if is_running or (check := Checker(log).check(turn)).opinion:
                return None
            if turn.status != "done" or not check.unchecked:
                raise Refusal(NOTHING_TO_JUDGE)
            if self._uses_entailment(log, turn) and not self.entailment.is_possible:
                raise Refusal(NOT_ON_THIS_SYSTEM)
            model = self._turns.model_for(log.store, _wanted_model(log, turn))
            if earlier:
                log.store.delete(earlier.id)
            # The page goes on reading its own copy of the log.
            work = partial(self._give, judged=log.until(turn.end))
            writer, question = new_opinion_log(log, turn.seq), Question(text="", definition="")
            return self._turns.begin(writer, model, work, question, JUDGE.dump())

    def stop(self, log: Log, turn: Turn) -> None:
        if own := opinion_log(log, turn):
            self._runner.stop(own)

    def remove(self, log: Log, turn: Turn) -> None:
        if own := opinion_log(log, turn):
            log.store.delete(own.id)
            forget_digest(log.store, log.id)

    async def _give(self, run: Run, judged: Log) -> None:
        wording = await asyncio.to_thread(wording_of, judged, judged.turns[-1])
        if not wording.sentences:
            raise Refusal(NOTHING_TO_JUDGE)
        entailment = await self._loaded() if run.model is self._models.builtin else None
        started = time.perf_counter()
        judgements = await (self._entail(entailment, wording) if entailment else judge_by_model(run, wording))
        opinion = Opinion(
            judge=EntailmentModel.name if entailment else run.model.name,
            judgements=tuple(judgements),
            seconds=round(time.perf_counter() - started, 3),
            cost="" if entailment else spending_of(run.log.steps).in_words,
        )
        run.log.append(OpinionGiven(opinion=opinion.model_dump(mode="json", exclude_defaults=True)))
        forget_digest(judged.store, judged.id)

    async def _loaded(self) -> Entailment:
        if (model := await asyncio.wrap_future(self.entailment.encoder())) is None:
            raise Refusal(NOT_DOWNLOADED)
        return model

    async def _entail(self, model: Entailment, wording: Wording) -> list[Judgement]:
        judge, judgements = EntailmentJudge(model, wording), []
        await asyncio.to_thread(lambda: wording.statements.index)
        for sentence in wording.sentences:
            # Visitors take turns, a sentence each.
            async with self._entailing:
                judgements.append(await asyncio.to_thread(judge.judge, sentence))
        return judgements


def _wanted_model(log: Log, turn: Turn) -> str:
    """The results go to no other model than the agent's own. An imported file doesn't get to choose one."""
    return "" if log.listing.kind == ConversationKind.IMPORTED else log.agent_of(turn).model
