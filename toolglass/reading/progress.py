"""How far the reading of a file has come."""

from dataclasses import dataclass


@dataclass
class Progress:
    """One file's progress. The reader updates it, and any thread may look at it."""

    pages_read: int = 0
    page_count: int | None = None
    """None if the file's format doesn't say."""
    is_waiting: bool = False
    """Whether it is waiting for other long files to finish."""

    @property
    def share(self) -> float:
        return min(self.pages_read / self.page_count, 1) if self.page_count else 0

    @property
    def in_words(self) -> str:
        if self.is_waiting:
            return "waiting for other long files"
        if self.page_count and self.page_count > 1:
            return f"page {min(self.pages_read + 1, self.page_count):,} of {self.page_count:,}"
        return ""
