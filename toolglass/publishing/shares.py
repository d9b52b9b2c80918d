"""What a share link shows: one run as it was when it was shared, and what was said through that link."""

from dataclasses import dataclass, replace

from toolglass.conversation.log import Log
from toolglass.refusal import Refusal
from toolglass.review.rendering import report
from toolglass.review.story import Story, story_of
from toolglass.storage.remarks import VERDICTS, Remark, Remarks
from toolglass.storage.shares import Share
from toolglass.text import shorten, well_formed

MAX_COMMENT_CHARACTERS, MAX_REMARKS = 2_000, 200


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
        return cls(share, story_of(shared, shared.turns[-1]))

    def page(self, form: dict[str, str]) -> str:
        said = Remarks(self.share.store).about(self.share.conversation, self.share.seq)
        return report(self.story, [each for each in said if each.link == self.share.token], form)

    def add(self, form: dict[str, str]) -> None:
        name = shorten(well_formed(form.get("name", "")), 60)
        add_remark(
            self.story,
            Remark(form.get("text", ""), form.get("verdict"), form.get("step") or None, name, self.share.token),
        )


def add_remark(story: Story, remark: Remark) -> None:
    remarks, text = Remarks(story.log.store), well_formed(remark.text).replace("\r\n", "\n").strip()
    if not (text or remark.verdict):
        raise Refusal("Write a comment, or choose a verdict.")
    if len(text) > MAX_COMMENT_CHARACTERS:
        raise Refusal(f"A comment can have up to {MAX_COMMENT_CHARACTERS:,} characters. Shorten it.")
    if remark.verdict not in (None, *VERDICTS) or remark.step not in (None, *(each.entry.key for each in story.scenes)):
        raise Refusal("That verdict or step isn't one of this run's. Choose again.")
    if sum(each.link == remark.link for each in remarks.about(story.log.id, story.turn.seq)) >= MAX_REMARKS:
        raise Refusal(f"This run has {MAX_REMARKS} comments, which is the limit.")
    remarks.add(story.log.id, story.turn.seq, replace(remark, text=text))
