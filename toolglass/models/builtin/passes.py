"""The requests that make up one of the built-in model's replies."""

from dataclasses import dataclass
from typing import Any

from langchain_core.messages import BaseMessage

from toolglass.models.builtin.prompt_cache import PromptCache
from toolglass.models.client import Client
from toolglass.models.endpoint import Endpoint
from toolglass.models.reply import Reply

MAX_REPLY_TOKENS = 1024
# Each kind of request keeps its own prompt cache, so that a form doesn't make the agent reread its tools.
SHEET_SLOT, TOOL_SLOT, PLAIN_SLOT = range(3)
OPTIONS: dict[str, Any] = {
    "temperature": 0,
    "max_tokens": MAX_REPLY_TOKENS,
    "return_progress": True,
    "chat_template_kwargs": {"enable_thinking": False},
}


@dataclass(frozen=True)
class Passes:
    """Sends requests that all go into one reply's log entry, and count towards its tokens and time."""

    client: Client
    endpoint: Endpoint
    prompts: PromptCache
    reply: Reply

    async def ask(self, slot: int, messages: list[BaseMessage], *, into: Reply | None = None, **options: Any) -> Reply:
        """Send one request. Its text reaches the visitor only if `into` is the reply itself."""
        reply = self.reply
        counts = {name: getattr(reply, name) or 0 for name in ("input_tokens", "output_tokens", "cached_tokens")}
        counts["compute_seconds"] = reply.compute_seconds or 0

        def show_progress() -> None:
            reply.share_read = own.share_read
            if reply.on_change:
                reply.on_change()

        own = into or Reply(requests=reply.requests, on_change=show_progress)
        own.held_text, own.finish_reason, own.output_tokens = "", None, None
        await self.client.stream(self.endpoint, messages, OPTIONS | options | {"id_slot": slot}, own)
        for name, earlier in counts.items():
            setattr(reply, name, earlier + (getattr(own, name) or 0))
        reply.finish_reason = own.finish_reason
        return own
