"""What a share link shows: one run as it was when it was shared, and what was said through that link."""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

from toolglass.conversation.log import Log
from toolglass.refusal import Refusal
from toolglass.review.rendering import report
from toolglass.review.story import Story, story_alone
from toolglass.storage.quota import StorageFull
from toolglass.storage.remarks import VERDICTS, Remark, Remarks
from toolglass.storage.shares import Share
from toolglass.storage.store import Store
from toolglass.text import shorten, well_formed

MAX_COMMENT_CHARACTERS, MAX_REMARKS = 2_000, 200
DOUBLE_CLICK_SECONDS = 5


@dataclass(frozen=True)
class SharedRun:
    share: Share
    story: Story

    @classmethod
    def open(cls, share: Share) -> "SharedRun | None":
        log = Log.open(share.store, share.conversation)
        if log is None:
            return None
        shared = log.until(share.steps)
        return cls(share, story_alone(shared, shared.turns[-1]))

    def page(self, form: dict[str, str]) -> str:
        """Render the link's page. `form` holds what the guest typed, and any problem with it."""
        return report(self.story, self.remarks(), form)

    def remarks(self) -> list[Remark]:
        said = Remarks(self.share.store).about(self.share.conversation, self.share.seq)
        return [each for each in said if each.link == self.share.token]

    def add(self, form: dict[str, str], guest: str | None = None) -> None:
        """Save the comment or verdict that a guest sent."""
        with guest_remark(form, self.share.token, guest) as remark:
            add_remark(self.story, remark)


@contextmanager
def guest_remark(form: dict[str, str], link: str | None, guest: str | None) -> Iterator[Remark]:
    """Yield what a guest sent, to be saved. A refusal for lack of storage is reworded for the guest."""
    name = shorten(well_formed(form.get("name", "")), 60)
    try:
        yield Remark(form.get("text", ""), form.get("verdict"), form.get("step") or None, name, link, guest=guest)
    except StorageFull:
        raise Refusal("This wasn't sent, as the run's owner has no storage left here. Tell them.") from None


def add_remark(story: Story, remark: Remark) -> None:
    save_remark(story.log.store, story.log.id, story.turn.seq, remark, [each.entry.key for each in story.scenes])


def save_remark(store: Store, conversation: str, seq: int, remark: Remark, steps: Sequence[str] = ()) -> None:
    """Save a comment or a verdict. The same one sent twice in a row, as by a double click, is saved once."""
    remarks, text = Remarks(store), well_formed(remark.text).replace("\r\n", "\n").strip()
    if not (text or remark.verdict):
        raise Refusal("Write a comment, or choose a verdict.")
    if len(text) > MAX_COMMENT_CHARACTERS:
        raise Refusal(f"A comment can have up to {MAX_COMMENT_CHARACTERS:,} characters. Shorten it.")
    if remark.verdict not in (None, *VERDICTS) or remark.step not in (None, *steps):
        raise Refusal("That verdict or step isn't one of this run's. Choose again.")
    remark = replace(remark, text=text)
    said = remarks.about(conversation, seq)
    before = [each for each in said if each.link == remark.link and not each.is_imported]
    if before and _content(before[-1]) == _content(remark) and remark.at - before[-1].at < DOUBLE_CLICK_SECONDS:
        return
    if len(before) >= MAX_REMARKS:
        raise Refusal(f"This run has {MAX_REMARKS} comments, which is the limit.")
    # Two requests that arrive together don't see each other. They get the same id, so the database keeps one.
    identity = repr((seq, _content(remark), [each.id for each in before]))
    remarks.add(conversation, seq, replace(remark, id=hashlib.sha256(identity.encode()).hexdigest()[:16]))


def _content(remark: Remark) -> tuple[str | None, ...]:
    return remark.text, remark.verdict, remark.step, remark.name, remark.link, remark.guest
