"""Taking back a verdict that says more than was checked, once a sentence's claims are known."""

import re

from toolglass.review.check.actions import changes_things
from toolglass.review.check.answer import Answer
from toolglass.review.check.dates import is_same_date
from toolglass.review.check.records import Fact, Source
from toolglass.review.check.result import Claim
from toolglass.review.check.sentences import Sentence
from toolglass.review.check.sources import CallSource, leaves
from toolglass.review.check.trends import MOVES
from toolglass.review.check.values import Value, values_in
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


def reconsider(answer: Answer, sentence: Sentence, calls: list[CallSource]) -> None:
    """Go over a sentence's claims. `calls` has the latest first."""
    _doubt_old_results(answer, sentence, calls)
    _follow_changes(answer, sentence, calls)
    _doubt_rankings(answer, sentence)
    _doubt_movements(answer, sentence)
    _excuse_asides(answer, sentence)


def _excuse_asides(answer: Answer, sentence: Sentence) -> None:
    """Take back the objections to a sentence which itself says that it goes beyond the results."""
    for claim in answer.claims_in(sentence.start, sentence.end) if BEYOND_THE_DATA.search(sentence.text) else ():
        if claim.standing == "problem" and claim.kind != "action":
            answer.leave(claim, "The sentence gives this as general knowledge, advice or an estimate.")


def _doubt_movements(answer: Answer, sentence: Sentence) -> None:
    """Say that “it doubled” wasn't checked, where only the dates beside it were."""
    claims = answer.claims_in(sentence.start, sentence.end)
    if claims and all((each.kind, each.standing) == ("date", "supported") for each in claims):
        for pattern in (MOVES, SHAPES) if any(each.is_series for each in answer.data.tables) else ():
            if found := pattern.search(sentence.answer, sentence.start, sentence.end):
                answer.add(*found.span(), "comparison", "not_checked", "Only the dates beside this were checked.")


def _doubt_rankings(answer: Answer, sentence: Sentence) -> None:
    """Say that “the fewest” wasn't checked, where only the figure beside it was."""
    claims = answer.claims_in(sentence.start, sentence.end)
    if not claims or any(each.kind == "comparison" or each.standing == "problem" for each in claims):
        return
    for found in RANKS.finditer(sentence.answer, sentence.start, sentence.end):
        if stem(found[0]) not in answer.data.vocabulary and not sentence.is_supposed(found.start()):
            answer.add(*found.span(), "comparison", "not_checked", "It isn't clear what this is compared with.")


def _doubt_old_results(answer: Answer, sentence: Sentence, calls: list[CallSource]) -> None:
    """Object to a value from a look-up that was repeated and now gives another."""
    for claim in answer.claims_in(sentence.start, sentence.end):
        newer = _repeat_of(claim, calls) if claim.standing == "supported" and claim.kind != "action" else None
        if newer is None or LOOKS_BACK.search(sentence.text):
            continue
        [old, *_] = claim.evidence
        records = (each for table in newer.tables[1:] for each in table.records if each.title == old.record)
        facts = [
            Fact(cell, cell.values[0]) if cell.values and not cell.name else Fact.of(cell)
            for record in records
            for cell in record.cells
            if cell.field == old.field
        ]
        if len(facts) == 1 and facts[0].written != old.value and facts[0].written not in answer.text:
            reason = f"That is from {old.label}. The same look-up in {newer.label} gives {facts[0].written}."
            evidence = [facts[0].evidence("instead"), old.model_copy(update={"role": "elsewhere"})]
            answer.add(claim.start, claim.end, claim.kind, "problem", reason, evidence)
        elif old.value not in newer.text and all(each.written != old.value for each in facts):
            answer.leave(claim, f"That is from {old.label}. The same look-up in {newer.label} doesn't have it.")


def _follow_changes(answer: Answer, sentence: Sentence, calls: list[CallSource]) -> None:
    """Let a change that succeeded, and gave no date back, count for more than the date that was looked up before."""
    for claim in answer.claims_in(sentence.start, sentence.end):
        said = next((each for each in sentence.values if each.start == claim.start and claim.kind == "date"), None)
        for call in calls if said and not LOOKS_BACK.search(sentence.before(claim.start, 20)) else ():
            if claim.evidence and call.source.place == claim.evidence[0].place:
                break
            given = {name: dates for name, text in leaves(call.inputs) if (dates := _dates_in(text))}
            if not (
                said and given and call.has_succeeded and changes_things(call.entry.tool, call.entry.call.name)
            ) or _dates_in(call.source.text[:2_000]):
                continue
            if any(is_same_date(said, each) for dates in given.values() for each in dates):
                if claim.standing == "problem":
                    answer.leave(claim, f"That is what {call.source.label} was given.")
            elif claim.standing == "supported" and claim.evidence[0].field in given:
                answer.leave(
                    claim, f"{claim.reason} But {call.source.label} has since been given another date or time."
                )
            break


def _dates_in(text: str) -> list[Value]:
    return [each for each in values_in(text) if each.kind in ("date", "time")]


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
