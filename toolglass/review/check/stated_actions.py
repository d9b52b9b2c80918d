"""Finding where a sentence says that something was done."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from toolglass.review.check.action_words import ACTIONS, IRREGULAR, ONLY_LOOKING, OTHER_ACTION, REFUND, SEND, Action
from toolglass.review.check.actions import REQUEST
from toolglass.review.check.answer import Answer
from toolglass.review.check.sentences import Sentence
from toolglass.review.check.sources import CallSource
from toolglass.review.check.words import stem, stems

PERFECT = re.compile(r"\b(?:I|we)(?:['’]ve|\s+have)\b", re.IGNORECASE)
NO_OBJECT = re.compile(r"\s*(?::|no\b|nothing\b|up\b(?! an? )|(?:\S+ ){0,3}(?:tool|function|API)\b)")
ABOUT_THE_ANSWER = re.compile(
    r"\b(?:below|above|here|mistake|assumption|together an?|this (?:answer|list|table|summary))\b", re.IGNORECASE
)
ON_ITS_WAY = re.compile(
    r"\b(?:refund|e-?mail|confirmation)\b[^,;]{0,40}\bis (?:now )?on (?:its|the) way", re.IGNORECASE
)
FILLERS = r"(?:(?:just|already|now|also|all|both|therefore|then|\w+ly|gone ahead and|went ahead and|been)\s+)*"
BY_THE_AGENT = re.compile(
    rf"\b(?:I|we)(?:['’]ve|\s+have|\s+had)?\s+{FILLERS}$|\b(?:hemos|j['’]ai|nous avons|ho|abbiamo)\s+(?:\w+\s+)?$"
    rf"|\b(?:ich habe|habe ich|wir haben)\b[^.,]*$|^(?:done|ok|okay|all set)?\W*(?:successfully\s+)?$",
    re.IGNORECASE,
)
FIRST_PERSON = re.compile(r"\b(?:I|we|he|hemos|ai|avons|ho|abbiamo|ich|wir)\b", re.IGNORECASE)
IN_SPANISH = re.compile(r"\bhe\s+$", re.IGNORECASE)
ALSO = re.compile(
    rf"\b(?:I|we)(?:['’]ve|\s+have)?\s+{FILLERS}(?:\w+ed|sent|set|put|made)\b.*(?:\band|,)\s+{FILLERS}$", re.IGNORECASE
)
PASSIVE = re.compile(
    rf"(?:\b(?:has|have)|['’]s)\s+(?:\w+\s+)?been\s+{FILLERS}(?:\w+ed and )?$"
    rf"|(?:\b(?:is|are|was|were)|['’]re)\s+{FILLERS}$|\b(?:ha sido|se ha"
    rf"|fue|a été|è stat[oa])\s+$|\bwurde\b[^.,]*$",
    re.IGNORECASE,
)
HAS_JUST_HAPPENED = re.compile(r"\b(?:been|now|successfully|sido|été|wurde|stat[oa]|se ha)\b", re.IGNORECASE)
NOT_DONE = re.compile(
    r"\b(?:nicht|kein\w*|pas|aucun\w*|ningún|ninguna|não|when|after|before|as soon as)\b", re.IGNORECASE
)


class StatedAction(NamedTuple):
    """A place where a sentence says that something was done."""

    found: re.Match[str]
    action: Action
    is_own: bool
    """Whether the agent says that it did this itself."""
    is_recent: bool
    """Whether it is said to have just happened, as in “it has been sent”."""


def stated_actions(answer: Answer, sentence: Sentence, calls: list[CallSource]) -> Iterator[StatedAction]:
    if sentence.is_cell or sentence.is_question:
        return
    verbs = {
        found.start(): (action, found)
        for action in (OTHER_ACTION, *reversed(ACTIONS))
        for found in action.said.finditer(sentence.answer, sentence.start, sentence.end)
    }
    for start in sorted(verbs):
        if stated := _stated_by_verb(answer, sentence, *verbs[start]):
            yield stated
    for found in ON_ITS_WAY.finditer(sentence.answer, sentence.start, sentence.end):
        is_in_a_result = any(
            re.search(r"refund|e-?mail|confirmation", each.source.text, re.IGNORECASE)
            for each in calls
            if each.has_succeeded
        )
        if not (is_in_a_result or sentence.is_supposed(found.start()) or sentence.is_denied(found.end())):
            yield StatedAction(found, REFUND if "refund" in found[0].casefold() else SEND, is_own=True, is_recent=True)


def _stated_by_verb(answer: Answer, sentence: Sentence, action: Action, found: re.Match[str]) -> StatedAction | None:
    """Return the action that a verb reports, or None if it is denied, only supposed, or no action at all."""
    start, verb = found.start(), found[0].casefold()
    before, after = sentence.before(start, 200), sentence.after(found.end(), 60)
    is_foreign = not verb.endswith("ed") and verb not in IRREGULAR
    by_agent = BY_THE_AGENT.search(before) or ALSO.search(before) or (is_foreign and IN_SPANISH.search(before))
    passive = PASSIVE.search(before)
    is_own = _is_terse(answer, before, verb) or bool(by_agent and FIRST_PERSON.search(by_agent[0]))
    is_recent = bool(passive and (HAS_JUST_HAPPENED.search(passive[0]) or re.match(r" for you\b", after)))
    if not (by_agent or passive or is_own) or NO_OBJECT.match(after):
        return None
    if NOT_DONE.search(before[-60:].rpartition(",")[2]) or sentence.is_conditional(start):
        return None
    if not is_own and (sentence.is_supposed(start) or sentence.is_denied(start)):
        return None
    is_about_the_answer = ABOUT_THE_ANSWER.search(sentence.text) or (verb == "ordered" and " by " in after)
    if (action.is_vague or verb == "ordered") and is_about_the_answer:
        return None
    # “We opened in May” is about the business.
    is_just_done = is_recent or (is_own and (PERFECT.search(before) or "we" not in before.casefold().split()))
    if action is OTHER_ACTION and (not is_just_done or stem(verb) in ONLY_LOOKING):
        return None
    return StatedAction(found, action, is_own, is_recent)


def _is_terse(answer: Answer, before: str, verb: str) -> bool:
    """Say whether a reply such as “Invoice sent” reports the very thing that was asked for."""
    asked = set(stems(" ".join(each.text for each in answer.question if REQUEST.match(each.text))))
    tool_words = next((each.tool_words for each in ACTIONS if each.said.fullmatch(verb)), frozenset()) | {stem(verb)}
    return (
        bool(re.fullmatch(r"[A-Z]\w+ ", before)) and stem(before.strip()) in asked and not asked.isdisjoint(tool_words)
    )
