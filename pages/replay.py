"""Demos and recordings: playing one, making one, or choosing one."""

import streamlit as st

from components.review.addresses import MISSING, go_to
from components.review.demo_editor import show_demo_editor
from components.review.player import show_player
from components.review.replays import show_replays
from components.runtime.services import store
from components.widgets.problems import Problems
from toolglass.publishing.demos import MISSING_DEMO, Demo, Demos
from toolglass.refusal import Refusal
from toolglass.review.recorded import conversation_or_recording
from toolglass.review.replay import Replay, replay_of


def named_demo(parameter: str) -> Demo | None:
    if parameter not in st.query_params:
        return None
    if demo := demos.find(st.query_params[parameter]):
        return demo
    raise Refusal(MISSING_DEMO)


def named_replay() -> Replay | None:
    if name := st.query_params.get("c") or st.query_params.get("recording"):
        if (log := conversation_or_recording(store(), name)) and log.turns:
            return replay_of(log)
        raise Refusal(MISSING)
    return demos.replay(demo) if (demo := named_demo("demo")) else None


page: Problems = st.session_state.setdefault("replay", Problems())
demos = Demos(store())
try:
    replay, edited = named_replay(), named_demo("edit")
except Refusal as refusal:
    page.problem, replay, edited = str(refusal), None, None
    go_to()
if replay:
    show_player(replay)
elif edited:
    with st.container(key="demo-editor"):
        show_demo_editor(page, demos, edited)
else:
    with st.container(key="replays"):
        show_replays(page)
