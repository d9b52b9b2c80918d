"""Working out what kind of file this is, and reading it. This runs in the worker only."""

import io
import re
from collections.abc import Callable
from pathlib import PurePath
from zipfile import ZipFile

from toolglass.documents.document import (
    LOCKED,
    MAX_FILE_CHARACTERS,
    MAX_ROWS,
    WEB_PAGE,
    Document,
    OnPage,
    length_problem,
)
from toolglass.documents.mail import read_mail, read_outlook_mail
from toolglass.documents.markup import read_html, read_markdown
from toolglass.documents.open_document import read_odt
from toolglass.documents.pdf import read_pdf
from toolglass.documents.picture import AS_PICTURES
from toolglass.documents.spreadsheets import read_delimited, read_exported_text, read_workbook
from toolglass.documents.word import read_docx, read_rtf
from toolglass.refusal import Refusal
from toolglass.text import decode, well_formed

PICTURE = re.compile(
    rb"\xff\xd8\xff|\x89PNG|II\*\0|MM\0\*|RIFF....WEBP|BM....\0\0\0\0|GIF8[79]a|....ftyp(hei|mif)", re.DOTALL
)
OLD_OFFICE = b"\xd0\xcf\x11\xe0"
NEVER_TEXT = (
    ".pdf",
    ".docx",
    ".pptx",
    ".odt",
    ".msg",
    ".xlsx",
    ".jpg",
    ".jpeg",
    ".png",
    ".tif",
    ".tiff",
    ".webp",
    ".heic",
)
TITLE_ROWS = 100
DAMAGED = "It is damaged, or isn't the kind of file that its name says. Open it and save it again."
UNKNOWN = "Toolglass doesn't read this kind of file. Save it as PDF, DOCX, XLSX, CSV, a picture or plain text."


def read_document(
    name: str,
    data: bytes,
    on_page: OnPage,
    max_rows: int = MAX_ROWS,
    on_page_count: Callable[[int], None] = lambda _: None,
) -> Document:
    try:
        if name == AS_PICTURES:
            return _read_as_pictures(data, on_page)
        document = _read(PurePath(name).suffix.lower(), data, on_page, on_page_count)
    except (Refusal, MemoryError):
        raise
    except Exception as error:
        # Each library has errors of its own for a broken file, and many are plain ValueErrors and KeyErrors.
        raise Refusal(DAMAGED) from error
    if problem := length_problem(document.text, MAX_FILE_CHARACTERS):
        raise Refusal(problem)
    if (rows := max((len(sheet.rows) for sheet in document.sheets), default=0)) > max_rows + TITLE_ROWS:
        raise Refusal(f"It has {rows:,} rows, and the limit is {max_rows:,}. Split it into several files.")
    document.text = well_formed(document.text).strip()
    if not (document.text or any(sheet.rows for sheet in document.sheets)):
        raise Refusal("It is empty: there is no text in it.")
    return document


def _read(suffix: str, data: bytes, on_page: OnPage, on_page_count: Callable[[int], None]) -> Document:
    """Read a file with the right reader. A binary file is recognised by its content, whatever its name."""
    if data.startswith(b"%PDF") or (suffix == ".pdf" and b"%PDF" in data[:1024]):
        return read_pdf(data, on_page, on_page_count)
    if PICTURE.match(data):
        from toolglass.documents.recognition import read_pictures

        return read_pictures([data], on_page)
    if data.startswith((b"PK\x03\x04", OLD_OFFICE)):
        return _read_office(suffix, data, on_page)
    if data.startswith(b"{\\rtf"):
        return read_rtf(data)
    if suffix in NEVER_TEXT and data:
        raise Refusal(DAMAGED)
    if suffix == ".eml":
        return read_mail(data, lambda name, content: read_document(name, content, on_page))
    if suffix in (".html", ".htm", ".xhtml", WEB_PAGE):
        return read_html(data, is_from_the_web=suffix == WEB_PAGE)
    if (text := decode(data)) is None:
        raise Refusal(UNKNOWN)
    if suffix == ".xls":
        return read_exported_text(text)
    if suffix in (".md", ".markdown"):
        return read_markdown(text)
    return read_delimited(text) if suffix in (".csv", ".tsv", ".tab") else Document(text=text)


def _read_as_pictures(data: bytes, on_page: OnPage) -> Document:
    from toolglass.documents.scaled_pictures import read_as_pictures

    if PICTURE.match(data):
        return read_as_pictures(data, on_page, is_pdf=False)
    return read_as_pictures(data, on_page, is_pdf=True) if b"%PDF" in data[:1024] else Document()


def _read_office(suffix: str, data: bytes, on_page: OnPage) -> Document:
    if data.startswith(OLD_OFFICE):
        if "__properties_version1.0".encode("utf-16-le") in data:
            return read_outlook_mail(data, lambda name, content: read_document(name, content, on_page))
        if "EncryptedPackage".encode("utf-16-le") in data:
            raise Refusal(LOCKED)
        if suffix == ".xls":
            return read_workbook(data)
        raise Refusal(UNKNOWN)
    archive = ZipFile(io.BytesIO(data))
    names = archive.namelist()
    if any(name.startswith("word/") for name in names):
        return read_docx(data, on_page)
    if "ppt/presentation.xml" in names:
        from toolglass.documents.slides import read_pptx

        return read_pptx(data, on_page)
    if "mimetype" in names and b"opendocument.text" in archive.read("mimetype"):
        return read_odt(data)
    if suffix == ".ods" or any(name.startswith("xl/") for name in names):
        return read_workbook(data)
    raise Refusal("It is a ZIP archive. Unpack it, and add the files in it." if suffix == ".zip" else UNKNOWN)
