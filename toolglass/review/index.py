"""Summaries of a visitor's runs, for the list and the charts. Each is cached until its conversation changes."""

import heapq
import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from itertools import count
from typing import Any

from toolglass.conversation.log import Log
from toolglass.conversation.turns import Turn
from toolglass.marked_markdown import MarkedMarkdown
from toolglass.refusal import Refusal
from toolglass.review.check.checker import Checker
from toolglass.review.check.result import VERSION as CHECK_VERSION
from toolglass.review.story import Story, story_of
from toolglass.storage.digests import Digest, digests_of, save_digest
from toolglass.storage.kinds import ConversationKind
from toolglass.storage.remarks import Remarks
from toolglass.storage.shares import shared_runs
from toolglass.storage.store import Store
from toolglass.text import shorten

KINDS = (ConversationKind.PLAYGROUND, ConversationKind.CHAT, ConversationKind.IMPORTED, ConversationKind.GUEST)
MAX_CONVERSATIONS = 2_000
# Raise this when summaries would come out differently, so that the cached ones are rebuilt.
VERSION = 5
SUMMARISED_AT_FIRST = 10
LINE_CHARACTERS, ANSWER_OPENING = 160, 600
FAILURES = ("failed", "invalid", "unknown")


@dataclass(frozen=True)
class Brief:
    """The summary of one run."""

    conversation: str
    seq: int
    at: float
    question: str
    answer: str
    """How the answer begins, as plain text."""
    agent: str
    status: str
    calls: int
    tools: list[str]
    """The tools that were really called, for the charts."""
    failed_tools: list[str]
    to_check: int
    check_summary: str
    first_to_check: str
    """The reason for the first thing to check, if there is one."""
    seconds: float
    dollars: float | None
    labels: list[str]
    is_edited: bool
    verdict: str | None = None
    """The owner's own."""
    guests_verdicts: Sequence[str] = ()
    comments: int = 0
    has_link: bool = False


def briefs_of(store: Store) -> Iterator[Brief]:
    """Yield the summaries of a visitor's runs, newest first. Only those that are asked for are worked out."""
    # This heap holds the newest remaining run of each conversation that has been opened.
    waiting: list[tuple[float, int, Brief, Digest, Iterator[Brief]]] = []
    tie_breaks = count()

    def take_next(digest: Digest, runs: Iterator[Brief]) -> None:
        if brief := next(runs, None):
            # An imported run has its file's time, and is listed by when it was imported.
            listed_at = min(max(brief.at, digest.created_at), digest.updated_at)
            heapq.heappush(waiting, (-listed_at, next(tie_breaks), brief, digest, runs))

    def since(at: float) -> Iterator[Brief]:
        while waiting and -waiting[0][0] >= at:
            _, _, brief, digest, runs = heapq.heappop(waiting)
            yield brief
            take_next(digest, runs)

    shared = shared_runs(store)
    for page in digests_of(store, KINDS, MAX_CONVERSATIONS):
        standings = Remarks(store).standings([each.listing.id for each in page])
        standings |= {run: standings.get(run, {}) | {"has_link": True} for run in shared}
        for digest in page:
            yield from since(digest.updated_at)
            take_next(digest, _briefs_in(store, digest, standings))
    yield from since(0)


def _briefs_in(store: Store, digest: Digest, standings: dict[tuple[str, int], dict[str, Any]]) -> Iterator[Brief]:
    for run in _summaries(store, digest):
        yield Brief(**run | standings.get((digest.listing.id, run["seq"]), {}))


def _summaries(store: Store, digest: Digest) -> Iterator[dict[str, Any]]:
    """Yield a conversation's runs from its last: those that are stored, and then the others, storing them too."""
    version, saved = [VERSION, CHECK_VERSION, digest.updated_at], json.loads(digest.payload or "{}")
    runs, is_whole = (saved["runs"], saved["is_whole"]) if saved.get("of") == version else ([], False)
    yield from runs
    if is_whole:
        return
    # Another tab may have just deleted it.
    with suppress(Refusal):
        log = Log(store, digest.listing)
        log.refresh()
        checker = Checker(log)
        left = [turn for turn in log.turns if not _is_copy(log, turn.seq) and (not runs or turn.seq < runs[-1]["seq"])]
        while not is_whole:
            # All are stored again after each part, so the parts double in size.
            size = max(len(runs), SUMMARISED_AT_FIRST)
            part = [asdict(_brief(story_of(log, turn, checker))) for turn in left[-size:]][::-1]
            runs, left = runs + part, left[:-size]
            is_whole = not left
            save_digest(store, log.id, json.dumps({"of": version, "runs": runs, "is_whole": is_whole}))
            yield from part


def _is_copy(log: Log, seq: int) -> bool:
    """Say whether a turn was copied from a fork's original, and so is already counted."""
    return seq < (log.listing.parent_seq or 0)


def _brief(story: Story) -> Brief:
    edits = [each.what_if for each in story.calls if each.what_if]
    real = [each for each in story.calls if not each.what_if or each.what_if.change == "inputs"]
    titles = [(each.tool.title if each.tool else "A made-up tool", each) for each in real]
    # A call of an open turn that has no result yet may still be running.
    settled = [(title, each.status) for title, each in titles if each.result or story.turn.status != "open"]
    opening, marks = story.turn.answer[:ANSWER_OPENING], story.check.marks
    labels = ["Imported, unverified" if story.is_imported else "", story.fork, "Edited" if edits else ""]
    labels += ["Asked by a guest"] if story.is_a_guests else []
    return Brief(
        conversation=story.log.id,
        seq=story.turn.seq,
        at=story.at,
        question=story.title,
        answer=shorten(MarkedMarkdown(opening).text_between(0, len(opening)), LINE_CHARACTERS),
        agent=story.agent,
        status=story.turn.status,
        calls=len(story.calls),
        tools=[title for title, _ in titles],
        failed_tools=[title for title, status in settled if status in FAILURES],
        to_check=len(marks),
        check_summary=story.check.summary,
        first_to_check=shorten(marks[0].reason, LINE_CHARACTERS) if marks else "",
        seconds=story.seconds,
        dollars=None if story.spending.dollars is None else float(story.spending.dollars),
        is_edited=bool(edits),
        labels=[label for label in labels if label],
    )


def run_id(conversation: str, seq: int) -> str:
    """Name a run as the addresses of the Review and Replay pages do."""
    return f"{conversation}-{seq}"


def find_run(store: Store, name: str) -> tuple[Log, Turn] | None:
    """Return the conversation and turn with this run id, or None if the visitor has no such run."""
    conversation, _, seq = name.partition("-")
    log = Log.open(store, conversation)
    if log is None or log.listing.kind not in KINDS:
        return None
    return next(((log, turn) for turn in log.turns if str(turn.seq) == seq), None)
