"""Counting what a text is made of, which models are bad at."""

from collections import Counter
from typing import Annotated, Any

import regex

from toolglass.text import counted, shorten
from toolglass.tools.function import tool
from toolglass.tools.tool import Tool

MAX_REPEATS_LISTED = 12


@tool
async def count_characters(text: Annotated[str, "The text, exactly as given"]) -> str:
    """Find the length of a word or a text, by counting its characters, letters and words."""
    # As a reader counts them: an accented letter or an emoji is one, however it is encoded.
    characters = regex.findall(r"\X", text)
    letters = [character.lower() for character in characters if character[0].isalpha()]
    totals = f"{counted(len(characters), 'character')}, {counted(len(letters), 'letter')}"
    totals += f", {counted(len(text.split()), 'word')}"
    repeats = [f"{letter} {count} times" for letter, count in Counter(letters).most_common() if count > 1]
    return f"{totals}\nRepeated letters: {', '.join(repeats)}" if 0 < len(repeats) <= MAX_REPEATS_LISTED else totals


def _describe(arguments: dict[str, Any], result: str, _artifact: Any) -> str:
    return f"Counted “{shorten(arguments['text'], 40)}”: {result.splitlines()[0]}"


CHARACTERS = Tool(count_characters, "Character counter", _describe, examples=("Is 'pineapple' a long word?",))
