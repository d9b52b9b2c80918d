"""A tool that answers from one sheet. Its inputs are choices among the columns, which suits a small model."""

import asyncio
import json
from typing import Any, Literal, Self

from toolglass.reading.reader import Reader
from toolglass.refusal import Refusal
from toolglass.sheets.dataset import READER_VERSION, Column, Dataset, Layout, StableRepr
from toolglass.sheets.examples import worked_examples
from toolglass.sheets.query import CALCULATIONS, TESTS, Query, groupings, main_date
from toolglass.sheets.result_table import ResultTable
from toolglass.sheets.run_query import MAX_ROWS, answer_query
from toolglass.storage.store import Store
from toolglass.storage.visitor_items import VisitorItems
from toolglass.text import counted
from toolglass.tools.caller import caller
from toolglass.tools.custom.design import Design
from toolglass.tools.function import Arguments, Function
from toolglass.tools.tool import Tool

MAX_FILTERS = 12
LISTED_IN_ALL = 80
PERIOD = "Only if the user names one, for {}: a day, month, quarter or year, “A to B”, “before A” or “after A”"


class SheetDesign(StableRepr, Design):
    added = ("first_version",)

    kind: Literal["sheet"] = "sheet"
    file: str
    workbook: str
    """The id of the file as it was given, from which the sheet can be read again in another layout."""
    layout: Layout = Layout()
    dataset: Dataset
    """The dataset without its rows, which are stored beside this payload."""
    first_version: str | None = None
    """Its version before the sheet was read again. It is kept, so that an unfinished turn goes on with this tool."""

    @property
    def version(self) -> str:
        return self.first_version or super().version

    @property
    def is_outdated(self) -> bool:
        return self.dataset.reader_version < READER_VERSION

    async def read_again(self, store: Store, reader: Reader, custom_id: str, layout: Layout | None = None) -> Self:
        """Read the sheet from its file and save the result, in another layout or with the corrections that it has."""
        tools = VisitorItems(store, "tool")
        if not (data := VisitorItems(store, "workbook").content(self.workbook)):
            raise Refusal("The sheet was deleted.")
        datasets = await reader.read_datasets(self.file, data, {self.dataset.key: layout or self.layout}, store.visitor)
        dataset = next((each for each in datasets if each.key == self.dataset.key), None)
        if dataset is None or (saved := tools.get(custom_id)) is None:
            raise Refusal("The sheet was deleted.")
        changes = {
            "layout": layout or self.layout,
            "dataset": without_rows(dataset),
            "first_version": self.version,
        }
        design = self.model_validate(saved).model_copy(update=changes)
        tools.put(custom_id, design.model_dump(mode="json"), dataset.parquet)
        return design

    def tool(self, custom_id: str) -> Tool:
        async def work(given: Arguments) -> tuple[str, Any]:
            # A correction may have changed the rows and their columns since this tool was built.
            tools = VisitorItems(caller().store, "tool")
            if (saved := tools.get(custom_id)) is None:
                raise Refusal("The sheet was deleted.")
            if (design := self.model_validate(saved)).is_outdated:
                design = await design.read_again(caller().store, caller().services.reader, custom_id)
            query, rows = Query(design.dataset, given), tools.content(custom_id) or b""
            text, table = await asyncio.to_thread(answer_query, query, rows)
            table.tool = custom_id
            return text, table.model_dump()

        examples = worked_examples(self.dataset)
        worked = "\n".join(
            f"{question} {json.dumps(given, ensure_ascii=False)}" for question, given in examples.items()
        )
        listed = max(LISTED_IN_ALL // len(self.dataset.columns), 1)
        columns = "\n".join(f"- {_described(column, listed)}" for column in self.dataset.columns)
        # A title may say what the figures are in, such as thousands.
        title = f"Its title: {self.dataset.title}\n" if self.dataset.title else ""
        description = f"{self.description}\n\n{title}Its columns:\n{columns}\n\nExamples of inputs:\n{worked}"
        return Tool(
            Function(self.function_name, description, work, self._schema()),
            self.name,
            _describe,
            toolkit="Made by you",
            examples=tuple(examples),
            advanced_inputs=("multiply_by", "then_by", "order", "limit"),
            reads_files=True,
            file=self.file,
            announce=lambda given: f"Work out, from {self.name}: {Query(self.dataset, given).wording}",
            check=lambda given: Query(self.dataset, given),
            custom_id=custom_id,
            version=self.version,
        )

    def _schema(self) -> dict[str, Any]:
        names = [column.name for column in self.dataset.columns]
        numbers = [column.name for column in self.dataset.columns if column.kind == "number"]
        groups = {"enum": [None, *groupings(self.dataset)]}
        test = {"column": {"enum": names}, "test": {"enum": list(TESTS)}, "value": {"type": ["string", "number"]}}
        one_filter = {"type": "object", "properties": test, "required": list(test), "additionalProperties": False}
        dated = main_date(self.dataset)
        properties = {
            "group_by": groups,
            "calculate": {"enum": list(CALCULATIONS)},
            "column": {"enum": [None, *names]},
            "period": {"type": ["string", "null"], "description": PERIOD.format(dated and dated.name)},
            "filters": {"type": "array", "items": one_filter, "maxItems": MAX_FILTERS},
            "multiply_by": {"enum": [None, *numbers]},
            "then_by": groups,
            "order": {"enum": ["highest first", "lowest first"]},
            "limit": {"type": "integer", "minimum": 1, "maximum": MAX_ROWS},
        }
        offered = {name: rule for name, rule in properties.items() if dated or name != "period"}
        return {"type": "object", "properties": offered, "required": ["calculate"]}


def without_rows(dataset: Dataset) -> Dataset:
    return dataset.model_copy(update={"parquet": b""})


def _describe(given: Arguments, _result: str, artifact: dict[str, Any]) -> str:
    table = ResultTable.model_validate(artifact)
    if table.figure or len(table.columns) == 1 == table.count:
        return f"{table.title}: {table.figure or table.rows[0][0]}"
    is_grouped = (
        table.count and given.get("calculate") != "show_rows" and (given.get("group_by") or given.get("then_by"))
    )
    if not is_grouped:
        return f"{table.title}: {counted(table.count, 'row')}"
    rows = f" from {counted(table.accounting.matched, 'row')}" if table.accounting else ""
    return f"{table.title}: {counted(table.count, 'group')}{rows}"


def _described(column: Column, listed: int) -> str:
    if column.kind != "text":
        return f"{column.name}: {column.kind}s" + (
            f" from {' to '.join(column.values)}" if column.kind == "date" else ""
        )
    values = column.values[:listed] if column.distinct <= min(listed, len(column.values)) else column.values[:2]
    prefix = "text, such as " if column.distinct > len(values) else ""
    return f"{column.name}: {prefix}{', '.join(values)}"
