"""A tool that answers from one sheet. Its inputs are choices among the columns, which suits a small model."""

import json
from typing import Any, Literal

from toolglass.refusal import Refusal
from toolglass.sheets.dataset import Column, Dataset, Layout
from toolglass.sheets.examples import worked_examples
from toolglass.sheets.query import CALCULATIONS, TESTS, Query, groupings, main_date
from toolglass.sheets.run_query import MAX_ROWS, answer_query
from toolglass.storage.visitor_items import VisitorItems
from toolglass.text import counted
from toolglass.tools.caller import caller
from toolglass.tools.custom.design import Design
from toolglass.tools.function import Arguments, Function
from toolglass.tools.tool import Tool

MAX_FILTERS = 12
LISTED_IN_ALL = 80
PERIOD = "Only if the user names one, for {}: a day, month, quarter or year, “A to B”, “before A” or “after A”"


class SheetDesign(Design):
    kind: Literal["sheet"] = "sheet"
    file: str
    workbook: str
    """The id of the file as it was given, from which the sheet can be read again in another layout."""
    layout: Layout = Layout()
    dataset: Dataset
    """The dataset without its rows, which are stored beside this payload."""

    def tool(self, custom_id: str) -> Tool:
        async def work(given: Arguments) -> tuple[str, Any]:
            if (parquet := VisitorItems(caller().store, "tool").content(custom_id)) is None:
                raise Refusal("The sheet was deleted.")
            return await answer_query(Query(self.dataset, given), parquet)

        examples = worked_examples(self.dataset)
        worked = "\n".join(
            f"{question} {json.dumps(given, ensure_ascii=False)}" for question, given in examples.items()
        )
        listed = max(LISTED_IN_ALL // len(self.dataset.columns), 1)
        columns = "\n".join(f"- {_described(column, listed)}" for column in self.dataset.columns)
        description = f"{self.description}\n\nIts columns:\n{columns}\n\nExamples of inputs:\n{worked}"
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


def _describe(_given: Arguments, result: str, table: dict[str, Any]) -> str:
    if len(table["columns"]) == 1 == table["count"]:
        return f"{table['title']}: {table['rows'][0][0]}"
    return f"{table['title']}: {counted(table['count'], 'row')}"


def _described(column: Column, listed: int) -> str:
    if column.kind != "text":
        return f"{column.name}: {column.kind}s" + (
            f" from {' to '.join(column.values)}" if column.kind == "date" else ""
        )
    values = column.values[:listed] if column.distinct <= min(listed, len(column.values)) else column.values[:2]
    prefix = "text, such as " if column.distinct > len(values) else ""
    return f"{column.name}: {prefix}{', '.join(values)}"
