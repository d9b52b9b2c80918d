"""One run of work on a conversation, and the model calls that it makes."""

import asyncio
import json
import threading
import time
from dataclasses import dataclass, replace
from typing import Any, Literal
from urllib.parse import urlsplit

from toolglass.conversation.log import Writer
from toolglass.conversation.requests import record_requests
from toolglass.conversation.steps import Call, ModelCall, new_call_id
from toolglass.documents.message_pictures import pictures_in
from toolglass.models.catalogue import price
from toolglass.models.errors import RateLimited
from toolglass.models.model import Model, Prompt
from toolglass.models.reply import Reply
from toolglass.models.vision import check_readable_without_pictures
from toolglass.models.written_calls import take_written_calls
from toolglass.refusal import Refusal
from toolglass.runs.retry import NO_RETRIES, Failure, RetryPolicy
from toolglass.text import shorten, well_formed


@dataclass(frozen=True)
class BackOff:
    """A wait before the provider is asked again."""

    until: float
    attempt: int
    attempts: int
    is_rate_limit: bool


class Run:
    """Work in progress on a conversation. It lives on the runner's loop, and other threads only watch it."""

    def __init__(self, log: Writer, model: Model, retry: RetryPolicy = NO_RETRIES) -> None:
        self.log = log
        self.model = model
        self.reply: Reply | None = None
        self.is_summarising = False
        self.under_way, self.ended = threading.Event(), threading.Event()
        self.stop, self.why_stopped = asyncio.Event(), "Stopped."
        self.changed = log.changed
        self.backing_off: BackOff | None = None
        self._retry = retry

    async def call_model(self, prompt: Prompt, reply: Reply | None = None, **about: Any) -> ModelCall:
        """Ask the model, and ask again after a wait if its provider is busy. Each try is a step of its own."""
        filled = reply or Reply()
        if self.model.may_see:
            prompt = replace(prompt, load_picture=self.log.blob)
        else:
            check_readable_without_pictures(prompt.messages)

        async def attempt() -> ModelCall:
            if self.backing_off:
                self.backing_off = None
                filled.start_again()
            return await self._call_once(prompt, filled, about)

        return await self._retry.run(attempt, self._show_wait)

    def _show_wait(self, failure: Failure, retry: int, seconds: float) -> None:
        retries = self._retry.retries_for(failure)
        self.backing_off = BackOff(time.monotonic() + seconds, retry, retries, isinstance(failure, RateLimited))
        self.changed.set()

    async def _call_once(self, prompt: Prompt, reply: Reply, about: dict[str, Any]) -> ModelCall:
        """Ask the model once, and log the call however it ends. `about` has further fields for its step."""
        is_inside_a_tool = "within" in about
        may_call = not (is_inside_a_tool or "summarises" in about)
        if not is_inside_a_tool:
            self.reply, self.is_summarising = reply, not may_call
            reply.on_change = self.changed.set
        started, clock = time.time(), time.perf_counter()
        status: Literal["ok", "failed", "stopped"] = "failed"
        written_calls = problem = ""
        self.under_way.set()
        try:
            await self.model.respond(prompt, reply)
            if reply.refusal.strip() or reply.finish_reason == "refusal":
                raise Refusal(_refusal_message(reply))
            written_calls = take_written_calls(prompt, reply)
            if not (reply.text.strip() or (reply.calls and may_call)):
                raise Refusal(_why_empty(reply))
            status = "ok"
        except asyncio.CancelledError:
            status = "stopped"
            raise
        except Refusal as refusal:
            problem = str(refusal)
            raise
        finally:
            requests = record_requests(self.log, reply.requests)
            sent_pictures = len(requests[-1].pictures) if requests else 0
            step = ModelCall(
                at=started,
                model=self.model.name,
                status=status,
                requests=requests,
                unsent_pictures=len(pictures_in(prompt.messages)) - sent_pictures,
                text=well_formed(reply.text),
                reasoning=well_formed(reply.reasoning),
                refusal=well_formed(reply.refusal),
                problem=well_formed(problem),
                written_calls=well_formed(written_calls),
                calls=self._calls(reply) if status == "ok" and may_call else (),
                finish_reason=reply.finish_reason,
                input_tokens=reply.input_tokens,
                output_tokens=reply.output_tokens,
                cached_tokens=reply.cached_tokens,
                was_request_cut=reply.was_request_cut,
                seconds=round(time.perf_counter() - clock, 4),
                compute_seconds=reply.compute_seconds,
                host=self.model.address and urlsplit(self.model.address).netloc,
                dollars=self._dollars(reply),
                has_reasoning_content=reply.has_reasoning_content,
                reasoning_details=_sendable(reply.reasoning_details),
                items=_sendable(reply.items) if status == "ok" else (),
                left_out=reply.left_out,
                context_tokens=self.model.context_tokens,
                **about,
            )
            if reply.requests:
                self.log.append(step)
            self.reply = None
        return step

    def _dollars(self, reply: Reply) -> str | None:
        if reply.dollars is not None:
            return f"{reply.dollars:.8f}"
        if reply.input_tokens is None or reply.output_tokens is None:
            return None
        dollars = price(
            self.model, reply.input_tokens, reply.output_tokens, reply.cached_tokens, reply.cache_write_tokens
        )
        return None if dollars is None else f"{dollars:.8f}"

    def _calls(self, reply: Reply) -> tuple[Call, ...]:
        used = {call.wire_id for turn in self.log.turns for call in turn.calls} if reply.calls else set()
        calls = []
        for draft in reply.calls:
            own_id = new_call_id()
            # Gemini sends an empty id and others repeat theirs, but a provider pairs results with calls by id.
            wire_id = well_formed(draft.id) if draft.id and draft.id not in used else own_id
            used.add(wire_id)
            ended_early = draft is reply.calls[-1] and reply.finish_reason in ("length", "content_filter")
            name, arguments = well_formed(draft.name), well_formed(draft.arguments)
            calls.append(
                Call(
                    id=own_id,
                    wire_id=wire_id,
                    name=name,
                    arguments=arguments,
                    cut_off=draft.is_cut_off or ended_early,
                    extra=_sendable(draft.extra),
                )
            )
        return tuple(calls)


def _sendable(value: Any) -> Any:
    """Copy a value without the lone surrogates and NaN that no request can carry."""
    return value and json.loads(well_formed(json.dumps(value, ensure_ascii=False)), parse_constant=str)


def _refusal_message(reply: Reply) -> str:
    said = shorten(well_formed(reply.refusal), 300)
    return f"The model refused. It said: “{said}”" if said else "The model refused, and gave no reason."


def _why_empty(reply: Reply) -> str:
    if reply.finish_reason == "content_filter":
        return "The provider's content filter held the reply back. Try other words."
    if reply.finish_reason == "length":
        return "The model reached its length limit before it wrote an answer. Try a shorter question."
    if reply.reasoning:
        return "The model wrote only its reasoning, and no answer. Try again."
    return "The model sent an empty reply. Try again."
