"""A conversation as Toolglass exports it."""

import json
import time
from collections import Counter
from typing import Any, Literal

from pydantic import BaseModel, Field, ValidationError

from toolglass.conversation import steps
from toolglass.conversation.export import VERSION
from toolglass.refusal import Refusal, first_problem
from toolglass.review.check.records import Source
from toolglass.review.check.result import Judgement, Opinion
from toolglass.review.check.sources import text_at
from toolglass.review.importers.imported import MAX_STEPS, Imported
from toolglass.review.opinion.statements import quoted
from toolglass.storage.remarks import Remark
from toolglass.text import shorten, well_formed

MAX_COMMENTS_IN_A_TURN = 1_000
NOT_A_RUN = "This isn't a run as Toolglass exports it"


class ExportedComment(BaseModel):
    run: int
    step: str | None
    name: str | None
    verdict: Literal["right", "wrong", "unsure"] | None
    text: str
    at: float = Field(ge=0, allow_inf_nan=False)

    def as_remark(self) -> Remark:
        name = "whoever exported it" if self.name is None else shorten(well_formed(self.name), 60)
        # A date in the future would keep the import from ever being deleted as old.
        at = min(self.at, time.time())
        return Remark(well_formed(self.text), self.verdict, self.step, name, is_imported=True, at=at)


class ExportedOpinion(BaseModel):
    run: int
    steps: list[dict[str, Any]]


class Exported(BaseModel):
    version: Literal[1]
    title: str
    steps: list[dict[str, Any]] = Field(min_length=1, max_length=MAX_STEPS)
    blobs: dict[str, Any]
    comments: list[ExportedComment] = []
    opinions: list[ExportedOpinion] = []


def matches(whole: Any) -> bool:
    if not isinstance(whole, dict) or not isinstance(whole.get("version"), int):
        return False
    # Other programs' records have a version too.
    return "blobs" in whole or whole.keys() <= {*Exported.model_fields, "turns"}


def read(whole: Any, log: Imported) -> None:
    if whole["version"] > VERSION:
        raise Refusal("This run was exported by a newer Toolglass. Upgrade Toolglass to open it.")
    try:
        exported = Exported.model_validate(whole)
        log.name(exported.title)
        for payload in exported.steps:
            step = steps.load(json.dumps(payload))
            if not all(log.attach(exported.blobs[digest]) == digest for digest in steps.blobs_of(step)):
                raise Refusal(f"{NOT_A_RUN}: a part of it was changed or damaged.")
            log.append(step)
        log.opinions = {each.run: _opinion(each, log) for each in exported.opinions}
    except ValidationError as error:
        raise Refusal(f"{NOT_A_RUN}: {first_problem(error)}.") from None
    log.remarks = _remarks(exported.comments, log)


def _opinion(exported: ExportedOpinion, log: Imported) -> Opinion:
    """Read an opinion without its model call, and verify its quotations again."""
    opinion = Opinion.model_validate(next((step.get("opinion") for step in exported.steps if "opinion" in step), None))
    if log.turn_at(exported.run) is None or not all(_is_quoted(each, log) for each in opinion.judgements):
        raise Refusal(f"{NOT_A_RUN}: a model's opinion in it was changed or damaged.")
    return opinion


def _is_quoted(judgement: Judgement, log: Imported) -> bool:
    if (evidence := judgement.quotation) is None or evidence.span is None:
        return evidence is None and judgement.outcome in ("not_mentioned", "unsure")
    source = Source(evidence.place, evidence.label, text_at(log, evidence.place))
    is_against = judgement.outcome == "contradicted"
    return bool(evidence.value) and evidence == quoted(
        source, evidence.span.start, evidence.span.end, is_against=is_against
    )


def _remarks(comments: list[ExportedComment], log: Imported) -> list[tuple[int, Remark]]:
    counts = Counter(each.run for each in comments)
    if not counts.keys() <= {turn.seq for turn in log.turns}:
        raise Refusal(f"{NOT_A_RUN}: a comment is about a question that it doesn't have.")
    if max(counts.values(), default=0) > MAX_COMMENTS_IN_A_TURN:
        raise Refusal(f"One of its questions has over {MAX_COMMENTS_IN_A_TURN:,} comments, which is the limit.")
    return [(each.run, each.as_remark()) for each in comments]
