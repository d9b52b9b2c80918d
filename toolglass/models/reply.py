"""A model's reply, assembled from the chunks of a Chat Completions stream."""

import json
import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any


@dataclass
class DraftCall:
    id: str = ""
    name: str = ""
    arguments: str = ""
    index: int | None = None
    extra: Any = None
    """Gemini's signature of the thinking that led to it."""


@dataclass
class Reply:
    """Filled while the stream runs, so that a page can watch it and a stop keeps what had arrived."""

    requests: list[bytes] = field(default_factory=list)
    text: str = ""
    reasoning: str = ""
    calls: list[DraftCall] = field(default_factory=list)
    finish_reason: str | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    compute_seconds: float | None = None
    is_queued: bool = False
    share_read: float | None = None
    hidden_opening: str | None = None
    """A reply that begins with this is not meant for people. It goes to `held_text` instead of `text`."""
    held_text: str = ""
    chances: list[tuple[int, float]] = field(default_factory=list)
    """Where they were asked for: the length of `text` after each token, and the model's own probability for it."""
    has_reasoning_content: bool = False
    reasoning_details: list[dict[str, Any]] = field(default_factory=list)
    dollars: float | None = None
    """Where the provider says what it charged."""
    left_out: tuple[str, ...] = ()
    """Settings that the model doesn't take."""
    on_change: Callable[[], None] | None = field(default=None, compare=False)

    @property
    def is_whole(self) -> bool:
        # Some of OpenRouter's providers end a whole reply with its usage and no finish reason.
        return self.finish_reason is not None or self.output_tokens is not None

    @property
    def size(self) -> int:
        """In characters, with an allowance for each call, so that endless empty ones count too."""
        calls = sum(len(call.name) + len(call.arguments) + 100 for call in self.calls)
        return len(self.text) + len(self.reasoning) + calls

    def start_again(self) -> None:
        vars(self).update(vars(Reply()))

    def add(self, chunk: dict[str, Any]) -> None:
        if usage := chunk.get("usage"):
            self.input_tokens, self.output_tokens = (
                _count(usage.get("prompt_tokens")),
                _count(usage.get("completion_tokens")),
            )
            # Gemini and xAI leave reasoning out of the completion's count, but not out of the total.
            if self.input_tokens and self.output_tokens is not None:
                self.output_tokens = max(
                    self.output_tokens, (_count(usage.get("total_tokens")) or 0) - self.input_tokens
                )
            cost = usage.get("cost")
            self.dollars = (
                cost if isinstance(cost, int | float) and 0 <= cost < 1e6 and not usage.get("is_byok") else None
            )
        # These two come from llama.cpp only.
        if timings := chunk.get("timings"):
            self.compute_seconds = (timings.get("prompt_ms", 0) + timings.get("predicted_ms", 0)) / 1000
        if (progress := chunk.get("prompt_progress")) and (unread := progress["total"] - progress["cache"]):
            self.share_read = (progress["processed"] - progress["cache"]) / unread

        for choice in (chunk.get("choices") or [])[:1]:
            delta = choice.get("delta") or {}
            self.finish_reason = choice.get("finish_reason") or self.finish_reason
            self.reasoning += delta.get("reasoning_content") or delta.get("reasoning") or ""
            self.has_reasoning_content |= bool(delta.get("reasoning_content"))
            for detail in delta.get("reasoning_details") or []:
                self._add_detail(detail)
            self._add_content(delta.get("content") or delta.get("refusal") or "")
            for token in (choice.get("logprobs") or {}).get("content") or []:
                self.chances.append((len(self.text), math.exp(min(token.get("logprob") or 0, 0))))
            for part in delta.get("tool_calls") or []:
                self._add_call(part)
        if self.on_change:
            self.on_change()

    def _add_detail(self, detail: dict[str, Any]) -> None:
        """OpenRouter streams a block of reasoning in pieces, with its signature last, and wants it back whole."""
        last = self.reasoning_details[-1] if self.reasoning_details else {}
        words = {"reasoning.text": "text", "reasoning.summary": "summary"}.get(detail.get("type", ""))
        if (
            words
            and all(last.get(name) == detail.get(name) for name in ("type", "index"))
            and not last.get("signature")
        ):
            last |= {name: each for name, each in detail.items() if each} | {
                words: (last.get(words) or "") + (detail.get(words) or "")
            }
        else:
            self.reasoning_details.append(dict(detail))

    def _add_content(self, content: str | list[dict[str, Any]]) -> None:
        if isinstance(content, str):
            self._add_text(content)
            return
        # Mistral sends a list of blocks, with its reasoning among them.
        for block in content:
            self._add_text(block.get("text") or "")
            self.reasoning += "".join(thought.get("text") or "" for thought in block.get("thinking") or [])

    def _add_text(self, text: str) -> None:
        opening, so_far = self.hidden_opening, self.held_text + text
        if opening and not self.text and so_far[: len(opening)] == opening[: len(so_far)]:
            self.held_text = so_far
        else:
            self.text, self.held_text = self.text + so_far, ""

    def _add_call(self, part: dict[str, Any]) -> None:
        function = part.get("function") or {}
        call_id, name, index = part.get("id") or "", function.get("name") or "", part.get("index")
        call = next((call for call in reversed(self.calls) if call.index == index), None)
        # Gemini and Mistral send whole calls with no index, and Ollama has given every call index 0.
        if call is None or (name and call.name and (call_id != call.id if call_id else index is None)):
            call = DraftCall(index=index)
            self.calls.append(call)
        call.id, call.extra = call.id or call_id, part.get("extra_content") or call.extra
        # OpenRouter repeats the name in each part.
        if name != call.name:
            call.name += name
        arguments = function.get("arguments") or ""
        call.arguments += arguments if isinstance(arguments, str) else json.dumps(arguments)


def _count(given: object) -> int | None:
    return given if isinstance(given, int) and 0 <= given < 10**9 else None
