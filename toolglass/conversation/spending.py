"""The tokens and the cost of a step, a turn or a conversation. What isn't known is never counted as zero."""

from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal

from toolglass.conversation.steps import ModelCall, Step
from toolglass.text import counted

SMALLEST_SHOWN = Decimal("0.0001")


@dataclass(frozen=True)
class Spending:
    tokens: int | None
    dollars: Decimal | None
    is_partial: bool = False
    """A reply that broke off or was stopped has no count, though it may have been charged for."""

    @property
    def tokens_in_words(self) -> str:
        return "unknown" if self.tokens is None else self._at_least(f"{self.tokens:,}")

    @property
    def cost_in_words(self) -> str:
        if not self.dollars:
            return "unknown" if self.dollars is None else "free"
        if self.dollars < SMALLEST_SHOWN:
            return f"under ${SMALLEST_SHOWN}"
        return f"{'at least' if self.is_partial else 'about'} ${self.dollars:,.{2 if self.dollars >= 1 else 4}f}"

    @property
    def in_words(self) -> str:
        tokens = "tokens unknown" if self.tokens is None else self._at_least(counted(self.tokens, "token"))
        return f"{tokens} · {self.cost}"

    @property
    def cost(self) -> str:
        return "cost unknown" if self.dollars is None else self.cost_in_words

    def _at_least(self, amount: str) -> str:
        return f"at least {amount}" if self.is_partial else amount


def spending_of(steps: Iterable[Step]) -> Spending:
    calls = [step for step in steps if isinstance(step, ModelCall)]
    counted_calls = [step for step in calls if step.status == "ok" or step.output_tokens is not None]
    tokens = [count for step in counted_calls for count in (step.input_tokens, step.output_tokens)]
    costs = [step.dollars for step in counted_calls]
    is_partial = any(
        step.status == "stopped" or step.text or step.reasoning for step in calls if step not in counted_calls
    )
    return Spending(
        None if None in tokens or not tokens else sum(filter(None, tokens)),
        None if None in costs or not costs else sum((Decimal(each) for each in costs if each), Decimal(0)),
        is_partial,
    )
