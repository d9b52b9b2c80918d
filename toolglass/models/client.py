"""Requests to a model's server. OpenAI's library is slow to import, so that waits for the first of them."""

import asyncio
from contextvars import ContextVar
from http.cookiejar import CookieJar, DefaultCookiePolicy
from typing import Any
from weakref import WeakKeyDictionary

import httpx2
from langchain_core.messages import BaseMessage

from toolglass.addresses import NO_PROXY_HERE, Guard, GuardedTransport, certificates
from toolglass.models.endpoint import Endpoint
from toolglass.models.errors import Unavailable
from toolglass.models.reply import Reply

CONNECT_SECONDS = 10.0
MAX_LIST_BYTES = 10_000_000

_reply: ContextVar[Reply] = ContextVar("reply")
_pools: WeakKeyDictionary[asyncio.AbstractEventLoop, dict[Guard | None, httpx2.AsyncClient]] = WeakKeyDictionary()


async def stream(endpoint: Endpoint, messages: list[BaseMessage], options: dict[str, Any], reply: Reply) -> None:
    """Send one request, with `options` in its body, and stream the answer into `reply`."""
    import openai

    from toolglass.models.chat_model import chat_model
    from toolglass.models.error_messages import explain

    token = _reply.set(reply)
    try:
        await chat_model(endpoint, _pool(endpoint.guard)).ainvoke(
            messages, stream=True, options=options, endpoint=endpoint, reply=reply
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
    import openai

    from toolglass.models.error_messages import explain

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
            timeout=httpx2.Timeout(None, connect=CONNECT_SECONDS),
            limits=httpx2.Limits(max_keepalive_connections=20),
            verify=certificates(),
            **way,
        )
    return pools[guard]


async def _keep_body(request: httpx2.Request) -> None:
    _reply.get().requests.append(await request.aread())
