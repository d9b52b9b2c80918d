"""The one place where a client is built, so that a key goes only to the address that it belongs to."""

import asyncio
import warnings
from contextvars import ContextVar
from http.cookiejar import CookieJar, DefaultCookiePolicy
from typing import Any
from weakref import WeakKeyDictionary

import httpx2
import openai
from langchain_core.messages import AIMessageChunk, BaseMessage
from langchain_core.outputs import ChatGenerationChunk
from langchain_openai import ChatOpenAI

from toolglass.models.endpoint import Endpoint
from toolglass.models.errors import Unavailable, explain
from toolglass.models.reply import Reply
from toolglass.refusal import Refusal

CONNECT_SECONDS = 10.0
MAX_REPLY_CHARACTERS = 500_000

# Replies that stray from OpenAI's types are read all the same, and the warning would put their text in the log.
warnings.filterwarnings("ignore", "Pydantic serializer warnings", UserWarning)

_reply: ContextVar[Reply] = ContextVar("reply")
_pools: WeakKeyDictionary[asyncio.AbstractEventLoop, httpx2.AsyncClient] = WeakKeyDictionary()


class _Client(ChatOpenAI):
    def _convert_chunk_to_generation_chunk(
        self, chunk: dict[str, Any], default_chunk_class: type, base_generation_info: dict[str, Any] | None
    ) -> ChatGenerationChunk:
        # LangChain's own assembly completes cut-off arguments, drops reasoning and loses calls that have no index.
        _reply.get().add(chunk)
        return ChatGenerationChunk(message=AIMessageChunk(content=""))


async def stream(endpoint: Endpoint, messages: list[BaseMessage], options: dict[str, Any], reply: Reply) -> None:
    """Send one request, with `options` in its body, and stream the answer into `reply`."""

    async def key() -> str:
        # Never empty: the client would fall back on the server's own OPENAI_API_KEY.
        return endpoint.key or "none"

    client = _Client(
        model=endpoint.model,
        base_url=endpoint.address,
        api_key=key,
        http_async_client=_pool(),
        timeout=httpx2.Timeout(None, connect=CONNECT_SECONDS),
        # LangChain's timeout uses asyncio.wait_for, which on Python 3.11 loses a Stop that comes with a chunk.
        stream_chunk_timeout=None,
        max_retries=0,
        stream_usage=True,
        use_responses_api=False,
        extra_body=options,
    )
    token = _reply.set(reply)
    chunks = client.astream(messages)
    try:
        async with asyncio.timeout(endpoint.silence_seconds) as silence:
            async for _ in chunks:
                silence.reschedule(asyncio.get_running_loop().time() + endpoint.silence_seconds)
                if reply.size > MAX_REPLY_CHARACTERS:
                    raise Refusal(f"The reply passed {MAX_REPLY_CHARACTERS:,} characters, so it was ended. Try again.")
    except (openai.OpenAIError, httpx2.HTTPError, TimeoutError, ValueError, TypeError, AttributeError) as error:
        raise explain(error, endpoint) from None
    finally:
        await chunks.aclose()  # type: ignore[attr-defined]
        _reply.reset(token)
    if reply == Reply(requests=reply.requests):
        raise explain(ValueError(), endpoint)
    if not reply.is_whole:
        raise Unavailable("The reply broke off before its end. Try again.")


async def close_connections() -> None:
    if pool := _pools.pop(asyncio.get_running_loop(), None):
        await pool.aclose()


def _pool() -> httpx2.AsyncClient:
    loop = asyncio.get_running_loop()
    if loop not in _pools:
        # Visitors share the connections, so no provider's cookie may be kept.
        no_cookies = CookieJar(DefaultCookiePolicy(allowed_domains=[]))
        _pools[loop] = httpx2.AsyncClient(
            event_hooks={"request": [_keep_body]},
            cookies=no_cookies,
            # A company's proxy can't reach a model on this computer.
            mounts={"all://127.0.0.1": None, "all://localhost": None},
        )
    return _pools[loop]


async def _keep_body(request: httpx2.Request) -> None:
    _reply.get().requests.append(await request.aread())
