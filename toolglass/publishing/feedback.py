"""What guests said about a published agent's answers, for its owner."""

from collections import Counter
from dataclasses import dataclass

from toolglass.conversation.log import Log
from toolglass.conversation.turns import Turn
from toolglass.storage.agent_links import AgentLink
from toolglass.storage.remarks import Remarks, with_latest_verdicts
from toolglass.text import counted


@dataclass(frozen=True)
class Feedback:
    """A guest's last thumb on one answer, and all their comments on it."""

    conversation: str
    seq: int
    verdict: str | None
    comments: list[str]
    at: float


@dataclass(frozen=True)
class LinkFeedback:
    link: AgentLink
    guests: int
    given: list[Feedback]
    """Thumbs down come first, and then the newest."""

    @classmethod
    def of(cls, link: AgentLink) -> "LinkFeedback":
        given = []
        for (conversation, seq), remarks in Remarks(link.store).under(link.id).items():
            if said := with_latest_verdicts([each for each in remarks if each.link == link.id]):
                verdict = next((each.verdict for each in said if each.verdict), None)
                given.append(
                    Feedback(conversation, seq, verdict, [each.text for each in said if each.text], said[-1].at)
                )
        given.sort(key=lambda each: (each.verdict != "wrong", -each.at))
        return cls(link, len({each.asker for each in link.conversations()}), given)

    @property
    def summary(self) -> str:
        if not self.guests:
            return "No guest has asked anything."
        if not self.given:
            return f"{counted(self.guests, 'guest')} tried it, and gave no feedback."
        verdicts = Counter(each.verdict for each in self.given)
        comments = sum(len(each.comments) for each in self.given)
        thumbs = f"{counted(verdicts['right'], 'thumb')} up, {verdicts['wrong']:,} down"
        return f"{counted(self.guests, 'guest')} tried it: {thumbs} and {counted(comments, 'comment')}."

    def answers(self, limit: int) -> list[tuple[Feedback, Log, Turn]]:
        """Return the first pieces of feedback, each with the turn that it is about."""
        given = self.given[:limit]
        logs = {name: Log.open(self.link.store, name) for name in {each.conversation for each in given}}
        return [
            (each, log, turn) for each in given if (log := logs[each.conversation]) and (turn := log.turn_at(each.seq))
        ]
