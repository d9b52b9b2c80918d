"""Running Python in pydantic-monty, an interpreter in a process of its own that has no files and no network."""

import ast
from typing import Annotated

from pydantic import Field

from toolglass.refusal import TechnicalRefusal
from toolglass.text import shorten
from toolglass.tools.concurrency import ConcurrencyLimit
from toolglass.tools.function import tool
from toolglass.tools.tool import Tool

SECONDS, MEGABYTES, OUTPUT_BYTES, AT_ONCE = 5, 100, 100_000, 2
PLAIN_FAILURES: dict[type, str] = {
    SyntaxError: "The program isn't valid Python",
    TimeoutError: f"The program was stopped after {SECONDS} seconds",
    MemoryError: "The program needed too much memory, or printed too much",
    PermissionError: "The program tried to reach outside its sandbox",
    ModuleNotFoundError: "The program needs a package that the sandbox doesn't have",
    ZeroDivisionError: "The program divided by zero",
}

_limit = ConcurrencyLimit(AT_ONCE)


@tool
async def run_python(code: Annotated[str, Field(description="It prints its result", max_length=20_000)]) -> str:
    """Run a short Python program, for sums and logic with many steps. It has no files, network or packages."""
    from pydantic_monty import AsyncMonty, CollectString, MontyError, ResourceLimits

    printed = CollectString(OUTPUT_BYTES)
    limits = ResourceLimits(max_feed_duration_secs=SECONDS, max_memory=MEGABYTES * 10**6, max_total_sleep_secs=SECONDS)
    try:
        async with (
            _limit.semaphore(),
            AsyncMonty(request_timeout=SECONDS * 3) as pool,
            pool.checkout(limits=limits) as session,
        ):
            await session.feed_run(_printing_its_last_value(code), print_callback=printed)
    except MontyError as error:
        before = f" Before that it printed: {shorten(printed.output, 300)}" if printed.output else ""
        plain = PLAIN_FAILURES.get(type(error.exception()), "The program stopped with an error")
        raise TechnicalRefusal(f"{plain}.{before}", f"{shorten(str(error), 300)}.{before}") from None
    return printed.output.rstrip() or "It ran, and printed nothing."


def _printing_its_last_value(code: str) -> str:
    """Make the code print its last value, as a notebook does.

    The value becomes text inside the sandbox, where the limits hold.
    """
    try:
        last = ast.parse(code).body[-1]
    except (SyntaxError, ValueError, IndexError, RecursionError, MemoryError):
        return code
    if not isinstance(last, ast.Expr) or last.col_offset:
        return f"{code}\nNone"
    earlier = "\n".join(code.split("\n")[: last.lineno - 1])
    return f"{earlier}\n_last = ({ast.get_source_segment(code, last)})\nif _last is not None: print(_last)"


PYTHON = Tool(
    run_python,
    "Run Python",
    lambda _, printed, __: f"Ran a program in the sandbox: {shorten(printed, 100)}",
    examples=("List the prime numbers below 40",),
    announce=lambda _: "Run this program in the sandbox",
)
