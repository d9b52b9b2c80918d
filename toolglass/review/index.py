"""Summaries of a visitor's runs, for the list and the charts. Each is cached until its conversation changes."""

import json
from dataclasses import asdict, dataclass, replace

from toolglass.conversation.log import Log
from toolglass.refusal import Refusal
from toolglass.review.check.checker import Checker
from toolglass.review.check.result import VERSION as CHECK_VERSION
from toolglass.review.story import Story, story_of
from toolglass.storage.digests import digests_of, save_digest
from toolglass.storage.kinds import ConversationKind
from toolglass.storage.remarks import Remarks
from toolglass.storage.store import Store
from toolglass.text import shorten

KINDS = (ConversationKind.PLAYGROUND, ConversationKind.CHAT, ConversationKind.IMPORTED)
MAX_CONVERSATIONS = 2_000
# Raise it when a brief would come out differently, and all are worked out again.
VERSION = 4
FAILURES = ("failed", "invalid", "unknown")


@dataclass(frozen=True)
class Brief:
    """The summary of one run."""

    conversation: str
    seq: int
    at: float
    question: str
    agent: str
    status: str
    calls: int
    tools: list[str]
    """The tools that were really called, for the charts."""
    failed_tools: list[str]
    to_check: int
    check_summary: str
    seconds: float
    dollars: float | None
    labels: list[str]
    is_edited: bool
    verdict: str | None = None
    comments: int = 0


def briefs_of(store: Store) -> list[Brief]:
    """Return the summaries of a visitor's runs, newest first."""
    briefs = []
    for listing, updated_at, saved in digests_of(store, KINDS, MAX_CONVERSATIONS):
        digest = json.loads(saved or "{}")
        if digest.get("of") != [VERSION, CHECK_VERSION, updated_at]:
            try:
                log = Log(store, listing)
                log.refresh()
                checker = Checker(log)
                runs = [
                    asdict(_brief(story_of(log, turn, checker))) for turn in log.turns if not _is_copy(log, turn.seq)
                ]
            except Refusal:
                continue  # Another tab has just deleted it.
            digest = {"of": [VERSION, CHECK_VERSION, updated_at], "runs": runs}
            save_digest(store, listing.id, json.dumps(digest))
        briefs += [Brief(**each) for each in digest["runs"]]
    standings = Remarks(store).standings()
    judged = (replace(each, **standings.get((each.conversation, each.seq), {})) for each in briefs)
    return sorted(judged, key=lambda each: -each.at)


def _is_copy(log: Log, seq: int) -> bool:
    """Say whether a turn was copied from a fork's original, and so is already counted."""
    return seq < (log.listing.parent_seq or 0)


def _brief(story: Story) -> Brief:
    edits = [each.what_if for each in story.calls if each.what_if]
    real = [each for each in story.calls if not each.what_if or each.what_if.change == "inputs"]
    titles = [(each.tool.title if each.tool else "A made-up tool", each.status) for each in real]
    question = story.turn.question
    labels = ["Imported, unverified" if story.is_imported else "", story.fork, "Edited" if edits else ""]
    return Brief(
        conversation=story.log.id,
        seq=story.turn.seq,
        at=story.at,
        question=shorten(question.text or ", ".join(each.name for each in question.attachments), 120),
        agent=story.agent,
        status=story.turn.status,
        calls=len(story.calls),
        tools=[title for title, _ in titles],
        failed_tools=[title for title, status in titles if status in FAILURES],
        to_check=len(story.check.marks),
        check_summary=story.check.summary,
        seconds=story.seconds,
        dollars=None if story.spending.dollars is None else float(story.spending.dollars),
        is_edited=bool(edits),
        labels=[label for label in labels if label],
    )


def run_id(conversation: str, seq: int) -> str:
    """Name a run as the addresses of the Review and Replay pages do."""
    return f"{conversation}-{seq}"
