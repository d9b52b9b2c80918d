"""The ways in which a model can fail, by what is worth doing next."""

from toolglass.refusal import Refusal
from toolglass.text import rough_time


class Rejected(Refusal):
    """The provider understood the request and would not take it as it was."""

    def __init__(self, message: str, complaint: str = "") -> None:
        super().__init__(message)
        self.complaint = complaint


class Unusable(Refusal):
    """No request will work until a setting or an account is mended."""


class Unavailable(Refusal):
    """The same request may well work in a moment."""


class Unreachable(Unavailable):
    """Nothing answers at the address."""


class Overloaded(Unavailable):
    """The provider answered that it has a problem of its own."""

    def __init__(self, message: str, retry_after: float | None) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class RateLimited(Refusal):
    def __init__(self, retry_after: float | None) -> None:
        wait = f"about {rough_time(retry_after)}" if retry_after and retry_after > 60 else "a minute"
        super().__init__(f"The provider is getting too many requests. Wait {wait}, then try again.")
        self.retry_after = retry_after


class TooLong(Refusal):
    def __init__(self) -> None:
        super().__init__(
            "This is more text than the model can read at once. "
            "Shorten it, start a new conversation, or choose a larger model in Settings."
        )
