"""A sample catalogue, in rupees."""

import re
from decimal import Decimal
from typing import Annotated, Any, NamedTuple

from toolglass.refusal import Refusal
from toolglass.text import counted, shorten
from toolglass.tools.function import tool
from toolglass.tools.tool import Number, Tool


class Product(NamedTuple):
    name: str
    price: int
    rating: float
    also_called: str


CATALOGUE = [
    Product("Laptop Pro X1", 85_000, 4.7, "notebook computer"),
    Product("Budget Laptop Z", 35_000, 4.1, "notebook computer"),
    Product("Wireless Mouse", 1_500, 4.3, "mice accessory accessories"),
    Product("Mechanical Keyboard", 5_000, 4.6, "accessory accessories"),
    Product("4K Monitor", 45_000, 4.5, "screen display"),
    Product("Budget Monitor", 15_000, 4.0, "screen display"),
]
KINDS = {"laptop", "notebook", "mouse", "mice", "keyboard", "monitor", "screen", "display"}
ANYTHING = {"all", "any", "anything", "everything", "something", "product", "item", "thing", "catalogue", "catalog"}
ANYTHING |= {"electronic", "the", "your", "available"}
MAX_PRICE = Decimal(10) ** 15


@tool
async def search_products(
    query: Annotated[str, 'The kind of product or its name, or "all"'],
    max_price: Annotated[Number | None, "The highest price in rupees, only if the user gives one"] = None,
) -> tuple[str, list[dict[str, Any]]]:
    """Search what the shop sells, such as computers and accessories: what there is, its price in rupees and rating."""
    if max_price is not None and not (0 <= max_price <= MAX_PRICE and abs(max_price.adjusted()) < 20):
        raise Refusal(f"The highest price must be between 0 and {MAX_PRICE:,} rupees.")
    matches = matching(query)
    found = [product for product in matches if max_price is None or product.price <= max_price]
    rows = [{"Product": product.name, "Price (₹)": product.price, "Rating": product.rating} for product in found]
    if found:
        lines = (f"{product.name}: ₹{product.price:,}, rated {product.rating} of 5" for product in found)
        return "\n".join(lines), rows
    if matches:
        cheapest = min(matches, key=lambda product: product.price)
        return f"Nothing at that price. The cheapest match is {cheapest.name}, at ₹{cheapest.price:,}.", rows
    return f"Nothing matches “{shorten(query, 60)}”. The shop has laptops, monitors, a keyboard and a mouse.", rows


def matching(query: str) -> list[Product]:
    """Return the products that share the most words with the query, among the kinds that it names."""
    asked = _words(query) - ANYTHING
    if not asked:
        return CATALOGUE
    shared = {product: asked & _words(f"{product.name} {product.also_called}") for product in CATALOGUE}
    if not asked & KINDS:
        # "Wireless headphones" must not find the mouse.
        return [product for product in CATALOGUE if shared[product] == asked]
    candidates = [product for product in CATALOGUE if shared[product] & KINDS]
    return [product for product in candidates if not any(shared[product] < shared[other] for other in candidates)]


def _words(text: str) -> set[str]:
    return {word.removesuffix("s") for word in re.findall(r"\w+", text.casefold())} - {""}


def _describe(arguments: dict[str, Any], _result: str, rows: list[dict[str, Any]]) -> str:
    limit = "" if arguments.get("max_price") is None else f" up to ₹{Decimal(arguments['max_price']):,f}"
    found = counted(len(rows), "product") if rows else "nothing"
    return f"Searched for “{shorten(arguments['query'], 60)}”{limit}: found {found}"


PRODUCTS = Tool(search_products, "Product search", _describe, examples=("Have you any webcams?",), label="Sample data")
