"""A guest's chat as HTML. It is given only what a guest may see, so the template can't show more."""

from dataclasses import dataclass, field, replace

from toolglass.agent.approval import waits_for_the_owner
from toolglass.conversation.log import Log
from toolglass.conversation.results import ASKED_INSTEAD
from toolglass.conversation.timeline import STATUS_WORDS, CallEntry
from toolglass.conversation.turns import ANSWER_WAS_CUT, Turn
from toolglass.publishing.guests import PAUSED, Guest
from toolglass.publishing.link_budget import USED_UP
from toolglass.publishing.publication import publication_of
from toolglass.review.check.checker import Checker
from toolglass.review.check.result import Check, Claim, Standing
from toolglass.review.rendering import page_from
from toolglass.review.story import Scene, Story, story_with
from toolglass.runs.runner import Runner
from toolglass.storage.remarks import Remark, Remarks, with_latest_verdicts

WITHOUT_EVIDENCE: dict[Standing, str] = {
    "supported": "It matches what the assistant was given or looked up.",
    "worked_out": "It follows from what the assistant was given or looked up.",
    "problem": "It doesn't match what the assistant was given or looked up.",
    "not_checked": "It couldn't be checked.",
}
WARNINGS = {
    "failed_step": "A step didn't work, and the answer doesn't say so.",
    "input": "The assistant looked something up with a value that may be wrong.",
}
UNANSWERED = "The assistant couldn't finish this answer. Its owner can see why."
ENDINGS = {USED_UP: PAUSED, ASKED_INSTEAD: "You asked something else, so this request was withdrawn."}
DOUBTED_SHEET = "A spreadsheet behind this answer can be read in another way, which would change the result."


@dataclass(frozen=True)
class GuestTurn:
    seq: int
    question: str
    is_running: bool = False
    partial_answer: str = ""
    story: Story | None = None
    """None while it is running."""
    notes: list[str] = field(default_factory=list)
    to_decide: Scene | None = None
    waits_for_the_owner: bool = False
    can_retry: bool = False
    remarks: list[Remark] = field(default_factory=list)

    @property
    def verdict(self) -> str | None:
        return next((each.verdict for each in self.remarks if each.verdict), None)


@dataclass(frozen=True)
class GuestPage:
    guest: Guest
    runner: Runner
    log: Log | None

    def whole(self, problem: str = "", typed: str = "") -> str:
        """Render the page. After a refusal, it has the reason and the question that was typed."""
        publication = publication_of(self.guest.link)
        return page_from(
            "guest.html",
            title=publication.title,
            examples=publication.examples,
            conversation=self.log.id if self.log else "",
            shows_steps=publication.shows_steps,
            turns=self._turns(0),
            problem=problem,
            typed=typed,
        )

    def turns_from(self, seq: int, only: bool = False) -> str:
        """Render the turns from one on, or only that one, for the page's script to put in place."""
        return page_from(
            "guest_turns.html",
            conversation=self.log.id if self.log else "",
            shows_steps=publication_of(self.guest.link).shows_steps,
            turns=self._turns(seq, only),
        )

    def _turns(self, seq: int, only: bool = False) -> list[GuestTurn]:
        if (log := self.log) is None:
            return []
        # Asked before the log is read, so that a run which ends in between is not taken for an interrupted one.
        is_running = self.runner.is_running(log)
        log.refresh()
        checker, turns = Checker(log), [each for each in log.turns if each.seq == seq or (each.seq > seq and not only)]
        return [
            self._running(log, turn) if is_running and turn is log.turns[-1] else self._ended(log, turn, checker)
            for turn in turns
        ]

    def _running(self, log: Log, turn: Turn) -> GuestTurn:
        run = self.runner.find(log)
        reply = run.reply if run and not run.is_summarising else None
        return GuestTurn(turn.seq, turn.question.text, True, reply.text if reply else turn.answer)

    def _ended(self, log: Log, turn: Turn, checker: Checker) -> GuestTurn:
        shows_steps = publication_of(self.guest.link).shows_steps
        # A second opinion is the owner's own, so only the check by code is shown.
        story = story_with(log, turn, _check_for_guests(log, checker.by_code(turn), shows_steps))
        story = replace(story, scenes=[_scene_for_guests(story, each) for each in story.scenes])
        own = [call.id for call in turn.waiting_calls if not waits_for_the_owner(log, turn, call)]
        is_waiting = turn.status == "waiting"
        said = Remarks(log.store).about(log.id, turn.seq)
        return GuestTurn(
            turn.seq,
            turn.question.text,
            story=story,
            notes=_notes(story, shows_steps),
            to_decide=next((each for each in story.scenes if is_waiting and each.entry.key in own), None),
            waits_for_the_owner=is_waiting and not own,
            can_retry=turn is log.turns[-1] and turn.status not in ("done", "waiting"),
            remarks=with_latest_verdicts([each for each in said if each.guest == self.guest.asker]),
        )


def _check_for_guests(log: Log, check: Check, shows_steps: bool) -> Check:
    """Keep every mark, but without a reason or evidence that quotes the instructions, a failure or a hidden step."""
    # A declined call's result has the owner's reason.
    hidden = {step.call for step in log.steps if step.kind == "tool_result" and step.status in ("failed", "declined")}

    def shown(claim: Claim) -> Claim:
        places = (each.place for each in claim.evidence)
        if shows_steps and not any(place.origin == "instructions" or place.call in hidden for place in places):
            return claim
        return claim.model_copy(update={"reason": WITHOUT_EVIDENCE[claim.standing], "evidence": ()})

    warnings = (each.model_copy(update={"reason": WARNINGS.get(each.kind, each.reason)}) for each in check.warnings)
    return Check(
        claims=tuple(map(shown, check.claims)),
        warnings=tuple(warnings),
        unchecked=check.unchecked,
        citations=check.citations,
    )


def _scene_for_guests(story: Story, scene: Scene) -> Scene:
    """Drop a step's cost, the cause of its failure, and what the owner was asked and replied.

    Those can quote the owner's provider or service, or a whole address, such as a webhook's, which works as a key.
    """
    entry, scene = scene.entry, replace(scene, note="")
    if not isinstance(entry, CallEntry):
        return scene
    title = entry.tool.title if entry.tool else "The tool"
    if entry.status == "failed":
        return replace(scene, entry=replace(entry, sentence=f"{title} didn't work"), text="")
    if entry.status in ("waiting", "declined") and waits_for_the_owner(story.log, story.turn, entry.call):
        labels = ["Waiting for the owner" if each == STATUS_WORDS["waiting"] else each for each in scene.labels]
        return replace(scene, entry=replace(entry, sentence=title), labels=labels, text="")
    return scene


def _notes(story: Story, shows_steps: bool) -> list[str]:
    turn, notes = story.turn, []
    if turn.status not in ("done", "waiting"):
        notes.append(ENDINGS.get(turn.last.message, UNANSWERED) if turn.last.kind == "halt" else UNANSWERED)
    elif turn.model_calls and turn.model_calls[-1].finish_reason in ANSWER_WAS_CUT:
        notes.append(ANSWER_WAS_CUT[turn.model_calls[-1].finish_reason])
    for table in (each.table for each in story.scenes if each.table):
        notes += [each.text if shows_steps else DOUBTED_SHEET for each in table.doubts]
    if any(each.tool and (each.tool.sample or each.tool.pretend) and each.status == "ok" for each in story.calls):
        notes.append("This answer comes from sample or pretend data.")
    return list(dict.fromkeys(notes))
