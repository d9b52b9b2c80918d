"""JSON whose numbers keep all their digits, read strictly because it comes from models and files."""

import json
import re
import secrets
from collections import Counter
from decimal import Decimal, InvalidOperation
from typing import Any, NoReturn

from toolglass.text import shorten, well_formed

MAX_JSON_DEPTH = 32


class _Doubtful(ValueError):
    """The json module would accept this, and Toolglass doesn't."""


def parse_object(text: str) -> dict[str, Any]:
    """Read a JSON object with exact numbers. Anything doubtful raises a ValueError that says why."""
    try:
        value = json.loads(text, parse_float=Decimal, parse_constant=_refuse_constant, object_pairs_hook=_unique_keys)
    except RecursionError:
        raise ValueError("it is nested too deeply") from None
    except (json.JSONDecodeError, _Doubtful):
        raise
    except (InvalidOperation, ValueError):
        raise ValueError("a number in it is too large") from None
    if not isinstance(value, dict):
        raise ValueError("it is not a JSON object")
    if is_deeper_than(value, MAX_JSON_DEPTH):
        raise ValueError("it is nested too deeply")
    return value


def is_deeper_than(value: Any, depth: int) -> bool:
    level: list[Any] = [value]
    for _ in range(depth):
        nested = (item.values() if isinstance(item, dict) else item for item in level if isinstance(item, dict | list))
        if not (level := [child for children in nested for child in children]):
            return False
    return True


def json_problem(error: ValueError) -> str:
    """Say in plain words why `parse_object` refused a file."""
    if isinstance(error, json.JSONDecodeError):
        return f"it isn't readable JSON at line {error.lineno:,}"
    return str(error)


def parse_arguments(raw: str) -> dict[str, Any]:
    """Parse a call's arguments. Several providers send nothing at all for a call without any."""
    return parse_object(raw.strip() or "{}")


def exact_json(value: Any, indent: int | None = None, *, keeps_letters: bool = False) -> str:
    """Write JSON in which a Decimal is a number with all its digits.

    With `indent` or `keeps_letters` it is meant for people, so non-ASCII letters aren't escaped.
    """
    # The json module can't write a number from its digits, so each goes in as a marked string and is then unquoted.
    mark = secrets.token_hex(8)
    written = json.dumps(
        value,
        indent=indent,
        ensure_ascii=indent is None and not keeps_letters,
        default=lambda other: f"{mark}{other}" if isinstance(other, Decimal) else str(other),
    )
    return re.sub(f'"{mark}([^"]*)"', r"\1", written)


def _refuse_constant(name: str) -> NoReturn:
    raise _Doubtful(f"{name} is not a number")


def _unique_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    for key, count in Counter(key for key, _ in pairs).items():
        if count > 1:
            raise _Doubtful(f"“{shorten(well_formed(key), 60)}” is given twice")
    return dict(pairs)
