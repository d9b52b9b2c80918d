"""Estimating and starting a run of tests, and listing earlier ones."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from urllib.parse import urlsplit

from toolglass.agent.agents import Agent
from toolglass.agent.presets import telling_title
from toolglass.agent.rehearsal import FAULTS
from toolglass.agent.turns import Turns
from toolglass.conversation.steps import to_json
from toolglass.extraction.estimate import Estimate
from toolglass.models.catalogue import price
from toolglass.models.choice import Models
from toolglass.refusal import Refusal
from toolglass.runs.job_queue import JobQueue
from toolglass.storage.job_store import JobStore
from toolglass.storage.kinds import ConversationKind
from toolglass.storage.store import Listing, Store
from toolglass.testing.harder import VARIANTS, Variant
from toolglass.testing.records import Asking, Plan
from toolglass.testing.scorecard import Scorecard
from toolglass.testing.scoring_run import ScoringRun
from toolglass.testing.sets import AgentTest, QuestionSet, check_tests
from toolglass.text import estimate_tokens, shorten

MAX_REPEATS, MAX_ASKINGS, MAX_LISTED = 20, 25_000, 1_000
RESULT_TOKENS, REPLY_TOKENS = 500, 80


@dataclass(frozen=True)
class Options:
    repeats: int = 1
    is_harder: bool = False
    model: str = ""
    """A model to use instead of the agent's own, as `Models.choice` takes it."""
    has_small_judge: bool = False
    timezone: str = "UTC"


class Scoring:
    def __init__(self, models: Models, turns: Turns, jobs: JobQueue) -> None:
        self._models, self._turns, self._jobs = models, turns, jobs

    def estimate(self, store: Store, agent: Agent, tests: Sequence[AgentTest], options: Options) -> Estimate:
        """Guess a run's time and cost, taking each question to need one round of tools if there are any."""
        model = self._models.model(store, options.model or agent.model)
        turns = sum(len(test.earlier) + 1 for test in tests) * len(_variants(agent, options)) * options.repeats
        requests, pace = turns * (2 if agent.tools else 1), model.pace
        new_tokens = sum(estimate_tokens(test.question) for test in tests) // max(len(tests), 1)
        new_tokens += RESULT_TOKENS // 2 if agent.tools else 0
        each = pace.first_word_seconds + new_tokens / pace.reads_per_second + REPLY_TOKENS / pace.writes_per_second
        fixed_tokens = estimate_tokens(agent.instructions + to_json(agent.tool_definitions))
        dollars = price(model, fixed_tokens + new_tokens, REPLY_TOKENS)
        seconds = requests * each / max(min(pace.at_once, turns), 1)
        return Estimate(seconds, None if dollars is None else dollars * requests)

    def start(self, store: Store, agent: Agent, questions: QuestionSet, options: Options) -> Scorecard:
        check_tests(questions.tests)
        wanted = options.model or agent.model
        asked = [(test, variant) for variant in _variants(agent, options) for test in questions.tests]
        if not asked:
            raise Refusal("There are no questions to ask. Add some first.")
        if (count := len(asked) * options.repeats) > MAX_ASKINGS:
            raise Refusal(f"This would ask {count:,} questions, and the limit for a run is {MAX_ASKINGS:,}. Ask fewer.")
        model = self._turns.model_for(store, wanted)
        plan = Plan(
            set_id=questions.id,
            set_title=questions.title,
            agent=agent.definition(),
            title=telling_title(agent),
            document_names=tuple(each.name for each in agent.documents),
            document_versions=tuple(each.version for each in agent.documents),
            wanted_model=wanted,
            model=model.name,
            host=model.address and urlsplit(model.address).netloc,
            repeats=options.repeats,
            is_harder=options.is_harder,
            has_small_judge=options.has_small_judge,
            timezone=options.timezone,
            at=time.time(),
        )
        rows = [_row(place, *each) for place, each in enumerate(asked) for _ in range(options.repeats)]
        rows = [row | {"number": number} for number, row in enumerate(rows, 1)]
        title = shorten(f"{plan.agent_title}{', harder' if options.is_harder else ''} · {plan.model}", 120)
        stored = JobStore.create(store, ConversationKind.TEST, title, plan.dump(), rows, {}, parent=questions.id)
        self._jobs.enqueue(stored, "waiting")
        scorecard = Scorecard.open(store, stored.id)
        assert scorecard
        return scorecard

    def go_on(self, scorecard: Scorecard) -> None:
        """Queue the questions that were stopped, and those that couldn't run."""
        self._jobs.enqueue(scorecard.stored, "failed")
        self._jobs.enqueue(scorecard.stored, "waiting")
        scorecard.refresh()

    def find(self, scorecard: Scorecard) -> ScoringRun | None:
        """Return the scorecard's run, if it is in this process."""
        run = self._jobs.find(scorecard.stored)
        return run if isinstance(run, ScoringRun) else None

    def stop(self, scorecard: Scorecard) -> None:
        self._jobs.stop(scorecard.stored)
        scorecard.refresh()


def runs_of(store: Store, tested: str, kind: ConversationKind = ConversationKind.TEST) -> list[Listing]:
    """List the runs of a set of questions, or of a form, newest first."""
    return store.children(tested, kind, MAX_LISTED)


def plan_of(store: Store, run: Listing) -> Plan:
    return Plan.load(JobStore(store, run.id, run.kind).header().definition)


def _variants(agent: Agent, options: Options) -> list[Variant]:
    return [each for each in VARIANTS if agent.tools or each not in FAULTS] if options.is_harder else ["plain"]


def _row(place: int, test: AgentTest, variant: Variant) -> dict[str, object]:
    # A scorecard reads every record's origin, so the attachments' content stays out of that.
    named = tuple(each.model_copy(update={"text": "", "pictures": ()}) for each in test.attachments)
    asking = Asking(place=place, test=test.model_copy(update={"attachments": named}), variant=variant)
    return {"status": "waiting", "origin": asking.dump(), "text": test.dump()}
