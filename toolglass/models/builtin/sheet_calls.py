"""The built-in model's calls to a sheet's tool, which it writes in a pass of their own."""

import asyncio
import json
from contextlib import suppress
from functools import partial

from toolglass.models.builtin.passes import SHEET_SLOT, Passes
from toolglass.models.builtin.sheet_corrections import corrected
from toolglass.models.builtin.sheet_cues import form_for
from toolglass.models.builtin.sheet_periods import period_hints
from toolglass.models.builtin.sheet_prompt import SHEET_OPENING, sheet_messages
from toolglass.models.builtin.sheet_question import SheetQuestion
from toolglass.models.builtin.sheet_sql import Dialect
from toolglass.models.reply import DraftCall
from toolglass.refusal import Refusal
from toolglass.sheets.asked_about import SheetSource
from toolglass.sheets.mentions import find_mentions
from toolglass.sheets.query import Arguments, Query
from toolglass.sheets.result_table import ResultTable
from toolglass.sheets.run_query import answer_query
from toolglass.sheets.view import SheetView

MAX_QUERY_TOKENS = 200


async def sheet_calls(passes: Passes, name: str, sheet: SheetSource, question: str) -> list[DraftCall]:
    dialect = Dialect(sheet.dataset)
    view = await asyncio.to_thread(sheet.read)
    mentions = await asyncio.to_thread(lambda: find_mentions(view.dataset, view.rows(), question)) if view else []
    await passes.prompts.load(passes.endpoint, SHEET_SLOT, SHEET_OPENING)
    asked = SheetQuestion(question, sheet.dataset, mentions)
    messages = sheet_messages(sheet.name, dialect, asked)
    named = [*(each.value for each in mentions), *(value for _, _, value in period_hints(asked))]
    grammar = dialect.grammar(question, named, form_for(asked))
    written = await passes.ask(SHEET_SLOT, messages, grammar=grammar, stop=["\n"], max_tokens=MAX_QUERY_TOKENS)
    if written.finish_reason == "length":
        raise Refusal("The built-in model couldn't put this question to the sheet. Ask it in smaller parts.")
    calls = await asyncio.to_thread(dialect.calls_for, written.text, partial(_look_up, view))
    rows_for = partial(_rows_for, view)
    calls = await asyncio.to_thread(lambda: [each for given in calls for each in corrected(given, asked, rows_for)])
    return [DraftCall(name=name, arguments=json.dumps(given, ensure_ascii=False)) for given in calls]


def _look_up(view: SheetView | None, given: Arguments) -> str:
    return table.figure if (table := _result(view, given)) else ""


def _rows_for(view: SheetView | None, given: Arguments) -> int:
    return table.accounting.matched if (table := _result(view, given)) and table.accounting else 0


def _result(view: SheetView | None, given: Arguments) -> ResultTable | None:
    with suppress(Refusal):
        return answer_query(Query(view.dataset, given), view)[1] if view else None
    return None
