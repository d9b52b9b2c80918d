"""A link's budget of tokens. It counts whichever model answers, on top of the owner's own daily allowance."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, cast

from toolglass.conversation.memory import size_of
from toolglass.models.budget import Allowance
from toolglass.models.errors import Unusable
from toolglass.models.model import Model, Prompt
from toolglass.models.remote import RESERVED_FOR_A_REPLY, RemoteModel
from toolglass.models.reply import Reply
from toolglass.storage.agent_links import AgentLink

USED_UP = "Too little is left of this link's budget of tokens."


@dataclass(frozen=True)
class LinkBudget:
    link: AgentLink
    owner_allowance: Allowance | None = None

    def check(self, tokens: int) -> None:
        _refuse_above(self.link.tokens_used + tokens, self.link.limits.token_budget)
        if self.owner_allowance:
            self.owner_allowance.check(tokens)

    def reserve(self, tokens: int) -> Callable[[int], None]:
        self.link.add_tokens(tokens, _refuse_above)
        try:
            settle_owner = self.owner_allowance.reserve(tokens) if self.owner_allowance else None
        except BaseException:
            self.link.add_tokens(-tokens)
            raise

        def settle(used: int) -> None:
            self.link.add_tokens(used - tokens)
            if settle_owner:
                settle_owner(used)

        return settle


@dataclass(frozen=True)
class _MeteredModel:
    """Charges the built-in model's requests to a link, as that model has no budget of its own."""

    model: Model
    budget: LinkBudget

    def __getattr__(self, name: str) -> Any:
        return getattr(self.model, name)

    async def respond(self, prompt: Prompt, reply: Reply) -> None:
        settle = self.budget.reserve(size_of(prompt.messages) + RESERVED_FOR_A_REPLY)
        try:
            await self.model.respond(prompt, reply)
        finally:
            settle((reply.input_tokens or 0) + (reply.output_tokens or 0))


def within_budget(model: Model, link: AgentLink) -> Model:
    """Return the model with each of its requests charged to the link. It is refused if nothing is left."""
    budget = LinkBudget(link, model.budget if isinstance(model, RemoteModel) else None)
    budget.check(RESERVED_FOR_A_REPLY)
    return (
        replace(model, budget=budget) if isinstance(model, RemoteModel) else cast(Model, _MeteredModel(model, budget))
    )


def _refuse_above(used: int, budget: int) -> None:
    if used > budget:
        raise Unusable(USED_UP)
