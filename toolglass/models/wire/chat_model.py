"""LangChain's client. It is built only here, so that a key goes only to the address that it belongs to."""

import asyncio
from collections.abc import AsyncIterator
from dataclasses import dataclass
from typing import Any

import httpx2
import openai
from langchain_core.messages import AIMessageChunk, BaseMessage
from langchain_core.outputs import ChatGenerationChunk
from langchain_openai import ChatOpenAI

from toolglass.models.endpoint import Endpoint
from toolglass.models.reply import Reply
from toolglass.models.wire.interface import ModelRequest, Wire
from toolglass.models.wire.responses import Responses
from toolglass.refusal import Refusal

MAX_REPLY_CHARACTERS = 500_000


@dataclass(frozen=True, repr=False)
class Exchange:
    """One request, the wire that it goes on, and the reply to fill."""

    wire: Wire
    request: ModelRequest
    reply: Reply


class ChatModel(ChatOpenAI):
    """A ChatOpenAI that hands the raw events of a stream to a wire adapter.

    LangChain's own assembly completes cut-off arguments, drops reasoning and loses calls that have no index. Its
    typed objects for every chunk also cost more than all the rest of a batch's work.
    """

    async def _astream(self, messages: list[BaseMessage], *_: Any, **given: Any) -> AsyncIterator[ChatGenerationChunk]:
        exchange: Exchange = given["exchange"]
        wire, request, reply = exchange.wire, exchange.request, exchange.reply
        body, read = wire.body(request, self._get_request_payload), wire.reader(reply)
        reply.left_out = _left_out(request.options, body)
        seconds, clock = request.endpoint.silence_seconds, asyncio.get_running_loop()
        async with asyncio.timeout(seconds) as silence:
            # The typed `create` methods would walk through and copy every message of the history.
            events = await self.root_async_client.post(
                wire.path, body=body, cast_to=object, stream=True, stream_cls=openai.AsyncStream[object]
            )
            async with events:
                async for event in events:
                    read(event)
                    # OpenAI's models can think for many minutes without a word. The reply's deadline still holds.
                    silence.reschedule(None if reply.is_thinking else clock.time() + seconds)
                    if reply.on_change:
                        reply.on_change()
                    if reply.size > MAX_REPLY_CHARACTERS:
                        raise Refusal(
                            f"The reply passed {MAX_REPLY_CHARACTERS:,} characters, so it was ended. Try again."
                        )
        yield ChatGenerationChunk(message=AIMessageChunk(content=reply.text))


def build_chat_model(endpoint: Endpoint, wire: Wire, pool: httpx2.AsyncClient) -> ChatModel:
    async def key() -> str:
        # Never empty: the client would fall back on the server's own OPENAI_API_KEY.
        return endpoint.key or "none"

    return ChatModel(
        model=endpoint.model,
        base_url=endpoint.address,
        api_key=key,
        http_async_client=pool,
        timeout=pool.timeout,
        # llama.cpp closes a connection just after a stream, which loses the next request if that follows at once.
        default_headers={"Connection": "close"} if endpoint.address.startswith("http://") else None,
        max_retries=0,
        use_responses_api=isinstance(wire, Responses),
    )


def _left_out(options: dict[str, Any], body: dict[str, Any]) -> tuple[str, ...]:
    """List the visitor's settings that aren't in the body. LangChain drops some temperatures by itself."""
    sent = {*body, "reasoning_effort"} if "effort" in body.get("reasoning", ()) else set(body)
    return tuple(name for name in ("temperature", "reasoning_effort") if name in options and name not in sent)
