"""One turn by itself, for people who may not see the rest of its conversation."""

from typing import Any

from toolglass.conversation.log import Earlier, Log
from toolglass.conversation.steps import Halt, ModelCall, Step, blobs_of
from toolglass.conversation.turns import Turn
from toolglass.storage.store import Listing

# Any other field is left out. Requests hold the whole history, and reasoning may go over it.
PUBLIC_MODEL_FIELDS = (
    *("at", "model", "status", "text", "refusal", "calls", "finish_reason", "within"),
    *("input_tokens", "output_tokens", "cached_tokens", "seconds", "host", "dollars"),
)
PRIVATE_CAUSE = "It failed. The cause isn't shown here, as it may quote an earlier question."


class Excerpt(Log):
    """A log that holds one turn's own question, calls and answer, and can't be made to fetch more.

    Whatever is built on it can't reveal another turn. Its steps keep their numbers, which comments refer to.
    """

    def __init__(self, log: Log, turn: Turn, *, keeps_unused_tools: bool = False) -> None:
        super().__init__(log.store, Listing(log.id, log.listing.kind, ""))
        self._earlier = log.earlier_than(turn)
        own = Turn(turn.question)
        for seq, step in turn.steps.items():
            if not (isinstance(step, ModelCall) and step.summarises is not None):
                own.add(seq, _public(step, self._earlier))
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


def _public(step: Step, earlier: Earlier) -> Step:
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
