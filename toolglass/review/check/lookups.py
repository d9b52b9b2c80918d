"""Deciding which sentences state facts, and whether an answer states them without having looked anything up."""

import re

from toolglass.conversation.definition import ToolDefinition
from toolglass.review.check.actions import changes_things
from toolglass.review.check.answer import Answer
from toolglass.review.check.sentences import Sentence
from toolglass.review.check.words import NEGATION, content_words, key_words, stems

SMALL_TALK = re.compile(
    r"\W*(?:(?:ok(?:ay)?|sure|of course|certainly|great|yes|no|well|unfortunately|however|but|so|just|and|also)\W+)*"
    r"(?:I\b|my\b|let(?: me|['’]s)|please|sorry|thank|hello|hi\b|hey|good(?:bye| morning| afternoon| evening| luck)"
    r"|bye|welcome"
    r"|you(?:['’]re| are) (?:very |most )?welcome|feel free|have an? |hope|glad|happy|enjoy|take care|here(?:['’]s"
    r"| is| are)\b|ask\b|tell me"
    r"|you can ask|as an|no problem|that(?:['’]s| is| sounds) (?:great|good|kind|nice)|it(?:['’]s| is"
    r"| was) (?:a pleasure|my pleasure|nice|great|good))",
    re.IGNORECASE,
)
ASKS_FOR_FACTS = re.compile(
    r"\?|^\W*(?:what|which|who|when|where|how|is|are|do|does|can|tell|list|show|find|give)\b", re.IGNORECASE
)
ABOUT_THE_AGENT = re.compile(
    r"\b(?:(?:are|can|about) you\b(?! (?:tell|check|find|give|show|list|look))|your name|you do\b|how(?:['’]s"
    r"| is) it going|joke|poem|story|write|translate|rephrase|rewrite|draft)",
    re.IGNORECASE,
)
ADMITS_FAILURE = re.compile(
    r"\b(?:sorry|unfortunately|fail\w*|error|problem|issue|trouble|unavailable|declin\w+|denied|rejected|timed out"
    r"|only|again|instead|understood|still|remains?)\b",
    re.IGNORECASE,
)
NO_DATA = frozenset(
    stems("calculator calculate time clock python image speech speak summarise summarize characters remember")
)
# The share of a sentence's words that must be in the sources for it to be drawn from them.
DRAWN_FROM = 0.5


def states_something(sentence: Sentence) -> bool:
    if sentence.is_heading or sentence.is_question or sentence.text.endswith(":") or SMALL_TALK.match(sentence.text):
        return False
    return len(sentence.words) > 3 and not re.search(
        r"\blet me know\b|^\W*(?:if you|would you)", sentence.text, re.IGNORECASE
    )


def has_data(tools: tuple[ToolDefinition, ...]) -> bool:
    """Say whether any tool looks things up."""
    return any(
        each.file or (not changes_things(each, each.name) and NO_DATA.isdisjoint(key_words(each.name)))
        for each in tools
    )


def is_ungrounded(answer: Answer) -> bool:
    """Say whether an answer states facts that come from no earlier result, attachment, question or instruction."""
    question = " ".join(each.text for each in answer.question)
    is_checked = any(each.standing != "not_checked" and each.kind != "action" for each in answer.claims)
    if is_checked or ABOUT_THE_AGENT.search(question):
        return False
    if any(not each.written.isdigit() or len(each.written) > 1 for each in answer.claims if each.kind != "action"):
        return True
    # An agent that asks for what it needs hasn't answered yet.
    if any(each.is_question for each in answer.sentences[:1]):
        return False
    if not answer.is_english or not ASKS_FOR_FACTS.search(question):
        return False
    known = content_words(" ".join(each.text for each in answer.data.sources if each.is_evidence))
    for sentence in filter(states_something, answer.sentences):
        words = content_words(sentence.text)
        if (
            len(words & known) < DRAWN_FROM * len(words)
            and not sentence.is_supposed(sentence.end)
            and not re.search(r"\bI\b", sentence.text)
        ):
            return True
    return False


def passes_over_failure(answer: Answer) -> bool:
    """Say whether an answer states things without mentioning a failure."""
    is_admitted = NEGATION.search(answer.text) or ADMITS_FAILURE.search(answer.text)
    return answer.is_english and not is_admitted and any(map(states_something, answer.sentences))
