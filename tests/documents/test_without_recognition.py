"""A Mac with Python 3.14 has no text recognition."""

import io
import sys

import pypdfium2 as pdfium
import pytest

from tests import samples
from toolglass.documents import recognition
from toolglass.documents.formats import read_document
from toolglass.refusal import Refusal

MISSING = "text recognition isn't installed"
ROWS = [("Bread", "3.20")]


@pytest.fixture(autouse=True)
def _without_recognition(monkeypatch):
    monkeypatch.setitem(sys.modules, "rapidocr", None)
    recognition._engine.cache_clear()


@pytest.mark.parametrize("kind", ["PNG", "PDF"])
def test_a_scan_is_refused_with_the_reason(kind):
    with pytest.raises(Refusal, match=MISSING):
        read_document(f"scan.{kind}", samples.picture(ROWS, kind), lambda: None)


def test_a_pdf_with_one_scanned_page_gives_its_other_pages_and_a_warning():
    pdf = pdfium.PdfDocument(samples.pdf("Terms of sale"))
    pdf.import_pages(pdfium.PdfDocument(samples.picture(ROWS, "PDF")))
    pdf.save(file := io.BytesIO())
    document = read_document("terms.pdf", file.getvalue(), lambda: None)
    assert document.text == "Terms of sale"
    [warning] = document.warnings
    assert MISSING in warning
