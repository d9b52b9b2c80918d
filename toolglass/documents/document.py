"""What reading a file gives, and the limits on it."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from pydantic import BaseModel

from toolglass.documents.picture import Picture
from toolglass.documents.sheet import Sheet
from toolglass.text import well_formed

MAX_FILE_MEGABYTES = 50
MAX_FILE_BYTES = MAX_FILE_MEGABYTES * 10**6
MAX_CHARACTERS = 2_000_000
# Enough for a thousand closely printed pages. Only a part of such a file can be sent to a model.
MAX_FILE_CHARACTERS = 6_000_000
MAX_PAGES = 2_000
MAX_SCANNED_PAGES = 500
MAX_ROWS = 50_000
# The suffix for a page that was fetched from the web, whose menus are left out.
WEB_PAGE = ".webpage"
SPREADSHEETS = (".csv", ".tsv", ".xlsx", ".xls", ".ods")

TICKED, UNTICKED = "☒", "☐"
RAISED_DIGITS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
LOCKED = "It is locked with a password. Save a copy without one."

OnPage = Callable[[], None]
"""Called after each page, to show that reading is making progress."""


class Line(NamedTuple):
    text: str
    heading_level: int = 0
    """1 for the highest heading, and 0 for a line that isn't a heading."""


class Page(BaseModel):
    number: int
    """Its place in the file, from 1. Pages without text are counted but not listed."""
    start: int
    """Where it starts in the document's text."""


class Heading(BaseModel):
    level: int
    start: int
    end: int
    """The heading's line is `text[start:end]`."""


class Document(BaseModel):
    text: str = ""
    pages: list[Page] = []
    """The pages of a PDF or a scan, or the slides of a presentation. Other formats have no fixed pages."""
    headings: list[Heading] = []
    sheets: list[Sheet] = []
    """A spreadsheet has these instead of a text."""
    pictures: list[Picture] = []
    """A file that is read `AS_PICTURES` has only these."""
    is_scanned: bool = False
    warnings: list[str] = []
    """What the file holds that couldn't be read."""

    @property
    def whole_text(self) -> str:
        return self.text or "\n\n".join(sheet.text for sheet in self.sheets)


def document_of(parts: Iterable[Iterable[Line]], *, are_pages: bool = False) -> Document:
    """Join parts into a document with an empty line between them, noting where pages and headings are."""
    document, texts, length = Document(), list[str](), 0
    for number, part in enumerate(parts, 1):
        separator, is_first = "\n\n", True
        for line in part:
            if not (text := well_formed(line.text).rstrip()):
                separator = "\n\n"
                continue
            if not texts:
                separator, text = "", text.lstrip()
            start = length + len(separator)
            length = start + len(text)
            texts += [separator, text]
            if are_pages and is_first:
                document.pages.append(Page(number=number, start=start))
            if line.heading_level:
                document.headings.append(Heading(level=line.heading_level, start=start, end=length))
            separator, is_first = "\n", False
    document.text = "".join(texts)
    return document


def lines_of(document: Document) -> list[Line]:
    """Split a document into lines that keep its headings, so that it can become part of another."""
    levels, lines, start = {heading.start: heading.level for heading in document.headings}, [], 0
    for text in document.whole_text.split("\n"):
        lines.append(Line(text, levels.get(start, 0)))
        start += len(text) + 1
    return lines


def length_problem(text: str, limit: int = MAX_CHARACTERS) -> str | None:
    """Return a message if the text is over the limit, or else None."""
    if len(text) <= limit:
        return None
    return f"It has {len(text):,} characters, and the limit is {limit:,}. Split it."
