"""Runs laid out for an audience. The Replay page and a demo's file play the same markup with the same script.

Each step is rendered once, and the browser shows one at a time. So playing needs no server, and the size of a replay
follows the number of its steps.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from toolglass.conversation.log import Log
from toolglass.review.check.checker import Checker
from toolglass.review.rendering import TEMPLATES, page_from, script_hash
from toolglass.review.story import Scene, Story, story_of

SCRIPT = (TEMPLATES / "player.js").read_text("utf-8")
STYLE = (TEMPLATES / "player.css").read_text("utf-8")


@dataclass(frozen=True)
class PlayedRun:
    story: Story
    line: str = ""
    """What the presenter says about it."""
    note: str = ""
    """What the audience should know of anything that isn't played."""

    @property
    def scenes(self) -> list[Scene]:
        """The steps to play, without the one that writes the answer. The answer has a frame of its own."""
        scenes = self.story.scenes
        is_last_the_answer = scenes and not scenes[-1].is_call and self.story.turn.status == "done"
        return scenes[:-1] if is_last_the_answer else scenes


@dataclass(frozen=True)
class Replay:
    title: str
    runs: Sequence[PlayedRun]
    has_title_frame: bool = False

    def markup(self) -> str:
        """Render it for a page of the app."""
        return page_from("player.html", replay=self, can_close=True)

    def file(self) -> str:
        """Render it as a whole page, which may load nothing and run only the player's script."""
        script = f'{SCRIPT}\nstartPlayer(document.querySelector(".pl-player"));'
        return page_from("demo.html", replay=self, can_close=False, script=script, script_hash=script_hash(script))


def replay_of(log: Log) -> Replay:
    """Lay out a whole conversation."""
    checker = Checker(log)
    return Replay(log.listing.title, [PlayedRun(story_of(log, turn, checker)) for turn in log.turns])
