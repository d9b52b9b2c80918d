"""Amounts that are marked CR or DR in the place of a sign. What a mark means depends on the rest of its column."""

import re

MARKED_AMOUNT = re.compile(r"([^-−(]{0,30}\d\S?) ?(CR|DR)\.?", re.IGNORECASE)


def with_signs(cells: set[str]) -> tuple[dict[str, str], str | None]:
    """Return each marked cell as a plain number, and the mark that was read as a minus.

    Where only one mark is used, among unmarked amounts, it is the exception and so the negative one.
    """
    marked = {
        cell: found for cell in cells if cell.endswith(("r", "R", ".")) and (found := MARKED_AMOUNT.fullmatch(cell))
    }
    marks = {found[2].upper() for found in marked.values()}
    negative = None
    if len(marks) > 1 or (marks and any(cell[-1:].isdigit() and cell.strip("0.,") for cell in cells)):
        negative = "DR" if "DR" in marks else "CR"
    signed = {cell: f"-{found[1]}" if found[2].upper() == negative else found[1] for cell, found in marked.items()}
    return signed, negative
