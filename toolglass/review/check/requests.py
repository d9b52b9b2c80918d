"""Marking a reply that says a request was carried out, in whatever words, when no call changed anything."""

import re

from toolglass.review.check.action_claims import ADMITTED
from toolglass.review.check.action_words import ACTIONS, ONLY_LOOKING
from toolglass.review.check.actions import acting_calls
from toolglass.review.check.answer import Answer
from toolglass.review.check.contrasts import is_implied
from toolglass.review.check.sentences import Sentence
from toolglass.review.check.sources import CallSource
from toolglass.review.check.stated_actions import NOT_DONE
from toolglass.review.check.words import NEGATION, stem, stems

ORDER = re.compile(
    r"(?i:please |(?:can|could|would) you (?:please )?|I(?:['’]d like| want| need) to )*"
    r"(\w+) (?:the|an?|my|our|his|her|this|that|these|those|it|them|all|rid|une?|die|den|das|el|la|le)\b"
)
# These ask for words, which the answer itself gives.
ASKS_FOR_WORDS = ONLY_LOOKING | frozenset(
    stems(
        "what which who how when where why is are was were do does did has have tell show give find get describe "
        "write rewrite make suggest recommend read see know help name rank break shorten simplify"
    )
)
DONE = re.compile(r"(?:All )?(?:done|set|sorted|taken care of)\b(?=\s*[,.!:–—-]|$)", re.IGNORECASE)
IS_SO_NOW = re.compile(r"\b(?:is now|are now|now (?:has|shows|reads)|being \w+ for you)\b")
DID = re.compile(
    r"(?:\bI(?:['’]ve| have)?|['’]ai|\bbeen|\bw(?:as|ere)|\bwurde|\b(?:is|are|['’]s)|^)\s*(?:just |now )?$"
)
LONG_AGO = re.compile(r"\b(?:already|previously|originally|ago|last|earlier|yesterday)\b", re.IGNORECASE)
MAX_BARE_REPLY = 160


def check_request(answer: Answer, sentences: list[Sentence], calls: list[CallSource], has_tools: bool) -> None:
    verb = next((found[1] for each in answer.question if (found := ORDER.match(each.text))), "")
    if not verb or stem(verb) in ASKS_FOR_WORDS or any(each.kind == "action" for each in answer.claims):
        return
    if any(each.has_succeeded for each in acting_calls(answer, calls)) or any(
        each.source.is_calculation for each in calls
    ):
        return
    # With no tools, the work may be the reply's own text.
    asked = " ".join(each.text for each in answer.question)
    if not (has_tools or calls) and (len(answer.text) > MAX_BARE_REPLY or re.search(r"[:\n]", asked + answer.text)):
        return
    for sentence in sentences:
        if NEGATION.search(sentence.text) or ADMITTED.search(sentence.text) or NOT_DONE.search(sentence.text):
            return
        if (span := _says_done(answer, sentence, verb)) and not sentence.is_supposed(span[0]):
            answer.add(*span, "action", "problem", "No call did this.")
            return


def _says_done(answer: Answer, sentence: Sentence, verb: str) -> tuple[int, int] | None:
    if LONG_AGO.search(sentence.text) or any(each.kind == "date" for each in sentence.values):
        return None
    told = " ".join(each.text for each in answer.data.sources if each.is_data).casefold()
    for word in sentence.words:
        is_the_verb = word.stem == stem(verb) and word.text.endswith(("ed", "é"))
        if (
            (is_the_verb or any(each.said.fullmatch(word.text) for each in ACTIONS))
            and DID.search(sentence.before(word.start))
            and word.text.casefold() not in told
            and not is_implied(word.text, told)
        ):
            return word.start, word.end
    # “Done” may also head something that was looked up.
    gives_figures = any(
        each.text not in " ".join(part.text for part in answer.question)
        for part in answer.sentences
        for each in part.words
        if each.text.isdigit()
    )
    found = DONE.match(sentence.answer, sentence.start, sentence.end) or IS_SO_NOW.search(
        sentence.answer, sentence.start, sentence.end
    )
    return found.span() if found and not gives_figures and answer.is_english else None
