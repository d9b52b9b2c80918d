"""What the pages that offer a second opinion say about it."""

from components.runtime.services import engine
from toolglass.conversation.log import Log
from toolglass.conversation.steps import Halt
from toolglass.conversation.turns import Turn
from toolglass.encoders.entailment import DOWNLOAD_MEGABYTES

LABEL = "Check the wording"


def offer_label(log: Log, turn: Turn) -> str:
    """Return the button's words, which say so if it starts a download."""
    return (
        f"{LABEL} (downloads {DOWNLOAD_MEGABYTES} MB, once)" if engine().opinions.needs_download(log, turn) else LABEL
    )


def progress_words(log: Log, turn: Turn) -> str:
    if engine().opinions.needs_download(log, turn):
        return f"Downloading the model that checks wording ({DOWNLOAD_MEGABYTES} MB). This happens once…"
    return "A model is checking the wording…"


def why_unfinished(own: Log) -> str:
    last = own.steps[-1] if own.steps else None
    return f"The wording wasn't checked. {last.message if isinstance(last, Halt) else 'Toolglass was interrupted.'}"
