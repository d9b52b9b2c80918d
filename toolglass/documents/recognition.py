"""Recognising the text in scans and photos, on this computer."""

import os
from collections.abc import Iterable
from functools import cache
from itertools import chain
from statistics import median
from typing import Any

import numpy as np
from PIL import Image, ImageFilter, ImageOps

from toolglass.documents.document import MAX_SCANNED_PAGES, Document, Line, OnPage, document_of
from toolglass.documents.empty_cells import texts_of
from toolglass.documents.image_files import MAX_PIXELS, pages_of, with_8_bit_greys
from toolglass.documents.layout import TextRun
from toolglass.documents.letterhead import respaced, with_name_first
from toolglass.refusal import Refusal

WORKING_PIXELS = 12_000_000
# Below this confidence, what was found in a photo or a drawing is seldom writing.
MIN_CONFIDENCE = 0.8
# Clean print is read with at least this confidence.
CLEAN_PRINT_CONFIDENCE = 0.97


class RecognitionMissing(Refusal):
    """The libraries that read scans aren't there, as on a Mac with Python 3.14."""


def read_pictures(pictures: Iterable[bytes], on_page: OnPage) -> Document:
    """Read pictures as the pages of one document, skipping any without text."""
    pages = [page for data in pictures for page in _pages(data, on_page)]
    if not any(pages):
        raise Refusal("No writing was found in this picture.")
    document = document_of(([Line(page)] for page in pages), are_pages=True)
    document.is_scanned = True
    return document


def _pages(data: bytes, on_page: OnPage) -> list[str]:
    pages: list[str] = []
    for frame in pages_of(data):
        if frame.width * frame.height > MAX_PIXELS:
            raise Refusal(f"The picture has more than {MAX_PIXELS // 10**6} megapixels. Save a smaller copy.")
        if len(pages) == MAX_SCANNED_PAGES:
            raise Refusal(f"It has more than {MAX_SCANNED_PAGES} pages. Split it into several files.")
        pages.append(recognise(with_8_bit_greys(ImageOps.exif_transpose(frame))))
        on_page()
    return pages


def recognise(picture: Image.Image) -> str:
    """Return the text in a picture, rotating or softening the picture if that reads better."""
    scale = min(1.0, (WORKING_PIXELS / (picture.width * picture.height)) ** 0.5)
    picture.thumbnail((int(picture.width * scale), int(picture.height * scale)))
    page = Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture.convert("RGBA")).convert("RGB")
    found = _engine()(page, use_cls=False)
    if _uprightness(found) < 0.9:
        turned = (page.rotate(angle, expand=True) for angle in (90, 180, 270))
        readings = chain([(page, found)], ((each, _engine()(each, use_cls=False)) for each in turned))
        page, found = max(readings, key=lambda reading: _sure_characters(reading[1]))
    if _uprightness(found) < CLEAN_PRINT_CONFIDENCE:
        # Whole lines of faint or dotted print are missed, until a slight blur joins their strokes.
        softened = _engine()(page.filter(ImageFilter.GaussianBlur(1)), use_cls=False)
        found = max(found, softened, key=_sure_characters)
    if not found.txts:
        return ""
    texts = [respaced(text, page, box) for text, box in zip(found.txts, found.boxes, strict=True)]
    return "\n".join(texts_of(with_name_first(_levelled(found.boxes, texts))))


def writing_in(picture: Image.Image) -> list[TextRun]:
    """Return the clear writing in an upright picture that may have none, with its places in pixels."""
    # The recogniser enlarges a thin strip, such as a letterhead, until it is slow and misread. A margin prevents that.
    canvas = Image.new("RGB", (max(picture.width, 736), max(picture.height, 736)), "white")
    canvas.paste(picture)
    found = _engine()(canvas, use_cls=False)
    if not found.txts:
        return []
    return [
        TextRun(respaced(text, canvas, box), *box.min(axis=0).tolist(), *box.max(axis=0).tolist())
        for box, text, score in zip(found.boxes, found.txts, found.scores, strict=True)
        if score >= MIN_CONFIDENCE and len(text.strip()) > 1
    ]


@cache
def _engine() -> Any:
    try:
        from rapidocr import RapidOCR

        # ONNX Runtime doesn't read OMP_NUM_THREADS itself.
        threads = os.environ.get("OMP_NUM_THREADS", "")
        limit = {"EngineConfig.onnxruntime.intra_op_num_threads": int(threads)} if threads.isdecimal() else {}
        return RapidOCR(params={"Global.log_level": "critical", "Global.text_score": 0.3, **limit})
    except ImportError as error:
        raise RecognitionMissing(
            "Scans and photos can't be read on this computer, because text recognition isn't installed or won't "
            "load. Install Toolglass again with Python 3.13, or use a file whose text can be selected."
        ) from error


def _sure_characters(found: Any) -> float:
    return _uprightness(found) * len("".join(found.txts or ()))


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


def _levelled(corners: Any, texts: list[str]) -> list[TextRun]:
    """Place the recognised texts as if the page were level, so an amount stays beside its label on a tilted page."""
    edges = corners[:, 1] - corners[:, 0]
    long_edges = edges[edges[:, 0] >= np.median(edges[:, 0])]
    slope = median(rise / max(run, 1) for run, rise in long_edges)
    spans = []
    for box, text in zip(corners, texts, strict=True):
        middle = float(box[:, 1].mean() - slope * box[:, 0].mean())
        half = np.linalg.norm(box[3] - box[0]).item() / 2
        spans.append(TextRun(text, float(box[:, 0].min()), middle - half, float(box[:, 0].max()), middle + half))
    return spans
