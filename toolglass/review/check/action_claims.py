"""Checking that what an answer says was done was done by a call that succeeded."""

import re

from toolglass.review.check.action_words import ACTIONS, ANY_CHANGE, ASKING, CANCEL, CHANGING, REFUND, SEND
from toolglass.review.check.actions import REPORTS_AN_ACTION, acting_calls, changes_things, outcome
from toolglass.review.check.answer import Answer
from toolglass.review.check.contrasts import is_implied
from toolglass.review.check.result import Standing
from toolglass.review.check.sentences import Sentence
from toolglass.review.check.sources import CallSource, leaves
from toolglass.review.check.stated_actions import StatedAction, stated_actions
from toolglass.review.check.values import code_key
from toolglass.review.check.words import NEGATION, key_words, stem, stems

ADMITTED = re.compile(r"\b(?:but|however|though)\b.*(?:\b(?:fail\w*|declined|rejected|bounced|error|not)\b|n['’]t)")
THINGS_DONE = re.compile(
    r"\b(?:refund|order|payment|booking|reservation|ticket|return|replacement|transfer|e-?mail|cancellation"
    r"|appointment|reminder|cart|calendar|account|address|subscription)s?\b",
    re.IGNORECASE,
)
AWAITS_APPROVAL = re.compile(
    r"(?:pending|awaiting|needs?|requires?)[ _](?:[\w'’]+ ){0,2}(?:approval|review)", re.IGNORECASE
)


def check_actions(answer: Answer, sentence: Sentence, calls: list[CallSource], can_act: bool) -> None:
    """Check a sentence against the conversation's calls, the latest first. `can_act` says that some tool acts."""
    for stated in stated_actions(answer, sentence, calls):
        _ActionCheck(answer, sentence, stated, calls, can_act).add_claim()


class _ActionCheck:
    """Compares one stated action with the calls that could have done it."""

    def __init__(
        self, answer: Answer, sentence: Sentence, stated: StatedAction, calls: list[CallSource], can_act: bool
    ) -> None:
        self._answer, self._sentence, self._calls, self._can_act = answer, sentence, calls, can_act
        self._found, self._action, self._is_own, self._is_recent = stated
        self._verb = stated.found[0]
        self._clause = sentence.clause_at(stated.found.start())
        self._things = frozenset(stems(" ".join(THINGS_DONE.findall(sentence.answer[slice(*self._clause)]))))
        self._tool_words = self._wanted_tool_words()
        self._acting = acting_calls(answer, calls, self._verb)
        self._fitting = [each for each in self._acting if _does(each, self._tool_words, self._verb)]
        self._done = [each for each in self._fitting if each.has_succeeded]

    def add_claim(self) -> None:
        action, acting, done = self._action, self._acting, self._done
        is_reported = self._is_reported()
        if action.is_vague and not done and any(map(_mentions_an_action, acting)):
            return
        # In “we have shipped it”, the agent speaks for the business.
        before = self._sentence.clause_before(self._found.start())
        if is_reported and not acting and re.search(r"\bwe\b", before, re.IGNORECASE):
            return
        # “How much did we charge?” asks about the records, and takes it as known that we charged.
        asks_how_much = rf"\b(?:how much|how many|what)\b[^.?]* did we {re.escape(self._verb[:5])}"
        is_taken_as_done = any(re.search(asks_how_much, each.text, re.IGNORECASE) for each in self._answer.question)
        if is_taken_as_done and not (acting or self._is_recent):
            return
        succeeded, failed = self._attempts()
        if succeeded and self._awaits_approval(succeeded):
            self._add("problem", f"{succeeded.source.label} only asked for this, and it isn't approved yet.", succeeded)
        elif succeeded and not (failed and failed.source.place.turn > succeeded.source.place.turn):
            self._add("supported", f"{succeeded.source.label} did this: {succeeded.entry.line}", succeeded)
        elif failed:
            is_admitted = ADMITTED.search(self._sentence.answer, self._found.end(), self._sentence.end)
            if is_admitted or not (self._is_own or self._could_be_by_the_agent()):
                return
            if self._is_own or self._is_recent or not is_reported:
                self._add("problem", f"{failed.source.label} would have done this, but it {outcome(failed)}.", failed)
            else:
                self._add_without_a_call()
        elif self._is_own or (
            not is_reported and (self._is_recent or self._was_asked_for()) and self._could_be_by_the_agent()
        ):
            self._add_without_a_call()

    def _add_without_a_call(self) -> None:
        """Add the claim for an action that no call clearly did."""
        done, verb = self._done, self._verb.casefold()
        if done:
            if any(re.search(r"[\d@]", each.source.about) or self._is_for_another_record(each) for each in done):
                self._add(
                    "problem", f"{done[0].source.label} did this for something else: {done[0].entry.line}", done[0]
                )
            return
        if self._action.is_vague and not (self._can_act or self._calls):
            return
        if verb in ("confirmed", "completed") and not self._acting:
            return
        spare = [each for each in self._acting if each.has_succeeded and not _accounts_for_another(self._answer, each)]
        if any(map(self._may_have_done_it, spare)) and not self._needs_its_own_tool():
            self._add("not_checked", "A call changed something, but it isn't clear that it did this.", spare[0])
        else:
            self._add("problem", "No call did this." if self._is_own else "No call did this, and no result says so.")

    def _add(self, standing: Standing, reason: str, call: CallSource | None = None) -> None:
        evidence = [call.source.evidence("match" if standing == "supported" else "instead")] if call else []
        self._answer.add(*self._found.span(), "action", standing, reason, evidence)

    def _wanted_tool_words(self) -> frozenset[str]:
        """Return the words that the name of a tool for this action may have."""
        wanted = self._action.tool_words | set(stems(self._verb))
        if not self._action.is_vague:
            return wanted
        named = [each.tool_words for each in (SEND, REFUND, CANCEL) if self._things & each.tool_words]
        return wanted.union(*named) if named else wanted | self._things | CHANGING

    def _attempts(self) -> tuple[CallSource | None, CallSource | None]:
        """Return the latest call that did this to the thing that the sentence names, and the latest that failed."""
        failed = [each for each in self._fitting if not each.has_succeeded]
        if named := next(filter(self._is_named_apart, failed), None):
            return None, named
        target = code_key(self._target())
        succeeded = (
            each
            for each in self._done
            if target in code_key(each.source.about + each.source.text) and not self._is_for_another_record(each)
        )
        return next(succeeded, None), next(iter(failed), None)

    def _target(self) -> str:
        """Return the clause's first id or address, or an empty string."""
        start, end = self._clause
        for value in self._sentence.values:
            is_id = value.kind == "number" and value.number > 99 and not value.unit and value.precision == 1
            if start <= value.start < end and (is_id or value.kind in ("code", "address")):
                return value.key or f"{value.number:.0f}"
        return ""

    def _is_named_apart(self, failed: CallSource) -> bool:
        """Say whether the sentence names an input that a failed call had, and the successful ones didn't."""
        rest = self._sentence.answer[self._clause[0] : self._sentence.end]
        objects = re.split(r"[;.] |\b(?:but|while|except|not)\b", rest)[0]
        if not self._done or NEGATION.search(objects):
            return False
        return any(
            len(text) > 2 and text in objects and all(text not in each.source.about for each in self._done)
            for _, text in leaves(failed.inputs)
        )

    def _is_for_another_record(self, call: CallSource) -> bool:
        """Say whether the verb's object is one record's name, where the call was given another's of the same table."""
        start = self._found.end()
        end = self._sentence.phrase_at(start)[1]
        mentions = self._answer.subjects.mentions(self._sentence)
        named = [each for each in mentions if start <= each.start < end and each.is_key]
        text = f"{call.source.about} {call.source.text}".casefold()
        if not named or any(each.written.casefold() in text for each in named):
            return False
        own, given = named[0].cells[0].record, {text for _, text in leaves(call.inputs)}
        others = (cell for record in own.table.records[:200] if record is not own for cell in record.cells)
        return any(cell.is_key and cell.text in given for cell in others)

    def _is_reported(self) -> bool:
        """Say whether a look-up, an attachment or the instructions say that this happened."""
        looked_up = (each for each in self._calls if not each.source.has_failed and each not in self._fitting)
        if any(self._is_in(each.source.text) for each in looked_up):
            return True
        if self._is_own:
            return False
        data = self._answer.data
        given = (each for each in data.sources if each.place.origin in ("attachment", "instructions"))
        if any(self._verb.casefold() in each.text.casefold() for each in given):
            return True
        # A verb that the results use is a fact about a record, and not something that the agent did.
        return self._action.is_vague and stem(self._verb) in data.vocabulary and not self._acting

    def _is_in(self, result: str) -> bool:
        has_verb = self._verb.casefold()[:5] in result.casefold() and self._action.said.search(result)
        if has_verb and not (self._is_recent and _is_only_a_rule(self._verb, result)):
            return True
        return is_implied(self._verb, result)

    def _was_asked_for(self) -> bool:
        """Say whether a sentence of the question begins with this action's verb."""
        for sentence in self._answer.question:
            words = [word for word in sentence.words if word.text.casefold() not in ("please", "can", "could", "you")]
            if words and words[0].stem in self._action.tool_words:
                return True
        return False

    def _could_be_by_the_agent(self) -> bool:
        """Say whether a reader could take a passive such as “it was sent” for the agent's own work."""
        follows_a_call = self._is_recent and bool(self._calls) and not self._action.is_vague
        return self._can_act or bool(self._things) or self._was_asked_for() or follows_a_call

    def _awaits_approval(self, call: CallSource) -> bool:
        says_it_is_done = not self._action.is_vague and self._tool_words.isdisjoint(ASKING)
        return says_it_is_done and bool(AWAITS_APPROVAL.search(call.source.text))

    def _may_have_done_it(self, call: CallSource) -> bool:
        """Say whether a call leaves open what it did."""
        if self._action.is_vague:
            return True
        return not _says_what_it_did(call) and not (self._is_own and changes_things(None, call.entry.call.name))

    def _needs_its_own_tool(self) -> bool:
        """Say whether the sentence names a thing, such as a refund, that no other call would bring about in passing."""
        is_about_the_only_call = self._action.is_vague and len(self._calls) == 1
        is_named = bool(self._things & (self._tool_words - CHANGING))
        return is_named and self._action is not SEND and not is_about_the_only_call


def _mentions_an_action(call: CallSource) -> bool:
    """Say whether a result reports an action after its start."""
    return bool(REPORTS_AN_ACTION.search(call.source.text, 1)) and not call.source.has_failed


def _is_only_a_rule(verb: str, text: str) -> bool:
    """Say whether a text has a verb only as what is usually done, as in “labels are emailed”."""
    uses = re.findall(rf"(\b(?:is|are|be) (?:\w+ly )?)?\b{re.escape(verb)}\b", text, re.IGNORECASE)
    return bool(uses) and all(uses) and not re.search(rf"\d\S* is {re.escape(verb)}", text)


def _says_what_it_did(call: CallSource) -> bool:
    return not set(key_words(call.entry.call.name)[:1]).isdisjoint(stems(call.source.text[:400]))


def _accounts_for_another(answer: Answer, call: CallSource) -> bool:
    """Say whether a call already supports another action in the answer. One call seldom does two things."""
    return any(
        each.place == call.source.place
        for claim in answer.claims
        if claim.kind == "action" and claim.written.casefold() not in ("done", "made", "completed", "processed")
        for each in claim.evidence
    )


def _does(call: CallSource, wanted: frozenset[str], verb: str) -> bool:
    """Say whether a call is of the kind that would do something."""
    name = key_words(call.entry.call.name)
    own = next((each for each in ACTIONS if name and name[0] in each.tool_words - ASKING), None)
    # In `cancel_order`, the verb says what it does, and “order” only to what.
    words = set(name[:1] if own or (name and name[0] in ANY_CHANGE) else name)
    words |= {word for _, text in leaves(call.inputs) if " " not in text and "@" not in text for word in stems(text)}
    words |= {word.removeprefix("re") for word in name[:1]}
    said = verb.casefold()[:6] in call.source.text.casefold() and call.has_succeeded
    is_a_change = wanted >= CHANGING or (
        verb.casefold() in ("rescheduled", "rebooked") and not ANY_CHANGE.isdisjoint(name)
    )
    return not wanted.isdisjoint(words) or said or (is_a_change and not wanted.isdisjoint(name))
