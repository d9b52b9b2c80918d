"""Scans and photos, read on this computer."""

import io
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from statistics import median
from typing import Any

import numpy as np
from pi_heif import register_heif_opener
from PIL import Image, ImageOps, ImageSequence

from toolglass.documents.document import MAX_PAGES, Document, OnPage
from toolglass.refusal import Refusal

FORMATS = ("JPEG", "PNG", "TIFF", "WEBP", "BMP", "GIF", "HEIF")
MAX_PIXELS = 120_000_000
WORKING_PIXELS = 12_000_000

register_heif_opener()
Image.MAX_IMAGE_PIXELS = None


class RecognitionMissing(Refusal):
    """The libraries that read scans aren't there, as on a Mac with Python 3.14."""


@dataclass(frozen=True)
class Box:
    text: str
    left: float
    middle: float
    height: float


def read_picture(data: bytes, on_page: OnPage) -> Document:
    return read_pictures([data], on_page)


def read_pictures(pictures: Iterable[bytes], on_page: OnPage) -> Document:
    """Read pictures as the pages of one document, skipping any without text."""
    pages = [page for data in pictures for page in _pages(data, on_page) if page]
    if not pages:
        raise Refusal("No writing was found in this picture.")
    return Document(text="\n\n".join(pages), is_scanned=True)


def _pages(data: bytes, on_page: OnPage) -> list[str]:
    picture = Image.open(io.BytesIO(data), formats=FORMATS)
    pages: list[str] = []
    # Only a TIFF's frames are pages. A phone's further frames are previews of the same photo.
    for frame in ImageSequence.Iterator(picture) if picture.format == "TIFF" else [picture]:
        if frame.width * frame.height > MAX_PIXELS:
            raise Refusal(f"The picture has more than {MAX_PIXELS // 10**6} megapixels. Save a smaller copy.")
        if len(pages) == MAX_PAGES:
            raise Refusal(f"It has more than {MAX_PAGES} pages. Split it into several files.")
        pages.append(recognise(ImageOps.exif_transpose(frame)))
        on_page()
    return pages


def recognise(picture: Image.Image) -> str:
    """Return the text in a picture, rotating the picture if that reads better."""
    scale = min(1.0, (WORKING_PIXELS / (picture.width * picture.height)) ** 0.5)
    picture.thumbnail((int(picture.width * scale), int(picture.height * scale)))
    page = Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture.convert("RGBA")).convert("RGB")
    found = _engine()(page, use_cls=False)
    if _uprightness(found) < 0.9:
        turned = (_engine()(page.rotate(angle, expand=True), use_cls=False) for angle in (90, 180, 270))
        found = max([found, *turned], key=lambda each: _uprightness(each) * len("".join(each.txts or ())))
    return _in_lines(found.boxes, found.txts) if found.txts else ""


@cache
def _engine() -> Any:
    try:
        from rapidocr import RapidOCR

        return RapidOCR(params={"Global.log_level": "critical", "Global.text_score": 0.3})
    except ImportError as error:
        raise RecognitionMissing(
            "Scans and photos can't be read on this computer, because text recognition isn't installed or won't "
            "load. Install Toolglass again with Python 3.13, or use a file whose text can be selected."
        ) from error


def _uprightness(found: Any) -> float:
    """Return the recogniser's confidence, counting only text that runs across the page."""
    if not found.txts:
        return 1.0
    sizes = np.ptp(found.boxes, axis=1)
    sure = [
        score if wide >= tall or len(text) < 3 else 0
        for text, score, (wide, tall) in zip(found.txts, found.scores, sizes, strict=True)
    ]
    return float(np.average(sure, weights=[len(text) + 1 for text in found.txts]))


def _in_lines(corners: Any, texts: list[str]) -> str:
    """Join boxes that are side by side into lines, so an amount stays beside its label even on a tilted page."""
    edges = corners[:, 1] - corners[:, 0]
    long_edges = edges[edges[:, 0] >= np.median(edges[:, 0])]
    slope = median(rise / max(run, 1) for run, rise in long_edges)
    boxes = [
        Box(text, box[:, 0].min(), box[:, 1].mean() - slope * box[:, 0].mean(), np.linalg.norm(box[3] - box[0]).item())
        for box, text in zip(corners, texts, strict=True)
    ]
    lines: list[list[Box]] = []
    for box in sorted(boxes, key=lambda box: box.middle):
        if lines and box.middle - lines[-1][0].middle < min(box.height, lines[-1][0].height) / 2:
            lines[-1].append(box)
        else:
            lines.append([box])
    return "\n".join("  ".join(box.text for box in sorted(line, key=lambda box: box.left)) for line in lines)
