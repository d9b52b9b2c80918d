"""PDF files, in reading order, with their forms, pictures and scanned pages."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field

import pypdfium2 as pdfium
from pypdfium2 import raw

from toolglass.documents import garbled
from toolglass.documents.document import LOCKED, MAX_PAGES, MAX_SCANNED_PAGES, Document, Line, OnPage, document_of
from toolglass.documents.empty_cells import texts_of
from toolglass.documents.layout import Row, TextRun, in_reading_order, starts_paragraph
from toolglass.documents.pdf_forms import take_form_fields
from toolglass.documents.pdf_pictures import (
    PagePicture,
    fonts_on,
    hide_text,
    pictures_on,
    recognise_page,
    recognise_part,
    was_recognised_before,
)
from toolglass.documents.pdf_text import Box, TextLayer, View
from toolglass.refusal import Refusal

# A scanner's stamp or a page number doesn't make a page a page of text.
STAMP_CHARACTERS = 200
# With more pictures than this, it is quicker to recognise the whole page once.
SEPARATE_PICTURES = 3
FIELD_LINE_POINTS = 24
HEADING_CHARACTERS = 120
HEADING_SCALE = 1.12


def read_pdf(data: bytes, on_page: OnPage, on_page_count: Callable[[int], None]) -> Document:
    try:
        pdf = pdfium.PdfDocument(data)
    except pdfium.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise Refusal(LOCKED) from None
        raise
    if len(pdf) > MAX_PAGES:
        raise Refusal(f"It has {len(pdf):,} pages, and the limit is {MAX_PAGES:,}. Split it into several files.")
    on_page_count(len(pdf))
    pdf.init_forms()
    if len(pdf) > MAX_SCANNED_PAGES and _pages_without_text(pdf) > MAX_SCANNED_PAGES:
        raise Refusal(f"It has more than {MAX_SCANNED_PAGES} scanned pages. Split it into several files.")
    reader, pages = _PageReader(pdf), []
    for index in range(len(pdf)):
        pages.append(reader.read(index))
        on_page()
    if reader.warnings and not any(pages):
        raise Refusal(reader.warnings[0])
    document = document_of(_with_headings(pages), are_pages=True)
    document.is_scanned, document.warnings = reader.is_scanned, reader.warnings
    return document


def _pages_without_text(pdf: pdfium.PdfDocument) -> int:
    count = 0
    for page in pdf:
        if not page.get_textpage().count_chars():
            count += 1
        page.close()
    return count


@dataclass
class _PageReader:
    """Reads the pages of one file, and remembers what it needn't recognise again."""

    pdf: pdfium.PdfDocument
    is_scanned: bool = False
    warnings: list[str] = field(default_factory=list)
    _odd_fonts: set[bytes] = field(default_factory=set)
    """Fonts whose text looked garbled, but was what the page showed."""
    _writing: dict[tuple[bytes, Box], list[TextRun]] = field(default_factory=dict)

    def read(self, index: int) -> list[Row]:
        page = self.pdf[index]
        fields = take_form_fields(self.pdf, page)
        # Other annotations, such as a choice from a list or a typed note, join a page's text once it is flattened.
        if raw.FPDFPage_Flatten(page, raw.FLAT_NORMALDISPLAY) == raw.FLATTEN_SUCCESS:
            page.close()
            page = self.pdf[index]
        directions = TextLayer(page).spans()
        lengths = {degrees: _length(spans) for degrees, spans in directions.items() if degrees % 90 == 0}
        degrees = max(lengths, key=lengths.__getitem__, default=page.get_rotation())
        if degrees != page.get_rotation():
            # PDFium finds the breaks between words by how the page is turned.
            page.set_rotation(degrees)
            page.close()
            page = self.pdf[index]
            directions = TextLayer(page).spans()
        view = View(page.get_bbox(), degrees)
        spans = directions.pop(degrees, [])
        spans += [_field_span(text, view.place(*box)) for text, box in fields]
        rows = self._rows(page, view, spans)
        page.close()
        # Text that runs another way, such as a note up the margin or a watermark, follows the rest.
        for others in directions.values():
            rows += in_reading_order([TextRun(s.text, s.left, s.top, s.right, s.bottom) for s in others])
        return rows

    def _rows(self, page: pdfium.PdfPage, view: View, spans: list[TextRun]) -> list[Row]:
        sound = [span for span in spans if not garbled.is_garbled(span.text)]
        text, pictures = " ".join(span.text for span in spans), pictures_on(page, view)
        is_broken = len(sound) < len(spans)
        is_doubted = garbled.looks_garbled(text) and not fonts_on(page) <= self._odd_fonts
        is_textless = not spans and raw.FPDFPage_CountObjects(page) > 0
        if not (is_broken or is_doubted or is_textless or pictures):
            return in_reading_order(spans)
        from toolglass.documents.recognition import RecognitionMissing

        width, height = page.get_size()
        is_scan = len(text) < STAMP_CHARACTERS and sum(each.area for each in pictures) > width * height / 2
        try:
            if is_textless or is_scan or is_doubted or (is_broken and not sound):
                recognised = recognise_page(page)
                is_wrong = (is_broken or is_doubted) and not garbled.agree(text, recognised)
                if recognised and (is_wrong or (is_scan and len(recognised) > len(text)) or not sound):
                    self.is_scanned = True
                    return [[TextRun(recognised, 0, 0, width, height)]]
                if is_doubted:
                    self._odd_fonts |= fonts_on(page)
                if is_textless:
                    return []
            found = recognise_part(page, (0, 0, width, height)) if is_broken else self._writing_in(page, pictures)
        except RecognitionMissing as missing:
            self.warnings = [str(missing)]
            return in_reading_order(sound)
        new = [each for each in found if not any(each.overlaps(span) for span in sound)]
        self.is_scanned |= bool(new)
        if is_broken and not new:
            self.warnings = ["Some of its text is in a font that can't be read, and was left out."]
        return in_reading_order(sound + new)

    def _writing_in(self, page: pdfium.PdfPage, pictures: list[PagePicture]) -> list[TextRun]:
        if not pictures or was_recognised_before(page):
            return []
        hide_text(page)
        keys = [picture.key for picture in pictures]
        if len(set(keys) - self._writing.keys()) > SEPARATE_PICTURES:
            whole = recognise_part(page, (0, 0, page.get_width(), page.get_height()))
            for key in keys:
                area = TextRun("", *key[1])
                self._writing[key] = [span for span in whole if area.overlaps(span)]
        found: list[TextRun] = []
        for key in keys:
            if key not in self._writing:
                self._writing[key] = recognise_part(page, key[1])
            found += [span for span in self._writing[key] if not any(span.overlaps(other) for other in found)]
        return found


def _length(spans: list[TextRun]) -> int:
    return sum(len(span.text) for span in spans)


def _field_span(text: str, box: Box) -> TextRun:
    """Place a field's value on the first line of its box, where its label is."""
    left, top, right, bottom = box
    return TextRun(text, left, top, right, min(bottom, top + FIELD_LINE_POINTS))


def _with_headings(pages: list[list[Row]]) -> list[list[Line]]:
    """Write rows as lines. A short line by itself is a heading if it is larger than the usual text, or bold."""
    styles = Counter[tuple[float, bool]]()
    for span in (span for rows in pages for row in rows for span in row if span.size):
        styles[span.size, span.is_bold] += len(span.text)
    usual_size, is_usually_bold = max(styles, key=styles.__getitem__, default=(0, False))
    larger = sorted({size for size, _ in styles if size >= usual_size * HEADING_SCALE}, reverse=True)

    def level_of(row: Row) -> int:
        # A clause's number often stands apart from its title.
        title = row[-1]
        is_alone = len(row) == 1 or (len(row) == 2 and len(row[0].text) <= 8 and row[0].text[0].isdigit())
        if not (
            is_alone and title.size and len(title.text) <= HEADING_CHARACTERS and any(map(str.isalpha, title.text))
        ):
            return 0
        if title.size in larger:
            return min(larger.index(title.size) + 1, 6)
        return min(len(larger) + 1, 6) if title.is_bold and not is_usually_bold and title.size >= usual_size else 0

    written = []
    for rows in pages:
        lines = []
        for place, (row, text) in enumerate(zip(rows, texts_of(rows), strict=True)):
            if place and len(rows[place - 1]) == len(row) == 1 and starts_paragraph(rows[place - 1], row):
                lines.append(Line(""))
            lines.append(Line(text, level_of(row)))
        written.append(lines)
    return written
