"""Running a model's SQL on an agent's sheets, in a process of its own with limits on time and memory."""

import asyncio
import json
import pickle
import sys
from asyncio.subprocess import DEVNULL, PIPE

from toolglass.parents import PACKAGE_PARENT
from toolglass.reading.worker_process import WorkerProcess, enforce_memory_limit
from toolglass.refusal import Refusal, TechnicalRefusal
from toolglass.sheets.result_table import ResultTable
from toolglass.sheets.visible import VisibleSheet
from toolglass.tools.concurrency import ConcurrencyLimit

SECONDS, MEMORY_BYTES, AT_ONCE = 15, 1_000_000_000, 2

_limit = ConcurrencyLimit(AT_ONCE)


async def run_sql(sql: str, sheets: dict[str, VisibleSheet]) -> tuple[str, ResultTable]:
    """Return a result as the model's text and as a table. `sheets` is keyed by the names of their tables."""
    async with _limit.semaphore():
        request = await asyncio.to_thread(
            lambda: pickle.dumps((sql, {name: sheet.detached() for name, sheet in sheets.items()}))
        )
        output = await _in_a_process(request)
    if not output.endswith(b"\n"):
        raise Refusal(f"The query was too much for its {MEMORY_BYTES / 1e9:g} GB of memory. Ask a simpler one.")
    if "problem" in (answer := json.loads(output)):
        raise TechnicalRefusal(answer["problem"], answer["details"])
    return answer["text"], ResultTable.model_validate(answer["table"])


async def _in_a_process(request: bytes) -> bytes:
    process = await asyncio.create_subprocess_exec(
        *(sys.executable, "-m", "toolglass.sheets.sql_process"),
        stdin=PIPE,
        stdout=PIPE,
        stderr=DEVNULL,
        cwd=PACKAGE_PARENT,
        start_new_session=True,
    )
    watch = asyncio.create_task(enforce_memory_limit(process, MEMORY_BYTES))
    try:
        async with asyncio.timeout(SECONDS):
            return (await process.communicate(request))[0]
    except TimeoutError:
        raise Refusal(f"The query was stopped after {SECONDS} seconds. Ask a simpler one.") from None
    finally:
        watch.cancel()
        await WorkerProcess(process).close()
