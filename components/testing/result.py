"""One question of a run in the inspector: its answer, its mark and its steps."""

import streamlit as st

from components.conversation.timeline import timeline_html
from components.inspector.panel import show_entry
from components.runtime.services import store
from components.testing.state import TestsPageState
from components.widgets.clicks import badge_html, button_html, when_pressed
from components.widgets.problems import attempting
from components.widgets.safe_text import escaped, note_html
from toolglass.conversation.log import Log
from toolglass.conversation.timeline import timeline
from toolglass.review.rendering import part
from toolglass.review.story import story_of
from toolglass.testing.scorecard import STANDINGS, Attempt, Result, Scorecard

COLOURS = {"right": "green", "wrong": "red"}


def show_result(state: TestsPageState, scorecard: Scorecard, listed: list[Result]) -> None:
    """Show the attempt that was clicked, or else the first failure that is listed."""
    failures = (each.shown for each in listed if each.standing == "wrong")
    clicked = scorecard.attempts.get(state.opened or 0)
    if (attempt := clicked or (None if scorecard.counts["queued"] else next(failures, None))) is None:
        return
    with st.container(border=True, gap="xsmall", key="tests-beside-open" if clicked else "tests-beside"):
        test, outcome = attempt.asking.test, attempt.outcome
        html = f'<div class="tg-text tg-sentence" dir="auto">{escaped(outcome.asked or test.question)}</div>'
        html += "".join(note_html(f"After: {each}") for each in test.earlier) + "".join(
            map(note_html, test.expectations)
        )
        st.html(html + _repeats_html(scorecard, attempt))
        log = Log.open(store(), attempt.log or "") if attempt.status != "queued" else None
        if log and log.turns:
            st.html(part("answer", story_of(log, log.turns[-1])))
        standing = badge_html(STANDINGS[attempt.standing], COLOURS.get(attempt.standing, "gray"))
        st.html(f'<div class="tg-text" dir="auto">{standing.strip()} {escaped(reason_of(attempt))}</div>')
        if attempt.status == "done" and attempt.standing != "not_applicable":
            _show_overruling(state, scorecard, attempt)
        if log and log.turns:
            show_steps(state, log)


def reason_of(attempt: Attempt) -> str:
    """Return the reason for a mark, to show beside a badge or under a heading that already names the mark."""
    return attempt.reason.removeprefix(f"{STANDINGS[attempt.standing]}: ")


def show_steps(state: TestsPageState, log: Log) -> None:
    entries = timeline(log, log.turns[-1], is_live=False)
    st.html(timeline_html(entries, state.step))
    when_pressed("select", lambda key: setattr(state, "step", key))
    if entry := next((each for each in entries if each.key == state.step), None):
        show_entry(log, entry)


def _repeats_html(scorecard: Scorecard, attempt: Attempt) -> str:
    repeats = next(each.attempts for each in scorecard.results if each.attempts[0].asking.place == attempt.asking.place)
    buttons = (
        button_html(f"{place}. {STANDINGS[each.standing]}", "open-result", each.number, "tg-framed", each is attempt)
        for place, each in enumerate(repeats, 1)
    )
    return f'<div class="tg-actions">{"".join(buttons)}</div>' if len(repeats) > 1 else ""


def _show_overruling(state: TestsPageState, scorecard: Scorecard, attempt: Attempt) -> None:
    def show(label: str, is_right: bool | None, shortcut: str | None) -> None:
        def overrule() -> None:
            scorecard.overrule(attempt, is_right)
            state.opened = attempt.number

        st.button(label, key=f"once-overrule-{shortcut}", shortcut=shortcut, on_click=attempting(state, overrule))

    with st.container(horizontal=True):
        if attempt.overrule is not None:
            show("Undo my mark", None, "M")
        elif attempt.standing == "right":
            show("Mark as wrong", False, "M")
        else:
            show("Mark as right", True, "M")
            if attempt.standing == "unmarked":
                show("Mark as wrong", False, None)
