"""What a batch will take and where its text will go, in words."""

from decimal import Decimal
from urllib.parse import urlsplit

from toolglass.extraction.estimate import Estimate
from toolglass.models.model import Model
from toolglass.text import rough_time

CENT = Decimal("0.01")


def forecast(estimate: Estimate) -> str:
    """Describe a batch's estimated time and cost."""
    if (dollars := estimate.dollars) is None:
        cost = "cost unknown"
    else:
        cost = "free" if not dollars else "under $0.01" if dollars < CENT else f"about ${dollars:,.2f}"
    return f"about {rough_time(estimate.seconds)} · {cost}"


def destination(model: Model) -> str:
    """Say where the documents' text will be sent."""
    if model.address is None:
        return "The built-in model reads the text. It doesn't leave the computer that Toolglass runs on."
    pictures = ", and any scans," if model.may_see else ""
    return f"The text{pictures} will be sent to {model.name} at {urlsplit(model.address).netloc}."
