"""Which part of a conversation a model is given. Only whole turns leave, so a call never parts from its result."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage

from toolglass.conversation.messages import turn_messages
from toolglass.conversation.steps import ModelCall
from toolglass.conversation.turns import Turn
from toolglass.documents.message_pictures import picture_tokens
from toolglass.text import estimate_tokens

TOKENS_AROUND_A_MESSAGE = 10
SUMMARY_TOKENS = 400
SUMMARY_OPENING = "A summary of our conversation so far:\n"
SUMMARY_TAKEN = "Noted."

Keeping = Literal["all", "recent", "summary", "none"]


@dataclass(frozen=True)
class Policy:
    keeps: Keeping = "all"
    exchanges: int = 3
    """How many of the latest are sent in full, for `recent` and `summary`."""


@dataclass(frozen=True)
class Memory:
    forgotten_turns: int
    """How many of the oldest turns aren't sent in full."""
    is_context_full: bool
    """Some of them left for lack of room, and not by the policy."""
    summary: ModelCall | None
    needs_summary: bool
    """The summary doesn't reach as far as the forgotten turns do."""
    messages: list[BaseMessage]

    @property
    def summarised_turns(self) -> int:
        return (self.summary and self.summary.summarises) or 0


def remember(
    past: Sequence[Turn], current: Turn | None, policy: Policy, room: int | None, *, sees: bool = False
) -> Memory:
    """Choose the messages that fit in `room` tokens, for the current turn or the next. The current one always stays.

    Pictures take room only if the model `sees` them.
    """
    wanted = {"all": len(past), "none": 0}.get(policy.keeps, policy.exchanges)
    starts = [*(place for place, turn in enumerate(past) if not turn.was_too_long), len(past)]
    by_policy = starts[-wanted - 1] if wanted < len(starts) - 1 else 0
    exchanges = [_remembered(turn) for turn in past[by_policy:]]
    exchanges.append(_sized(turn_messages(current, is_past=False) if current else []))
    is_summarising = policy.keeps == "summary"
    kept_for_summary = SUMMARY_TOKENS if is_summarising else 0
    sizes = [size + picture_tokens(exchange) if sees else size for exchange, size in exchanges]
    by_room = 0 if room is None else _first_kept(sizes, room - kept_for_summary)
    forgotten = by_policy + by_room

    summary = _latest_summary([*past, *([current] if current else [])], forgotten) if is_summarising else None
    # As an exchange, not among the instructions, whose reading the built-in model keeps from turn to turn.
    messages: list[BaseMessage] = (
        [HumanMessage(SUMMARY_OPENING + summary.text), AIMessage(SUMMARY_TAKEN)] if summary else []
    )
    messages += [message for exchange, _ in exchanges[by_room:] for message in exchange]
    needs_summary = is_summarising and forgotten > ((summary and summary.summarises) or 0)
    return Memory(forgotten, by_room > 0, summary, needs_summary, messages)


def size_of(messages: Sequence[BaseMessage], *, sees: bool = False) -> int:
    texts = (message.text + str(message.additional_kwargs.get("tool_calls", "")) for message in messages)
    size = sum(estimate_tokens(text) + TOKENS_AROUND_A_MESSAGE for text in texts)
    return size + picture_tokens(messages) if sees else size


def _remembered(turn: Turn) -> tuple[list[BaseMessage], int]:
    if turn.as_remembered is None:
        turn.as_remembered = _sized(turn_messages(turn, is_past=True))
    return turn.as_remembered  # type: ignore[no-any-return]


def _sized(messages: list[BaseMessage]) -> tuple[list[BaseMessage], int]:
    return messages, size_of(messages)


def _latest_summary(turns: Sequence[Turn], reach: int) -> ModelCall | None:
    summaries = (step for turn in turns for step in turn.summaries if step.status == "ok")
    return max(
        (step for step in summaries if (step.summarises or 0) <= reach),
        key=lambda step: step.summarises or 0,
        default=None,
    )


def _first_kept(sizes: list[int], room: int) -> int:
    # A model must reread everything whenever the start moves, so it moves rarely, by half the room at a time.
    first = used = 0
    for newest, size in enumerate(sizes):
        used += size
        if used > room:
            while first < newest and used > room // 2:
                used -= sizes[first]
                first += 1
    return first
