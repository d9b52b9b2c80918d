"""The unsaved log that a file is read into."""

from dataclasses import replace

from toolglass.conversation.log import UNSAVED, Log, Writer
from toolglass.conversation.steps import Step
from toolglass.refusal import Refusal
from toolglass.review.check.result import Opinion
from toolglass.storage.kinds import ConversationKind
from toolglass.storage.remarks import Remark
from toolglass.storage.store import Listing, Store
from toolglass.text import shorten, well_formed

MAX_STEPS, MAX_STEPS_IN_A_TURN = 30_000, 500


class Imported(Writer):
    """A log that refuses more steps than an import may have."""

    def __init__(self, store: Store, kind: ConversationKind) -> None:
        super().__init__(Log(store, Listing(UNSAVED, kind, "")))
        self.remarks: list[tuple[int, Remark]] = []
        """The file's comments and verdicts, each with its run's seq."""
        self.opinions: dict[int, Opinion] = {}
        """The file's second opinions, by their run's seq."""

    def name(self, title: str) -> None:
        self.listing = replace(self.listing, plain_title=shorten(well_formed(title), 80))

    def append(self, step: Step) -> None:
        super().append(step)
        self.agent_of(self.turn)
        if len(self.steps) > MAX_STEPS:
            raise Refusal(f"This conversation has over {MAX_STEPS:,} steps, which is the limit.")
        if len(self.turn.steps) + len(self.turn.calls) > MAX_STEPS_IN_A_TURN:
            raise Refusal(f"One of its questions has over {MAX_STEPS_IN_A_TURN} steps, which is the limit.")
