"""The guest's side of a published agent: asking, deciding on sample data, and giving feedback.

Every refusal from here is worded for a guest. The engine's own can name the owner's provider, files and settings.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from toolglass.agent.approval import waits_for_the_owner
from toolglass.agent.questions import checked_question, title_from
from toolglass.conversation.log import LeasedWriter, Log
from toolglass.conversation.steps import Decision, dump
from toolglass.publishing.links import Links
from toolglass.publishing.publication import publication_of
from toolglass.publishing.shares import guest_remark, save_remark
from toolglass.rates import RateLimit
from toolglass.refusal import Refusal
from toolglass.storage.agent_links import AgentLink
from toolglass.storage.store import Busy

MAX_GUEST_CHARACTERS, MAX_TURNS = 4_000, 50
GUEST_QUESTIONS_A_MINUTE, GUEST_REMARKS_A_MINUTE = 15, 30
THUMBS = ("right", "wrong")
PAUSED = "This link is paused, or its budget is used up. Tell the person who sent it, who can see why."
NOT_HERE = "That conversation isn't here. Reload the page."


@dataclass(frozen=True)
class Guest:
    """One browser behind one link."""

    link: AgentLink
    browser: str

    @property
    def asker(self) -> str:
        return self.link.asker(self.browser)

    def conversation(self, conversation: str | None = None) -> Log | None:
        """Return one of this guest's own conversations, by default the latest. No other can be reached."""
        listings = self.link.conversations(self.asker)
        if listing := next((each for each in listings if conversation in (None, each.id)), None):
            (log := Log(self.link.store, listing)).refresh()
            return log
        return None


class Guests:
    def __init__(self, links: Links) -> None:
        self._links = links
        self._questions, self._remarks = RateLimit(GUEST_QUESTIONS_A_MINUTE), RateLimit(GUEST_REMARKS_A_MINUTE)
        self._link_rate_limits: dict[int, RateLimit] = {}
        """One rate limit for each number of questions a minute that a link has."""

    def ask(self, guest: Guest, text: str, log: Log | None = None) -> Log:
        """Save the question, in a new conversation unless `log` is given, and start answering it."""
        link, text = guest.link, text.replace("\r\n", "\n").strip()
        if not text:
            raise Refusal("Write a question first.")
        if len(text) > MAX_GUEST_CHARACTERS:
            raise Refusal(f"A question can have up to {MAX_GUEST_CHARACTERS:,} characters. Shorten it.")
        if log and len(log.turns) >= MAX_TURNS:
            raise Refusal(f"A conversation has up to {MAX_TURNS} questions. Start a new one.")
        self._admit(guest)
        with _refusing_with(PAUSED):
            model, agent = self._links.model_of(link), self._links.agent_of(link)
        with _refusing_with("This question is too long for the assistant. Shorten it."):
            question = checked_question(text, (), publication_of(link).timezone, model, agent)
        with _refusing_with(PAUSED):
            link.store.reserve(len(dump(question)))
            log = log or Log(link.store, link.start_conversation(guest.asker, title_from(question)))
            self._links.turns.start(LeasedWriter(log), model, agent, question)
        return log

    def retry(self, guest: Guest, log: Log) -> None:
        self._admit(guest)
        with _refusing_with(PAUSED), suppress(Busy):
            self._links.resume(log, None)

    def decide(self, log: Log, call_id: str, is_approved: bool) -> None:
        """Approve or decline a call that touches only the guest's own scratch data."""
        turn = log.turns[-1]
        if (call := next((each for each in turn.waiting_calls if each.id == call_id), None)) is None:
            return
        if waits_for_the_owner(log, turn, call):
            raise Refusal("Only the assistant's owner can decide this.")
        with _refusing_with(PAUSED):
            self._links.resume(log, Decision(call=call.id, is_approved=is_approved))

    def give_feedback(self, guest: Guest, log: Log, seq: str, form: dict[str, str]) -> None:
        """Save a thumb or a comment on one of the guest's answers."""
        turn = next((each for each in log.turns if str(each.seq) == seq), None)
        if turn is None or form.get("verdict") not in (None, *THUMBS):
            raise Refusal(NOT_HERE)
        if not (form.get("verdict") or form.get("text", "").strip()):
            raise Refusal("Write a comment first.")
        if not self._remarks.admit(guest.asker):
            raise Refusal("That is a lot of feedback for one minute. Wait, then send it again.")
        with guest_remark(form, guest.link.id, guest.asker) as remark:
            save_remark(log.store, log.id, turn.seq, remark)

    def _admit(self, guest: Guest) -> None:
        a_minute = guest.link.limits.questions_a_minute
        link_limit = self._link_rate_limits.setdefault(a_minute, RateLimit(a_minute))
        if not (self._questions.admit(guest.asker) and link_limit.admit(guest.link.id)):
            raise Refusal("There have been many questions in the last minute. Wait a moment, then ask again.")


@contextmanager
def _refusing_with(message: str) -> Iterator[None]:
    """Replace any refusal from the engine with one that a guest may read."""
    try:
        yield
    except Busy:
        raise Refusal("The last question is still being answered. Wait for it.") from None
    except Refusal:
        raise Refusal(message) from None
