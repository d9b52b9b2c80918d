"""The list of runs, with its filters and charts."""

from collections import Counter
from collections.abc import Mapping
from datetime import datetime
from statistics import mean
from zoneinfo import ZoneInfo

import streamlit as st

from components.review.addresses import go_to
from components.runtime.services import timezone
from components.widgets.charts import show_bars
from components.widgets.safe_text import literal
from toolglass.review.index import Brief, run_id
from toolglass.storage.remarks import VERDICTS
from toolglass.text import counted, duration

LISTED_AT_FIRST = 20
PROBLEM_FILTERS = {"failed_tools": "A failed or invalid call", "to_check": "Something to check"}
VERDICT_COLOURS = {"right": "green", "wrong": "red", "unsure": "orange"}
UNFINISHED = {"failed": "Failed", "stopped": "Stopped", "waiting": "Waiting for you", "open": "Not finished"}


def moment(brief: Brief) -> datetime:
    """Return the time of a run in the visitor's time zone."""
    return datetime.fromtimestamp(brief.at, ZoneInfo(timezone()))


def show_filters(briefs: list[Brief]) -> list[Brief]:
    """Show the filters, and return the runs that pass them."""

    def choose(label: str, options: dict[str, str], anything: str) -> str | None:
        return st.selectbox(
            label,
            list(options),
            None,
            options.__getitem__,
            f"with-{label}",
            placeholder=anything,
            label_visibility="collapsed",
            persist_state="session",
        )

    with st.popover("Filter", icon=":material/filter_list:", key="run-filters"), st.container(gap="xsmall", width=280):
        agent = choose("Agent", {name: name for name in sorted({each.agent for each in briefs})}, "Any agent")
        problem = choose("Problem", PROBLEM_FILTERS, "With or without problems")
        verdict = choose("Verdict", VERDICTS | {"none": "No verdict yet"}, "Any verdict")
        days = st.date_input(
            "Dates", [], key="days", format="YYYY-MM-DD", label_visibility="collapsed", persist_state="session"
        )
    return [
        each
        for each in briefs
        if agent in (None, each.agent)
        and verdict in (None, each.verdict or "none")
        and (problem is None or getattr(each, problem))
        and (not days or days[0] <= moment(each).date() <= days[-1])
    ]


def show_runs(briefs: list[Brief]) -> None:
    listed = st.session_state.setdefault("runs_listed", LISTED_AT_FIRST)
    with st.container(gap=None, key="runs"):
        for brief in briefs[:listed]:
            name = run_id(brief.conversation, brief.seq)
            facts = [literal(brief.agent), f"{moment(brief):%d %b, %H:%M}", counted(brief.calls, "call")]
            facts += [duration(brief.seconds) if brief.seconds else "", "" if brief.to_check else brief.check_summary]
            about = " · ".join(filter(None, facts))
            label = f"**{literal(brief.question)}** {_badges(brief)}  \n:small[{about}]"
            st.button(
                label, f"run-{name}", type="tertiary", width="stretch", wrap=True, on_click=go_to, kwargs={"run": name}
            )
    if len(briefs) > listed:
        st.button(
            f"Show older ({len(briefs) - listed:,} more)",
            on_click=st.session_state.update,
            kwargs={"runs_listed": listed * 3},
        )


def show_charts(briefs: list[Brief]) -> None:
    real = [each for each in briefs if not each.is_edited]
    if len(real) < len(briefs):
        st.caption(f"The charts leave out {counted(len(briefs) - len(real), 'run')} with an edited step.")
    briefs = real
    by_agent = {name: [each for each in briefs if each.agent == name] for name in {each.agent for each in briefs}}
    costs = {name: [each.dollars * 100 for each in runs if each.dollars is not None] for name, runs in by_agent.items()}
    times = {name: [each.seconds for each in runs if each.seconds] for name, runs in by_agent.items()}
    unknown = sum(each.dollars is None for each in briefs)
    charts: dict[str, tuple[Mapping[str, float], str]] = {
        "Judged right, in per cent": (_shares_right(by_agent), "Give some runs a verdict, or run tests on an agent."),
        "Calls of each tool": (Counter(tool for each in briefs for tool in each.tools), "No tool was called."),
        "Failed or invalid calls": (Counter(tool for each in briefs for tool in each.failed_tools), "None failed."),
        "Average seconds for an answer": (
            {name: mean(each) for name, each in times.items() if each},
            "No run was timed.",
        ),
    }
    if spent := {name: sum(each) for name, each in costs.items() if any(each)}:
        charts["Cost in US cents"] = spent, ""
    for place, (title, (values, otherwise)) in enumerate(charts.items()):
        if place % 2 == 0:
            columns = st.columns(2, gap="large")
        with columns[place % 2]:
            st.subheader(title, anchor=False)
            if values:
                show_bars(dict(sorted(values.items(), key=lambda each: -each[1])[:15]), title)
            elif otherwise:
                st.caption(otherwise)
    if unknown:
        st.caption(f"The cost of {counted(unknown, 'run')} is unknown, and isn't counted.")


def _shares_right(by_agent: dict[str, list[Brief]]) -> dict[str, float]:
    """Return each agent's share of “Looks right” among its runs that were judged right or wrong."""
    verdicts = {name: Counter(each.verdict for each in runs) for name, runs in by_agent.items()}
    return {
        f"{name} ({counts['right']} of {judged})": round(100 * counts["right"] / judged)
        for name, counts in verdicts.items()
        if (judged := counts["right"] + counts["wrong"])
    }


def _badges(brief: Brief) -> str:
    badges = [f":gray-badge[{label}]" for label in brief.labels]
    badges += [f":orange-badge[{UNFINISHED[brief.status]}]"] if brief.status in UNFINISHED else []
    if brief.failed_tools:
        badges.append(f":red-badge[{counted(len(brief.failed_tools), 'call')} went wrong]")
    if brief.to_check:
        badges.append(f":orange-badge[:material/flag: {brief.check_summary}]")
    if brief.verdict:
        badges.append(f":{VERDICT_COLOURS[brief.verdict]}-badge[:material/gavel: {VERDICTS[brief.verdict]}]")
    if brief.comments:
        badges.append(f":gray-badge[{counted(brief.comments, 'comment')}]")
    return " ".join(badges)
