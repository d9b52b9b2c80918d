"""The ways in which a model can fail, sorted by what is worth doing next."""

from toolglass.refusal import Refusal
from toolglass.text import rough_time


class ModelError(Refusal):
    """A request to a model failed. The attributes are set if the provider answered."""

    status: int | None = None
    quote: str = ""
    """A sentence with the provider's own words, without the key."""
    complaint: str = ""
    """The whole body of the provider's error, for learning from. It is never shown."""


class Rejected(ModelError):
    """The provider understood the request and would not take it as it was."""


class Unusable(ModelError):
    """No request will work until a setting or an account is fixed."""


class NoSuchPath(Unusable):
    """The server has nothing at this path. Either the address is wrong, or it speaks only the other API."""


class Unavailable(ModelError):
    """The same request may well work in a moment."""


class Unreachable(Unavailable):
    """Nothing answers at the address."""


class Overloaded(Unavailable):
    """The provider answered that it has a problem of its own."""

    def __init__(self, message: str, retry_after: float | None) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class RateLimited(ModelError):
    """The provider wants fewer requests for a while."""

    def __init__(self, retry_after: float | None, detail: str = "") -> None:
        wait = f"about {rough_time(retry_after)}" if retry_after and retry_after > 60 else "a minute"
        super().__init__(f"The provider is getting too many requests. Wait {wait}, then try again.{detail}")
        self.retry_after = retry_after


class TooLong(ModelError):
    """The request doesn't fit in the model's context."""

    def __init__(self, detail: str = "") -> None:
        super().__init__(
            "This is more text than the model can read at once. "
            f"Shorten it, start a new conversation, or choose a larger model in Settings.{detail}"
        )
