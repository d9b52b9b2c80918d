"""PDF files, with their scanned pages."""

import pypdfium2 as pdfium
from pypdfium2 import raw

from toolglass.documents.document import MAX_PAGES, Document, OnPage
from toolglass.refusal import Refusal

RENDERED_PIXELS = 2000
# A scanner's stamp or a page number doesn't make a page a page of text.
STAMP_CHARACTERS = 200


def read_pdf(data: bytes, on_page: OnPage) -> Document:
    try:
        pdf = pdfium.PdfDocument(data)
    except pdfium.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise Refusal("It is locked with a password. Save a copy without one.") from None
        raise
    if len(pdf) > MAX_PAGES:
        raise Refusal(f"It has {len(pdf):,} pages, and the limit is {MAX_PAGES}. Split it into several files.")
    pdf.init_forms()
    pages, is_scanned, warnings = [], False, []
    for index in range(len(pdf)):
        # What was typed into a form is not part of a page's text until then.
        raw.FPDFPage_Flatten(pdf[index], raw.FLAT_NORMALDISPLAY)
        page = pdf[index]
        text = page.get_textpage().get_text_bounded().replace("\r\n", "\n").replace("\x02", "-\n").strip()
        if _is_a_picture(page, text):
            from toolglass.documents.pictures import RecognitionMissing, recognise

            picture = page.render(scale=RENDERED_PIXELS / max(page.get_size())).to_pil()
            try:
                if len(recognised := recognise(picture)) > len(text):
                    text, is_scanned = recognised, True
            except RecognitionMissing as missing:
                warnings = [str(missing)]
        pages.append(text)
        page.close()
        on_page()
    if warnings and not any(pages):
        raise Refusal(warnings[0])
    return Document(text="\n\n".join(filter(None, pages)), is_scanned=is_scanned, warnings=warnings)


def _is_a_picture(page: pdfium.PdfPage, text: str) -> bool:
    if not text:
        return bool(raw.FPDFPage_CountObjects(page))
    return len(text) < STAMP_CHARACTERS and any(page.get_objects(filter=[raw.FPDF_PAGEOBJ_IMAGE]))
