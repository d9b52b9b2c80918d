"""Requests to a model's server. OpenAI's library is slow to import, so that waits for the first of them."""

import asyncio
import json
import math
from contextlib import suppress
from contextvars import ContextVar
from functools import lru_cache
from http.cookiejar import CookieJar, DefaultCookiePolicy
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary

import httpx2
from langchain_core.messages import BaseMessage

from toolglass.addresses import Guard, http_client
from toolglass.models.endpoint import Endpoint
from toolglass.models.errors import ModelError, Unavailable
from toolglass.models.quirks import Quirks
from toolglass.models.reply import Reply
from toolglass.models.wire.chat_completions import ChatCompletions
from toolglass.models.wire.interface import ModelRequest, StreamFailed, Wire
from toolglass.models.wire.responses import Responses
from toolglass.text import counted

if TYPE_CHECKING:
    from toolglass.models.wire.chat_model import ChatModel

CONNECT_SECONDS = 10.0
MAX_FETCHED_BYTES = 10_000_000
MODELS_KEPT = 256
CHAT_COMPLETIONS: Wire = ChatCompletions()
RESPONSES: Wire = Responses()
# What reading a stream raises when it isn't in the expected shape.
MALFORMED = (ValueError, TypeError, AttributeError, LookupError)

_reply: ContextVar[Reply] = ContextVar("reply")
_pools: WeakKeyDictionary[asyncio.AbstractEventLoop, dict[Guard | None, httpx2.AsyncClient]] = WeakKeyDictionary()


class Client:
    """Sends requests to models. It caches LangChain's clients and each model's quirks, both of which hold keys."""

    def __init__(self) -> None:
        self._chat_model = lru_cache(maxsize=32)(_build_chat_model)
        self._quirks: dict[tuple[str, str, str], Quirks] = {}

    def quirks_of(self, endpoint: Endpoint) -> Quirks:
        if (quirks := self._quirks.get(_account(endpoint))) is None:
            quirks = Quirks.known_for(endpoint.address, endpoint.model)
            self._quirks = dict([*list(self._quirks.items())[-MODELS_KEPT:], (_account(endpoint), quirks)])
        return quirks

    def served_context(self, endpoint: Endpoint) -> int | None:
        """Return the context size that the server has reported, if any. Unlike `quirks_of`, it imports nothing slow."""
        quirks = self._quirks.get(_account(endpoint))
        return quirks.context_tokens if quirks else None

    def clear(self) -> None:
        self._chat_model.cache_clear()
        self._quirks = {}

    async def stream(
        self,
        endpoint: Endpoint,
        messages: list[BaseMessage],
        options: dict[str, Any],
        reply: Reply,
        wire: Wire = CHAT_COMPLETIONS,
    ) -> None:
        """Send one request, with `options` in its body, and stream the answer into `reply`."""
        import openai

        from toolglass.models.error_messages import explain
        from toolglass.models.wire.chat_model import Exchange

        exchange = Exchange(wire, ModelRequest(endpoint, self.quirks_of(endpoint), messages, options), reply)
        chat_model = self._chat_model(endpoint, wire, _pool(endpoint.guard))
        # The built-in model's replies end at a number of tokens, however slow the computer is.
        deadline = asyncio.timeout(None if endpoint.is_builtin else endpoint.reply_seconds)
        token = _reply.set(reply)
        try:
            async with deadline:
                await chat_model.ainvoke(messages, stream=True, exchange=exchange)
        except (openai.OpenAIError, httpx2.HTTPError, StreamFailed, TimeoutError, *MALFORMED) as error:
            if deadline.expired():
                minutes, seconds = divmod(math.ceil(endpoint.reply_seconds), 60)
                limit = counted(minutes * 60 + seconds, "second") if seconds else counted(minutes, "minute")
                raise ModelError(
                    f"The reply wasn't finished after {limit}, which is the limit for "
                    "one reply, so it was ended. Try again, or ask for less at once."
                ) from None
            raise explain(error, endpoint) from None
        finally:
            _reply.reset(token)
            reply.finish()
        if reply == Reply(requests=reply.requests, left_out=reply.left_out):
            raise explain(ValueError(), endpoint)
        if not reply.is_whole:
            raise Unavailable("The reply broke off before its end. Try again.")


async def fetch(
    endpoint: Endpoint, url: str, headers: dict[str, str], posted: object = None, seconds: float = CONNECT_SECONDS * 2
) -> bytes:
    """Get a small reply from the model's server, such as its list of models. With `posted`, the request is a POST."""
    import openai

    from toolglass.models.error_messages import explain

    method, body = "GET" if posted is None else "POST", b""
    try:
        asking = _pool(endpoint.guard).stream(
            method, url, headers=headers | {"Accept-Encoding": "identity"}, json=posted
        )
        async with asyncio.timeout(seconds), asking as response:
            async for chunk in response.aiter_raw():
                if len(body := body + chunk) > MAX_FETCHED_BYTES:
                    raise ValueError
    except (httpx2.HTTPError, TimeoutError, ValueError) as error:
        raise explain(error, endpoint) from None
    if not response.is_success:
        said: object = body.decode(errors="replace")
        with suppress(ValueError, RecursionError):
            said = json.loads(body)
        raise explain(openai.APIStatusError("", response=response, body=said), endpoint)
    return body


async def close_connections() -> None:
    for pool in _pools.pop(asyncio.get_running_loop(), {}).values():
        await pool.aclose()


def _account(endpoint: Endpoint) -> tuple[str, str, str]:
    # What OpenAI allows a model to do depends on whose key it is.
    return endpoint.address, endpoint.model, endpoint.key


def _build_chat_model(endpoint: Endpoint, wire: Wire, pool: httpx2.AsyncClient) -> "ChatModel":
    from toolglass.models.wire.chat_model import build_chat_model

    return build_chat_model(endpoint, wire, pool)


def _pool(guard: Guard | None) -> httpx2.AsyncClient:
    pools = _pools.setdefault(asyncio.get_running_loop(), {})
    if guard not in pools:
        pools[guard] = http_client(
            guard,
            event_hooks={"request": [_keep_body]},
            # Visitors share the connections, so no provider's cookie may be kept.
            cookies=CookieJar(DefaultCookiePolicy(allowed_domains=[])),
            timeout=httpx2.Timeout(None, connect=CONNECT_SECONDS),
            limits=httpx2.Limits(max_keepalive_connections=20),
        )
    return pools[guard]


async def _keep_body(request: httpx2.Request) -> None:
    if reply := _reply.get(None):
        reply.requests.append(await request.aread())
