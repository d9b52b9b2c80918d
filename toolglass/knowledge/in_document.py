"""The text around a found passage."""

import re
from dataclasses import dataclass
from typing import Self

from toolglass.knowledge.found import FoundPassage
from toolglass.knowledge.passages import unwrapped

# Little is shown before the passage, so that it is in view without scrolling.
CHARACTERS_BEFORE, CHARACTERS_AFTER = 320, 3_000
LINES_BEFORE = 4
HEADING_SIGNS = re.compile(r"^#{1,6} ", re.MULTILINE)


@dataclass(frozen=True)
class InDocument:
    before: str = ""
    after: str = ""
    is_current: bool = False
    """False if the document is no longer there as the search saw it."""

    @classmethod
    def of(cls, passage: FoundPassage, text: str) -> Self:
        first, last = max(passage.start - CHARACTERS_BEFORE, 0), passage.end + CHARACTERS_AFTER
        if len(lines := list(re.finditer(r"\S.*", text[first : passage.start]))) > LINES_BEFORE:
            first += lines[-LINES_BEFORE].start()
        before, after = unwrapped(text[first : passage.start]), unwrapped(text[passage.end : last])
        before, after = (HEADING_SIGNS.sub("", each) for each in (before, after))
        if first:
            before = "… " + before.partition("\n" if "\n" in before.strip() else " ")[2].lstrip()
        if passage.lead not in before:
            before = f"{passage.lead}\n{before}"
        return cls(before, f"{after} …" if last < len(text) else after, is_current=True)
