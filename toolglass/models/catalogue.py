"""What a model costs and how much it holds, from the list that comes with genai-prices."""

from decimal import Decimal
from functools import lru_cache

from toolglass.models.model import Model


def price(model: Model, input_tokens: int, output_tokens: int) -> Decimal | None:
    """In US dollars. None where the address or the model isn't on the list: unknown is not free."""
    if model.address is None:
        return Decimal(0)
    import genai_prices

    usage = genai_prices.Usage(input_tokens=input_tokens, output_tokens=output_tokens)
    try:
        return genai_prices.calc_price(usage, model.name, provider_api_url=model.address).total_price
    except LookupError:
        return None


@lru_cache(maxsize=64)
def listed_context(name: str, address: str) -> int | None:
    import genai_prices

    try:
        return genai_prices.calc_price(genai_prices.Usage(), name, provider_api_url=address).model.context_window
    except LookupError:
        return None
