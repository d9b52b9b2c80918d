"""Tracing an answer's values, and its calls' inputs, to where they appear. No model takes part."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import cached_property
from itertools import chain
from typing import Any

from toolglass.conversation.log import Log
from toolglass.conversation.timeline import CallEntry, timeline
from toolglass.conversation.turns import Turn
from toolglass.exact_json import parse_arguments
from toolglass.fields.months import month_numbers
from toolglass.review.currencies import unsourced_signs
from toolglass.review.matching import likeness
from toolglass.review.mentions import Mention, mentions_in
from toolglass.text import shorten

NO_SOURCE = "No tool returned this"
MAX_VALUES = 200
IMPLIED = {
    2: re.compile(r"\b(?:half(?:way)?|halv(?:e[ds]?|ing)|(?:doubl|squar)(?:e[ds]?|ing)|twice)\b"),
    3: re.compile(r"\btripl(?:e[ds]?|ing)\b"),
    12: re.compile(r"(?<![a-z])dozens?\b"),
    100: re.compile(r"%|(?<![a-z])percent(?:age|ile)?s?\b"),
}
# These say how much to fetch, and claim nothing about the world.
PAGING = re.compile(r"limit|part|page|offset|count|(max|num)_results|top_k")
WENT_WRONG = {
    "failed": "failed",
    "declined": "was declined",
    "invalid": "was not run",
    "stopped": "was stopped",
    "unknown": "was interrupted",
}


@dataclass(frozen=True)
class ValueSource:
    name: str
    key: str
    """Its step's key in the timeline, if it is a step."""
    text: str
    is_typed: bool = False
    rows: int | None = None

    @cached_property
    def mentions(self) -> list[Mention]:
        return mentions_in(self.text, is_typed=self.is_typed)


@dataclass(frozen=True)
class Trace:
    """A value in an answer, and where it was found."""

    written: str
    span: tuple[int, int]
    source: ValueSource | None = None
    found_at: tuple[int, int] | None = None
    words: str = NO_SOURCE


@dataclass(frozen=True)
class InputTrace:
    """An input that has no source."""

    key: str
    step: int
    name: str
    written: str

    @property
    def sentence(self) -> str:
        return f"{self.written}, given to step {self.step} as “{shorten(self.name, 40)}”: {NO_SOURCE}."


@dataclass(frozen=True)
class Check:
    values: list[Trace] = field(default_factory=list)
    inputs: list[InputTrace] = field(default_factory=list)
    cautions: list[str] = field(default_factory=list)

    @property
    def unsourced(self) -> list[Trace]:
        return [each for each in self.values if each.source is None]

    @property
    def distinct_values(self) -> list[Trace]:
        return list({each.written: each for each in self.values}.values())


class Checker:
    """Checks the answers of one conversation. It caches what it has read, as a conversation only grows."""

    def __init__(self, log: Log, reader: str = "your") -> None:
        self.log, self._reader = log, reader
        self._checks: dict[tuple[int, int], Check] = {}
        self._earlier: dict[int, list[ValueSource]] = {}
        self._instructions: dict[str, ValueSource] = {}

    def check(self, turn: Turn) -> Check:
        if (key := (turn.seq, len(turn.steps))) not in self._checks:
            self._checks[key] = self._check(turn) if turn.calls else Check()
        return self._checks[key]

    def _check(self, turn: Turn) -> Check:
        calls = _numbered_calls(self.log, turn)
        results = {number: list(self._results(entry, f"step {number}")) for number, entry in calls.items()}
        text = self.log.agent_of(turn).instructions
        instructions = self._instructions.setdefault(text, ValueSource("the agent's instructions", "", text))
        given = [*self._typed(turn, f"{self._reader} question"), instructions]
        inputs: list[InputTrace] = []
        for number, entry in calls.items():
            known = [
                each
                for at, sources in results.items()
                if calls[at].asked_in is not entry.asked_in and at < number
                for each in sources
            ]
            inputs += _unsourced_inputs(number, entry, [*known, *given, *self._before(turn)])
        sources = [*chain(*reversed(results.values())), *given[:-1], *self._before(turn), instructions]
        said = [each for each in mentions_in(turn.answer) if not each.is_incidental]
        cautions = [
            f"This answer came after step {number} {WENT_WRONG[entry.status]}."
            for number, entry in calls.items()
            if turn.answer and entry.status in WENT_WRONG and not _was_corrected(number, calls)
        ]
        cautions += [
            f"The answer gives an amount in {sign}, but no result or question names that currency."
            for sign in unsourced_signs(turn.answer, (each.text for each in sources))
        ]
        if len(said) > MAX_VALUES:
            cautions.append(f"Only the first {MAX_VALUES} of its {len(said):,} values were looked for.")
        return Check([trace(each, turn.answer, sources) for each in said[:MAX_VALUES]], inputs, cautions)

    def _before(self, turn: Turn) -> Iterator[ValueSource]:
        earlier = [(number, each) for number, each in enumerate(self.log.turns, 1) if each.seq < turn.seq]
        for number, each in reversed(earlier):
            if each.seq not in self._earlier:
                calls = _numbered_calls(self.log, each).items()
                results = (self._results(entry, f"step {step} of question {number}") for step, entry in calls)
                self._earlier[each.seq] = [*chain(*results), *self._typed(each, f"{self._reader} question {number}")]
            yield from self._earlier[each.seq]

    def _typed(self, turn: Turn, name: str) -> Iterator[ValueSource]:
        yield ValueSource(name, "", turn.question.text, is_typed=True)
        for each in turn.question.attachments:
            yield ValueSource(f"the attachment {shorten(each.name, 30)}", "", each.text, is_typed=True)

    def _results(self, entry: CallEntry, name: str) -> Iterator[ValueSource]:
        # An invalid call's result only repeats what the model wrote.
        if entry.result and entry.status != "invalid":
            artifact = self.log.blob(entry.result.artifact) if entry.result.artifact else None
            rows = len(artifact) if isinstance(artifact, list) else None
            label = f"{name} (edited)" if entry.what_if else name
            yield ValueSource(label, entry.key, entry.result.content, rows=rows)
        if entry.what_if and entry.what_if.arguments:
            yield ValueSource(f"the edited inputs of {name}", entry.key, entry.what_if.arguments)


def trace(said: Mention, text: str, sources: list[ValueSource]) -> Trace:
    """Trace a value to the first source that has it exactly, or else to the first that it is rounded from."""
    written, rounded = text[said.start : said.end], None
    sign = "-" if said.kind == "number" and max(said.meanings) < 0 else ""
    percent = "%" if said.is_percent else ""
    plain = Trace(f"{sign}{written}{percent}", (said.start, said.end))
    for source in sources:
        for mention in source.mentions:
            if how := likeness(said, mention):
                there = source.text[mention.start : mention.end]
                words = f"appears in {source.name} as {there}" if how == "rounded" else f"appears in {source.name}"
                found = replace(plain, source=source, found_at=(mention.start, mention.end), words=words)
                if how == "same":
                    return found
                rounded = rounded or found
    counting = (each for each in sources if each.rows is not None and said.meanings == (each.rows,))
    if rounded is None and (table := next(counting, None)):
        return replace(plain, source=table, words=f"is the number of rows in {table.name}")
    return rounded or plain


def _numbered_calls(log: Log, turn: Turn) -> dict[int, CallEntry]:
    entries = enumerate(timeline(log, turn, is_live=False), 1)
    return {number: entry for number, entry in entries if isinstance(entry, CallEntry)}


def _was_corrected(number: int, calls: dict[int, CallEntry]) -> bool:
    later = (each for at, each in calls.items() if at > number and each.asked_in is not calls[number].asked_in)
    return calls[number].status == "invalid" and any(each.status == "ok" for each in later)


def _unsourced_inputs(step: int, entry: CallEntry, sources: list[ValueSource]) -> Iterator[InputTrace]:
    if entry.status == "invalid" or entry.arguments != entry.call.arguments or entry.tool is None:
        return
    try:
        arguments = parse_arguments(entry.call.arguments)
    except ValueError:
        return
    for name, value in arguments.items():
        rule = entry.tool.inputs.get(name)
        if PAGING.fullmatch(name) or (isinstance(rule, dict) and ("enum" in rule or rule.get("default") == value)):
            continue
        for text in _texts(value):
            for said in mentions_in(text)[:MAX_VALUES]:
                if (
                    not said.is_incidental
                    and not (found := trace(said, text, sources)).source
                    and not _is_implied(said, sources)
                ):
                    yield InputTrace(entry.key, step, name, found.written)


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _texts(each)
    elif isinstance(value, Decimal):
        yield f"{value:f}" if abs(value.adjusted()) < 40 else ""
    elif value is not None and not isinstance(value, bool):
        yield str(value)


def _is_implied(said: Mention, sources: list[ValueSource]) -> bool:
    """Say whether a question implies a value: 2 for “half”, 1.18 for “plus 18%”, 1 May for “May”."""
    words = " ".join(source.text for source in sources if source.is_typed).casefold()
    if said.kind == "date":
        named = {month_numbers().get(word) for word in re.findall(r"[^\W\d_]+", words)}
        return any(month and month in named for _, month, _ in said.meanings)
    percents = [
        value / 100 for source in sources for each in source.mentions if each.is_percent for value in each.meanings
    ]
    implied = {0, 1, *(number for number, word in IMPLIED.items() if word.search(words))}
    return said.kind == "number" and any(value in implied or abs(value - 1) in percents for value in said.meanings)
