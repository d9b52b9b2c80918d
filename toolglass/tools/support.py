"""The Support agent's tools: two sample sheets and a pretend refund. They are the same for all, and never stored."""

import asyncio
from dataclasses import replace

from toolglass.reading.reader import Reader
from toolglass.samples import CUSTOMERS, ORDERS, sample_text
from toolglass.sheets.dataset import Dataset
from toolglass.tools.custom.design import Input
from toolglass.tools.custom.pretend import CannedReply, PretendDesign
from toolglass.tools.custom.sheet_tool import SAMPLE_TOOLKIT, SavedSheet
from toolglass.tools.tool import Tool

# Each sheet's file, title and description, by its tool's name.
SHEETS = {
    "sample_orders": (ORDERS, "Orders", "Look up or count orders: their item, total, date, status and customer."),
    "sample_customers": (CUSTOMERS, "Customers", "Look up or count customers: their name, email, city and membership."),
}
REFUND = "sample_refund"
SUPPORT_TOOL_IDS = (*SHEETS, REFUND)


class SupportTools:
    """Builds the tools when they are first needed, which takes a moment."""

    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self._building = asyncio.Lock()
        self._tools: dict[str, Tool] = {}

    async def all(self) -> dict[str, Tool]:
        async with self._building:
            if not self._tools:
                tools = [await self._sheet(name, *about) for name, about in SHEETS.items()]
                self._tools = {tool.id: tool for tool in (*tools, _refund())}
        return self._tools

    async def _sheet(self, name: str, file: str, title: str, description: str) -> Tool:
        [dataset] = await self._reader.read_datasets(file, sample_text(file).encode(), {})

        async def load() -> Dataset:
            return dataset

        return SavedSheet(
            id=name,
            title=title,
            short_title=title,
            function_name=name,
            description=description,
            file=file,
            version="",
            dataset=dataset,
            stored_rows=lambda: dataset.parquet,
            load=load,
            is_sample=True,
        ).alone


def _refund() -> Tool:
    design = PretendDesign(
        name=REFUND,
        description="Pay an order's money back. Use it only when the user tells you to refund an order.",
        inputs=(
            Input(name="order_id", type="whole_number", required=True),
            Input(name="amount", type="number", required=True, minimum=0, description="In dollars"),
        ),
        replies=(CannedReply(reply="Refunded ${amount} for order {order_id}."),),
        changes=True,
    )
    return replace(
        design.tool(REFUND),
        title="Refund an order",
        describe=lambda _, __, replied: replied.reply.removesuffix("."),
        announce=lambda given: f"Refund ${given['amount']} for order {given['order_id']}. Nothing real happens",
        toolkit=SAMPLE_TOOLKIT,
        examples=("Please refund order 1007",),
        custom_id=None,
    )
