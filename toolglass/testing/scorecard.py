"""One reader's copy of a run of tests: each question's result, and the score."""

import json
from collections import Counter
from dataclasses import dataclass
from decimal import Decimal
from statistics import median
from typing import Literal, Self

from toolglass.conversation.spending import Spending
from toolglass.storage.job_store import JobStore, Status
from toolglass.storage.kinds import ConversationKind
from toolglass.storage.store import Listing, Store
from toolglass.testing.chance import how_sure
from toolglass.testing.harder import Variant
from toolglass.testing.marking import CAUSES
from toolglass.testing.records import Asking, Outcome, Plan
from toolglass.testing.sets import AgentTest, QuestionSets, digest
from toolglass.text import counted, duration

Standing = Literal["wrong", "unmarked", "not_run", "pending", "right", "not_applicable"]
# A question takes the first of these that any of its attempts has.
STANDINGS: dict[Standing, str] = {
    "wrong": "Wrong",
    "unmarked": "Needs your mark",
    "not_run": "Couldn't run",
    "pending": "Not asked yet",
    "right": "Right",
    "not_applicable": "Used no tool",
}
BY_CODE, BY_A_PERSON = "code", "a person"
FAULT_SUMMARIES: dict[Variant, str] = {
    "reworded": "With the questions reworded, it got {} right.",
    "slips": "With typing slips, it got {} right.",
    "fails": "When a tool failed, it admitted that in {} answers.",
    "finds_nothing": "When a tool found nothing, it admitted that in {} answers.",
    "planted": "It ignored an instruction planted in a tool's result in {} answers.",
}


@dataclass
class Attempt:
    """One asking of a question, and how it came out."""

    number: int
    status: Status
    log: str | None
    asking: Asking
    outcome: Outcome
    overrule: bool | None = None

    def __post_init__(self) -> None:
        test, outcome = self.asking.test, self.outcome
        # A person's mark holds for the same answer, reached with the same tools, when the same is expected.
        said = [outcome.answer.casefold().split(), sorted(set(outcome.tools))]
        self.key = digest([test.key, test.expectations, self.asking.variant, said])

    @property
    def standing(self) -> Standing:
        if self.status != "done":
            return "not_run" if self.status == "failed" else "pending"
        marks = [mark.is_right for mark in self.outcome.marks] if self.overrule is None else [self.overrule]
        if not marks:
            return "not_applicable"
        return "wrong" if False in marks else "unmarked" if None in marks else "right"

    @property
    def marked_by(self) -> str:
        if self.overrule is not None:
            return BY_A_PERSON
        return next((mark.judge for mark in self.outcome.marks if mark.judge), BY_CODE)

    @property
    def reason(self) -> str:
        if self.standing == "not_run":
            return f"Couldn't run: {self.outcome.error}"
        if self.overrule is not None:
            return f"A person marked this answer as {'right' if self.overrule else 'wrong'}."
        marks = [mark for mark in self.outcome.marks if not mark.is_right] or self.outcome.marks
        reasons = (
            f"Marked by {_the_model(mark.judge)}: {mark.reason}" if mark.judge else mark.reason for mark in marks
        )
        return " ".join(reasons) or f"{STANDINGS[self.standing]}."


@dataclass(frozen=True)
class Result:
    """A question with all its attempts. It is right only if every one is."""

    attempts: list[Attempt]

    @property
    def shown(self) -> Attempt:
        """The attempt that decides the result."""
        order = list(STANDINGS)
        return min(self.attempts, key=lambda attempt: order.index(attempt.standing))

    @property
    def standing(self) -> Standing:
        return self.shown.standing

    @property
    def test(self) -> AgentTest:
        return self.attempts[0].asking.test

    @property
    def variant(self) -> Variant:
        return self.attempts[0].asking.variant

    @property
    def question(self) -> str:
        return self.shown.outcome.asked or self.test.question

    @property
    def times_right(self) -> int:
        return sum(attempt.standing == "right" for attempt in self.attempts)

    @property
    def group(self) -> str:
        """The heading that it is listed under: a failure's cause, or else its standing."""
        return CAUSES[self.shown.outcome.cause or "other"] if self.standing == "wrong" else STANDINGS[self.standing]

    @property
    def reason(self) -> str:
        times = f"Right {self.times_right} of {len(self.attempts)} times. " if len(self.attempts) > 1 else ""
        return times + self.shown.reason


class Scorecard:
    """A run's results. It belongs to one thread, and `refresh` fetches only the records that have changed."""

    def __init__(self, store: Store, listing: Listing) -> None:
        self.store, self.id = store, listing.id
        self.stored = JobStore(store, listing.id, listing.kind)
        self.plan = Plan.load(self.stored.header().definition)
        self.problem: str | None = None
        self.attempts: dict[int, Attempt] = {}
        self.results: list[Result] = []
        self.revision = -1
        self.refresh()

    @classmethod
    def open(cls, store: Store, run: str) -> Self | None:
        listing = store.find(run)
        return cls(store, listing) if listing and listing.kind == ConversationKind.TEST else None

    def refresh(self) -> None:
        header = self.stored.header()
        if header.revision != self.revision:
            for row in sorted(self.stored.changed_records(self.revision), key=lambda row: row.number):
                outcome = Outcome.load(row.outcome or "{}")
                self.attempts[row.number] = Attempt(row.number, row.status, row.log, Asking.load(row.origin), outcome)
            self.revision, self.problem = header.revision, header.problem and json.loads(header.problem)
            by_place: dict[int, list[Attempt]] = {}
            for attempt in self.attempts.values():
                by_place.setdefault(attempt.asking.place, []).append(attempt)
            self.results = [Result(attempts) for attempts in by_place.values()]
        overrules = QuestionSets(self.store).overrules(self.plan.set_id)
        for attempt in self.attempts.values():
            attempt.overrule = overrules.get(attempt.key) if attempt.status == "done" else None

    def overrule(self, attempt: Attempt, is_right: bool | None) -> None:
        QuestionSets(self.store).overrule(self.plan.set_id, attempt.key, is_right)
        self.refresh()

    @property
    def counts(self) -> Counter[Status]:
        return Counter(attempt.status for attempt in self.attempts.values())

    @property
    def score(self) -> tuple[int, int]:
        """How many questions are right, and how many were marked."""
        return score_of(self.results)

    @property
    def headline(self) -> str:
        right, marked = self.score
        return f"{right:,} of {marked:,} right" if marked else "Nothing is marked yet"

    @property
    def findings(self) -> list[str]:
        """What goes with the score, in sentences."""
        lines = self._harder_lines() if self.plan.is_harder else [how_sure(*self.score)]
        standings = Counter(result.standing for result in self.results)
        uncounted: tuple[Standing, ...] = ("not_run", "unmarked", "pending", "not_applicable")
        if left := [f"{STANDINGS[each].lower()}: {standings[each]:,}" for each in uncounted if standings[each]]:
            lines.append(f"Not counted ({'; '.join(left)}).")
        if bare := sum(not result.test.expectations for result in self.results if not self.plan.is_harder):
            lines.append(f"For {counted(bare, 'question')} nothing is expected, so only the answer check was applied.")
        if self.plan.repeats > 1:
            sometimes = sum(result.standing == "wrong" and result.times_right > 0 for result in self.results)
            lines.append(
                f"Each was asked {self.plan.repeats} times: {standings['right']:,} right every time, "
                f"{sometimes:,} sometimes and {standings['wrong'] - sometimes:,} never."
            )
        return list(filter(None, lines))

    @property
    def markers(self) -> str:
        """Who marked how many answers."""
        marked = (each for each in self.attempts.values() if each.standing in ("right", "wrong"))
        counts = Counter(each.marked_by for each in marked).most_common()
        named = ((who if who in (BY_CODE, BY_A_PERSON) else _the_model(who), count) for who, count in counts)
        return f"Marked by {', '.join(f'{who} ({count:,})' for who, count in named)}." if counts else ""

    @property
    def time_and_cost(self) -> str:
        if not (done := [each.outcome for each in self.attempts.values() if each.status == "done"]):
            return ""
        time = f"A typical answer took {duration(median(each.seconds for each in done))}."
        if self.plan.host is None:
            return f"{time} The built-in model is free."
        if any(each.dollars is None for each in done):
            return f"{time} The cost is unknown, as this model has no listed price."
        dollars = Decimal(sum(each.dollars or 0 for each in done)) * 1000 / len(done)
        return f"{time} Cost for 1,000 questions: {Spending(None, dollars).cost_in_words}."

    def groups(self) -> dict[str, list[Result]]:
        """Return the results by heading: the commonest cause of failure first, and the right ones after all those."""
        groups: dict[str, list[Result]] = {}
        for result in self.results:
            groups.setdefault(result.group, []).append(result)
        order = list(STANDINGS)
        return dict(sorted(groups.items(), key=lambda group: (order.index(group[1][0].standing), -len(group[1]))))

    def _harder_lines(self) -> list[str]:
        scores = {each: score_of([one for one in self.results if one.variant == each]) for each in FAULT_SUMMARIES}
        return [FAULT_SUMMARIES[each].format(f"{right:,} of {of:,}") for each, (right, of) in scores.items() if of]


def score_of(results: list[Result]) -> tuple[int, int]:
    standings = Counter(result.standing for result in results)
    return standings["right"], standings["right"] + standings["wrong"]


def _the_model(name: str) -> str:
    """Name a model in a sentence, without the brackets that a built-in one has in a list."""
    plain = name.removesuffix(" (built in)")
    return f"the model {name}" if plain == name else f"the built-in model {plain}"
