"""Playing a conversation back, one step at a time, in large type. It only reads the log."""

import time
from dataclasses import dataclass

import streamlit as st

from components.widgets.safe_text import escaped
from toolglass.conversation.log import Log
from toolglass.review.check.checker import Checker
from toolglass.review.rendering import part
from toolglass.review.story import UNVERIFIED, Scene, Story, story_of

TICK_SECONDS, FRAME_SECONDS = 0.25, 3.5


@dataclass
class Player:
    """The position of a replay, and whether it is playing."""

    name: str
    frames: list[tuple[Story, int]]
    """Each frame is a run and the number of its steps to show. A number past its last step shows the answer."""
    place: int = 0
    next_at: float | None = None
    """When the next frame is due, or None while paused."""

    def move(self, step: int, *, keeps_playing: bool = False) -> None:
        self.place = min(max(self.place + step, 0), len(self.frames) - 1)
        self.next_at = time.monotonic() + FRAME_SECONDS if keeps_playing and not self.is_at_the_end else None

    def play(self) -> None:
        self.move(-self.place if self.is_at_the_end else 1, keeps_playing=True)

    @property
    def is_at_the_end(self) -> bool:
        return self.place == len(self.frames) - 1


def show_player(log: Log, name: str) -> None:
    name = f"{name}-{len(log.steps)}"
    if (player := st.session_state.get("player")) is None or player.name != name:
        checker = Checker(log)
        stories = [story_of(log, turn, checker) for turn in log.turns]
        frames = [
            (story, shown)
            for story in stories
            for shown in (*range(len(_played_scenes(story)) + 1), len(story.scenes) + 1)
        ]
        st.session_state.player = player = Player(name, frames)
    story, shown = player.frames[player.place]
    with st.container(horizontal=True, vertical_alignment="center"):
        st.badge("A recording", icon=":material/history:", color="blue")
        st.caption(UNVERIFIED if story.is_imported else "Nothing is running. These steps happened earlier.")
        st.page_link("pages/playground.py", label="Close", icon=":material/close:")
    st.html(f'<div class="tg-stage" aria-live="polite">{_frame(story, shown)}</div>')
    with (
        st.bottom,
        st.container(horizontal=True, horizontal_alignment="center", vertical_alignment="center", key="controls"),
    ):
        st.button(
            "Back",
            icon=":material/skip_previous:",
            disabled=not player.place,
            shortcut="Left",
            on_click=player.move,
            args=(-1,),
        )
        if player.next_at:
            st.button("Pause", "play", icon=":material/pause:", type="primary", on_click=player.move, args=(0,))
        else:
            st.button(
                "Play again" if player.is_at_the_end else "Play",
                "play",
                icon=":material/play_arrow:",
                type="primary",
                on_click=player.play,
            )
        st.button(
            "Next",
            icon=":material/skip_next:",
            disabled=player.is_at_the_end,
            shortcut="Right",
            on_click=player.move,
            args=(1,),
        )
        st.caption(f"{player.place + 1:,} of {len(player.frames):,}", width="content")
    if player.next_at:
        _advance(player)


@st.fragment(run_every=TICK_SECONDS)
def _advance(player: Player) -> None:
    if player.next_at and time.monotonic() >= player.next_at:
        player.move(1, keeps_playing=True)
        st.rerun()


def _played_scenes(story: Story) -> list[Scene]:
    """Return the steps to play, without the one that writes the answer. The answer has a frame of its own."""
    is_last_the_answer = story.scenes and not story.scenes[-1].is_call and story.turn.status == "done"
    return story.scenes[:-1] if is_last_the_answer else story.scenes


def _frame(story: Story, shown: int) -> str:
    scenes, is_answer = _played_scenes(story)[:shown], shown > len(story.scenes)
    steps = "".join(f"<li>{part('heading', scene)}</li>" for scene in scenes)
    if is_answer:
        now = f'<div class="rv-caption">The answer</div>{part("answer", story)}'
    elif scenes and scenes[-1].is_call:
        now = f'<div class="rv-caption">The app handles the call</div>{part("body", scenes[-1], story)}'
    else:
        now = "The model can't run anything itself. It only asks." if scenes else ""
    about = f'<div class="rv-faint">{escaped(story.agent)}, on {escaped(story.models)}</div>'
    style = "tg-told" if is_answer else ""
    return f'<div>{part("question", story)}{about}<ol class="tg-played {style}">{steps}</ol></div><div>{now}</div>'
