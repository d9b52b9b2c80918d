"""What a search of the outside world gives as its artifact."""

from dataclasses import dataclass


@dataclass(frozen=True)
class SearchHit:
    title: str
    address: str
    extract: str


@dataclass(frozen=True)
class SearchResults:
    """A search's hits. Their addresses come from the outside world, so the model can't have made them up."""

    hits: list[SearchHit]

    @property
    def rows(self) -> list[dict[str, str]]:
        """The table that is stored and shown."""
        return [{"Title": hit.title, "Address": hit.address, "Extract": hit.extract} for hit in self.hits]
