"""The Replay page with nothing playing: the visitor's demos, and the recordings that come with Toolglass."""

from collections.abc import Iterator, Sequence
from typing import TypeVar

import streamlit as st

from components.review.addresses import go_to
from components.runtime.services import store
from components.widgets.problems import Problems, attempting, show_refusal
from components.widgets.safe_text import escaped, note_html
from toolglass.publishing.demos import Demo, Demos
from toolglass.review.recorded import recordings
from toolglass.text import counted, shorten

T = TypeVar("T")


def show_replays(page: Problems) -> None:
    demos = Demos(store())
    listed = demos.all()
    with st.container(gap=None):
        st.title("Give a demo that can't fail", anchor=False)
        st.write(
            "Choose your best runs, put them in order, and add a caption to each. "
            "They play in large type with no model, here or from one offline file."
        )
    with st.container():
        make = attempting(page, lambda: go_to(edit=demos.create().id))
        st.button("Make a demo", icon=":material/add:", type="secondary" if listed else "primary", on_click=make)
        show_refusal(page)
    with st.container(key="demos"):
        if listed:
            st.subheader("Your demos", anchor=False)
        for demo in _as_cards(listed):
            _show_demo(demo, demos.deleted_runs(demo), is_newest=demo is listed[0])
    _show_recordings()


def _show_recordings() -> None:
    with st.container(key="recordings"):
        st.subheader("Watch a recording of a real run", anchor=False)
        for name, log in _as_cards(list(recordings(store()).items())):
            first, count = log.turns[0], counted(len(log.turns), "question")
            about = f"{log.agent_of(first).title} agent · {count}"
            st.html(_card_html(log.listing.title, f"“{first.question.text}”", about))
            st.page_link(
                "pages/replay.py", label="Watch", icon=":material/play_circle:", query_params={"recording": name}
            )


def show_download(demo: Demo, *, is_playable: bool = True) -> None:
    st.link_button("Download", f"downloads/demos/{demo.id}.html", icon=":material/download:", disabled=not is_playable)


def _show_demo(demo: Demo, deleted: int, *, is_newest: bool) -> None:
    playable = len(demo.runs) - deleted
    line = next((each.line for each in demo.runs if each.line), "")
    gone = f"{counted(deleted, 'run')} {'was' if deleted == 1 else 'were'} deleted, and won't play."
    warning = f'<div class="tg-flag">{gone}</div>' if deleted else ""
    st.html(_card_html(demo.title, shorten(line, 110), counted(playable, "question"), warning))
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.button(
            "Play",
            f"play-{demo.id}",
            icon=":material/play_arrow:",
            type="primary" if is_newest else "secondary",
            disabled=not playable,
            on_click=go_to,
            kwargs={"demo": demo.id},
        )
        st.button("Edit", f"change-{demo.id}", on_click=go_to, kwargs={"edit": demo.id})
        show_download(demo, is_playable=playable > 0)


def _as_cards(items: Sequence[T]) -> Iterator[T]:
    """Yield each item while its card is the open container."""
    for start in range(0, len(items), 2):
        for column, item in zip(st.columns(2), items[start : start + 2], strict=False):
            with column, st.container(border=True, height="stretch", gap="xsmall", vertical_alignment="distribute"):
                yield item


def _card_html(title: str, text: str, about: str, warning: str = "") -> str:
    heading = f'<div class="tg-text tg-sentence" dir="auto">{escaped(title)}</div>'
    return f'<div>{heading}<div class="tg-text" dir="auto">{escaped(text)}</div>{note_html(about)}{warning}</div>'
