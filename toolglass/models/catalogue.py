"""What a model costs and how much it holds, from the list that comes with genai-prices."""

from decimal import Decimal
from functools import lru_cache
from typing import Any

from toolglass.models.model import Model


def price(model: Model, input_tokens: int, output_tokens: int) -> Decimal | None:
    """In US dollars. None where the address or the model isn't on the list: unknown is not free."""
    if model.address is None:
        return Decimal(0)
    if _listing(model.name, model.address) is None:
        return None
    import genai_prices

    usage = genai_prices.Usage(input_tokens=input_tokens, output_tokens=output_tokens)
    return genai_prices.calc_price(usage, model.name, provider_api_url=model.address).total_price


def listed_context(name: str, address: str) -> int | None:
    listing = _listing(name, address)
    return listing.context_window if listing else None


@lru_cache(maxsize=64)
def _listing(name: str, address: str) -> Any:
    import genai_prices

    try:
        return genai_prices.calc_price(genai_prices.Usage(), name, provider_api_url=address).model
    except LookupError:
        return None
