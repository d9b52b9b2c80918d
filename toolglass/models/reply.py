"""A model's reply, as a wire adapter assembles it from a stream."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from toolglass.models.think_tags import LeadingThought, split_later_thoughts


@dataclass
class DraftCall:
    id: str = ""
    name: str = ""
    arguments: str = ""
    index: int | None = None
    extra: Any = None
    """Gemini's signature of the thinking that led to it."""
    is_cut_off: bool = False


@dataclass
class Reply:
    """A reply in progress. It is filled while the stream runs, so a page can watch it and a stop keeps what came."""

    requests: list[bytes] = field(default_factory=list)
    text: str = ""
    reasoning: str = ""
    refusal: str = ""
    calls: list[DraftCall] = field(default_factory=list)
    finish_reason: str | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    cached_tokens: int = 0
    cache_write_tokens: int = 0
    """These two are parts of `input_tokens` that have prices of their own."""
    compute_seconds: float | None = None
    is_queued: bool = False
    is_thinking: bool = False
    is_from_ollama: bool = False
    was_request_cut: bool = False
    share_read: float | None = None
    hidden_opening: str | None = None
    """A first line that begins with this is not meant for people. It goes to `held_text` instead of `text`."""
    held_text: str = ""
    chances: list[tuple[int, float]] = field(default_factory=list)
    """If they were asked for: the length of `text` after each token, and the model's own probability for it."""
    has_reasoning_content: bool = False
    reasoning_details: list[dict[str, Any]] = field(default_factory=list)
    items: list[dict[str, Any]] = field(default_factory=list)
    """What the Responses API needs sent back, in order."""
    dollars: float | None = None
    """What the provider says that it charged, if it does."""
    left_out: tuple[str, ...] = ()
    """Settings that the model doesn't take."""
    on_change: Callable[[], None] | None = field(default=None, compare=False)
    _thought: LeadingThought = field(default_factory=LeadingThought)
    _items_size: int = 0

    @property
    def is_whole(self) -> bool:
        # Some of OpenRouter's providers end a whole reply with its usage and no finish reason.
        return self.finish_reason is not None or self.output_tokens is not None

    @property
    def size(self) -> int:
        """Its length in characters, with an allowance for each call and item, so that endless empty ones count too."""
        calls = sum(len(call.name) + len(call.arguments) + 100 for call in self.calls)
        texts = (self.text, self.reasoning, self.refusal, self._thought.pending)
        return sum(map(len, texts)) + calls + self._items_size

    def start_again(self) -> None:
        vars(self).update(vars(Reply()))

    def add_content(self, piece: str) -> None:
        """Add streamed content, which may begin with reasoning between <think> tags."""
        self._add(*self._thought.add(piece))

    def keep_item(self, item: dict[str, Any]) -> None:
        self.items.append(item)
        # Encrypted reasoning is many times as long as the text that it stands for.
        self._items_size += len(json.dumps(item)) // 10

    def count_cached(self, details: dict[str, Any]) -> None:
        total = self.input_tokens or 0
        self.cached_tokens = min(token_count(details.get("cached_tokens")) or 0, total)
        self.cache_write_tokens = min(token_count(details.get("cache_write_tokens")) or 0, total - self.cached_tokens)

    def count_cost(self, usage: dict[str, Any]) -> None:
        """Take OpenRouter's own figure. With the visitor's key for another provider, that is only its fee."""
        cost = usage.get("cost")
        is_usable = isinstance(cost, int | float) and 0 <= cost < 1e6 and not usage.get("is_byok")
        self.dollars = cost if is_usable else None

    def finish(self) -> None:
        """Settle what is reasoning and what is the answer, once the stream has ended in any way."""
        self._add(*self._thought.finish())
        if self._thought.was_closed or self._thought.is_inside:
            self.reasoning = self.reasoning.strip()
        thoughts, self.text = split_later_thoughts(self.text, may_lack_opening=not self._thought.was_closed)
        self.reasoning = "\n\n".join(filter(None, [self.reasoning, *map(str.strip, thoughts)]))

    def keep_only_final_answer(self) -> None:
        """Count as reasoning the commentary that came before the final answer. In a form it may be a draft."""
        drafts = [item["text"] for item in self.items if item.get("phase") == "commentary"]
        finals = [item["text"] for item in self.items if item.get("phase") == "final_answer"]
        if drafts and finals:
            self.reasoning, self.text = "\n\n".join(filter(None, [self.reasoning, *drafts])), finals[-1]

    def _add(self, thought: str, text: str) -> None:
        self.reasoning += thought
        opening, so_far = self.hidden_opening, self.held_text + text
        if opening and not self.text and so_far[: len(opening)] == opening[: len(so_far)]:
            line, line_break, self.text = so_far.partition("\n")
            self.held_text = "" if self.text else line + line_break
        else:
            self.text, self.held_text = self.text + so_far, ""


def token_count(given: object) -> int | None:
    """Return a provider's count of tokens, or None if it can't be one."""
    return given if isinstance(given, int) and 0 <= given < 10**9 else None
