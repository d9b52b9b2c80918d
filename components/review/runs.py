"""The list of runs, with its filters and charts."""

import time
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import date, datetime
from itertools import islice
from statistics import mean
from zoneinfo import ZoneInfo

import streamlit as st

from components.review.addresses import go_to
from components.runtime.services import store, timezone
from components.widgets.charts import show_bars
from components.widgets.clicks import badge_html, button_html, icon_html, when_pressed
from components.widgets.safe_text import escaped
from toolglass.review.index import Brief, briefs_of, run_id
from toolglass.storage.remarks import VERDICTS
from toolglass.text import counted, duration

LISTED_AT_FIRST, COUNTED_AT_FIRST = 20, 50
PROGRESS_SECONDS = 0.4
VERDICT_COLOURS = {"right": "green", "wrong": "red", "unsure": "orange"}
UNFINISHED = {"failed": "Failed", "stopped": "Stopped", "waiting": "Waiting for approval", "open": "Not finished"}


@dataclass(frozen=True)
class Group:
    """A kind of run that is counted above the list."""

    title: str
    colour: str
    holds: Callable[[Brief], object]


GROUPS = {
    "all": Group("Runs", "", lambda _: True),
    "to_check": Group("Something to check", "orange", lambda run: run.to_check),
    "failed": Group("Something failed", "red", lambda run: run.failed_tools or run.status == "failed"),
    "unjudged": Group("No verdict yet", "", lambda run: run.verdict is None),
}


@dataclass
class RunList:
    """Which runs a visitor has chosen to see. It lasts while they open one after another."""

    group: str = "all"
    agent: str | None = None
    verdict: str | None = None
    first_day: date | None = None
    last_day: date | None = None
    listed: int = LISTED_AT_FIRST
    reads_all: bool = False
    """Whether every run is read. At first only the latest are, so that the page always opens quickly."""

    @property
    def is_filtered(self) -> bool:
        return bool(self.agent or self.verdict or self.first_day or self.last_day)

    def passes_filters(self, brief: Brief) -> bool:
        return (
            self.agent in (None, brief.agent)
            and self.verdict in (None, brief.verdict)
            and (self.first_day is None or self.first_day <= moment(brief).date())
            and (self.last_day is None or moment(brief).date() <= self.last_day)
        )

    def holds(self, brief: Brief) -> bool:
        return self.passes_filters(brief) and bool(GROUPS[self.group].holds(brief))


def run_list() -> RunList:
    chosen: RunList = st.session_state.setdefault("run-list", RunList())
    return chosen


def moment(brief: Brief) -> datetime:
    """Return the time of a run in the visitor's time zone."""
    return datetime.fromtimestamp(brief.at, ZoneInfo(timezone()))


def read_briefs(limit: int | None) -> list[Brief]:
    """Return the latest runs, or all of them, and show the progress if that takes a while."""
    briefs, progress, shown_at = [], st.empty(), time.monotonic()
    for brief in islice(briefs_of(store()), limit):
        briefs.append(brief)
        if time.monotonic() > shown_at + PROGRESS_SECONDS:
            progress.caption(f"Reading your runs: {len(briefs):,} so far…")
            shown_at = time.monotonic()
    progress.empty()
    return briefs


def show_filters(chosen: RunList, agents: set[str]) -> None:
    """Show the filters, and save what they say in `chosen`."""
    st.subheader("Filter", anchor=False)
    with st.container(gap="xsmall"):
        chosen.agent = st.selectbox(
            "Agent",
            sorted(agents | {chosen.agent} if chosen.agent else agents),
            None,
            key="with-agent",
            placeholder="Any agent",
            label_visibility="collapsed",
            persist_state="session",
            on_change=_read_all,
        )
        chosen.verdict = st.selectbox(
            "Verdict",
            list(VERDICTS),
            None,
            VERDICTS.__getitem__,
            "with-verdict",
            placeholder="Any verdict",
            label_visibility="collapsed",
            persist_state="session",
            on_change=_read_all,
        )
        chosen.first_day, chosen.last_day = (
            st.date_input(label, None, key=key, format="YYYY-MM-DD", persist_state="session", on_change=_read_all)
            for label, key in (("From", "first-day"), ("To", "last-day"))
        )


def show_counts(chosen: RunList, briefs: list[Brief], has_older: bool) -> None:
    """Show how many runs each group has, as buttons that choose it."""

    def choose(name: str) -> None:
        if name in GROUPS:
            chosen.group, chosen.listed = name, LISTED_AT_FIRST
            chosen.reads_all |= name != "all"

    def tile(name: str, group: Group) -> str:
        number = sum(bool(group.holds(each)) for each in briefs)
        colour = f"tg-{group.colour}" if number and group.colour else ""
        title = "Latest runs" if has_older and name == "all" else group.title
        content = f'<b class="{colour}">{number:,}</b> <span>{title}</span>'
        return button_html(content, "run-group", name, "tg-count", is_current=name == chosen.group)

    when_pressed("run-group", choose)
    when_pressed("count-runs", lambda _: _read_all())
    when_pressed("clear-filter", lambda _: _clear_filters())
    note = ""
    if has_older:
        note = f"These numbers are for your latest {len(briefs):,} runs. "
        note += button_html("Count them all", "count-runs", style="tg-link")
    elif chosen.is_filtered:
        note = "Only runs that pass your filter are shown. "
        note += button_html("Clear the filter", "clear-filter", style="tg-link")
    tiles = "".join(tile(name, group) for name, group in GROUPS.items())
    st.html(f'<div class="tg-stack"><div class="tg-counts">{tiles}</div><div class="tg-note">{note}</div></div>')


def show_runs(chosen: RunList, briefs: list[Brief], has_older: bool) -> None:
    when_pressed("open-run", lambda name: go_to(run=name))
    with st.container(key="runs"):
        st.html(f"<div>{''.join(map(_row_html, briefs[: chosen.listed]))}</div>")
    if has_older or len(briefs) > chosen.listed:
        st.button("Show older", on_click=setattr, args=(chosen, "listed", chosen.listed * 3))


def show_runs_beside(open_runs: list[str]) -> None:
    """List the chosen runs in the sidebar, so that a visitor can go from one to the next."""
    chosen = run_list()
    briefs = list(islice(filter(chosen.holds, briefs_of(store())), chosen.listed))
    when_pressed("open-run", lambda name: go_to(run=name))
    buttons = []
    for brief in briefs:
        name = run_id(brief.conversation, brief.seq)
        content = f"{_sign_html(brief)}<span>{escaped(brief.question)}</span>"
        buttons.append(button_html(content, "open-run", name, "tg-row tg-listed", is_current=name in open_runs))
    with st.sidebar:
        st.subheader(GROUPS[chosen.group].title, anchor=False)
        if buttons:
            st.html(f"<div>{''.join(buttons)}</div>")
        else:
            st.caption("There are no more runs.")


def show_charts(briefs: list[Brief]) -> None:
    real = [each for each in briefs if not each.is_edited]
    if len(real) < len(briefs):
        st.caption(f"The charts leave out {counted(len(briefs) - len(real), 'run')} with an edited step.")
    briefs = real
    by_agent = {name: [each for each in briefs if each.agent == name] for name in {each.agent for each in briefs}}
    costs = {name: [each.dollars * 100 for each in runs if each.dollars is not None] for name, runs in by_agent.items()}
    times = {
        name: [each.seconds for each in runs if each.seconds and each.status == "done"]
        for name, runs in by_agent.items()
    }
    unknown = sum(each.dollars is None for each in briefs)
    charts: dict[str, tuple[Mapping[str, float], str]] = {
        "Judged right (%)": (_shares_right(by_agent), "Open some runs, and give each a verdict."),
        "Calls of each tool": (Counter(tool for each in briefs for tool in each.tools), "No tool was called."),
        "Tool calls that went wrong": (
            Counter(tool for each in briefs for tool in each.failed_tools),
            "No tool call went wrong.",
        ),
        "Average seconds for an answer": (
            {name: mean(each) for name, each in times.items() if each},
            "No answer was timed.",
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


def _read_all() -> None:
    run_list().reads_all = True


def _clear_filters() -> None:
    st.session_state.update(dict.fromkeys(("with-agent", "with-verdict", "first-day", "last-day")))


def _row_html(brief: Brief) -> str:
    facts = [brief.agent, f"{moment(brief):%d %b, %H:%M}", counted(brief.calls, "call")]
    facts += [duration(brief.seconds) if brief.seconds else "", "" if brief.to_check else brief.check_summary]
    lines = [
        f'<b dir="auto">{escaped(brief.question)}</b>',
        f'<span dir="auto">{escaped(brief.answer)}</span>' if brief.answer else "",
        f'<span class="tg-orange">{escaped(brief.first_to_check)}</span>' if brief.first_to_check else "",
        f"<small>{escaped(' · '.join(filter(None, facts)))}</small>",
    ]
    content = f'{_sign_html(brief)}<span class="tg-run-text">{" ".join(lines)}</span>'
    content += f'<span class="tg-run-badges">{_badges_html(brief)}</span>'
    return button_html(content, "open-run", run_id(brief.conversation, brief.seq), "tg-run")


def _sign_html(brief: Brief) -> str:
    """Render the icon for what most needs knowing about a run. Only a person's verdict earns a tick."""
    if brief.verdict:
        icon, colour = (
            {"right": "check_circle", "wrong": "cancel", "unsure": "help"}[brief.verdict],
            VERDICT_COLOURS[brief.verdict],
        )
    elif GROUPS["failed"].holds(brief):
        icon, colour = "error", "red"
    elif brief.to_check:
        icon, colour = "flag", "orange"
    else:
        icon, colour = "chat_bubble", "gray"
    return f'<i class="tg-sign tg-{colour}">{icon_html(icon)}</i>'


def _badges_html(brief: Brief) -> str:
    badges = [badge_html(label) for label in brief.labels]
    if brief.status in UNFINISHED:
        badges.append(badge_html(UNFINISHED[brief.status], "red" if brief.status == "failed" else "orange"))
    if brief.failed_tools:
        badges.append(badge_html(f"{counted(len(brief.failed_tools), 'call')} went wrong", "red"))
    if brief.to_check:
        badges.append(badge_html(brief.check_summary, "orange", "flag"))
    if brief.verdict:
        badges.append(badge_html(VERDICTS[brief.verdict], VERDICT_COLOURS[brief.verdict], "gavel"))
    for verdict, guests in Counter(brief.guests_verdicts).items():
        badges.append(badge_html(f"{counted(guests, 'guest')}: {VERDICTS[verdict]}", icon="person"))
    if brief.has_link:
        badges.append(badge_html("Live link", "blue", "link"))
    if brief.comments:
        badges.append(badge_html(counted(brief.comments, "comment")))
    return "".join(badges)
