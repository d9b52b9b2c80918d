"""Rules for text that comes from visitors, models and tools."""

import json
import re
import secrets
import string
from collections import Counter
from decimal import Decimal, InvalidOperation
from typing import Any, NoReturn

MAX_JSON_DEPTH = 32
PLAIN_LETTERS = f"{string.ascii_letters} ".encode()
# Offered every encoding, the guess turns “£5” into Greek and “Peña” into Polish.
ENCODINGS = [
    "utf-8",
    "utf-8-sig",
    "utf-16",
    "utf-16-le",
    "utf-16-be",
    "utf-32",
    "cp1252",
    "cp1251",
    "cp932",
    "gb18030",
    "cp949",
]


def decode(data: bytes) -> str | None:
    """A file's text, or None if it has none."""
    import chardet

    encoding = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=ENCODINGS, prefer_superset=True)[
        "encoding"
    ]
    return None if encoding is None else data.decode(encoding, "replace").replace("\r\n", "\n").replace("\r", "\n")


def well_formed(text: str) -> str:
    """Join split surrogate pairs and replace lone ones, which no request or page can carry."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def shorten(text: str, length: int) -> str:
    """The start of `text` on one line, for titles and sentences."""
    words = "".join(char if char >= " " else " " for char in text[: length * 8]).split()
    line = " ".join(words)
    return line if len(line) <= length else line[: length - 1].rstrip() + "…"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}" if number == 1 else f"{number:,} {noun}s"


def rough_time(seconds: float) -> str:
    if seconds < 55:
        return counted(max(round(seconds / 5) * 5, 5), "second")
    return counted(round(seconds / 60), "minute") if seconds < 5400 else counted(round(seconds / 3600), "hour")


def duration(seconds: float) -> str:
    return f"{seconds:.1f} s" if seconds >= 1 else f"{max(seconds * 1000, 1):.0f} ms"


def marked(text: str, spans: list[tuple[int, int]]) -> list[tuple[str, bool]]:
    """`text` in pieces, each with whether it is one of the spans."""
    pieces, done = [], 0
    for start, end in sorted(spans):
        if start >= done:
            pieces += [(text[done:start], False), (text[start:end], True)]
            done = end
    return [*pieces, (text[done:], False)]


def estimate_tokens(text: str) -> int:
    """A guess that errs high for prose. Digits and signs cost far more than letters."""
    encoded = text.encode("utf-8", "replace")
    others = len(encoded.translate(None, PLAIN_LETTERS))
    return (len(encoded) - others) // 4 + others * 2 // 3


def distinct_words(text: str) -> str:
    """In one letter case, for searching."""
    return " ".join(dict.fromkeys(well_formed(text).replace("\0", " ").casefold().split()))


def parse_object(text: str) -> dict[str, Any]:
    """Read a JSON object with exact numbers. Anything doubtful raises a ValueError that says why."""
    try:
        value = json.loads(text, parse_float=Decimal, parse_constant=_refuse_constant, object_pairs_hook=_unique_keys)
    except RecursionError:
        raise ValueError("it is nested too deeply") from None
    except InvalidOperation:
        raise ValueError("a number in it is too large") from None
    if not isinstance(value, dict):
        raise ValueError("it is not a JSON object")
    level: list[Any] = [value]
    for _ in range(MAX_JSON_DEPTH):
        nested = (item.values() if isinstance(item, dict) else item for item in level if isinstance(item, dict | list))
        level = [child for children in nested for child in children]
    if level:
        raise ValueError("it is nested too deeply")
    return value


def parse_arguments(raw: str) -> dict[str, Any]:
    """A call's arguments. Several providers send nothing at all for a call without any."""
    return parse_object(raw.strip() or "{}")


def exact_json(value: Any, indent: int | None = None) -> str:
    """JSON in which a Decimal is a number with all its digits. Indented, it is for reading, and escapes no letters."""
    # The json module can't write a number from its digits, so each goes in as a marked string and is then unquoted.
    mark = secrets.token_hex(8)
    written = json.dumps(
        value,
        indent=indent,
        ensure_ascii=indent is None,
        default=lambda other: f"{mark}{other}" if isinstance(other, Decimal) else str(other),
    )
    return re.sub(f'"{mark}([^"]*)"', r"\1", written)


def _refuse_constant(name: str) -> NoReturn:
    raise ValueError(f"{name} is not a number")


def _unique_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    for key, count in Counter(key for key, _ in pairs).items():
        if count > 1:
            raise ValueError(f"{key!r} is given twice")
    return dict(pairs)
