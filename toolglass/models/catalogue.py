"""What a model costs and how much it holds, from the list that comes with genai-prices."""

from decimal import Decimal
from functools import lru_cache
from typing import Any

from toolglass.models.model import Model
from toolglass.models.profiles import tokens_kept_for_reply


def price(
    model: Model, input_tokens: int, output_tokens: int, cached_tokens: int = 0, cache_write_tokens: int = 0
) -> Decimal | None:
    """Return the cost in US dollars, or None if the model isn't listed. Cached tokens are part of `input_tokens`."""
    if model.address is None:
        return Decimal(0)
    if _listing(model.name, model.address) is None:
        return None
    import genai_prices

    usage = genai_prices.Usage(
        input_tokens=input_tokens,
        output_tokens=output_tokens,
        cache_read_tokens=cached_tokens,
        cache_write_tokens=cache_write_tokens,
    )
    return genai_prices.calc_price(usage, model.name, provider_api_url=model.address).total_price


def listed_input_limit(name: str, address: str) -> int | None:
    """Return how many tokens a request may have, or None if the model isn't listed."""
    listing = _listing(name, address)
    context: int | None = listing.context_window if listing else None
    return context - tokens_kept_for_reply(name, context) if context else None


@lru_cache(maxsize=64)
def _listing(name: str, address: str) -> Any:
    import genai_prices

    try:
        return genai_prices.calc_price(genai_prices.Usage(), name, provider_api_url=address).model
    except LookupError:
        return None
