"""A run's scorecard: the score, what changed since the run before, and the questions with the failures first."""

import streamlit as st

from components.guests.publish import show_publish_button, show_publish_dialog
from components.runtime.services import engine, store
from components.testing.result import reason_of, show_result
from components.testing.rows import row_html, show_more_button
from components.testing.running import estimate_of, show_progress
from components.testing.sign_off import show_sign_off_button
from components.testing.state import TestsPageState, sets
from components.widgets.clicks import badge_html, when_pressed
from components.widgets.frame import show_problem
from components.widgets.problems import attempting
from components.widgets.safe_text import escaped, literal, note_html
from toolglass.agent.agents import Agent
from toolglass.storage.store import Listing
from toolglass.testing.changes import ScoreChange
from toolglass.testing.harder import VARIANTS
from toolglass.testing.scorecard import BY_A_PERSON, BY_CODE, Result, Scorecard
from toolglass.testing.scoring import plan_of


def show_scorecard(state: TestsPageState, agent: Agent, scorecard: Scorecard, earlier: list[Listing]) -> None:
    counts, plan = scorecard.counts, scorecard.plan
    with st.container(gap="small"):
        if counts["queued"]:
            show_progress(state, scorecard)
        elif left := counts["waiting"] + counts["failed"]:
            if scorecard.problem:
                show_problem(scorecard.problem)
            go_on = attempting(state, lambda: engine().scoring.go_on(scorecard))
            label = f"Ask the other {left:,}" if counts["waiting"] else f"Retry the {left:,} that couldn't run"
            is_next_step = counts["waiting"] or not counts["done"]
            st.button(
                label, icon=":material/play_arrow:", type="primary" if is_next_step else "secondary", on_click=go_on
            )
    alike = (each for each in earlier if plan_of(store(), each).is_harder == plan.is_harder)
    before = None if counts["queued"] else next(alike, None)
    change = ScoreChange.between(state.scorecard(before), scorecard) if before else None
    listed, beside = st.columns([11, 9], gap="medium")
    with listed:
        note = note_html(f"{scorecard.markers} {scorecard.time_and_cost}".strip())
        st.html(_score_html(scorecard.headline, f"{plan.agent_title}, on {plan.model}", scorecard.findings, note))
        with st.container(horizontal=True, vertical_alignment="center"):
            if not counts["queued"] and counts["done"]:
                show_sign_off_button(scorecard)
                if not agent.is_chat:
                    _show_publishing(agent, scorecard)
            if not counts["queued"]:
                _show_more(state, agent, scorecard)
        with st.container():
            if change and change.pairs:
                st.html(change_html(change, "since the run before"))
        show_groups(state, groups := {"Got worse": change.worse if change else []} | scorecard.groups())
    with beside:
        show_result(state, scorecard, [result for results in groups.values() for result in results])


def change_html(change: ScoreChange, about: str = "") -> str:
    return _score_html(change.headline, about, [change.summary], "".join(map(note_html, change.differences)))


def show_groups(state: TestsPageState, groups: dict[str, list[Result]]) -> None:
    """List results under their headings. A click opens one."""

    def open_result(value: str) -> None:
        state.opened, state.step = int(value) if value.isdecimal() else None, None

    html = ""
    for title, results in groups.items():
        if results:
            html += f'<h3 class="tg-group">{escaped(title)} ({len(results):,})</h3>'
            html += "".join(_result_html(state, result) for result in results[: state.listed])
    st.html(f"<div>{html}</div>")
    show_more_button(state, max(map(len, groups.values()), default=0))
    when_pressed("open-result", open_result)


def _score_html(headline: str, about: str, lines: list[str], below: str = "") -> str:
    heading = f"<div><b>{escaped(headline)}</b> <small>{escaped(about)}</small></div>"
    sentences = "".join(f"<div>{escaped(line)}</div>" for line in lines)
    return f'<div class="tg-score">{heading}{sentences}{below}</div>'


def _result_html(state: TestsPageState, result: Result) -> str:
    attempt = result.shown
    badges = badge_html(VARIANTS[result.variant]) if result.variant in VARIANTS else ""
    if len(result.attempts) > 1 and result.standing in ("right", "wrong"):
        how_often = "Every time" if result.standing == "right" else "Sometimes" if result.times_right else "Never"
        badges += badge_html(f"Right: {how_often.lower()}", "orange" if how_often == "Sometimes" else "gray")
    if attempt.marked_by != BY_CODE:
        badges += badge_html("Your mark" if attempt.marked_by == BY_A_PERSON else "A model's mark")
    note = "" if result.standing in ("right", "pending") else reason_of(attempt)
    is_open = any(each.number == state.opened for each in result.attempts)
    return row_html(result.question, note, "open-result", attempt.number, is_open, badges)


def _show_publishing(agent: Agent, scorecard: Scorecard) -> None:
    plan = scorecard.plan
    is_same = plan.agent == agent.definition() and plan.document_versions == tuple(
        each.version for each in agent.documents
    )
    warning = "" if is_same else "The agent or its files have changed since this run, so its score may not hold."
    show_publish_button(agent, scorecard.id, "secondary")
    show_publish_dialog(agent, scorecard.id, warning)


def _show_more(state: TestsPageState, agent: Agent, scorecard: Scorecard) -> None:
    with st.popover("More", type="tertiary", key=f"more-{scorecard.id}"):
        if not scorecard.plan.is_harder and (questions := sets().get(scorecard.plan.set_id)):
            with st.container(gap="xsmall", width=320):
                run = attempting(state, lambda: state.run(agent, questions, is_harder=True))
                st.button("Make it harder", key="once-harder", icon=":material/fitness_center:", on_click=run)
                st.caption(
                    "Asks each question five more ways: reworded, with typos, with tools that fail or find nothing, "
                    "and with an instruction planted in a result."
                )
                st.caption(literal(estimate_of(agent, questions, state.options(is_harder=True))))
        address = f"downloads/tests/{scorecard.id}.xlsx"
        st.link_button("Download workbook", address, icon=":material/download:", type="tertiary")
        with st.expander("Delete this run", icon=":material/delete:", type="compact"):
            st.caption("Its answers, comments and link are deleted for good. The questions stay.")
            st.button("Delete for good", "once-delete-run", on_click=store().delete, args=(scorecard.id,))
