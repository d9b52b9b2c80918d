"""Opening a photo or a scan that is saved as an image file."""

import io
from collections.abc import Iterable

from pi_heif import register_heif_opener
from PIL import Image, ImageSequence

FORMATS = ("JPEG", "PNG", "TIFF", "WEBP", "BMP", "GIF", "HEIF")
MAX_PIXELS = 120_000_000

register_heif_opener()
# Callers check MAX_PIXELS themselves, before anything is decoded.
Image.MAX_IMAGE_PIXELS = None


def pages_of(data: bytes) -> Iterable[Image.Image]:
    """Return an image file's pages, which aren't decoded until they are used."""
    picture = Image.open(io.BytesIO(data), formats=FORMATS)
    # Only a TIFF's frames are pages. A phone's further frames are previews of the same photo.
    return ImageSequence.Iterator(picture) if picture.format == "TIFF" else [picture]


def with_8_bit_greys(picture: Image.Image) -> Image.Image:
    """Scale a scanner's 16-bit greys down. Pillow's own conversion would clip nearly all of them to white."""
    if not picture.mode.startswith("I;16"):
        return picture
    return picture.convert("I").point(lambda value: value / 256).convert("L")
