"""Reading a file's JSON, and finding values in it whose shape other programs don't promise."""

import ast
import json
import re
import warnings
from collections.abc import Iterator
from datetime import UTC, datetime
from decimal import Decimal
from typing import Any

from toolglass.exact_json import exact_json, is_deeper_than
from toolglass.refusal import Refusal

MAX_DEPTH = 100
MAX_PYTHON_LITERAL = 20_000
TOO_DEEP = f"This file's JSON is nested over {MAX_DEPTH} levels deep, which is the limit."
NOT_SPACE = re.compile(r"[^\s\ufeff]")
# Times from 1990 to 2200 are believed. Others are placeholders, or count from a program's start.
EARLIEST, LATEST = 631_152_000, 7_258_118_400

Object = dict[str, Any]


def parse_values(text: str) -> list[Any]:
    """Read one JSON value, or several in a row, as JSON Lines and console exporters have them."""
    values, end = [], 0
    try:
        while start := NOT_SPACE.search(text, end):
            value, end = _DECODER.raw_decode(text, start.start())
            values.append(value)
    except RecursionError:
        raise Refusal(TOO_DEEP) from None
    if is_deeper_than(values, MAX_DEPTH):
        raise Refusal(TOO_DEEP)
    return values


def decoded(value: Any) -> Any:
    """Return the list or object that a text holds as JSON. Any other value is returned as it is."""
    if isinstance(value, str) and value.lstrip()[:1] in ("{", "[", '"'):
        try:
            inner = _DECODER.decode(value)
        except (ValueError, ArithmeticError, RecursionError, Refusal):
            return value
        return value if is_deeper_than(inner, MAX_DEPTH) else decoded(inner)
    return value


def decoded_inputs(value: Any) -> Any:
    """Decode a tool's inputs, which LangChain's callbacks give as the text of a Python dictionary."""
    value = decoded(value)
    if isinstance(value, str) and value.startswith("{'") and len(value) <= MAX_PYTHON_LITERAL:
        try:
            with warnings.catch_warnings(action="ignore"):
                return json.loads(json.dumps(ast.literal_eval(value)))
        except (ValueError, TypeError, SyntaxError, MemoryError, RecursionError):
            pass
    return value


def pick(value: Any, *paths: str) -> Any:
    """Return the first value that one of the dotted paths leads to, passing over nulls and empty texts."""
    for path in paths:
        found = value
        for key in path.split("."):
            found = found.get(key) if isinstance(found, dict) else None
        if found is not None and found != "":
            return found
    return None


def pick_text(value: Any, *paths: str) -> str:
    return as_text(pick(value, *paths))


def as_text(value: Any) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    return exact_json(value, keeps_letters=True)


def as_list(value: Any) -> list[Any]:
    if value is None:
        return []
    return value if isinstance(value, list) else [value]


def as_object(value: Any) -> Object:
    value = decoded(value)
    return value if isinstance(value, dict) else {}


def objects_in(value: Any, *wrappers: str) -> Iterator[Object]:
    """Yield the objects in nested lists, and in the lists that an API's page wraps under one of these names."""
    if isinstance(value, list):
        for each in value:
            yield from objects_in(each, *wrappers)
    elif isinstance(value, dict):
        wrapped = [value[name] for name in wrappers if isinstance(value.get(name), list)]
        yield from objects_in(wrapped, *wrappers) if wrapped else [value]


def as_number(value: Any) -> Decimal | None:
    """Return a number that is neither negative nor absurd, whether it was written as a number or as text."""
    if isinstance(value, int | float | Decimal | str) and re.fullmatch(
        r"\d{1,20}(\.\d*)?([eE][-+]?\d\d?)?", str(value)
    ):
        return Decimal(str(value))
    return None


def as_time(value: Any) -> float | None:
    """Read ISO 8601, or the seconds, milliseconds, microseconds or nanoseconds since 1970."""
    if isinstance(value, list) and len(value) == 2 and all(isinstance(each, int) for each in value):
        value = value[0] * 10**9 + value[1]  # OpenTelemetry for JavaScript
    if (number := as_number(value)) is not None:
        readings = [float(number) / 1000**power for power in range(4)]
    else:
        try:
            moment = datetime.fromisoformat(str(value))
            readings = [moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()]
        except (ValueError, OverflowError):
            return None
    return next((each for each in readings if EARLIEST < each < LATEST), None)


def _exact_number(written: str) -> float | Decimal:
    return number if Decimal(repr(number := float(written))) == Decimal(written) else Decimal(written)


def _unique_keys(pairs: list[tuple[str, Any]]) -> Object:
    if len(found := dict(pairs)) < len(pairs):
        raise Refusal("An object in this file has the same name twice, so it could be read in two ways.")
    return found


# pandas writes NaN for a missing value.
_DECODER = json.JSONDecoder(parse_float=_exact_number, parse_constant=lambda _: None, object_pairs_hook=_unique_keys)
