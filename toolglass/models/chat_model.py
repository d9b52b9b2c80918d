"""The one place where LangChain's client is built, so that a key goes only to the address that it belongs to."""

import asyncio
from collections.abc import AsyncIterator
from functools import lru_cache
from typing import Any

import httpx2
import openai
from langchain_core.messages import AIMessageChunk, BaseMessage
from langchain_core.outputs import ChatGenerationChunk
from langchain_openai import ChatOpenAI

from toolglass.models.endpoint import Endpoint
from toolglass.models.quirks import quirks_of
from toolglass.refusal import Refusal

MAX_REPLY_CHARACTERS = 500_000


class _Client(ChatOpenAI):
    """It reads the raw chunks into a Reply.

    LangChain's own assembly completes cut-off arguments, drops reasoning and loses calls that have no index. Its
    typed objects for every chunk also cost more than all the rest of a batch's work.
    """

    async def _astream(self, messages: list[BaseMessage], *_: Any, **given: Any) -> AsyncIterator[ChatGenerationChunk]:
        reply, clock = given["reply"], asyncio.get_running_loop()
        payload = self._get_request_payload(
            messages, stream=True, stream_options={"include_usage": True}, extra_body=given["options"]
        )
        endpoint: Endpoint = given["endpoint"]
        quirks_of(endpoint.address, endpoint.model).fit(payload, messages, endpoint)
        # As a typed argument, every message of the history would be walked through and copied.
        payload["extra_body"]["messages"], payload["messages"] = payload["messages"], []
        async with asyncio.timeout(endpoint.silence_seconds) as silence:
            response = await self.async_client.with_raw_response.create(**payload)
            async with response.parse(to=openai.AsyncStream[object]) as chunks:
                async for chunk in chunks:
                    silence.reschedule(clock.time() + endpoint.silence_seconds)
                    reply.add(chunk)
                    if reply.size > MAX_REPLY_CHARACTERS:
                        raise Refusal(
                            f"The reply passed {MAX_REPLY_CHARACTERS:,} characters, so it was ended. Try again."
                        )
        yield ChatGenerationChunk(message=AIMessageChunk(content=reply.text))


@lru_cache(maxsize=32)
def chat_model(endpoint: Endpoint, pool: httpx2.AsyncClient) -> _Client:
    async def key() -> str:
        # Never empty: the client would fall back on the server's own OPENAI_API_KEY.
        return endpoint.key or "none"

    return _Client(
        model=endpoint.model,
        base_url=endpoint.address,
        api_key=key,
        http_async_client=pool,
        timeout=pool.timeout,
        # llama.cpp closes a connection just after a stream, which loses the next request if that follows at once.
        default_headers={"Connection": "close"} if endpoint.address.startswith("http://") else None,
        max_retries=0,
        use_responses_api=False,
    )
