"""The one place where a client is built, so that a key goes only to the address that it belongs to."""

import asyncio
from collections.abc import AsyncIterator
from contextvars import ContextVar
from functools import lru_cache
from http.cookiejar import CookieJar, DefaultCookiePolicy
from typing import Any
from weakref import WeakKeyDictionary

import httpx2
import openai
from langchain_core.messages import AIMessageChunk, BaseMessage
from langchain_core.outputs import ChatGenerationChunk
from langchain_openai import ChatOpenAI

from toolglass.addresses import NO_PROXY_HERE, Guard, GuardedTransport, certificates
from toolglass.models.endpoint import Endpoint
from toolglass.models.errors import Unavailable, explain
from toolglass.models.quirks import quirks_of
from toolglass.models.reply import Reply
from toolglass.refusal import Refusal

CONNECT_SECONDS = 10.0
MAX_REPLY_CHARACTERS, MAX_LIST_BYTES = 500_000, 10_000_000

_reply: ContextVar[Reply] = ContextVar("reply")
_pools: WeakKeyDictionary[asyncio.AbstractEventLoop, dict[Guard | None, httpx2.AsyncClient]] = WeakKeyDictionary()


class _Client(ChatOpenAI):
    """It reads the raw chunks into a Reply.

    LangChain's own assembly completes cut-off arguments, drops reasoning and loses calls that have no index. Its
    typed objects for every chunk also cost more than all the rest of a batch's work.
    """

    async def _astream(self, messages: list[BaseMessage], *_: Any, **given: Any) -> AsyncIterator[ChatGenerationChunk]:
        reply, clock = _reply.get(), asyncio.get_running_loop()
        payload = self._get_request_payload(
            messages, stream=True, stream_options={"include_usage": True}, extra_body=given["options"]
        )
        endpoint: Endpoint = given["endpoint"]
        quirks_of(endpoint.address, endpoint.model).fit(payload, messages, endpoint)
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


async def stream(endpoint: Endpoint, messages: list[BaseMessage], options: dict[str, Any], reply: Reply) -> None:
    """Send one request, with `options` in its body, and stream the answer into `reply`."""
    token = _reply.set(reply)
    try:
        await _client(endpoint, _pool(endpoint.guard)).ainvoke(
            messages, stream=True, options=options, endpoint=endpoint
        )
    except (openai.OpenAIError, httpx2.HTTPError, TimeoutError, ValueError, TypeError, AttributeError) as error:
        raise explain(error, endpoint) from None
    finally:
        _reply.reset(token)
    if reply == Reply(requests=reply.requests):
        raise explain(ValueError(), endpoint)
    if not reply.is_whole:
        raise Unavailable("The reply broke off before its end. Try again.")


async def fetch(endpoint: Endpoint, path: str, headers: dict[str, str]) -> bytes:
    token, body = _reply.set(Reply()), b""
    try:
        asking = _pool(endpoint.guard).stream(
            "GET", endpoint.address + path, headers=headers | {"Accept-Encoding": "identity"}
        )
        async with asyncio.timeout(CONNECT_SECONDS * 2), asking as response:
            async for chunk in response.aiter_raw():
                if len(body := body + chunk) > MAX_LIST_BYTES:
                    raise ValueError
    except httpx2.ConnectError as error:
        raise explain(openai.APIConnectionError(request=error.request), endpoint) from None
    except (httpx2.HTTPError, TimeoutError, ValueError) as error:
        raise explain(error, endpoint) from None
    finally:
        _reply.reset(token)
    if not response.is_success:
        raise explain(
            openai.APIStatusError("", response=response, body={"message": body.decode(errors="replace")}), endpoint
        )
    return body


async def close_connections() -> None:
    for pool in _pools.pop(asyncio.get_running_loop(), {}).values():
        await pool.aclose()


@lru_cache(maxsize=32)
def _client(endpoint: Endpoint, pool: httpx2.AsyncClient) -> _Client:
    async def key() -> str:
        # Never empty: the client would fall back on the server's own OPENAI_API_KEY.
        return endpoint.key or "none"

    return _Client(
        model=endpoint.model,
        base_url=endpoint.address,
        api_key=key,
        http_async_client=pool,
        timeout=httpx2.Timeout(None, connect=CONNECT_SECONDS),
        # llama.cpp closes a connection just after a stream, which loses the next request if that follows at once.
        default_headers={"Connection": "close"} if endpoint.address.startswith("http://") else None,
        max_retries=0,
        use_responses_api=False,
    )


def _pool(guard: Guard | None) -> httpx2.AsyncClient:
    pools = _pools.setdefault(asyncio.get_running_loop(), {})
    if guard not in pools:
        way: dict[str, Any] = (
            {"transport": GuardedTransport(guard), "trust_env": False} if guard else {"mounts": NO_PROXY_HERE}
        )
        # Visitors share the connections, so no provider's cookie may be kept.
        no_cookies = CookieJar(DefaultCookiePolicy(allowed_domains=[]))
        pools[guard] = httpx2.AsyncClient(
            event_hooks={"request": [_keep_body]},
            cookies=no_cookies,
            limits=httpx2.Limits(max_keepalive_connections=20),
            verify=certificates(),
            **way,
        )
    return pools[guard]


async def _keep_body(request: httpx2.Request) -> None:
    _reply.get().requests.append(await request.aread())
