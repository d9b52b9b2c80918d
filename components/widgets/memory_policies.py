"""The names that pages give to the memory policies."""

from toolglass.conversation.memory import Keeping

POLICIES: dict[Keeping, str] = {
    "all": "Everything that fits",
    "recent": "The last few exchanges",
    "summary": "A summary and the last few",
    "none": "Nothing",
}
