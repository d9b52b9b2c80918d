"""A visitor's demos: runs that they chose, in their order, each with a line of their own.

A demo names its runs and holds no copy of them, so that what a visitor deletes is gone from their demos too.
"""

import secrets
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from functools import cache, partial
from typing import Any

from toolglass.conversation.log import Log
from toolglass.conversation.turns import Turn
from toolglass.refusal import Refusal
from toolglass.review.check.checker import Checker
from toolglass.review.index import run_id
from toolglass.review.recorded import conversation_or_recording
from toolglass.review.replay import PlayedRun, Replay
from toolglass.review.story import story_alone
from toolglass.storage.store import Store
from toolglass.storage.visitor_items import VisitorItems
from toolglass.text import counted, shorten, well_formed

MAX_DEMOS, MAX_RUNS = 100, 50
MAX_NAME_CHARACTERS, MAX_LINE_CHARACTERS = 80, 200
MISSING_DEMO = "That demo isn't here. It was deleted, or the link is from another browser."


@dataclass
class DemoRun:
    conversation: str
    """A conversation's id, or the name of one of the recordings."""
    seq: int
    line: str = ""

    @property
    def id(self) -> str:
        return run_id(self.conversation, self.seq)


@dataclass
class Demo:
    id: str
    name: str = ""
    runs: list[DemoRun] = field(default_factory=list)

    @property
    def title(self) -> str:
        return self.name or "Untitled demo"

    @property
    def is_blank(self) -> bool:
        return not (self.name or self.runs)


class Demos:
    """Each change is saved at once, and alters only its own part, so two tabs don't undo each other."""

    def __init__(self, store: Store) -> None:
        self._store, self._items = store, VisitorItems(store, "demo")
        self._log = cache(partial(conversation_or_recording, store))

    def all(self) -> list[Demo]:
        """Return the demos that have a name or a run, newest first."""
        return [each for each in reversed(self._stored()) if not each.is_blank]

    def find(self, demo_id: str) -> Demo | None:
        payload = self._items.get(demo_id) if demo_id.isascii() and demo_id.isalnum() else None
        return _loaded(demo_id, payload) if payload else None

    def playing(self, *conversations: str) -> list[Demo]:
        """Return the demos that play a run of any of these conversations."""
        return [demo for demo in self.all() if not {run.conversation for run in demo.runs}.isdisjoint(conversations)]

    def create(self) -> Demo:
        """Return a blank demo. One that was begun and left blank is used again."""
        stored = self._stored()
        if blank := next((each for each in stored if each.is_blank), None):
            return blank
        if len(stored) >= MAX_DEMOS:
            raise Refusal(f"You have {MAX_DEMOS} demos, which is the limit. Delete one first.")
        demo = Demo(secrets.token_hex(8))
        self._items.put(demo.id, _dumped(demo))
        return demo

    def delete(self, demo_id: str) -> None:
        self._items.delete(demo_id)

    def rename(self, demo_id: str, name: str) -> None:
        def rename(demo: Demo) -> None:
            demo.name = _one_line(name, MAX_NAME_CHARACTERS, "A demo's name")

        self._change(demo_id, rename, len(name))

    def add(self, demo_id: str, run: str) -> None:
        """Add a run at the end, unless it is in the demo already."""
        conversation, _, seq = run.rpartition("-")
        added = DemoRun(conversation, int(seq)) if seq.isdecimal() and len(seq) < 10 else None
        if added is None or self.open(added) is None:
            raise Refusal("That run has been deleted. Choose another.")

        def add(demo: Demo) -> None:
            if any(each.id == added.id for each in demo.runs):
                return
            if len(demo.runs) >= MAX_RUNS:
                raise Refusal(f"A demo can have {MAX_RUNS} runs. Remove one, or make another demo.")
            demo.runs.append(added)

        self._change(demo_id, add, len(run))

    def remove(self, demo_id: str, run: str) -> None:
        def remove(demo: Demo) -> None:
            demo.runs = [each for each in demo.runs if each.id != run]

        self._change(demo_id, remove)

    def move(self, demo_id: str, run: str, places: int) -> None:
        """Move a run later, or with a negative number earlier."""

        def move(demo: Demo) -> None:
            if (place := next((at for at, each in enumerate(demo.runs) if each.id == run), None)) is not None:
                demo.runs.insert(max(place + places, 0), demo.runs.pop(place))

        self._change(demo_id, move)

    def set_line(self, demo_id: str, run: str, line: str) -> None:
        def set_line(demo: Demo) -> None:
            for each in demo.runs:
                if each.id == run:
                    each.line = _one_line(line, MAX_LINE_CHARACTERS, "A caption")

        self._change(demo_id, set_line, len(line))

    def open(self, run: DemoRun) -> tuple[Log, Turn] | None:
        """Return a run with its conversation, or None if it has been deleted."""
        log = self._log(run.conversation)
        return (log, turn) if log and (turn := log.turn_at(run.seq)) else None

    def deleted_runs(self, demo: Demo) -> int:
        """Count the runs that can't be played, without reading the others."""
        named = {run.conversation for run in demo.runs}
        gone = {each for each in named if not (self._store.find(each) or self._log(each))}
        return sum(run.conversation in gone for run in demo.runs)

    def replay(self, demo: Demo) -> Replay:
        """Lay out the runs that still exist. Each is shown without the rest of its conversation."""
        checker_of = cache(Checker)
        played = []
        for run in demo.runs:
            if opened := self.open(run):
                log, turn = opened
                story = story_alone(log, turn, checker_of(log).check(turn))
                played.append(PlayedRun(story, run.line, _about_earlier(log, turn)))
        if not played:
            cause = "All the runs of this demo have been deleted" if demo.runs else "This demo has no runs yet"
            raise Refusal(f"{cause}. Edit it to add some.")
        return Replay(demo.title, played, has_title_frame=True)

    def _stored(self) -> list[Demo]:
        return [_loaded(key, payload) for key, payload in self._items.all().items()]

    def _change(self, demo_id: str, change: Callable[[Demo], None], added_size: int = 0) -> None:
        def apply(payload: dict[str, Any]) -> None:
            if not payload:
                raise Refusal(MISSING_DEMO)
            change(demo := _loaded(demo_id, payload))
            payload.update(_dumped(demo))

        if added_size:
            self._store.reserve(added_size)
        self._items.change(demo_id, {}, apply)


def _about_earlier(log: Log, turn: Turn) -> str:
    earlier = log.earlier_than(turn)
    if not earlier.questions:
        return ""
    edited = ", where a step was edited" if earlier.is_edited else ""
    return f"Asked after {counted(earlier.questions, 'earlier question')}{edited}."


def _one_line(text: str, limit: int, noun: str) -> str:
    if len(text) > limit:
        raise Refusal(f"{noun} can have up to {limit} characters, and this has {len(text):,}. Shorten it.")
    return shorten(well_formed(text), limit)


def _loaded(demo_id: str, payload: dict[str, Any]) -> Demo:
    return Demo(demo_id, payload["name"], [DemoRun(**each) for each in payload["runs"]])


def _dumped(demo: Demo) -> dict[str, Any]:
    return {"name": demo.name, "runs": [asdict(each) for each in demo.runs]}
