"""One run, laid out for somebody who must judge it. The Review page, the report and the replay all show this."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from zoneinfo import ZoneInfo

from toolglass.conversation.definition import AgentDefinition
from toolglass.conversation.excerpt import Excerpt
from toolglass.conversation.log import Log
from toolglass.conversation.spending import Spending, spending_of
from toolglass.conversation.steps import DirectAnswer, Halt
from toolglass.conversation.timeline import STATUS_WORDS, CallEntry, Entry, ModelEntry, timeline
from toolglass.conversation.turns import Turn
from toolglass.knowledge.found import passages_of
from toolglass.review.check.checker import Checker
from toolglass.review.check.result import FROM_EARLIER, Check, Claim
from toolglass.storage.kinds import ConversationKind
from toolglass.text import counted, duration, marked, shorten, with_version
from toolglass.tools.artifacts import ResultTable, input_rows, media_of, table_of

UNVERIFIED = "Imported from a file, and unverified: anybody could have written or changed it."
INPUT_FROM_EARLIER = "A call's input doesn't match what an earlier question found, which isn't shown here."
NOT_ANSWERED = {"waiting": "It is waiting for an approval.", "open": "It is still running, or was interrupted."}


@dataclass(frozen=True)
class Scene:
    """One step."""

    number: int
    entry: Entry
    start: float
    """When it started, in seconds since the run began. Time spent waiting for a person is left out."""
    labels: list[str]
    inputs: list[tuple[str, str]]
    text: str
    table: ResultTable | None = None
    media: tuple[str, str] | None = None
    note: str = ""

    @property
    def is_call(self) -> bool:
        return isinstance(self.entry, CallEntry)


@dataclass(frozen=True)
class Story:
    """One run with its steps, its answer check and its cost."""

    log: Log
    turn: Turn
    definition: AgentDefinition
    scenes: list[Scene]
    check: Check
    spending: Spending
    timezone: str = "UTC"
    """The zone in which its times are shown."""

    @property
    def at(self) -> float:
        """When it was asked, or for a what-if, when its step was edited."""
        return max((each.what_if.at for each in self.calls if each.what_if), default=self.turn.question.at)

    @property
    def is_imported(self) -> bool:
        return self.log.listing.kind == ConversationKind.IMPORTED

    @property
    def is_a_guests(self) -> bool:
        return self.log.listing.kind == ConversationKind.GUEST

    @property
    def title(self) -> str:
        return title_of(self.turn)

    @property
    def agent(self) -> str:
        return self.definition.title or self.definition.name.capitalize()

    @property
    def fork(self) -> str:
        """Its name in the list of conversations, such as “Fork 2”. It is empty for an original."""
        listing = self.log.listing
        if listing.parent is None or self.is_a_guests:
            return ""
        return f"Fork {listing.fork_number}" if listing.fork_number else "A fork"

    @property
    def calls(self) -> list[CallEntry]:
        return [scene.entry for scene in self.scenes if isinstance(scene.entry, CallEntry)]

    @property
    def seconds(self) -> float:
        """How long it took. It is 0 if no step was timed, as in another program's messages."""
        return max((scene.start + scene.entry.seconds for scene in self.scenes if scene.entry.seconds), default=0)

    @property
    def time_in_words(self) -> str:
        if not self.seconds:
            return "time unknown"
        is_partial = self.turn.question.origin and not all(scene.entry.seconds for scene in self.scenes)
        return f"at least {duration(self.seconds)}" if is_partial else duration(self.seconds)

    @property
    def import_notes(self) -> tuple[str, ...]:
        """What its file has that isn't shown."""
        return self.turn.question.origin.notes if self.turn.question.origin else ()

    @property
    def models(self) -> str:
        otherwise = "an unknown model" if self.turn.question.origin else "None was reached"
        return ", ".join(dict.fromkeys(step.model for step in self.turn.model_calls)) or otherwise

    @property
    def ending(self) -> str:
        """A note to show beside the answer, or in its place."""
        if isinstance(last := self.turn.last, DirectAnswer):
            return "This is the tool's own result. The model didn't write it."
        if isinstance(last, Halt) and last.status == "stopped" and self.turn.question.origin:
            return last.message
        return (
            f"There is no whole answer. {last.message}"
            if isinstance(last, Halt)
            else NOT_ANSWERED.get(self.turn.status, "")
        )

    @property
    def finding(self) -> str:
        """The result of the answer check, in words."""
        if self.check.summary:
            return self.check.summary
        if not self.turn.answer:
            return "No answer to check"
        return "Nothing to check" if self.calls else "Not checked, as no tool was used"

    @property
    def facts(self) -> dict[str, str]:
        """The rows of the table “About this run”. Those that don't apply are left out."""
        origin = self.turn.question.origin
        facts = {
            "Imported from": origin.format if origin else "",
            "Agent and model": f"{with_version(self.agent, self.definition.saved_version)}, on {self.models}",
            "When": self._when(),
            "Spreadsheets read": _listed(each.tool.file for each in self._calls_run if each.tool and each.tool.file),
            "Documents read": self._documents_read(),
            "Outside services": self._outside_services(),
            "Sample, pretend or edited": self._caveats(),
            "It took": f"{self.time_in_words} · {self.spending.in_words}",
        }
        return {name: value for name, value in facts.items() if value}

    def pieces(self, scene: Scene) -> list[tuple[str, bool]]:
        """Split a step's text into pieces, marking those that are evidence for the answer check."""
        evidence = (each for claim in self.check.claims for each in claim.evidence if each.place.origin == "result")
        spans = (
            each.span for each in evidence if (each.place.turn, each.place.call) == (self.turn.seq, scene.entry.key)
        )
        return marked(scene.text, [(each.start, each.end) for each in spans if each])

    @property
    def _calls_run(self) -> list[CallEntry]:
        return [each for each in self.calls if self.turn.has_started(each.call)]

    @property
    def _is_from_another_program(self) -> bool:
        # Release 0.1.0 stored no origin, and only its untimed steps show that another program ran them.
        return bool(self.turn.question.origin) or (self.is_imported and bool(self.scenes) and not self.seconds)

    def _when(self) -> str:
        when, origin = moment(self.at, self.timezone), self.turn.question.origin
        if self._is_from_another_program and not (origin and origin.has_time):
            when = f"Unknown. Imported on {when}"
        earlier = self.log.earlier_than(self.turn).questions
        return f"{when}, after {counted(earlier, 'earlier question')}" if earlier else when

    def _documents_read(self) -> str:
        digests = (each.result.artifact for each in self._calls_run if each.result and each.result.artifact)
        searches = (passages_of(self.log.blob(digest)) for digest in digests)
        return _listed(passage.document for found in searches if found for passage in found.passages)

    def _outside_services(self) -> str:
        services = [f"{step.host} (the model)" for step in self.turn.model_calls if step.host]
        services += [each.tool.sends_to for each in self._calls_run if each.tool and each.tool.sends_to]
        if self._is_from_another_program:
            return _listed([*services, "any others are unknown"]) if services else "Unknown"
        return _listed(services) or "None"

    def _caveats(self) -> str:
        caveats = [
            f"step {each.number}: {label.lower()}"
            for each in self.scenes
            if isinstance(each.entry, CallEntry)
            for label in each.entry.caveats
        ]
        if self.log.earlier_than(self.turn).is_edited:
            caveats.append("a step of an earlier question was edited")
        return "; ".join(caveats).capitalize() or ("Unknown" if self._is_from_another_program else "Nothing")


def _listed(names: Iterable[str]) -> str:
    return "; ".join(dict.fromkeys(names))


def title_of(turn: Turn) -> str:
    """Name a run in a list: by the start of its question, or else by its attachments."""
    return shorten(turn.question.text or ", ".join(each.name for each in turn.question.attachments), 120)


def story_of(log: Log, turn: Turn, checker: Checker | None = None) -> Story:
    return story_with(log, turn, (checker or Checker(log)).check(turn))


def story_with(log: Log, turn: Turn, check: Check) -> Story:
    """Build a run's story from a check that has already been made."""
    scenes: list[Scene] = []
    work_ends, idle = turn.question.at, 0.0
    entries = timeline(log, turn, is_live=False)
    starts = {}
    for entry in sorted((each for each in entries if each.started is not None), key=lambda each: each.started or 0):
        started = entry.started or 0
        idle += max(started - work_ends, 0)
        starts[entry.key] = max(started - turn.question.at - idle, 0)
        work_ends = max(work_ends, started + (entry.seconds or 0))
    for number, entry in enumerate(entries, 1):
        after_the_last = scenes[-1].start + (scenes[-1].entry.seconds or 0) if scenes else 0
        scenes.append(_scene(log, number, entry, starts.get(entry.key, after_the_last)))
    return Story(log, turn, log.agent_of(turn), scenes, check, spending_of(turn.steps.values()))


def story_alone(log: Log, turn: Turn, check: Check | None = None) -> Story:
    """Build a run's story for other people, with nothing from the rest of its conversation."""
    excerpt = Excerpt(log, turn)
    check = check or Checker(log).check(turn)
    opinion = check.opinion.without_other_turns(turn.seq) if check.opinion else None
    if log.earlier_than(turn).questions and (check.claims or check.warnings or check.inputs):
        alone = Excerpt(log, turn, keeps_unused_tools=True)
        check = _as_explained_by(check, Checker(alone).check(alone.turns[0]), turn.seq)
    return story_with(excerpt, excerpt.turns[0], check.with_opinion(opinion))


def _as_explained_by(check: Check, alone: Check, seq: int) -> Check:
    """Keep a check's findings, but with only the reasons and evidence that a check of its turn alone gives.

    Any other reason could quote an earlier turn, even if its evidence doesn't.
    """
    own = {(each.start, each.end, each.standing): each for each in alone.claims}

    def explained(claim: Claim) -> Claim:
        twin = own.get((claim.start, claim.end, claim.standing))
        if twin and all(each.place.turn == seq for each in claim.evidence):
            return twin
        return claim.model_copy(update={"reason": FROM_EARLIER[claim.standing], "evidence": ()})

    warnings = tuple(
        each.model_copy(update={"reason": INPUT_FROM_EARLIER})
        if each.kind == "input" and each not in alone.warnings
        else each
        for each in check.warnings
    )
    return Check(
        claims=tuple(map(explained, check.claims)),
        warnings=warnings,
        unchecked=check.unchecked,
        citations=alone.citations,
    )


def _scene(log: Log, number: int, entry: Entry, start: float) -> Scene:
    labels = [] if entry.status == "ok" else [STATUS_WORDS[entry.status]]
    if isinstance(entry, ModelEntry):
        calls, spent = entry.step.calls, spending_of([entry.step]).in_words.capitalize()
        asked = [
            (f"{call.name}: {name}" if calls[1:] else name, value)
            for call in calls
            for name, value in input_rows(call.arguments)
        ]
        return Scene(number, entry, start, labels, asked, entry.step.text, note=f"{entry.problem} {spent}".strip())
    assert isinstance(entry, CallEntry)
    result = entry.result
    artifact = log.blob(result.artifact) if result and result.artifact else None
    text = result.content if result else ""
    return Scene(
        number,
        entry,
        start,
        labels + entry.labels,
        input_rows(entry.arguments),
        text,
        table_of(artifact),
        media_of(artifact),
    )


def moment(at: float, timezone: str) -> str:
    return f"{datetime.fromtimestamp(at, ZoneInfo(timezone)):%Y-%m-%d %H:%M %Z}"
