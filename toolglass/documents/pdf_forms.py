"""What was filled into a PDF's form."""

import ctypes

import pypdfium2 as pdfium
from pypdfium2 import raw

from toolglass.documents.document import TICKED, UNTICKED
from toolglass.documents.pdf_text import Box


def take_form_fields(pdf: pdfium.PdfDocument, page: pdfium.PdfPage) -> list[tuple[str, Box]]:
    """Return a page's text fields and tick boxes with their places, and hide them so that they aren't read twice."""
    fields = []
    for index in range(raw.FPDFPage_GetAnnotCount(page) if pdf.formenv else 0):
        field, rect = raw.FPDFPage_GetAnnot(page, index), raw.FS_RECTF()
        kind, text = raw.FPDFAnnot_GetFormFieldType(pdf.formenv, field), None
        if kind in (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON):
            text = TICKED if raw.FPDFAnnot_IsChecked(pdf.formenv, field) else UNTICKED
        elif kind == raw.FPDF_FORMFIELD_TEXTFIELD:
            size = raw.FPDFAnnot_GetFormFieldValue(pdf.formenv, field, None, 0)
            value = (ctypes.c_ushort * (size // 2))()
            raw.FPDFAnnot_GetFormFieldValue(pdf.formenv, field, value, size)
            text = " ".join(bytes(value)[:-2].decode("utf-16-le", "replace").split())
        if text and not raw.FPDFAnnot_GetFlags(field) & raw.FPDF_ANNOT_FLAG_HIDDEN:
            raw.FPDFAnnot_GetRect(field, rect)
            raw.FPDFAnnot_SetFlags(field, raw.FPDF_ANNOT_FLAG_HIDDEN)
            (left, right), (bottom, top) = sorted((rect.left, rect.right)), sorted((rect.bottom, rect.top))
            fields.append((text, (left, bottom, right, top)))
        raw.FPDFPage_CloseAnnot(field)
    return fields
