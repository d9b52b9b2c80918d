"""A call's inputs and its artifact, in the few shapes that pages and reports know how to show."""

import json
import re
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

from toolglass.exact_json import exact_json, parse_arguments

MAX_ROWS = 200
# Not SVG, which can carry scripts and addresses.
MEDIA_TYPES = ("image/png", "image/jpeg", "image/webp", "image/gif", "audio/wav", "audio/mpeg", "audio/ogg")


@dataclass(frozen=True)
class ResultTable:
    columns: list[str]
    rows: list[list[str]]
    count: int
    notes: list[str] = field(default_factory=list)
    title: str = ""
    chart: str | None = None

    @property
    def values(self) -> dict[str, float]:
        """What its chart shows, if it has one."""
        return {name: float(value.replace(",", "")) for name, value in self.rows if value} if self.chart else {}


def table_of(artifact: Any) -> ResultTable | None:
    """Return an artifact as a table, or None if it isn't one."""
    match artifact:
        case {"type": "table", "columns": [_, *_] as columns, "rows": list(rows), "count": int(count)}:
            return ResultTable(
                columns, rows, count, artifact.get("notes", []), artifact.get("title", ""), artifact.get("chart")
            )
        case [_, *_] if all(isinstance(row, dict) for row in artifact):
            columns = list(dict.fromkeys(name for row in artifact[:MAX_ROWS] for name in row))
            return ResultTable(
                columns, [[_cell(row.get(name), ",") for name in columns] for row in artifact[:MAX_ROWS]], len(artifact)
            )
    return None


def media_of(artifact: Any) -> tuple[str, str] | None:
    """Return an artifact's kind (“image” or “audio”) and its data URL, or None if it is neither."""
    match artifact:
        case {"mime_type": str(kind), "base64": str(data)} if kind in MEDIA_TYPES and re.fullmatch(r"[\w+/=]*", data):
            return kind.partition("/")[0], f"data:{kind};base64,{data}"
    return None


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
