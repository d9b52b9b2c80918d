"""Reading the large or spaced-out type in which a scan's sender is usually named."""

from collections.abc import Sequence
from itertools import takewhile
from statistics import median
from typing import Any

import numpy as np
import regex
from PIL import Image

from toolglass.documents.layout import Row, TextRun, in_reading_order

LETTERS_ONLY = regex.compile(r"[\p{Lu}\p{Ll}&.,'’ -]+")
FEWEST_SPACED_LETTERS = 5
# In heights of a letter. Ordinary type has narrower gaps, and the cells of a table have wider ones.
SPACED_GAPS = (0.25, 1.6)
# In multiples of the usual gap between letters.
WORD_GAP = 1.65
# In heights of the page's usual line.
LARGE = 1.5
TOP_SHARE = 0.25


def respaced(text: str, page: Image.Image, corners: Any) -> str:
    """Put spaces between the words of spaced-out type. The recogniser gives none, or one after each letter."""
    letters = text.replace(" ", "")
    if len(letters) < FEWEST_SPACED_LETTERS or not LETTERS_ONLY.fullmatch(text):
        return text
    ink = _ink_in(page, corners)
    edges = np.flatnonzero(np.diff(ink.any(axis=0), prepend=False, append=False))
    starts, ends = edges[::2], edges[1::2]
    if len(starts) != len(letters):
        return text
    height = max(ink[:, start:end].any(axis=1).sum() for start, end in zip(starts, ends, strict=True))
    gaps = starts[1:] - ends[:-1]
    usual = np.median(gaps)
    if not SPACED_GAPS[0] * height <= usual <= SPACED_GAPS[1] * height:
        return text
    # In a typewriter's font, a narrow letter has as much room as a wide one, so its gaps are wide too.
    steps = np.diff(starts + ends) / 2
    are_parted = (gaps > WORD_GAP * usual) & (steps > np.median(steps) + usual / 2)
    return letters[0] + "".join(
        f" {letter}" if is_parted else letter for letter, is_parted in zip(letters[1:], are_parted, strict=True)
    )


def _ink_in(page: Image.Image, corners: Any) -> Any:
    """Return which pixels of a recognised line are ink, with the line made level."""
    width, height = (max(round(np.linalg.norm(corners[end] - corners[0]).item()), 1) for end in (1, 3))
    quad = corners[[0, 3, 2, 1]].flatten().tolist()
    line = page.transform((width, height), Image.Transform.QUAD, quad, Image.Resampling.BILINEAR, fillcolor="white")
    shades = np.asarray(line.convert("L"), dtype=float)
    contrast = np.abs(shades - np.median(shades))
    return contrast > np.percentile(contrast, 99) / 2


def with_name_first(spans: list[TextRun]) -> list[Row]:
    """Put a page into reading order, keeping a large name at its top clear of the smaller lines beside it."""
    rows = in_reading_order(spans)
    if not (name := _large_name(spans)):
        return rows
    top, bottom = name[0].top, name[-1].bottom
    rest = in_reading_order([span for span in spans if all(span is not line for line in name)])
    # One row beside it may be a value for it, or the rest of a row of headings.
    if sum(any(top < span.middle < bottom for span in row) for row in rest) < 2:
        return rows
    above = list(takewhile(lambda row: all(span.middle <= top for span in row), rest))
    return [*above, *([line] for line in name), *rest[len(above) :]]


def _large_name(spans: Sequence[TextRun]) -> list[TextRun]:
    """Return the lines of the longest piece of large writing near the top of a page."""
    top, bottom = min(span.top for span in spans), max(span.bottom for span in spans)
    least = LARGE * median(span.height for span in spans)
    blocks: list[list[TextRun]] = []
    for span in sorted(spans, key=lambda span: span.top):
        if span.height < least or not LETTERS_ONLY.fullmatch(span.text):
            continue
        if block := next((each for each in blocks if _carries_on(each[-1], span)), None):
            block.append(span)
        elif span.top < top + TOP_SHARE * (bottom - top):
            blocks.append([span])
    return max(blocks, key=lambda block: sum(len(span.text) for span in block), default=[])


def _carries_on(above: TextRun, below: TextRun) -> bool:
    is_under = below.left < above.right and above.left < below.right
    return is_under and below.top - above.bottom < min(above.height, below.height) / 2
