"""Checking a conversation's turns, each once."""

from collections.abc import Iterator
from datetime import UTC, datetime
from functools import cached_property

from toolglass.conversation.log import Log
from toolglass.conversation.opinions import opinion_of
from toolglass.conversation.steps import DirectAnswer
from toolglass.conversation.turns import Turn
from toolglass.review.check.action_claims import check_actions
from toolglass.review.check.actions import changes_things, outcome
from toolglass.review.check.answer import Answer
from toolglass.review.check.citations import cite
from toolglass.review.check.comparisons import check_comparisons
from toolglass.review.check.data import Data
from toolglass.review.check.dates import check_dates
from toolglass.review.check.doubts import reconsider
from toolglass.review.check.inputs import origins_of
from toolglass.review.check.lookups import has_data, is_ungrounded, passes_over_failure, states_something
from toolglass.review.check.mix_ups import MixUps
from toolglass.review.check.names import check_names
from toolglass.review.check.numbers import check_numbers
from toolglass.review.check.passages import Passages
from toolglass.review.check.records import Source
from toolglass.review.check.requests import check_request
from toolglass.review.check.result import VERSION, AnswerWarning, Check, InputOrigin, Opinion, Span
from toolglass.review.check.sentences import Sentence
from toolglass.review.check.sources import CallSource, calls_of, instructions_source, is_unrecorded, typed_sources
from toolglass.review.check.states import check_states
from toolglass.review.check.trends import Trends
from toolglass.storage.checks import checks_of, save_check

# Earlier turns are read as records up to these limits, and then as plain text up to the second.
EARLIER_TURNS, EARLIER_CHARACTERS, BACKGROUND_TURNS = 8, 200_000, 40
MAX_SENTENCES, MAX_SENTENCE_CHARACTERS, MAX_VALUES, MAX_VALUES_IN_A_SENTENCE = 1_000, 2_000, 500, 60
NO_LOOKUP = "Answered without looking anything up."


class Checker:
    """Checks the turns of one conversation. A finished turn's check is stored, and read back from then on."""

    def __init__(self, log: Log) -> None:
        self.log = log
        self._checks: dict[tuple[int, int], Check] = {}
        self._read: dict[int, tuple[list[CallSource], list[Source]]] = {}

    @cached_property
    def _stored(self) -> dict[tuple[int, int], str]:
        return checks_of(self.log.store, self.log.id, VERSION) if self.log.is_stored else {}

    def check(self, turn: Turn) -> Check:
        """Return the check by code, with a model's opinion if one has been given."""
        check = self.by_code(turn)
        if check.unchecked and self.log.is_stored and (given := opinion_of(self.log, turn)):
            return check.with_opinion(Opinion.model_validate(given.opinion))
        return check

    def sources_of(self, turn: Turn) -> list[Source]:
        """Return everything that a turn's answer may draw on, the latest first."""
        calls, instructions = calls_of(self.log, turn), self.log.agent_of(turn).instructions
        given = [*typed_sources(turn, calls), *self._before(turn)[1], instructions_source(turn, instructions)]
        return [*(each.source for each in reversed(calls)), *given]

    def by_code(self, turn: Turn) -> Check:
        key = turn.seq, len(turn.steps)
        if key not in self._checks:
            if self.log.is_about_a_form or not (turn.answer or turn.waiting_calls):
                return Check()
            if stored := self._stored.get(key):
                self._checks[key] = Check.load(stored)
            else:
                self._checks[key] = self._check(turn)
                if turn.status == "done" and self.log.is_stored:
                    save_check(self.log.store, self.log.id, *key, VERSION, self._checks[key].dump())
        return self._checks[key]

    def _check(self, turn: Turn) -> Check:
        calls, agent = calls_of(self.log, turn), self.log.agent_of(turn)
        earlier_calls, earlier, background = self._before(turn)
        given = [*typed_sources(turn, calls), *earlier, instructions_source(turn, agent.instructions)]

        def origins(call: CallSource) -> list[InputOrigin]:
            seen = [
                each.source
                for each in calls
                if each.step < call.step and each.entry.asked_in is not call.entry.asked_in
            ]
            return origins_of(call, Data([*reversed(seen), *given], background), turn.question.text)

        inputs = tuple(origin for call in calls if call.entry.status == "waiting" for origin in origins(call))
        if not turn.answer or isinstance(turn.last, DirectAnswer):
            return Check(inputs=inputs)
        descriptions = [f"{each.name} {each.title} {each.description}" for each in agent.tools]
        has_unseen = any(each.pictures for each in turn.question.attachments) or any(map(is_unrecorded, calls))
        data = Data(
            [*(each.source for each in reversed(calls)), *given],
            "\n".join([background, agent.title, *descriptions]),
            has_unseen,
        )
        answer = Answer(turn.answer, turn.question.text, data)
        has_sources = any(each.is_data for each in data.sources) or has_data(agent.tools)
        can_act = any(changes_things(each, each.name) for each in agent.tools)
        _find_claims(answer, turn, [*reversed(calls), *earlier_calls], has_sources, can_act)
        citations = cite(answer, list(_within_limits(answer.sentences)))
        quoted = {each.start for each in citations if each.is_quoted}

        warnings = list(_failed_steps(answer, calls))
        if not calls and has_data(agent.tools) and is_ungrounded(answer):
            warnings.append(AnswerWarning(kind="no_lookup", reason=NO_LOOKUP))
        for call in calls:
            if _has_inputs_to_trace(call, is_first=call is calls[0] and not earlier_calls):
                warnings += _input_warnings(call, origins(call), turn)
        unchecked = [
            Span(start=each.start, end=each.end)
            for each in answer.sentences
            if has_sources and each.start not in quoted and _is_undecided(answer, each)
        ]
        is_small_talk = not calls and not warnings and not answer.claims
        return Check(
            claims=tuple(answer.claims),
            warnings=tuple(warnings),
            citations=tuple(citations),
            unchecked=() if is_small_talk and not data.has_results else tuple(unchecked),
        )

    def _before(self, turn: Turn) -> tuple[list[CallSource], list[Source], str]:
        """Return the calls and sources of the turns just before one, the latest first, and the text of older ones."""
        calls: list[CallSource] = []
        sources: list[Source] = []
        background: list[str] = []
        place = self.log.turns_before(turn.seq)
        size = read = 0
        for number in range(place, max(place - BACKGROUND_TURNS, 0), -1):
            each = self.log.turns[number - 1]
            texts = [each.question.text, *(file.text for file in each.question.attachments if not file.is_searched)]
            texts += [result.content for call in each.calls if (result := each.result_of(call))]
            size += sum(map(len, texts))
            if read < EARLIER_TURNS and (size <= EARLIER_CHARACTERS or not read):
                if each.seq not in self._read:
                    own = calls_of(self.log, each, f" of question {number}")
                    self._read[each.seq] = (
                        own,
                        [*(call.source for call in reversed(own)), *typed_sources(each, own, f"question {number}")],
                    )
                calls += reversed(self._read[each.seq][0])
                sources += self._read[each.seq][1]
                read += 1 if each.calls or each.question.attachments else 0
            else:
                self._read.pop(each.seq, None)
                background += texts if size <= 2 * EARLIER_CHARACTERS else []
        return calls, sources, "\n".join(background)


def _find_claims(answer: Answer, turn: Turn, calls: list[CallSource], has_sources: bool, can_act: bool) -> None:
    sentences = list(_within_limits(answer.sentences))
    for sentence in sentences:
        check_actions(answer, sentence, calls, can_act)
    check_request(answer, sentences, calls, has_tools=has_sources or can_act)
    if not has_sources:
        return
    passages, today = Passages(answer), datetime.fromtimestamp(turn.question.at, UTC).date()
    for sentence in sentences:
        check_dates(answer, passages, sentence, today)
    check_numbers(answer, passages, sentences)
    mix_ups, trends = MixUps(answer), Trends(answer)
    for sentence in sentences:
        check_comparisons(answer, sentence)
        check_names(answer, sentence)
        mix_ups.check(sentence)
        check_states(answer, sentence)
        passages.check_denial(sentence)
        trends.check(sentence)
        reconsider(answer, sentence, calls)


def _within_limits(sentences: list[Sentence]) -> Iterator[Sentence]:
    """Return the sentences that are checked. Any others count as not checked."""
    values = 0
    for sentence in sentences[:MAX_SENTENCES]:
        if len(sentence.text) <= MAX_SENTENCE_CHARACTERS and len(sentence.values) <= MAX_VALUES_IN_A_SENTENCE:
            values += len(sentence.values)
            if values > MAX_VALUES:
                return
            yield sentence


def _is_undecided(answer: Answer, sentence: Sentence) -> bool:
    standings = {each.standing for each in answer.claims_in(sentence.start, sentence.end)}
    if not standings:
        return states_something(sentence)
    return "not_checked" in standings and "problem" not in standings


def _has_inputs_to_trace(call: CallSource, *, is_first: bool) -> bool:
    """Say whether a call was a calculation or a change that ran with the model's own inputs."""
    if not call.has_succeeded or call.entry.arguments != call.entry.call.arguments:
        return False
    # With nothing to copy from, an action's inputs are the model's own choice.
    return call.source.is_calculation or (changes_things(call.entry.tool, call.entry.call.name) and not is_first)


def _input_warnings(call: CallSource, origins: list[InputOrigin], turn: Turn) -> Iterator[AnswerWarning]:
    for each in origins:
        # How many to order, or how warm to set it, may be the model's own choice.
        may_be_chosen = not call.source.is_calculation and not each.evidence and each.written.isdigit()
        is_of_this_turn = all(item.place.turn == turn.seq for item in each.evidence)
        if each.standing == "problem" and is_of_this_turn and not may_be_chosen:
            yield AnswerWarning(kind="input", reason=f"In step {call.step}, {each.reason}", call=call.entry.key)


def _failed_steps(answer: Answer, calls: list[CallSource]) -> Iterator[AnswerWarning]:
    """Warn of a failure that nothing made up for, and that the answer doesn't mention."""
    for call in calls:
        is_made_up_for = any(
            each.step > call.step and each.has_succeeded and each.entry.asked_in is not call.entry.asked_in
            for each in calls
        )
        is_marked = any(item.place.call == call.entry.key for claim in answer.claims for item in claim.evidence)
        if call.source.has_failed and not is_made_up_for and not is_marked and passes_over_failure(answer):
            reason = f"This answer came after step {call.step} {outcome(call)}, and doesn't say so."
            yield AnswerWarning(kind="failed_step", reason=reason, call=call.entry.key)
