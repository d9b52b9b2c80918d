"""Names that providers accept for tools and their inputs."""

import re
import unicodedata

from toolglass.text import short_hash


def key_of(name: str) -> str:
    """Return a name with only the characters that providers allow in the name of a tool or an input."""
    letters = "".join(each for each in unicodedata.normalize("NFKD", name) if not unicodedata.combining(each))
    key = re.sub(r"[^A-Za-z0-9_-]+", "_", letters).strip("_")[:56]
    is_whole = key and not any(each.isalnum() and not each.isascii() for each in letters)
    return key if is_whole else f"{key or 'n'}_{short_hash(name)}"
