"""Taking back a match that would reassure a reader about more than was checked."""

import re

from toolglass.review.check.actions import changes_things
from toolglass.review.check.answer import Answer
from toolglass.review.check.records import Fact, Source
from toolglass.review.check.result import Claim
from toolglass.review.check.sentences import Sentence
from toolglass.review.check.sources import CallSource
from toolglass.review.check.trends import MOVES
from toolglass.review.check.words import stem

LOOKS_BACK = re.compile(
    r"\b(?:was|were|had|from|earlier|before|previous\w*|first|original\w*|last|ago|than|then|old)\b", re.IGNORECASE
)
BEYOND_THE_DATA = re.compile(
    r"^Most [a-z]+s (?!(?:are|were|in|of)\b)|(?i:\b(?:in general|general knowledge|as a rule of thumb"
    r"|to be (?:on the )?safe"
    r"|at (?:this|that) (?:rate|pace)|if (?:this|the) trend|my (?:own )?(?:estimate|guess)|I['’]d (?:estimate|guess))\b"
    r"|\b(?:which|that|this|it) is(?: not|n['’]t) (?:shown|listed|stated|in the (?:data|results?))\b)"
)
SHAPES = re.compile(r"\b(?:doubl\w+|tripl\w+|halv\w+|stable|steady|constant|flat|plateau\w*|peak\w*)\b")
RANKS = re.compile(
    r"\b(?:(?<=the )(?:most|least)(?! of)|(?:high|low|larg|small|bigg|great|few|cheap|dear|prici|earli|old|new|young"
    r"|long|short|fast|slow|quick|heavi|light|warm|hott|cold|cool|wett|dri|windi|busi|quiet|near|clos|strong|weak)est"
    r"|(?<=the )(?:best|worst|latest))\b",
    re.IGNORECASE,
)


def excuse_asides(answer: Answer, sentence: Sentence) -> None:
    """Take back the objections to a sentence which itself says that it goes beyond the results."""
    for claim in answer.claims_in(sentence.start, sentence.end) if BEYOND_THE_DATA.search(sentence.text) else ():
        if claim.standing == "problem" and claim.kind != "action":
            answer.leave(claim, "The sentence gives this as general knowledge, advice or an estimate.")


def doubt_movements(answer: Answer, sentence: Sentence) -> None:
    """Say that “it doubled” wasn't checked, where only the dates beside it were."""
    claims = answer.claims_in(sentence.start, sentence.end)
    if claims and all((each.kind, each.standing) == ("date", "supported") for each in claims):
        for pattern in (MOVES, SHAPES) if any(each.is_series for each in answer.data.tables) else ():
            if found := pattern.search(sentence.answer, sentence.start, sentence.end):
                answer.add(*found.span(), "comparison", "not_checked", "Only the dates beside this were checked.")


def doubt_rankings(answer: Answer, sentence: Sentence) -> None:
    """Say that “the fewest” wasn't checked, where only the figure beside it was."""
    claims = answer.claims_in(sentence.start, sentence.end)
    if not claims or any(each.kind == "comparison" or each.standing == "problem" for each in claims):
        return
    for found in RANKS.finditer(sentence.answer, sentence.start, sentence.end):
        if stem(found[0]) not in answer.data.vocabulary and not sentence.is_supposed(found.start()):
            answer.add(*found.span(), "comparison", "not_checked", "It isn't plain what this is compared with.")


def doubt_old_results(answer: Answer, sentence: Sentence, calls: list[CallSource]) -> None:
    """Object to a value from a look-up that was repeated and now gives another. `calls` has the latest first."""
    for claim in answer.claims_in(sentence.start, sentence.end):
        newer = _repeat_of(claim, calls) if claim.standing == "supported" and claim.kind != "action" else None
        if newer is None or LOOKS_BACK.search(sentence.text):
            continue
        [old, *_] = claim.evidence
        cells = (cell for table in newer.tables[1:] for record in table.records for cell in record.cells)
        facts = [
            Fact(cell, cell.values[0]) if cell.values and not cell.name else Fact.of(cell)
            for cell in cells
            if (cell.field, cell.record.title) == (old.field, old.record)
        ]
        if len(facts) == 1 and facts[0].written != old.value and facts[0].written not in answer.text:
            reason = f"That is from {old.label}. The same look-up in {newer.label} gives {facts[0].written}."
            evidence = [facts[0].evidence("instead"), old.model_copy(update={"role": "elsewhere"})]
            answer.add(claim.start, claim.end, claim.kind, "problem", reason, evidence)
        elif old.value not in newer.text and all(each.written != old.value for each in facts):
            answer.leave(claim, f"That is from {old.label}. The same look-up in {newer.label} doesn't have it.")


def _repeat_of(claim: Claim, calls: list[CallSource]) -> Source | None:
    """Return the latest result of the look-up that supports a claim, if that has changed since."""
    own = next((each for each in calls if claim.evidence and each.source.place == claim.evidence[0].place), None)
    if own is None or changes_things(own.entry.tool, own.entry.call.name):
        return None
    latest = next(
        each
        for each in calls
        if each is own
        or (
            (each.entry.call.name, each.inputs) == (own.entry.call.name, own.inputs)
            and each.entry.asked_in is not own.entry.asked_in
            and not each.source.has_failed
        )
    )
    return latest.source if latest.source.text != own.source.text else None
