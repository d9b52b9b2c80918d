"""Copies of a photo, or of a scan's pages, for a model that can see. This runs in the worker only."""

import io
from base64 import b64encode
from collections.abc import Iterator
from itertools import islice

import pypdfium2 as pdfium
from PIL import Image, ImageOps
from pypdfium2 import raw

from toolglass.documents.document import MAX_PAGES, Document, OnPage
from toolglass.documents.image_files import MAX_PIXELS, pages_of, with_8_bit_greys
from toolglass.documents.picture import MAX_PICTURES_IN_A_FILE, Picture

# Providers scale anything larger down themselves.
LONGEST_SIDE = 1568
JPEG_QUALITY = 85
# A page is a scan if pictures cover this much of it. A logo doesn't.
SCANNED_SHARE = 0.3


def read_as_pictures(data: bytes, on_page: OnPage, *, is_pdf: bool) -> Document:
    """Return the first pictures of a PDF or an image file, with a warning if it has more."""
    pages = _scanned_pages(data, on_page) if is_pdf else _frames(data)
    pictures = [_scaled(page) for page in islice(pages, MAX_PICTURES_IN_A_FILE)]
    warning = (
        f"Only the first {MAX_PICTURES_IN_A_FILE} scanned pages are sent as pictures, and the rest as recognised text."
    )
    return Document(pictures=pictures, warnings=[] if next(pages, None) is None else [warning])


def _frames(data: bytes) -> Iterator[Image.Image]:
    for frame in pages_of(data):
        if frame.width * frame.height <= MAX_PIXELS:
            frame.draft(None, (LONGEST_SIDE, LONGEST_SIDE))
            yield ImageOps.exif_transpose(frame)


def _scanned_pages(data: bytes, on_page: OnPage) -> Iterator[Image.Image]:
    pdf = pdfium.PdfDocument(data)
    if len(pdf) > MAX_PAGES:
        return
    pdf.init_forms()
    for page in pdf:
        if _is_scanned(page):
            yield page.render(scale=LONGEST_SIDE / max(page.get_size())).to_pil()
        on_page()


def _is_scanned(page: pdfium.PdfPage) -> bool:
    if not page.get_textpage().count_chars():
        return bool(raw.FPDFPage_CountObjects(page))
    bounds = (each.get_bounds() for each in page.get_objects(filter=[raw.FPDF_PAGEOBJ_IMAGE]))
    covered = sum((right - left) * (top - bottom) for left, bottom, right, top in bounds)
    return bool(covered >= SCANNED_SHARE * page.get_width() * page.get_height())


def _scaled(original: Image.Image) -> Picture:
    picture = with_8_bit_greys(original).convert("RGBA")
    picture.thumbnail((LONGEST_SIDE, LONGEST_SIDE), Image.Resampling.LANCZOS)
    # A new image has none of the original's EXIF, which can say where and when a photo was taken.
    page = Image.new("RGB", picture.size, "white")
    page.paste(picture, mask=picture)
    page.save(file := io.BytesIO(), "JPEG", quality=JPEG_QUALITY)
    return Picture(width=page.width, height=page.height, base64=b64encode(file.getvalue()).decode())
