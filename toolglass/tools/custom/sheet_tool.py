"""A sheet's tool as one agent has it: without its hidden columns, and linked to the agent's other sheets.

Its inputs are choices among the columns, which suits a small model.
"""

import asyncio
import json
from collections.abc import Awaitable, Callable, Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any

from toolglass.refusal import Refusal
from toolglass.sheets.asked_about import SheetSource
from toolglass.sheets.column_uses import groupings, main_date
from toolglass.sheets.dataset import Column, Dataset
from toolglass.sheets.examples import worked_examples
from toolglass.sheets.links import Link, find_links
from toolglass.sheets.query import CALCULATIONS, TESTS, Query
from toolglass.sheets.result_table import ResultTable
from toolglass.sheets.run_query import MAX_ROWS, answer_query
from toolglass.sheets.view import SheetView
from toolglass.sheets.visible import VisibleSheet, visible_sheet
from toolglass.text import counted, short_hash, shorten
from toolglass.tools.custom.design import CUSTOM_TOOLKIT
from toolglass.tools.custom.sheet_sql import run_sql
from toolglass.tools.function import Arguments, Function
from toolglass.tools.tool import Tool

MAX_FILTERS, MAX_SQL = 12, 4_000
SAMPLE_TOOLKIT = "Support"
LISTED_IN_ALL = 60
REMEMBERED_AGENTS = 16
CALCULATE = (
    "share is the percentage of the rows, or of the column's sum, that passes the last filter, among those that pass "
    "the others. compare gives the difference between two values of one column, each in an “=” filter."
)
PERIOD = (
    "Only if the user names one, for {}: a day, month, quarter or year, “Mondays”, “weekends”, “A to B”, “before A” "
    "or “after A”"
)
SQL = (
    "Only for what the other inputs can't ask, and in place of them: one DuckDB SELECT. Its tables are {}, each with "
    "the own columns of the tool of that name, in double quotes, and without total rows. 5% is stored as 5."
)


@dataclass(frozen=True, eq=False)
class SavedSheet:
    id: str
    title: str
    short_title: str
    function_name: str
    description: str
    file: str
    version: str
    dataset: Dataset
    stored_rows: Callable[[], bytes | None] | None
    """Reads the rows outside a call, to find links."""
    load: Callable[[], Awaitable[Dataset]]
    """Reads the dataset and its rows during a call, as they are then."""
    is_sample: bool = False

    @cached_property
    def tools_for(self) -> Callable[[tuple["SheetUse", ...]], dict[str, "SheetTool"]]:
        """Builds the tools of an agent whose first sheet this is. The same tools give the same graph."""
        return lru_cache(maxsize=REMEMBERED_AGENTS)(_tools_for)

    @property
    def alone(self) -> "SheetTool":
        return self.tools_for((SheetUse(self),))[self.id]


@dataclass(frozen=True)
class SheetUse:
    saved: SavedSheet
    hidden: tuple[str, ...] = ()
    asks_first: bool = False

    def visible(self, dataset: Dataset | None = None) -> VisibleSheet:
        return visible_sheet(dataset or self.saved.dataset, self.hidden, self.saved.id, self.saved.short_title)


@dataclass(frozen=True, eq=False, kw_only=True)
class SheetTool(Tool):
    saved: SavedSheet = field(repr=False)
    hidden: tuple[str, ...] = ()
    link_sentences: tuple[str, ...] = ()
    source: SheetSource | None = field(default=None, repr=False)


def with_sheets_together(
    tools: tuple[Tool, ...], hidden: Mapping[str, tuple[str, ...]], asking_first: Collection[str]
) -> tuple[Tool, ...]:
    """Return an agent's tools, with those of its sheets linked and their columns hidden. Tools go by their ids."""
    sheets = [tool.saved for tool in tools if isinstance(tool, SheetTool)]
    uses = tuple(SheetUse(each, tuple(hidden.get(each.id, ())), each.id in asking_first) for each in sheets)
    built = sheets[0].tools_for(uses) if sheets else {}
    return tuple(built.get(tool.id, tool) for tool in tools)


def _tools_for(uses: tuple[SheetUse, ...]) -> dict[str, SheetTool]:
    usable, tools = [], {}
    for use in uses:
        try:
            use.visible()
            usable.append(use)
        except Refusal as refusal:
            tools[use.saved.id] = _refusing_tool(use, str(refusal))
    links = find_links(_with_rows(usable)) if len(usable) > 1 else ()
    for use in usable:
        # A sheet that asks first mustn't be read through one that doesn't.
        others = [each for each in usable if each is not use and (use.asks_first or not each.asks_first)]
        tools[use.saved.id] = _ToolBuilder(use, others, links).tool()
    return tools


def _with_rows(uses: list[SheetUse]) -> list[VisibleSheet]:
    stored = ((use, use.saved.stored_rows and use.saved.stored_rows()) for use in uses)
    return [use.visible(use.saved.dataset.model_copy(update={"parquet": rows})) for use, rows in stored if rows]


def _tool(use: SheetUse, function: Function, **more: Any) -> SheetTool:
    saved = use.saved
    hiding = f"-{short_hash(sorted(use.hidden), 8)}" if use.hidden else ""
    return SheetTool(
        function,
        saved.title,
        _describe,
        toolkit=SAMPLE_TOOLKIT if saved.is_sample else CUSTOM_TOOLKIT,
        label="Sample data" if saved.is_sample else None,
        reads_files=True,
        file=saved.file,
        custom_id=None if saved.is_sample else saved.id,
        version=saved.version + hiding,
        saved=saved,
        hidden=use.hidden,
        **more,
    )


def _refusing_tool(use: SheetUse, reason: str) -> SheetTool:
    async def work(_given: Arguments) -> tuple[str, Any]:
        raise Refusal(reason)

    description = f"Answers from the spreadsheet “{use.saved.title}”."
    return _tool(use, Function(use.saved.function_name, description, work, {"type": "object", "properties": {}}))


class _ToolBuilder:
    def __init__(self, use: SheetUse, others: list[SheetUse], links: tuple[Link, ...]) -> None:
        self._use, self._others, self._links = use, others, links
        self._view = SheetView(use.visible(), [each.visible() for each in others], links)

    def tool(self) -> SheetTool:
        view, saved = self._view, self._use.saved
        linked = view.dataset.columns[len(view.own.dataset.columns) :]
        examples = worked_examples(view.own.dataset, linked[0] if linked else None)
        return _tool(
            self._use,
            Function(saved.function_name, self._description(examples), self._work, self._schema()),
            examples=tuple(examples),
            source=SheetSource(saved.short_title, view.dataset, view.own.dataset.columns, self._read),
            announce=self._announce,
            check=lambda given: _sql_in(given) or Query(view.dataset, given),
            link_sentences=tuple(
                f"Linked to {join.sheet.name}: {view.dataset.columns[join.through].name} is looked up in its "
                f"column {join.sheet.dataset.columns[join.key].name}."
                for join in view.joins
            ),
        )

    def _announce(self, given: Arguments) -> str:
        if _sql_in(given):
            return "Run this SQL on the agent's sheets"
        return f"Work out, from {self._use.saved.title}: {Query(self._view.dataset, given).wording}"

    def _read(self) -> SheetView | None:
        """Read the rows outside a call, to find what a question names."""
        linked = {each.id for each in self._view.sheets}
        others = _with_rows([each for each in self._others if each.saved.id in linked])
        return next((SheetView(own, others, self._links) for own in _with_rows([self._use])), None)

    async def _work(self, given: Arguments) -> tuple[str, Any]:
        own = self._use.visible(await self._use.saved.load())
        if sql := _sql_in(given):
            names = {each.saved.id: each.saved.function_name for each in (self._use, *self._others)}
            others = await self._load_others([key for key, name in names.items() if name.casefold() in sql.casefold()])
            text, table = await run_sql(sql, {names[each.id]: each for each in (own, *others)})
        else:
            view = SheetView(own, await self._load_others({each.id for each in self._view.sheets}), self._links)
            text, table = await asyncio.to_thread(answer_query, Query(view.dataset, given), view)
        table.tool = own.id
        return text, table.model_dump()

    async def _load_others(self, ids: Collection[str]) -> list[VisibleSheet]:
        sheets = []
        for use in (each for each in self._others if each.saved.id in ids):
            # A sheet that was deleted meanwhile only takes its own columns away.
            with suppress(Refusal):
                sheets.append(use.visible(await use.saved.load()))
        return sheets

    def _description(self, examples: dict[str, Arguments]) -> str:
        view, own = self._view, self._view.own.dataset
        listed = max(LISTED_IN_ALL // len(own.columns), 1)
        lines = [f"{self._purpose()}\n"]
        # A title may say what the figures are in, such as thousands.
        lines += [f"Its title: {own.title}"] if own.title else []
        lines += ["Its columns:", *(f"- {_column_line(column, listed)}" for column in own.columns)]
        for join in view.joins:
            names = ", ".join(column.name for column in view.columns_from(join))
            lines += [f"- through {view.dataset.columns[join.through].name}: {names}"] if names else []
        lines.append("\nExamples of inputs:")
        lines += [f"{question} {json.dumps(given, ensure_ascii=False)}" for question, given in examples.items()]
        return "\n".join(lines)

    def _purpose(self) -> str:
        """Return the saved description, unless it may name a hidden column. The usual one lists the columns."""
        saved = self._use.saved
        is_named = any(name.casefold() in saved.description.casefold() for name in self._use.hidden)
        if self._use.hidden and (is_named or "…" in saved.description):
            return usual_description(saved.title, self._view.own.dataset)
        return saved.description

    def _schema(self) -> dict[str, Any]:
        dataset = self._view.dataset
        names = [column.name for column in dataset.columns]
        numbers = [column.name for column in dataset.columns if column.kind == "number"]
        groups = {"enum": [None, *groupings(dataset)]}
        test = {"column": {"enum": names}, "test": {"enum": list(TESTS)}, "value": {"type": ["string", "number"]}}
        one_filter = {"type": "object", "properties": test, "required": list(test), "additionalProperties": False}
        dated = main_date(dataset)
        tables = ", ".join(f'"{each.saved.function_name}"' for each in (self._use, *self._others))
        properties = {
            "group_by": groups,
            "calculate": {"enum": list(CALCULATIONS), "description": CALCULATE},
            "column": {"enum": [None, *names]},
            "period": {"type": ["string", "null"], "description": PERIOD.format(dated and dated.name)},
            "filters": {"type": "array", "items": one_filter, "maxItems": MAX_FILTERS},
            "multiply_by": {"enum": [None, *numbers]},
            "then_by": groups,
            "order": {"enum": ["highest first", "lowest first"]},
            "limit": {"type": "integer", "minimum": 1, "maximum": MAX_ROWS},
            "sql": {"type": ["string", "null"], "maxLength": MAX_SQL, "description": SQL.format(tables)},
        }
        offered = {name: rule for name, rule in properties.items() if dated or name != "period"}
        return {"type": "object", "properties": offered}


def _sql_in(given: Arguments) -> str:
    return str(given.get("sql") or "").strip()


def usual_description(title: str, dataset: Dataset) -> str:
    columns = shorten(", ".join(column.name for column in dataset.columns), 300)
    return f"Look up, count or add up anything in the user's spreadsheet “{title}”, with the columns {columns}."


def _describe(given: Arguments, _result: str, artifact: dict[str, Any]) -> str:
    table = ResultTable.model_validate(artifact)
    if table.figure or len(table.columns) == 1 == table.count:
        return f"{table.title}: {table.figure or table.rows[0][0]}"
    if given.get("calculate") == "show_rows" and not _sql_in(given):
        return f"{table.title}: {table.count:,} found"
    # Release 0.1.0 stored no accounting, so its groups show only in the inputs.
    asked_for_groups = given.get("calculate") != "show_rows" and (given.get("group_by") or given.get("then_by"))
    if not (table.count and (table.accounting.groups if table.accounting else asked_for_groups)):
        return f"{table.title}: {counted(table.count, 'row')}"
    rows = f" from {counted(table.accounting.matched, 'row')}" if table.accounting else ""
    return f"{table.title}: {counted(table.count, 'group')}{rows}"


def _column_line(column: Column, listed: int) -> str:
    if column.kind != "text":
        dates = f" from {' to '.join(column.values)}" if column.kind == "date" else ""
        return f"{column.name}: {column.kind}s{dates}"
    values = column.values[:listed] if column.distinct <= min(listed, len(column.values)) else column.values[:2]
    prefix = "text, such as " if column.distinct > len(values) else ""
    return f"{column.name}: {prefix}{', '.join(values)}"
