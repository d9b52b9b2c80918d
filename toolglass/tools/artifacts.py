"""A call's inputs and its artifact, in the few shapes that pages and reports know how to show."""

import base64
import json
import re
from contextlib import suppress
from decimal import Decimal
from typing import Any

from pydantic import ValidationError

from toolglass.exact_json import exact_json, parse_arguments
from toolglass.sheets.result_table import ResultTable

__all__ = ["ResultTable", "input_rows", "media_of", "table_of"]

MAX_ROWS = 200
# Not SVG, which can carry scripts and addresses.
MEDIA_TYPES = ("image/png", "image/jpeg", "image/webp", "image/gif", "audio/wav", "audio/mpeg", "audio/ogg")
PICTURE_SIGNATURES = {
    "image/png": rb"\x89PNG",
    "image/jpeg": rb"\xff\xd8\xff",
    "image/webp": rb"RIFF....WEBP",
    "image/gif": rb"GIF8[79]a",
}


def table_of(artifact: Any) -> ResultTable | None:
    """Return an artifact as a table, or None if it isn't one."""
    match artifact:
        case {"type": "table"}:
            # An imported run's artifact can hold anything.
            with suppress(ValidationError):
                table = ResultTable.model_validate(artifact)
                return table if table.columns or table.accounting else None
        case [_, *_] if all(isinstance(row, dict) for row in artifact):
            columns = list(dict.fromkeys(name for row in artifact[:MAX_ROWS] for name in row))
            rows = [[_cell(row.get(name), ",") for name in columns] for row in artifact[:MAX_ROWS]]
            return ResultTable.model_construct(columns=columns, rows=rows, count=len(artifact))
    return None


def media_of(artifact: Any) -> tuple[str, str] | None:
    """Return an artifact's kind (“image” or “audio”) and its data URL, or None if it is neither."""
    match artifact:
        case {"mime_type": str(kind), "base64": str(data)} if kind in MEDIA_TYPES and re.fullmatch(r"[\w+/=]*", data):
            return kind.partition("/")[0], f"data:{kind};base64,{data}"
    return None


def picture_artifact(data: bytes) -> dict[str, str] | None:
    """Return a picture as an artifact, or None if `data` isn't one that pages can show."""
    kind = next((kind for kind, start in PICTURE_SIGNATURES.items() if re.match(start, data, re.DOTALL)), None)
    return {"type": "image", "mime_type": kind, "base64": base64.b64encode(data).decode()} if kind else None


def input_rows(raw: str) -> list[tuple[str, str]]:
    """Return a call's inputs as names and display values."""
    try:
        return [(name, _cell(value)) for name, value in parse_arguments(raw).items() if value not in (None, [])]
    except ValueError:
        return [("Unreadable", raw)]


def _cell(value: Any, grouping: str = "") -> str:
    if value is None or isinstance(value, str):
        return value or ""
    if isinstance(value, int | float | Decimal) and not isinstance(value, bool):
        return format(value, grouping)
    if isinstance(value, list) and all(isinstance(row, dict) for row in value):
        return "\n".join(" ".join(map(_cell, row.values())) for row in value)
    return exact_json(value, indent=1) if isinstance(value, dict | list) else json.dumps(value)
