"""What reading a file gives, and the limits on it."""

from collections.abc import Callable

from pydantic import BaseModel

from toolglass.documents.picture import Picture
from toolglass.documents.sheet import Sheet

MAX_FILE_MEGABYTES = 50
MAX_FILE_BYTES = MAX_FILE_MEGABYTES * 10**6
MAX_CHARACTERS = 2_000_000
MAX_PAGES = 500
MAX_ROWS = 50_000
# The ending of a page that was fetched, whose menus are left out.
WEB_PAGE = ".webpage"
SPREADSHEETS = (".csv", ".tsv", ".xlsx", ".xls", ".ods")

OnPage = Callable[[], None]
"""Called after each page, to show that reading is making progress."""


class Document(BaseModel):
    text: str = ""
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


def length_problem(text: str) -> str | None:
    """Return a message if the text is over the limit, or else None."""
    if len(text) <= MAX_CHARACTERS:
        return None
    return f"It has {len(text):,} characters, and the limit is {MAX_CHARACTERS:,}. Split it."
