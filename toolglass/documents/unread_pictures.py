"""The warning that the pictures in an office file aren't read."""

from collections.abc import Iterable

from toolglass.text import counted

# Office files measure in these units. A picture that is smaller than this is most likely a logo or a signature.
CENTIMETRE = 360_000
MIN_WIDTH, MIN_HEIGHT = 7 * CENTIMETRE, 3 * CENTIMETRE


def picture_warnings(sizes: Iterable[tuple[int, int]]) -> list[str]:
    """Return a warning if any of these pictures, by width and height, is large enough to hold something to read."""
    count = sum(width >= MIN_WIDTH and height >= MIN_HEIGHT for width, height in sizes)
    if not count:
        return []
    return [f"It has {counted(count, 'picture')}, whose writing isn't read. Save it as PDF to have that read."]
