"""A hosted app's daily allowance on the server's key. It counts tokens, so a model with no known price counts too."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Protocol

from toolglass.models.errors import Unusable
from toolglass.storage.spending import add_tokens, tokens_used
from toolglass.storage.store import Store

WAY_OUT = "It starts again at midnight UTC. To go on now, connect a model of your own in Settings."


class Allowance(Protocol):
    """Tokens that a model's requests are taken out of."""

    def check(self, tokens: int) -> None:
        """Refuse if so many aren't left."""

    def reserve(self, tokens: int) -> Callable[[int], None]:
        """Set tokens aside, or refuse. Call the result with the tokens that were really used."""


@dataclass(frozen=True)
class Budget:
    store: Store
    for_a_visitor: int
    in_all: int

    @property
    def left(self) -> int:
        own, everyones = tokens_used(self.store, _today())
        return max(min(self.for_a_visitor - own, self.in_all - everyones), 0)

    def check(self, tokens: int) -> None:
        own, everyones = tokens_used(self.store, _today())
        self._refuse_above(own + tokens, everyones + tokens)

    def reserve(self, tokens: int) -> Callable[[int], None]:
        """Set tokens aside before a request, so that many at once can't all pass on the same allowance.

        Call the result with the tokens that were really used. They count for the day on which the request began.
        """
        add_tokens(self.store, day := _today(), tokens, self._refuse_above)
        return lambda used: add_tokens(self.store, day, used - tokens, lambda *_: None)

    def _refuse_above(self, own: int, everyones: int) -> None:
        if own > self.for_a_visitor:
            raise Unusable(
                f"Too little is left of your {self.for_a_visitor:,} tokens a day on this server's model. {WAY_OUT}"
            )
        if everyones > self.in_all:
            raise Unusable(f"This server's model has used up what all its visitors share for today. {WAY_OUT}")


def _today() -> str:
    return datetime.now(UTC).date().isoformat()
