"""A sample database of products, inventory and orders. Each visitor has a copy of their own."""

from collections.abc import Callable
from typing import Annotated, Any, Literal

from pydantic import Field

from toolglass.refusal import Refusal
from toolglass.storage.store import Store
from toolglass.storage.visitor_items import VisitorItems
from toolglass.text import counted, shorten, well_formed
from toolglass.tools.caller import caller
from toolglass.tools.function import Arguments, tool
from toolglass.tools.kits.products import CATALOGUE, Product, matching
from toolglass.tools.tool import Tool

MAX_ORDERS = 100
PRICES = {product.name: product.price for product in CATALOGUE}
INITIAL_ORDERS = [
    ("Harbour Cafe", "Budget Laptop Z", 1, "delivered"),
    ("Hilltop School", "Budget Monitor", 6, "shipped"),
    ("Hilltop School", "Wireless Mouse", 12, "pending"),
    ("Riverside Books", "Laptop Pro X1", 2, "pending"),
    ("Harbour Cafe", "Mechanical Keyboard", 1, "cancelled"),
]
INITIAL_DATABASE: dict[str, Any] = {
    "stock": dict(zip(PRICES, (4, 11, 58, 0, 3, 17), strict=True)),
    "orders": [
        {"Order": number, **dict(zip(("Customer", "Product", "Quantity", "Status"), order, strict=True))}
        for number, order in enumerate(INITIAL_ORDERS, 101)
    ],
}

Database = dict[str, Any]
Rows = list[dict[str, Any]]
Status = Literal["pending", "shipped", "delivered", "cancelled"]
Quantity = Annotated[int, Field(ge=1, le=1000)]


def tables(store: Store) -> dict[str, Rows]:
    return _tables(VisitorItems(store, "orders").get("sample") or INITIAL_DATABASE)


def _tables(database: Database) -> dict[str, Rows]:
    return {
        "products": [{"Product": name, "Price (₹)": price} for name, price in PRICES.items()],
        "inventory": [{"Product": name, "In stock": count} for name, count in database["stock"].items()],
        "orders": [order | {"Total (₹)": order["Quantity"] * PRICES[order["Product"]]} for order in database["orders"]],
    }


@tool
async def query_orders(
    table: Literal["orders", "inventory", "products"],
    search: Annotated[str, 'An order number, customer, product or status, or "all"'] = "all",
) -> tuple[str, Rows]:
    """Look up the shop's orders, its inventory (what is in stock) or its products' prices."""
    words = [word.strip("#,").removesuffix("s") for word in search.casefold().split()]
    words = [word for word in words if word not in ("all", "order")]
    whole = _tables(caller().sample_data("orders").get("sample") or INITIAL_DATABASE)[table]
    rows = [row for row in whole if all(word in _searched(row) for word in words)]
    note = "" if rows else f"No row has “{shorten(search, 60)}”. This is the whole table.\n"
    lines = (", ".join(f"{name}: {cell}" for name, cell in row.items()) for row in rows or whole)
    return note + "\n".join(lines), rows


@tool
async def insert_order(
    customer: Annotated[str, Field(min_length=1, max_length=80)], product: str, quantity: Quantity
) -> str:
    """Place a new order for a customer."""
    name = _product(product).name

    def insert(database: Database) -> str:
        if len(database["orders"]) >= MAX_ORDERS:
            raise Refusal(f"The sample holds up to {MAX_ORDERS} orders. Reset it first.")
        _take_stock(database, name, quantity)
        order = {"Order": database["orders"][-1]["Order"] + 1, "Customer": shorten(well_formed(customer), 80)}
        database["orders"].append(order | {"Product": name, "Quantity": quantity, "Status": "pending"})
        return (
            f"Placed order {order['Order']} for {order['Customer']}: {quantity} × {name}, ₹{quantity * PRICES[name]:,}"
        )

    return _change(insert)


@tool
async def update_order(
    order: Annotated[int, "Its number"],
    status: Annotated[Status | None, "Only if it changes"] = None,
    quantity: Annotated[Quantity | None, "Only if it changes"] = None,
) -> str:
    """Change an order's status or quantity: ship it, cancel it, or mark it as delivered."""

    def update(database: Database) -> str:
        if (found := next((each for each in database["orders"] if each["Order"] == order), None)) is None:
            raise Refusal(f"There is no order {order}.")
        held = _held(found)
        found |= {"Status": status or found["Status"], "Quantity": quantity or found["Quantity"]}
        _take_stock(database, found["Product"], _held(found) - held)
        return f"Order {order} is now {found['Quantity']} × {found['Product']}, {found['Status']}"

    return _change(update)


@tool
async def update_stock(product: str, in_stock: Annotated[int, Field(ge=0, le=100_000)]) -> str:
    """Set how many of a product are in stock."""
    name = _product(product).name

    def update(database: Database) -> str:
        before, database["stock"][name] = database["stock"][name], in_stock
        return f"The stock of {name} went from {before:,} to {in_stock:,}"

    return _change(update)


@tool
async def reset_orders() -> str:
    """Put the sample orders and inventory back as they began."""
    caller().sample_data("orders").delete("sample")
    return "The sample orders and inventory are as they began"


def _change(change: Callable[[Database], str]) -> str:
    return caller().sample_data("orders").change("sample", INITIAL_DATABASE, change)


def _product(words: str) -> Product:
    if len(found := matching(words)) != 1:
        raise Refusal(f"“{shorten(words, 60)}” must be one of: {', '.join(each.name for each in found or CATALOGUE)}")
    return found[0]


def _take_stock(database: Database, product: str, count: int) -> None:
    if count > (left := database["stock"][product]):
        raise Refusal(f"Only {left:,} of {product} are in stock, so nothing was changed.")
    database["stock"][product] -= count


def _held(order: dict[str, Any]) -> int:
    return 0 if order["Status"] == "cancelled" else int(order["Quantity"])


def _searched(row: dict[str, Any]) -> str:
    return " ".join(str(cell) for name, cell in row.items() if isinstance(cell, str) or name == "Order").casefold()


def _changes_in(given: Arguments) -> str:
    if not (changes := [f"its {name} to {given[name]}" for name in ("status", "quantity") if given.get(name)]):
        raise Refusal("give a new status or a new quantity")
    return " and ".join(changes)


def _changing_tool(
    function: Any, title: str, example: str, announce: Callable[[Arguments], str], look_up: str | None = None
) -> Tool:
    """Build a tool that changes the orders. A call that `announce` refuses is rejected before approval is asked."""
    return Tool(
        function,
        title,
        lambda _, result, __: result,
        announce=announce,
        check=announce,
        look_up=look_up,
        toolkit="Orders",
        label="Sample data",
        changes=True,
        examples=(example,),
    )


QUERY_ORDERS = Tool(
    query_orders,
    "Look up orders",
    lambda given, _, rows: f"Looked in the {given['table']}: {counted(len(rows), 'row')}",
    toolkit="Orders",
    label="Sample data",
    examples=("Has order 250 been delivered?", "Are any webcams left?"),
)
INSERT_ORDER = _changing_tool(
    insert_order,
    "Place an order",
    "The town library wants four webcams",
    lambda given: f"Place an order for {given['customer']}: {given['quantity']} × {_product(given['product']).name}",
)
UPDATE_ORDER = _changing_tool(
    update_order,
    "Change an order",
    "Order 250 has gone out, so mark it",
    lambda given: f"Change order {given['order']}: set {_changes_in(given)}",
    look_up=QUERY_ORDERS.name,
)
UPDATE_STOCK = _changing_tool(
    update_stock,
    "Change the stock",
    "Set the stock of webcams to 30",
    lambda given: f"Set the stock of {_product(given['product']).name} to {given['in_stock']}",
    look_up=QUERY_ORDERS.name,
)
RESET_ORDERS = _changing_tool(
    reset_orders,
    "Reset the sample",
    "Start the database afresh",
    lambda _: "Undo every change to the sample orders and inventory",
)
