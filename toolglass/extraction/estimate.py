"""Estimating a batch's time and cost before it starts."""

from dataclasses import dataclass
from decimal import Decimal

from toolglass.extraction.filling import part_tokens
from toolglass.extraction.form import Form
from toolglass.extraction.instructions import instructions_for
from toolglass.fields.field import Field
from toolglass.models.catalogue import price
from toolglass.models.model import Model, identity
from toolglass.storage.store import Store
from toolglass.text import estimate_tokens

TYPICAL_ROWS = 4
VALUE_TOKENS = {"text": 12, "list": 30, "date": 10}
SUMMARY_TOKENS = 25
PACES_KEPT = 10


@dataclass(frozen=True)
class Estimate:
    seconds: float
    dollars: Decimal | None
    """None if the price is unknown."""


class Estimator:
    """Estimates a batch's time and cost from the sizes of its texts, in tokens."""

    def __init__(self, store: Store, model: Model, form: Form) -> None:
        self._store, self._model = store, model
        self._instructions = estimate_tokens(instructions_for(form, ""))
        self._reply = sum(map(_reply_tokens, form.fields))
        self._part = part_tokens(model, form)

    def effort(self, sizes: list[int]) -> float:
        """Return the seconds that texts of these sizes take one after another, by the model's nominal pace."""
        pace = self._model.pace
        each = pace.first_word_seconds + self._reply / pace.writes_per_second
        return sum(sizes) / pace.reads_per_second + self._requests(sizes) * each

    def estimate(self, sizes: list[int]) -> Estimate:
        requests = self._requests(sizes)
        slowness = (self._store.preference("paces") or {}).get(identity(self._model), 1)
        seconds = self.effort(sizes) * slowness / max(min(self._model.pace.at_once, len(sizes)), 1)
        # Priced as an average request, since some models charge more for very long ones.
        each = price(self._model, sum(sizes) // max(requests, 1) + self._instructions, self._reply)
        return Estimate(seconds, None if each is None else each * requests)

    def learn(self, effort: float, seconds: float) -> None:
        """Remember how long the model really took, for the next estimate."""
        others = [each for each in (self._store.preference("paces") or {}).items() if each[0] != identity(self._model)]
        self._store.set_preference("paces", dict([*others[-PACES_KEPT:], (identity(self._model), seconds / effort)]))

    def _requests(self, sizes: list[int]) -> int:
        return len(sizes) + sum(size // self._part for size in sizes)


def _reply_tokens(field: Field) -> int:
    if field.type == "table":
        return TYPICAL_ROWS * sum(map(_reply_tokens, field.fields))
    return 4 + (SUMMARY_TOKENS if field.judged and field.type == "text" else VALUE_TOKENS.get(field.type, 4))
