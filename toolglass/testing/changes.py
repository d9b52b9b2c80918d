"""Comparing two runs of tests: what changed in the agent, and which questions got better or worse."""

from collections.abc import Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher

from toolglass.conversation.definition import AgentDefinition
from toolglass.testing.chance import could_be_chance
from toolglass.testing.records import Plan
from toolglass.testing.scorecard import Result, Scorecard
from toolglass.text import counted, shorten

MAX_EDITS_LISTED = 5


@dataclass(frozen=True)
class ScoreChange:
    pairs: list[tuple[Result, Result]]
    """The questions that were marked in both runs, before and after."""
    differences: list[str]

    @classmethod
    def between(cls, before: Scorecard, after: Scorecard) -> "ScoreChange":
        old, new = (
            {(each.test.key, each.variant): each for each in card.results if each.standing in ("right", "wrong")}
            for card in (before, after)
        )
        pairs = [(old[key], result) for key, result in new.items() if key in old]
        differences = list(_differences(before.plan, after.plan))
        if edited := sum(one.test.expectations != two.test.expectations for one, two in pairs):
            differences.append(f"What is expected was changed for {counted(edited, 'question')}.")
        if apart := len(old.keys() ^ new.keys()):
            differences.append(f"Left out: {counted(apart, 'question')} marked in only one of the runs.")
        return cls(pairs, differences or ["Nothing was changed between these runs."])

    @property
    def better(self) -> list[Result]:
        return [new for old, new in self.pairs if (old.standing, new.standing) == ("wrong", "right")]

    @property
    def worse(self) -> list[Result]:
        return [new for old, new in self.pairs if (old.standing, new.standing) == ("right", "wrong")]

    @property
    def headline(self) -> str:
        before, after = (sum(pair[side].standing == "right" for pair in self.pairs) for side in (0, 1))
        return f"{before:,} → {after:,} of {len(self.pairs):,}"

    @property
    def summary(self) -> str:
        better, worse = len(self.better), len(self.worse)
        counts = f"{better:,} got better and {worse:,} got worse. " if better + worse else ""
        return counts + could_be_chance(better, worse)


def _differences(old: Plan, new: Plan) -> Iterator[str]:
    if (old.model, old.host) != (new.model, new.host):
        yield f"Model: {old.model} → {new.model}."
    yield from _edits(old.agent.instructions, new.agent.instructions)
    yield from _tool_changes(old.agent, new.agent)
    yield from (f"Document added: {name}." for name in new.document_names if name not in old.document_names)
    yield from (f"Document removed: {name}." for name in old.document_names if name not in new.document_names)
    replaced = dict(zip(old.document_names, old.document_versions, strict=False))
    for name, version in zip(new.document_names, new.document_versions, strict=False):
        if replaced.get(name, version) != version:
            yield f"Document replaced: {name}."
    settings = {
        "memory": "Its memory",
        "creativity": "Its creativity",
        "limits": "Its limit of steps",
        "searches_first": "Who searches the documents",
    }
    for name, words in settings.items():
        if getattr(old.agent, name) != getattr(new.agent, name):
            yield f"{words} was changed."
    if old.repeats != new.repeats:
        yield f"Times that each question was asked: {old.repeats} → {new.repeats}."


def _edits(old: str, new: str) -> list[str]:
    one, two = old.split(), new.split()
    edits = []
    for kind, start, end, new_start, new_end in SequenceMatcher(None, one, two).get_opcodes():
        was, now = shorten(" ".join(one[start:end]), 200), shorten(" ".join(two[new_start:new_end]), 200)
        words = {"insert": f"added “{now}”", "delete": f"removed “{was}”", "replace": f"“{was}” became “{now}”"}
        edits += [f"Instructions: {words[kind]}"] if kind in words else []
    return edits if len(edits) <= MAX_EDITS_LISTED else [f"The instructions were rewritten: “{shorten(new, 300)}”"]


def _tool_changes(old: AgentDefinition, new: AgentDefinition) -> Iterator[str]:
    yield from (f"Tool removed: {tool.title}." for tool in old.tools if new.tool(tool.name) is None)
    for tool in new.tools:
        if (before := old.tool(tool.name)) != tool:
            yield f"Tool {'changed' if before else 'added'}: {tool.title}."
