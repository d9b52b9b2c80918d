"""Counting what a text is made of, which models are bad at."""

from collections import Counter
from dataclasses import dataclass
from typing import Annotated, Any

import regex

from toolglass.text import counted, shorten
from toolglass.tools.function import tool
from toolglass.tools.tool import Details, Tool

MAX_REPEATS_LISTED = 12


@dataclass(frozen=True)
class Counts(Details):
    characters: int
    letters: int
    words: int

    @property
    def in_words(self) -> str:
        totals = (counted(self.characters, "character"), counted(self.letters, "letter"), counted(self.words, "word"))
        return ", ".join(totals)


@tool
async def count_characters(text: Annotated[str, "The text, exactly as given"]) -> tuple[str, Counts]:
    """Find the length of a word or a text, by counting its characters, letters and words."""
    # As a reader counts them: an accented letter or an emoji is one, however it is encoded.
    characters = regex.findall(r"\X", text)
    letters = [character.lower() for character in characters if character[0].isalpha()]
    counts = Counts(len(characters), len(letters), len(text.split()))
    repeats = [f"{letter} {count} times" for letter, count in Counter(letters).most_common() if count > 1]
    listed = f"\nRepeated letters: {', '.join(repeats)}" if 0 < len(repeats) <= MAX_REPEATS_LISTED else ""
    return counts.in_words + listed, counts


def _describe(arguments: dict[str, Any], _result: str, counts: Counts) -> str:
    return f"Counted “{shorten(arguments['text'], 40)}”: {counts.in_words}"


CHARACTERS = Tool(count_characters, "Character counter", _describe, examples=("Is 'pineapple' a long word?",))
