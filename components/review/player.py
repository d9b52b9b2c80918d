"""The presenter view. The whole replay is sent once, and the browser plays it."""

from functools import cache
from typing import Any

import streamlit as st

from components.review.addresses import go_to
from components.widgets.clicks import when_pressed
from components.widgets.frame import STATIC
from toolglass.review.replay import SCRIPT, STYLE, Replay

# Hidden as well as covered, so that Tab stays in the player. The notice of waiting guests would lie over Close.
WITHOUT_MENUS = '[data-testid="stHeader"], [data-testid="stSidebar"], div.st-key-guests-waiting { display: none; }'


def show_player(replay: Replay) -> None:
    when_pressed("close-player", lambda _: go_to())
    st.html(f"<style>{STYLE}{WITHOUT_MENUS}</style>")
    st.html(replay.markup())
    _starter()(key="player")


@cache
def _starter() -> Any:
    return st.components.v2.component("toolglass_player", js=SCRIPT + (STATIC / "replay.js").read_text("utf-8"))
