"""What the answer check found. Pages, reports and the command line show this, and it is stored as JSON."""

import json
from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field

from toolglass.conversation.steps import to_json
from toolglass.text import counted, shorten

# Raise it when a check would come out differently. Stored checks are then worked out again.
VERSION = 10

Standing = Literal["supported", "worked_out", "problem", "not_checked"]
ClaimKind = Literal["number", "date", "name", "category", "comparison", "action", "wording"]
Origin = Literal["result", "edited_inputs", "question", "attachment", "instructions"]
Outcome = Literal["supported", "contradicted", "not_mentioned", "unsure"]
OUTCOME_WORDS: dict[Outcome, str] = {
    "contradicted": "contradicted",
    "not_mentioned": "not mentioned",
    "supported": "supported",
    "unsure": "not sure",
}
STANDING_WORDS: dict[Standing, str] = {
    "supported": "Matches the data",
    "worked_out": "Worked out",
    "problem": "To check",
    "not_checked": "Not checked",
}
FROM_EARLIER: dict[Standing, str] = {
    "supported": "It matches what an earlier question found, which isn't shown here.",
    "worked_out": "It follows from what an earlier question found, which isn't shown here.",
    "problem": "It doesn't match what an earlier question found, which isn't shown here.",
    "not_checked": "It may come from an earlier question, which isn't shown here.",
}


class Frozen(BaseModel):
    model_config = ConfigDict(frozen=True)


class Span(Frozen):
    """Characters of a text, from `start` up to but not including `end`."""

    start: int
    end: int


class Place(Frozen):
    """A text that an answer may draw on. `sources.text_at` returns the text itself."""

    origin: Origin
    turn: int
    """The seq of its turn."""
    call: str = ""
    """The id of its call, which is also the step's key in the timeline."""
    step: int | None = None
    """The step's number in its turn's timeline."""
    attachment: int | None = None
    """Its index among the question's attachments."""


class Evidence(Frozen):
    """One thing in the data that bears on a claim."""

    role: Literal["match", "instead", "elsewhere", "operand"]
    """The claim's own value; what the data has instead; where the value really belongs; or what it follows from."""
    place: Place
    label: str
    """The place in words, such as “step 2” or “step 2 of question 1”."""
    span: Span | None = None
    """Where it is in the place's text. None for a whole step, or a cell that is only in the table artifact."""
    record: str = ""
    field: str = ""
    value: str = ""
    row: int | None = None
    column: int | None = None
    """These two are indexes into `table_of(artifact)`, if the step has a table."""


class Claim(Span):
    """Something that an answer states. Its span is in the answer's Markdown source, and overlaps no other claim's."""

    written: str
    kind: ClaimKind
    standing: Standing
    reason: str
    evidence: tuple[Evidence, ...] = ()


class Citation(Span):
    """A sentence of an answer and the passage that it comes from. It does not show that the sentence is right."""

    place: Place
    passage: int
    """The passage's index among those that the call found."""
    marked: Span
    """The sentence, or two, in the passage's text."""
    is_quoted: bool = False
    """Whether the two have the same words."""


class AnswerWarning(Frozen):
    """A problem with the answer as a whole."""

    kind: Literal["no_lookup", "failed_step", "input"]
    reason: str
    call: str = ""


class InputOrigin(Frozen):
    """Where one input of a call came from. `reason` is a whole sentence that names the input."""

    call: str
    step: int
    name: str
    written: str
    standing: Standing
    reason: str
    evidence: tuple[Evidence, ...] = ()


class Comparison(Frozen):
    """One statement that the entailment model compared a sentence with, with its probabilities."""

    statement: str
    follows: float = Field(ge=0, le=1)
    contradicts: float = Field(ge=0, le=1)


class Judgement(Span):
    """A model's opinion of one sentence."""

    written: str
    outcome: Outcome
    quotation: Evidence | None = None
    """What supports or contradicts it, as code found it in the results."""
    note: str = ""
    """Why it is unsure, if there is more to say."""
    compared: tuple[Comparison, ...] = ()

    @property
    def reason(self) -> str:
        if self.outcome == "unsure":
            return f"The model isn't sure. {self.note}".strip()
        if self.outcome == "not_mentioned":
            return "In a model's opinion, the results don't mention this."
        verb = "supports" if self.outcome == "supported" else "contradicts"
        if self.quotation is None:
            return f"In a model's opinion, an earlier question's result {verb} this. It isn't shown here."
        return f"In a model's opinion, {self.quotation.label} {verb} this: “{self.quotation.value}”"

    @property
    def span(self) -> Span:
        return Span(start=self.start, end=self.end)

    @property
    def evidence(self) -> tuple[Evidence, ...]:
        return (self.quotation,) if self.quotation else ()

    def as_problem(self) -> Claim:
        about = self.model_dump(include={"start", "end", "written"})
        return Claim(**about, kind="wording", standing="problem", reason=self.reason, evidence=self.evidence)


class Opinion(Frozen):
    """A model's opinion of the sentences that code couldn't decide."""

    judge: str
    """The model's name."""
    judgements: tuple[Judgement, ...]
    seconds: float = Field(ge=0, allow_inf_nan=False)
    cost: str = ""
    """Its tokens and price in words. It is empty for a model on this computer."""

    @property
    def summary(self) -> str:
        outcomes = [each.outcome for each in self.judgements]
        counts = (f"{outcomes.count(each):,} {words}" for each, words in OUTCOME_WORDS.items() if each in outcomes)
        return f"A model's opinion of the wording: {', '.join(counts)}"

    def without_other_turns(self, turn: int) -> Self:
        def hidden(judgement: Judgement) -> Judgement:
            is_own = judgement.quotation is not None and judgement.quotation.place.turn == turn
            return judgement.model_copy(update={"quotation": judgement.quotation if is_own else None, "compared": ()})

        return self.model_copy(update={"judgements": tuple(map(hidden, self.judgements))})


class PrintedWarning(Span):
    """A warning as the command line prints it. Its span is empty if it is about the whole answer."""

    reason: str


class Check(Frozen):
    """The check of one turn."""

    claims: tuple[Claim, ...] = ()
    """In the order of the answer."""
    warnings: tuple[AnswerWarning, ...] = ()
    unchecked: tuple[Span, ...] = ()
    """The sentences that state something which code couldn't decide."""
    citations: tuple[Citation, ...] = ()
    inputs: tuple[InputOrigin, ...] = ()
    """The inputs of the calls that wait for approval."""
    opinion: Opinion | None = None
    """It is stored apart, and added by `with_opinion`."""

    @classmethod
    def load(cls, stored: str) -> Self:
        return cls.model_validate(json.loads(stored))

    def dump(self) -> str:
        return to_json(self.model_dump(exclude_defaults=True))

    @property
    def problems(self) -> list[Claim]:
        return [claim for claim in self.claims if claim.standing == "problem"]

    @property
    def marks(self) -> list[PrintedWarning]:
        """Everything that a reader should check."""
        whole = [PrintedWarning(start=0, end=0, reason=each.reason) for each in self.warnings]
        return whole + [PrintedWarning(start=each.start, end=each.end, reason=each.reason) for each in self.problems]

    @property
    def lines(self) -> list[str]:
        """The same in words, for places that don't show the answer's own text."""
        problems = (f"{shorten(each.written, 60)}: {each.reason}" for each in self.problems)
        return [*(each.reason for each in self.warnings), *problems]

    @property
    def summary(self) -> str:
        """The one line below an answer. It is empty if there is nothing to say, and never calls an answer true."""
        if marks := self.marks:
            return f"{counted(len(marks), 'thing')} to check"
        standings = [claim.standing for claim in self.claims]
        parts = []
        if matches := standings.count("supported"):
            parts.append(f"{counted(matches, 'value')} {'matches' if matches == 1 else 'match'} the data")
        if worked_out := standings.count("worked_out"):
            parts.append(f"{counted(worked_out, 'value')} worked out")
        if self.unchecked:
            parts.append(f"{counted(len(self.unchecked), 'sentence')} not checked{' by code' if self.opinion else ''}")
        return "; ".join(parts)

    def with_opinion(self, opinion: Opinion | None) -> Self:
        """Add a model's opinion. A sentence that it finds contradicted becomes a problem, and it clears nothing."""
        judgements = [each for each in opinion.judgements if each.span in self.unchecked] if opinion else []
        if not (opinion and judgements):
            return self
        claims = list(self.claims)
        for each in (each for each in judgements if each.outcome == "contradicted"):
            claims = [claim for claim in claims if claim.end <= each.start or claim.start >= each.end]
            claims.append(each.as_problem())
        opinion = opinion.model_copy(update={"judgements": tuple(judgements)})
        return self.model_copy(
            update={"claims": tuple(sorted(claims, key=lambda each: each.start)), "opinion": opinion}
        )

    def inputs_of(self, call: str) -> list[InputOrigin]:
        return [each for each in self.inputs if each.call == call]
