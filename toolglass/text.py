"""Rules for text that comes from visitors, models and tools."""

import hashlib
import string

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
    """Return a file's text, or None if it is binary."""
    import chardet

    encoding = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=ENCODINGS, prefer_superset=True)[
        "encoding"
    ]
    return None if encoding is None else data.decode(encoding, "replace").replace("\r\n", "\n").replace("\r", "\n")


def well_formed(text: str) -> str:
    """Join split surrogate pairs and replace lone ones, which no request or page can carry."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def shorten(text: str, length: int) -> str:
    """Return the start of `text` on one line, for titles and sentences."""
    words = "".join(char if char >= " " else " " for char in text[: length * 8]).split()
    line = " ".join(words)
    return line if len(line) <= length else line[: length - 1].rstrip() + "…"


def counted(number: int, noun: str) -> str:
    """Return a number with its noun, such as “1 file” or “3 files”."""
    return f"{number:,} {noun}" if number == 1 else f"{number:,} {noun}s"


def listed(items: list[str]) -> str:
    return items[0] if len(items) == 1 else f"{', '.join(items[:-1])} and {items[-1]}"


def with_version(title: str, version: int | None) -> str:
    return f"{title}, version {version}" if version else title


def short_hash(value: object, length: int = 6) -> str:
    """Return hex digits that are the same for the same value, in every process."""
    return hashlib.sha256(ascii(value).encode()).hexdigest()[:length]


def rough_time(seconds: float) -> str:
    if seconds < 55:
        return counted(max(round(seconds / 5) * 5, 5), "second")
    return counted(round(seconds / 60), "minute") if seconds < 5400 else counted(round(seconds / 3600), "hour")


def duration(seconds: float) -> str:
    return f"{seconds:.1f} s" if seconds >= 1 else f"{max(seconds * 1000, 1):.0f} ms"


def marked(text: str, spans: list[tuple[int, int]]) -> list[tuple[str, bool]]:
    """Split `text` into pieces, each with whether it is one of the spans."""
    pieces, done = [], 0
    for start, end in sorted(spans):
        if start >= done:
            pieces += [(text[done:start], False), (text[start:end], True)]
            done = end
    return [*pieces, (text[done:], False)]


def estimate_tokens(text: str) -> int:
    """Estimate a text's tokens, erring high for prose. Digits and symbols cost far more than letters."""
    encoded = text.encode("utf-8", "replace")
    others = len(encoded.translate(None, PLAIN_LETTERS))
    return (len(encoded) - others) // 4 + others * 2 // 3


def distinct_words(text: str) -> str:
    """Return a text's distinct words in lower case, for searching."""
    return " ".join(dict.fromkeys(well_formed(text).replace("\0", " ").casefold().split()))
