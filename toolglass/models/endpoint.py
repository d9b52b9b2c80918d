"""A model at an address, with the key that belongs there."""

from dataclasses import dataclass, field
from urllib.parse import urlsplit

from toolglass.addresses import Guard


@dataclass(frozen=True)
class Endpoint:
    address: str
    model: str
    key: str = field(default="", repr=False)
    silence_seconds: float = 180.0
    reply_seconds: float = 900.0
    where_set: str = "Settings"
    """Where a message about a wrong address, name or key sends the reader."""
    guard: Guard | None = None
    """Set if a visitor of a hosted app chose the address."""
    is_builtin: bool = False

    @property
    def host(self) -> str:
        return urlsplit(self.address).netloc
