"""The pictures on a PDF page, and the writing in them."""

import ctypes
import hashlib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import pypdfium2 as pdfium
from pypdfium2 import raw

from toolglass.documents.layout import TextRun
from toolglass.documents.pdf_text import Box, View

RENDERED_PIXELS = 2000
# In points. Anything smaller is an icon or a rule.
MIN_WIDTH, MIN_HEIGHT = 30, 8
MAX_DEPTH = 8


@dataclass(frozen=True)
class PagePicture:
    box: Box
    image: Any

    @property
    def area(self) -> float:
        left, top, right, bottom = self.box
        return (right - left) * (bottom - top)

    @property
    def key(self) -> tuple[bytes, Box]:
        """What a picture that is repeated in the same place, such as a letterhead, has in common on every page."""
        return hashlib.sha256(self.image.get_data()).digest(), self.box


def pictures_on(page: pdfium.PdfPage, view: View) -> list[PagePicture]:
    width, height = page.get_size()
    pictures = []
    for handle, matrix in _objects(page, raw.FPDF_PAGEOBJ_IMAGE):
        image = pdfium.PdfObject(handle, page=page)
        left, top, right, bottom = view.place(*matrix.on_rect(*image.get_bounds()))
        left, top, right, bottom = max(left, 0), max(top, 0), min(right, width), min(bottom, height)
        if right - left >= MIN_WIDTH and bottom - top >= MIN_HEIGHT:
            pictures.append(PagePicture((left, top, right, bottom), image))
    return pictures


def was_recognised_before(page: pdfium.PdfPage) -> bool:
    """Return whether most of the page's text is invisible, as it is where a scanner has made a page searchable."""
    modes = [raw.FPDFTextObj_GetTextRenderMode(handle) for handle, _ in _objects(page, raw.FPDF_PAGEOBJ_TEXT)]
    return 2 * modes.count(raw.FPDF_TEXTRENDERMODE_INVISIBLE) > len(modes)


def fonts_on(page: pdfium.PdfPage) -> set[bytes]:
    names, name = set(), ctypes.create_string_buffer(128)
    for handle, _ in _objects(page, raw.FPDF_PAGEOBJ_TEXT):
        raw.FPDFFont_GetBaseFontName(raw.FPDFTextObj_GetFont(handle), name, len(name))
        names.add(name.value)
    return names


def hide_text(page: pdfium.PdfPage) -> None:
    for handle, _ in _objects(page, raw.FPDF_PAGEOBJ_TEXT):
        raw.FPDFTextObj_SetTextRenderMode(handle, raw.FPDF_TEXTRENDERMODE_INVISIBLE)


def recognise_page(page: pdfium.PdfPage) -> str:
    from toolglass.documents.recognition import recognise

    return recognise(page.render(scale=RENDERED_PIXELS / max(page.get_size())).to_pil())


def recognise_part(page: pdfium.PdfPage, box: Box) -> list[TextRun]:
    from toolglass.documents.recognition import writing_in

    (width, height), (left, top, right, bottom) = page.get_size(), box
    scale = RENDERED_PIXELS / max(width, height)
    picture = page.render(scale=scale, crop=(left, height - bottom, width - right, top)).to_pil()
    return [
        replace(
            span,
            left=left + span.left / scale,
            top=top + span.top / scale,
            right=left + span.right / scale,
            bottom=top + span.bottom / scale,
        )
        for span in writing_in(picture)
    ]


def _objects(page: pdfium.PdfPage, kind: int) -> Iterator[tuple[Any, pdfium.PdfMatrix]]:
    """Yield the objects of one kind, each with the matrix of the groups that it is in.

    `page.get_objects` wraps every object of every kind, which takes longer than reading the page's text.
    """

    def within(handles: Iterator[Any], matrix: pdfium.PdfMatrix, depth: int) -> Iterator[tuple[Any, pdfium.PdfMatrix]]:
        for handle in handles:
            found = raw.FPDFPageObj_GetType(handle)
            if found == kind:
                yield handle, matrix
            elif found == raw.FPDF_PAGEOBJ_FORM and depth < MAX_DEPTH:
                places = range(raw.FPDFFormObj_CountObjects(handle))
                inner = iter([raw.FPDFFormObj_GetObject(handle, place) for place in places])
                yield from within(inner, pdfium.PdfObject(handle, page=page).get_matrix().multiply(matrix), depth + 1)

    handles = (raw.FPDFPage_GetObject(page.raw, place) for place in range(raw.FPDFPage_CountObjects(page)))
    return within(handles, pdfium.PdfMatrix(), 0)
