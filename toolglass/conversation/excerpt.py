"""One turn by itself, for people who may not see the rest of its conversation."""

import json
from typing import Any

from toolglass.conversation.log import Earlier, Log
from toolglass.conversation.steps import AppCall, Call, Halt, ModelCall, Step, ToolResult, blobs_of
from toolglass.conversation.turns import Turn
from toolglass.exact_json import parse_arguments
from toolglass.knowledge.questions import query_about, split_query
from toolglass.storage.store import Listing

# Any other field is left out. Requests hold the whole history, and reasoning may go over it.
PUBLIC_MODEL_FIELDS = (
    *("at", "model", "status", "text", "refusal", "calls", "finish_reason", "within", "sub_agent"),
    *("input_tokens", "output_tokens", "cached_tokens", "seconds", "host", "dollars"),
)
PRIVATE_QUESTIONS = "[What was asked before isn't shown here.]"
PRIVATE_CAUSE = "It failed. The cause isn't shown here, as it may quote an earlier question."


class Excerpt(Log):
    """A log that holds one turn's own question, calls and answer, and can't be made to fetch more.

    Whatever is built on it can't reveal another turn. Its steps keep their numbers, which comments refer to.
    """

    def __init__(self, log: Log, turn: Turn, *, keeps_unused_tools: bool = False) -> None:
        super().__init__(log.store, Listing(log.id, log.listing.kind, ""))
        self._earlier = log.earlier_than(turn)
        own = Turn(turn.question)
        searches = _searches_without_earlier_questions(turn) if self._earlier.questions else {}
        for seq, step in turn.steps.items():
            if not (isinstance(step, ModelCall) and step.summarises is not None):
                own.add(seq, _public(step, self._earlier, searches))
        self.turns, self.steps = [own], list(own.steps.values())
        self._blobs = {digest: log.blob(digest) for step in self.steps for digest in blobs_of(step)}
        # A tool that wasn't called may describe a file from another turn.
        agent, called = log.agent_of(turn), {call.name for call in turn.calls}
        tools = tuple(tool for tool in agent.tools if keeps_unused_tools or tool.name in called)
        self._blobs[turn.question.definition] = agent.model_copy(update={"tools": tools, "added": ()}).dump()

    @property
    def is_stored(self) -> bool:
        # What is stored beside a conversation, such as its checks, may quote any of its turns.
        return False

    def earlier_than(self, turn: Turn) -> Earlier:
        return self._earlier

    def refresh(self) -> bool:
        return False

    def blob(self, digest: str) -> Any:
        return self._blobs[digest]


def _searches_without_earlier_questions(turn: Turn) -> dict[str, Call]:
    """Reword the app's own searches for a follow-up, whose query has a line for each question, this one last."""
    searches = {}
    for call in (call for step in turn.steps.values() if isinstance(step, AppCall) for call in step.calls):
        questions, about = split_query(_query_of(call))
        *earlier, own = questions.split("\n")
        if earlier:
            query = query_about(f"{PRIVATE_QUESTIONS}\n{own}", ", ".join(about))
            searches[call.id] = call.model_copy(update={"arguments": json.dumps({"query": query}, ensure_ascii=False)})
    return searches


def _query_of(call: Call) -> str:
    try:
        return str(parse_arguments(call.arguments).get("query", ""))
    except ValueError:
        return ""  # An imported run's call can hold anything.


def _public(step: Step, earlier: Earlier, searches: dict[str, Call]) -> Step:
    if isinstance(step, AppCall):
        return step.model_copy(update={"calls": tuple(searches.get(call.id, call) for call in step.calls)})
    if isinstance(step, ToolResult) and step.call in searches:
        # Its own sentence can quote the query.
        return step.model_copy(update={"sentence": "It used this question and what was asked before"})
    if isinstance(step, Halt) and step.status == "failed" and earlier.questions:
        # A provider's error can quote its request, and a refusal to summarise can quote what it refused.
        return step.model_copy(update={"message": PRIVATE_CAUSE})
    if not isinstance(step, ModelCall):
        return step
    kept = {name: getattr(step, name) for name in PUBLIC_MODEL_FIELDS}
    kept["calls"] = tuple(call.model_copy(update={"extra": None}) for call in step.calls)
    if step.within is not None:
        # What a tool made of its own model call is in its result. The call stays for its cost.
        kept |= {"text": "", "refusal": ""}
    return ModelCall(**kept)
